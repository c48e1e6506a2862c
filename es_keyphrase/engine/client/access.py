"""Where a cluster is, and how to log in to it."""

import base64
from dataclasses import dataclass, replace
from urllib.parse import quote, unquote, urlsplit

from ...core.errors import SettingsError
from ...core.rows import Path


@dataclass(frozen=True, kw_only=True, repr=False)  # a repr would show the secrets
class Access:
    """An address, which is a URL or a cloud id, with at most one way to log in."""

    url: str | None = None
    cloud_id: str | None = None
    api_key: str | None = None
    user: str | None = None
    password: str | None = None
    aws_region: str | None = None
    ca_cert: Path | None = None

    @property
    def is_addressed(self) -> bool:
        return bool(self.url or self.cloud_id)

    def tidied(self) -> "Access":
        """Move any credentials out of the URL, and spell it one way, so that URLs compare."""
        if not self.url:
            return replace(self, url=None)
        if self.cloud_id:
            raise SettingsError("Both a URL and a cloud id are set. Keep only one of them.")
        url, user, password = _split(self.url)
        return replace(
            self, url=url, cloud_id=None, user=self.user or user, password=self.password or password
        )

    def authorization(self) -> str | None:
        """Return the value of the Authorization header, unless each request is signed instead."""
        if sum(map(bool, (self.api_key, self.user, self.aws_region))) > 1:
            raise SettingsError(
                "More than one way to log in is set. Keep only one of `api_key=`, `user=` and "
                "`aws_region=`, also in the environment."
            )
        if bool(self.user) != bool(self.password):
            raise SettingsError(
                "A user and a password go together. Set both `user=` and `password=`. Those in "
                "the environment are used only for the address that is set there."
            )
        if self.api_key:
            key = self.api_key.strip()
            if not (key.isascii() and key.isprintable()):
                raise SettingsError("The API key holds stray characters. Give its encoded form.")
            return f"ApiKey {key}"
        if self.user:
            pair = f"{self.user}:{self.password}".encode(errors="surrogateescape")
            return f"Basic {base64.b64encode(pair).decode()}"
        return None


def _split(url: str) -> tuple[str, str | None, str | None]:
    """Return the URL with its port and no credentials, then its user and its password."""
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
            "credentials as `user=` and `password=`, or `api_key=`."
        ) from None
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    user, password = (part and unquote(part) for part in (parts.username, parts.password))
    prefix = quote(parts.path.rstrip("/"), safe="/%:!$&'()*+,;=")
    return f"{parts.scheme}://{host}:{port}{prefix}", user, password
