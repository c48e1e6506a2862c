"""What is known of each language: its script, stop words and abbreviations."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import snowballstemmer

from ..core.errors import SettingsError
from .folding import fold

# A word's role, as bits.
STOP = 1
NEVER_ENDS = 2  # an abbreviation whose point never ends a sentence
MAY_END = 4  # an abbreviation whose point ends one only before a capital
TAKES_LETTER = 8  # a letter after it is a name, as in "vitamin A"
TAKES_NUMBER = 16  # its point ends no sentence before a number, as in "No. 5"
GREEK = 32
# With a capital, its point ends a sentence only before a stop word, as in "St. Jude".
MAY_PRECEDE_NAME = 64

DEFAULT = ("english", "greek")
VERSION = 2
"""The analysis that new models get. Whatever changes a stem or a stop word needs a new one."""

_SCRIPTS = {
    "arabic": "ARABIC",
    "armenian": "ARMENIAN",
    "greek": "GREEK",
    "hindi": "DEVANAGARI",
    "nepali": "DEVANAGARI",
    "persian": "ARABIC",
    "russian": "CYRILLIC",
    "serbian": "CYRILLIC LATIN",
    "tamil": "TAMIL",
    "yiddish": "HEBREW",
}

_ROLES = {
    NEVER_ENDS: """dr drs mr mrs ms prof sr sra dra mme mlle vs eg ie cf approx viz incl bzw vgl
        δρ κ κκ κα κο κοσ καθ πχ βλ δηλ λχ""",
    MAY_END: """etc al inc ltd co corp jr st mt dept univ hosp fig figs eq ref vol tab tabs cap caps
        amp inj sol susp oz min mins sec max temp wt ant post lat sup inf med abd bilat resp esp
        est ca jan feb mar apr jun jul aug sep sept oct nov dec usw env aprox ej pag""",
    TAKES_LETTER: """vitamin vit hepatitis hep influenza type stage grade class group phase factor
        protein hemophilia haemophilia immunoglobulin troponin lead zone figure table appendix
        pugh dukes vitamina vitamine hepatite tipo grupo groupe
        βιταμινη βιταμινησ ηπατιτιδα ηπατιτιδασ τυποσ τυπου σταδιου ομαδασ γριπη γριπησ""",
    TAKES_NUMBER: "no nos nr art",
}

# What analysis 2 adds. The lists above and in stop_words/ also serve stored models, so they stay.
_TITLES = """st ste sta sto mt ft gen col lt sgt capt cmdr adm maj gov sen rep pres rev hon fr
    messrs mgr dna hr αγ"""
_MORE_STOP_WORDS = {
    "english": """could've should've would've might've must've who'd who'll who've there'd there'll
        that'd that'll it'd what'll what're where's when's how's why's""",
    "french": "quoiqu",
    "irish": "b d m h n t",
    "italian": "quest quell",
}


def checked(languages: Sequence[str]) -> tuple[str, ...]:
    """Return the names in lower case, or refuse those that have no stemmer."""
    names = tuple(dict.fromkeys(language.strip().lower() for language in languages))
    known = snowballstemmer.algorithms()
    for name in names or ("",):
        if name not in known:
            raise SettingsError(
                f"There is no stemmer for the language {name!r}. Choose from: {', '.join(known)}."
            )
    return names


def scripts(language: str) -> list[str]:
    """Return the first words of the Unicode names of the language's letters."""
    return _SCRIPTS.get(language, "LATIN").split()


@cache
def roles(languages: tuple[str, ...], version: int = VERSION) -> dict[str, int]:
    """Return the role of each listed word, by its folded spelling."""
    found: dict[str, int] = {}
    lists = [*_ROLES.items(), *((STOP, stop_list(name)) for name in languages)]
    if version > 1:
        lists += [
            (MAY_PRECEDE_NAME, _TITLES),
            *((STOP, _MORE_STOP_WORDS.get(it, "")) for it in languages),
        ]
    for role, words in lists:
        for word in map(fold, words.split()):
            found[word] = found.get(word, 0) | role
    return found


def stop_list(language: str) -> str:
    """Return a language's stop words, parted by white space."""
    return _shipped("stop_words", language, "txt")


@cache
def word_lists(folder: str, language: str) -> dict[str, str]:
    """Return the named lists that a folder beside this file has for a language, if any."""
    return tomllib.loads(_shipped(folder, language, "toml"))


def _shipped(folder: str, language: str, suffix: str) -> str:
    name = {"porter": "english", "dutch_porter": "dutch"}.get(language, language)
    path = Path(__file__).parent / folder / f"{name}.{suffix}"
    return path.read_text(encoding="utf-8") if path.exists() else ""
