"""Authentication and TLS, through a proxy that stands where a secured cluster would."""

import logging
import ssl
import traceback
from base64 import b64encode
from contextlib import ExitStack

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from elasticsearch import Elasticsearch
from harness.command import invoke
from harness.proxy import Proxy, basic

import es_keyphrase

USER, PASSWORD = "reader", "s3cr3t:p@ss/wörd"
API_KEY = b64encode(b"key-id:s3cr3t-of-the-key").decode()
BASIC, KEYED = basic(USER, PASSWORD), f"ApiKey {API_KEY}"
SECRETS = ("s3cr3t", API_KEY, BASIC.split()[1])
AUTHORITY = trustme.CA()
LONG_AGO = trustme.DEFAULT_NOT_BEFORE.replace(year=2001)


@pytest.fixture
def ca_cert(tmp_path):
    AUTHORITY.cert_pem.write_to_path(tmp_path / "ca.pem")
    return tmp_path / "ca.pem"


@pytest.fixture
def secured(node_url):
    """Start a TLS proxy that wants this Authorization header. Its `seen` lists what got through."""
    with ExitStack() as stack:

        def start(authorization, certificate=None):
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            (certificate or AUTHORITY.issue_cert("127.0.0.1")).configure_cert(tls)
            seen = []
            proxy = Proxy(node_url, watch=seen.append, tls=tls, authorization=authorization)
            proxy.seen = seen
            return stack.enter_context(proxy)

        yield start


def assert_no_secret(text):
    assert [secret for secret in SECRETS if secret in text] == []


def assert_refused(result, *words):
    assert result.returncode == 1 and len(result.stderr.splitlines()) == 1, result.stderr
    assert all(word in result.stderr for word in words), result.stderr
    assert_no_secret(result.stdout + result.stderr)


@pytest.mark.parametrize(
    ("header", "options"),
    [(KEYED, {"api-key": API_KEY}), (BASIC, {"user": USER, "password": PASSWORD})],
    ids=["api key", "password"],
)
@pytest.mark.parametrize("through", ["options", "environment"])
def test_a_command_logs_in(secured, ca_cert, letters, header, options, through):
    proxy = secured(header)
    options = {**options, "url": proxy.url, "ca-cert": str(ca_cert)}
    search = ("search", letters, "hydatid cyst", "--json")
    if through == "options":
        result = invoke(*search, *(f"--{name}={value}" for name, value in options.items()))
    else:
        env = {f"ES_KEYPHRASE_{name.upper().replace('-', '_')}": v for name, v in options.items()}
        result = invoke(*search, env=env)
    assert {label for row in result.rows for label in row["labels"]} == {"122.8"}
    assert {sent.headers["authorization"] for sent in proxy.seen} == {header}
    assert_no_secret(result.stdout + result.stderr)


def test_credentials_in_the_url_log_in_and_are_never_shown(secured, ca_cert, letters):
    url = secured(BASIC).url.replace("//", f"//{USER}:s3cr3t%3Ap%40ss%2Fw%C3%B6rd@")
    assert invoke("search", letters, "cyst", "--json", "--url", url, "--ca-cert", ca_cert).rows
    assert_refused(invoke("search", letters, "cyst", "--url", url), "--ca-cert")
    assert_refused(invoke("search", letters, "cyst", "--url", url.replace("%2F", "/")), "URL")


def test_writing_works_with_the_callers_own_client(secured, ca_cert, index_name, es):
    proxy = secured(KEYED)
    records = [{"id": str(n), "text": "Mild asthma."} for n in range(3)]
    with Elasticsearch(proxy.url, api_key=API_KEY, ca_certs=str(ca_cert)) as client:
        es_keyphrase.index(client, index_name, records)
    assert es.count(index=index_name)["count"] == 3
    assert {sent.headers["authorization"] for sent in proxy.seen} == {KEYED}


@pytest.mark.parametrize(
    "options", [("--api-key", API_KEY), ("--user", USER, "--password", PASSWORD), ()]
)
def test_wrong_credentials_get_one_message_and_no_retry(secured, ca_cert, letters, options):
    proxy = secured("ApiKey another")
    result = invoke("search", letters, "cyst", "--url", proxy.url, "--ca-cert", ca_cert, *options)
    assert_refused(result, "--api-key")
    assert len(proxy.seen) == 1


