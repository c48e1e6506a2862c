"""Naming a cluster: `connect`."""

import os
from dataclasses import dataclass, replace
from typing import Any

from ..core.errors import ClusterError, SettingsError
from ..core.options import Options, option, takes
from ..core.rows import Path
from ..engine.client.access import Access
from ..engine.client.connection import Cluster, OwnClient, through_access, through_client
from ..localnode.home import running_url

_CREDENTIALS = ("api_key", "user", "password", "aws_region")


def _variable(name: str) -> str:
    return f"ES_KEYPHRASE_{name.upper()}"


def _setting(name: str, metavar: str, help: str) -> Any:
    return option(None, help, metavar=metavar, otherwise=_variable(name), offered=("cli",))


@dataclass(frozen=True, kw_only=True, repr=False)  # a repr would show the secrets
class ConnectOptions(Options):
    """How to reach a cluster, besides its URL."""

    cloud_id: str | None = _setting("cloud_id", "ID", "An Elastic Cloud id, in place of the URL.")
    api_key: str | None = _setting("api_key", "KEY", "An API key, encoded.")
    user: str | None = _setting("user", "NAME", "A user name.")
    password: str | None = _setting("password", "TEXT", "That user's password.")
    aws_region: str | None = _setting(
        "aws_region", "REGION", "Sign requests for Amazon OpenSearch Service in this region."
    )
    ca_cert: Path | None = _setting("ca_cert", "FILE", "A file of certificates to trust.")  # noqa: RUF009
    timeout: float | None = option(None, "Seconds that a request may take.", least=0, offered=())
    patience: float | None = option(
        None, "Seconds for which a job that writes retries a request.", least=0, offered=()
    )


@dataclass(frozen=True, kw_only=True, repr=False)
class ClusterOptions(ConnectOptions):
    """All that the command line gives `connect`. In Python the URL is also its first argument."""

    url: str | None = _setting("url", "URL", "The cluster; without one, the local node.")


@takes(ConnectOptions)
def connect(
    url: str | None = None, *, client: OwnClient | None = None, options: ConnectOptions
) -> Cluster:
    """Name a cluster by `url`, `cloud_id` or your own `client`. Nothing is sent yet.

    What is not given is read from the variables that the command reads, such as ES_KEYPHRASE_URL
    and ES_KEYPHRASE_API_KEY. With no address at all, the cluster is the local node.
    """
    settings = {name: getattr(options, name) for name in (*_CREDENTIALS, "cloud_id", "ca_cert")}
    given = Access(url=url, **settings)
    if client is None:
        return through_access(_completed(given), options.timeout, options.patience)
    if url or any(settings.values()):
        raise SettingsError("A client has its own address and credentials. Give it alone.")
    return through_client(client, options.timeout, options.patience)


def names_cluster(url: str | None = None, cloud_id: str | None = None) -> bool:
    """Whether these arguments or the environment name a cluster, in place of the local node."""
    return bool(url or cloud_id or _environment().is_addressed)


def _environment() -> Access:
    names = ("url", "cloud_id", "ca_cert", *_CREDENTIALS)
    return Access(**{name: os.environ.get(_variable(name)) or None for name in names})


def _completed(given: Access) -> Access:
    """Add what the environment holds for the given cluster. Its secrets go to no other."""
    ambient = _environment()
    if not given.is_addressed:
        if not ambient.is_addressed:
            return replace(given, url=_local_url())
        ambient = ambient.tidied()
        given = replace(given, url=ambient.url, cloud_id=ambient.cloud_id)
    given = given.tidied()
    if not _is_meant_for(ambient, given):
        return given
    ambient = ambient.tidied()
    if given.user or given.password:  # as with a user's name in a flag, and a password kept out
        user, password = given.user or ambient.user, given.password or ambient.password
        given = replace(given, user=user, password=password)
    elif not (given.api_key or given.aws_region):
        given = replace(given, **{name: getattr(ambient, name) for name in _CREDENTIALS})
    return replace(given, ca_cert=given.ca_cert or ambient.ca_cert)


def _is_meant_for(ambient: Access, given: Access) -> bool:
    """Variables that name no address are for whichever is given, but never for the local node."""
    if not ambient.is_addressed:
        return ambient != Access() and (given.url is None or given.url != running_url())
    try:
        ambient = ambient.tidied()
    except SettingsError:  # an address that is not used need not be right
        return False
    return (ambient.url, ambient.cloud_id) == (given.url, given.cloud_id)


def _local_url() -> str:
    if url := running_url():
        return url
    raise ClusterError(
        "No cluster is named and no local node is running. Give `url=` or set ES_KEYPHRASE_URL, "
        "or run `es-keyphrase local start`."
    )
