# Official Elasticsearch beside the command line. From the project's root:
#
#   docker compose -f docker/compose.yaml run --rm --build es-keyphrase demo
#   docker compose -f docker/compose.yaml run --rm --build tests
#
# ELASTICSEARCH_VERSION picks another release. Security is off, so the port is on loopback only.
name: es-keyphrase

x-client: &client
  profiles: [run]
  depends_on:
    elasticsearch:
      condition: service_healthy

services:
  elasticsearch:
    image: elasticsearch:${ELASTICSEARCH_VERSION:-9.5.1}
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    ports:
      - 127.0.0.1:9200:9200
    volumes:
      - data:/usr/share/elasticsearch/data
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=4s"]
      interval: 5s
      timeout: 10s
      retries: 60

  es-keyphrase:
    <<: *client
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: command
    environment:
      ES_KEYPHRASE_URL: http://elasticsearch:9200

  tests:
    <<: *client
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: tests
    init: true
    shm_size: 1gb
    environment:
      ES_KEYPHRASE_TEST_URL: http://elasticsearch:9200

volumes:
  # An older release cannot open a newer one's data.
  data:
    name: es-keyphrase-${ELASTICSEARCH_VERSION:-9.5.1}