@pytest.mark.parametrize(
    ("certificate", "why"),
    [
        (trustme.CA().issue_cert("127.0.0.1"), "issuer"),
        (AUTHORITY.issue_cert("elsewhere.invalid"), "mismatch"),
        (AUTHORITY.issue_cert("127.0.0.1", not_after=LONG_AGO), "expired"),
    ],
    ids=["another authority", "another host", "expired"],
)
def test_a_wrong_certificate_is_refused_before_anything_is_sent(secured, ca_cert, certificate, why):
    proxy = secured(KEYED, certificate)
    with pytest.raises(es_keyphrase.ClusterError, match=f"TLS.*{why}"):
        es_keyphrase.check(es_keyphrase.connect(proxy.url, ca_cert=ca_cert, api_key=API_KEY))
    assert proxy.seen == []


def test_elasticsearchs_own_authority_is_trusted_by_a_strict_python(secured, ca_cert, monkeypatch):
    """Until 2025 it had no key usage, without which Python 3.13 by default refuses an authority."""
    key = serialization.load_pem_private_key(AUTHORITY.private_key_pem.bytes(), None)
    whole = x509.load_pem_x509_certificate(AUTHORITY.cert_pem.bytes())
    lax = x509.CertificateBuilder(
        *(whole.issuer, whole.subject, whole.public_key(), whole.serial_number),
        *(whole.not_valid_before_utc, whole.not_valid_after_utc),
        [one for one in whole.extensions if not isinstance(one.value, x509.KeyUsage)],
    ).sign(key, hashes.SHA256())
    ca_cert.write_bytes(lax.public_bytes(serialization.Encoding.PEM))
    proxy, usual = secured(None), ssl.create_default_context

    def strict(*args, **options):
        context = usual(*args, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict)

    assert es_keyphrase.connect(proxy.url, ca_cert=ca_cert).call("GET", "/_cluster/health")
    with pytest.raises(es_keyphrase.ClusterError, match="key usage"):
        es_keyphrase.check(Elasticsearch(proxy.url, ca_certs=str(ca_cert)))


def test_a_private_authority_is_not_trusted_by_default(secured, letters):
    proxy = secured(KEYED)
    result = invoke("search", letters, "cyst", "--url", proxy.url, "--api-key", API_KEY)
    assert_refused(result, "--ca-cert")
    assert proxy.seen == []


def test_a_file_that_holds_no_certificate_is_named(secured, ca_cert, letters):
    ca_cert.write_text("not a certificate")
    result = invoke("search", letters, "cyst", "--url", secured(None).url, "--ca-cert", ca_cert)
    assert_refused(result, "--ca-cert")


@pytest.mark.parametrize(
    ("header", "options"),
    [(KEYED, {"api_key": API_KEY}), (BASIC, {"user": USER, "password": PASSWORD})],
    ids=["api key", "password"],
)
def test_no_secret_reaches_a_debug_log_a_traceback_or_a_repr(
    secured, ca_cert, letters, caplog, header, options
):
    caplog.set_level(logging.DEBUG)
    welcome = es_keyphrase.connect(secured(header).url, ca_cert=ca_cert, **options)
    assert es_keyphrase.search(welcome, letters, "hydatid cyst")
    unwelcome = es_keyphrase.connect(secured("ApiKey another").url, ca_cert=ca_cert, **options)
    with pytest.raises(es_keyphrase.ClusterError) as caught:
        es_keyphrase.search(unwelcome, letters, "hydatid cyst")
    assert caplog.records and "hydatid" not in caplog.text
    assert_no_secret(
        caplog.text + "".join(traceback.format_exception(caught.value)) + repr(welcome)
    )


def test_help_shows_no_secret_from_the_environment():
    env = {"ES_KEYPHRASE_API_KEY": API_KEY, "ES_KEYPHRASE_PASSWORD": PASSWORD}
    result = invoke("search", "--help", env=env)
    assert "ES_KEYPHRASE_API_KEY" in result.stdout
    assert_no_secret(result.stdout)
