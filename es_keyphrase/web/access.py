"""Who may call the server."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address

from ..core.errors import SettingsError
from ..core.options import Options, Texts, as_texts, option

_VARIABLE = "ES_KEYPHRASE_TOKEN"
_SHORTEST_TOKEN = 16
_ORIGIN = re.compile(r"https?://([a-z0-9_.-]+|\[[0-9a-f:.]+\])(:\d+)?")


def _as_origins(origins: Texts | None) -> tuple[str, ...]:
    """Spell each origin as a browser sends it."""
    spelled = tuple(origin.lower().removesuffix("/") for origin in as_texts(origins))
    if not all(map(_ORIGIN.fullmatch, spelled)):
        raise SettingsError(
            "`allow_origins=` takes a scheme and a host, with no path or wildcard. Name each "
            "origin, as in https://app.example.org or http://localhost:3000."
        )
    return tuple(re.sub(r"^(https:.*):443$|^(http:.*):80$", r"\1\2", it) for it in spelled)


@dataclass(frozen=True, kw_only=True)
class AccessOptions(Options):
    token: str | None = option(
        None, "What callers must send.", metavar="TOKEN", otherwise=f"{_VARIABLE}, or a new one"
    )
    no_token: bool = option(
        False, "Ask for no token: whoever reaches the server reads the records."
    )
    review: bool = option(False, "Let callers decide on labels and curate phrases, which writes.")
    allow_hosts: tuple[str, ...] = option(
        (),
        "A host name by which callers reach this server.",
        flag="--allow-host",
        metavar="NAME",
        convert=as_texts,
    )
    allow_origins: tuple[str, ...] = option(
        (),
        "A site whose pages may call the API, such as https://app.example.org.",
        flag="--allow-origin",
        metavar="ORIGIN",
        convert=_as_origins,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.token and self.no_token:
            raise SettingsError("Give `token=` or `no_token=True`, not both.")
        token = self.given_token
        if token and (len(token) < _SHORTEST_TOKEN or not all("!" <= it <= "~" for it in token)):
            raise SettingsError(
                f"The token is too short or cannot go in a header. Give {_SHORTEST_TOKEN} or more "
                "ASCII characters with no spaces, such as the output of `openssl rand -hex 16`."
            )

    @property
    def given_token(self) -> str | None:
        return None if self.no_token else self.token or os.environ.get(_VARIABLE) or None


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"
