"""Naming a cluster: `connect`."""

import base64
import os
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from ..core.errors import ClusterError, SettingsError
from ..engine.client.connection import Cluster, OwnClient, through_client


def connect(
    url: str | None = None,
    *,
    api_key: str | None = None,
    user: str | None = None,
    password: str | None = None,
    ca_cert: str | os.PathLike[str] | None = None,
    cloud_id: str | None = None,
    client: OwnClient | None = None,
    timeout: float | None = None,
    patience: float | None = None,
) -> Cluster:
    """Name a cluster: `url`, `cloud_id`, your own `client`, ES_KEYPHRASE_URL, or the local node.

    Nothing is sent yet. `timeout` is the seconds that one request may take, and `patience` the
    seconds for which a job that writes retries a failing one.
    """
    if client is not None:
        if any((url, api_key, user, password, ca_cert, cloud_id)):
            raise SettingsError("A client has its own address and credentials. Give it alone.")
        return through_client(client, timeout, patience)
    if url and cloud_id:
        raise SettingsError("Both a URL and a cloud id are set. Keep only one of them.")
    if not cloud_id:
        url, url_user, url_password = _split_url(url or _default_url())
        user, password = user or url_user, password or url_password
    authorization = _authorization(api_key, user, password)
    if ca_cert and not Path(ca_cert).exists():
        raise SettingsError(f"There is no certificate file {ca_cert}. Check --ca-cert.")
    trusted = os.fspath(ca_cert) if ca_cert else None
    from ..engine.client.official import Link, new_client

    try:
        link = Link(lambda: new_client(url, cloud_id, authorization, trusted), timeout)
        return Cluster(link, patience)
    except (ValueError, OSError):
        raise SettingsError(
            "The connection settings cannot be used. Check the URL or the cloud id; "
            "--ca-cert needs an https URL and a file of PEM certificates."
        ) from None


def _authorization(api_key: str | None, user: str | None, password: str | None) -> str | None:
    if api_key and user:
        raise SettingsError("Both an API key and a user are set. Keep only one of them.")
    if bool(user) != bool(password):
        raise SettingsError("A user and a password go together. Set both --user and --password.")
    if api_key:
        api_key = api_key.strip()
        if not (api_key.isascii() and api_key.isprintable()):
            raise SettingsError("The API key holds stray characters. Give its encoded form.")
        return f"ApiKey {api_key}"
    if user:
        pair = f"{user}:{password}".encode(errors="surrogateescape")
        return f"Basic {base64.b64encode(pair).decode()}"
    return None


def _split_url(url: str) -> tuple[str, str | None, str | None]:
    """Take the credentials out of a URL, and put the scheme's usual port in."""
    try:
        parts = urlsplit(url.strip())
        port = parts.port or {"http": 80, "https": 443}[parts.scheme]
        # An "@" after the host means a password with a stray "/", "?" or "#" in it.
        stray = "@" in parts.path + parts.query + parts.fragment
        if stray or parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError
    except (ValueError, KeyError):
        raise SettingsError(
            "The cluster's URL cannot be read. Write it like https://host:9200, and give "
            "credentials as --user and --password, or --api-key."
        ) from None
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    user, password = (part and unquote(part) for part in (parts.username, parts.password))
    prefix = quote(parts.path.rstrip("/"), safe="/%:@!$&'()*+,;=")
    return f"{parts.scheme}://{host}:{port}{prefix}", user, password


def _default_url() -> str:
    if url := os.environ.get("ES_KEYPHRASE_URL"):
        return url
    from ..localnode.home import running_url

    if url := running_url():
        return url
    raise ClusterError(
        "No cluster is named and no local node is running. Give --url or set ES_KEYPHRASE_URL, "
        "or run `es-keyphrase local start`."
    )
