# Build from the project's root: docker build -f docker/Dockerfile -t es-keyphrase .

FROM python:3.11-slim-bookworm AS base
ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore
RUN useradd --create-home keyphrase

# The whole suite. It also starts private nodes, so it needs the network.
FROM base AS tests
RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium curl git npm \
    && rm -rf /var/lib/apt/lists/*
COPY --chown=keyphrase . /project
WORKDIR /project
RUN pip install --editable ".[test]"
USER keyphrase
CMD ["pytest"]

FROM base AS command
RUN --mount=target=/project pip install "/project[web]"
USER keyphrase
WORKDIR /home/keyphrase
ENTRYPOINT ["es-keyphrase"]
CMD ["--help"]
