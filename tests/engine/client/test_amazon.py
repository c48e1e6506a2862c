"""Amazon OpenSearch Service, played by a server on loopback that checks each signature."""

import hashlib
import hmac
import logging
import os
import re
import sys
from urllib.parse import parse_qsl, quote

import pytest
from harness import indices

import es_keyphrase

KEY_ID, SECRET, TOKEN, REGION = "AKIDDUMMY", "dummy-secret", "dummy-token", "eu-west-1"
COMPATIBLE = {"version": {"number": "7.10.2"}, "tagline": "The OpenSearch Project"}
BAD_SIGNATURE = f"The request signature we calculated does not match. x-amz-security-token:{TOKEN}"


@pytest.fixture(autouse=True)
def dummy_credentials(monkeypatch, tmp_path):
    """None of the user's own settings for AWS, and no look-up of an instance's credentials."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY_ID)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    monkeypatch.setenv("AWS_SESSION_TOKEN", TOKEN)


def is_signed(request):
    """Work out Signature Version 4 from the request as it arrived, without botocore."""
    pattern = rf"AWS4-HMAC-SHA256 Credential={KEY_ID}/(\S+), SignedHeaders=(\S+), Signature=(\w+)"
    if not (match := re.fullmatch(pattern, request.headers.get("authorization", ""))):
        return False
    scope, names, signature = match.groups()
    method, target = request.line.split(" ")
    path, _, query = target.partition("?")
    pairs = sorted(f"{quote(k, safe='')}={quote(v, safe='')}" for k, v in parse_qsl(query))
    headers = "".join(f"{name}:{request.headers[name]}\n" for name in names.split(";"))
    digest = hashlib.sha256(request.body).hexdigest()
    canonical = "\n".join([method, quote(path), "&".join(pairs), headers, names, digest])
    moment = request.headers["x-amz-date"]
    text = f"AWS4-HMAC-SHA256\n{moment}\n{scope}\n{hashlib.sha256(canonical.encode()).hexdigest()}"
    key = f"AWS4{SECRET}".encode()
    for step in (moment[:8], REGION, "es", "aws4_request", text):
        key = hmac.digest(key, step.encode(), "sha256")
    return key.hex() == signature and request.headers["x-amz-security-token"] == TOKEN


def gateway(request):
    if "authorization" not in request.headers:
        return 403, {"Message": "User: anonymous is not authorized to perform: es:ESHttpGet"}
    if not is_signed(request):
        return 403, {"message": BAD_SIGNATURE}
    if re.search("/_(security|nodes|cluster/settings)", request.line):
        return 401, {"Message": f"Your request: '{request.line}' is not allowed."}
    return (200, COMPATIBLE) if request.line == "GET /" else request.forward()


def test_a_whole_job_runs_signed(proxy, index_name, caplog):
    caplog.set_level(logging.DEBUG)
    name = f"{index_name}-σημειώσεις+1"
    proxy.on("", gateway, times=indices.ALWAYS)
    cluster = es_keyphrase.connect(proxy.url, aws_region=REGION)
    records = [{"id": id, **record} for id, record in indices.records(30).items()]

    es_keyphrase.index(cluster, name, records)
    report = es_keyphrase.check(cluster, name)

    assert es_keyphrase.search(cluster, name, "mild asthma")["total"] > 0
    assert TOKEN not in caplog.text and SECRET not in caplog.text
    assert report["ok"] and "OpenSearch in compatibility mode" in report["findings"][0]["message"]
    assert "indices:data/read/scroll/clear" in report["opensearch_role"]["cluster_permissions"]
    assert cluster.client.count(index=name)["count"] == 30


@pytest.mark.parametrize("options", [{}, {"aws_region": "us-east-2"}])
def test_a_missing_or_wrong_signature_names_the_option(mock_server, options):
    mock_server.on("", gateway)

    with pytest.raises(es_keyphrase.ClusterError, match="`aws_region=`") as caught:
        es_keyphrase.check(es_keyphrase.connect(mock_server.url, **options))

    assert TOKEN not in str(caught.value)


def test_missing_credentials_and_a_missing_extra_are_named(mock_server, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    with pytest.raises(es_keyphrase.SettingsError, match="AWS_PROFILE"):
        es_keyphrase.connect(mock_server.url, aws_region=REGION)

    monkeypatch.setitem(sys.modules, "botocore.auth", None)
    with pytest.raises(es_keyphrase.SettingsError, match=r"\[aws\]"):
        es_keyphrase.connect(mock_server.url, aws_region=REGION)
