"""The spellings that one language takes as the same, as Lucene's analyzer for it does."""

import re
import unicodedata
from collections.abc import Callable

from .folding import fold, without_accents

Rewrite = Callable[[str], str]

_TURKISH_CAPITALS = str.maketrans("Iİ", "ıi")
_IRISH_PREFIX = re.compile("^[hnt](?=[AEIOUÁÉÍÓÚ])")

_VOWEL_SIGNS = dict.fromkeys(range(0x64B, 0x653))
_ARABIC = _VOWEL_SIGNS | str.maketrans("آأإىة", "ااايه")
_PERSIAN = _VOWEL_SIGNS | str.maketrans("آأإيىےكۀہة", "ااایییکههه", "\u0654")
_HINDI = str.maketrans(
    "ँॅॆॉॊऍऎऑऒॲआईऊॠॡऐऔीूॄॣैौ", "ंेेोोएएओओअअइउऋऌएओिुृॢेो", "़्"
)  # fmt: skip
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae"})
_STRESS = dict.fromkeys((0x300, 0x301))


def folding(languages: tuple[str, ...]) -> Rewrite:
    """Return `fold`, with the rules for capitals that the first language in Latin letters has."""
    first = next((name for name in languages if name in ("english", "turkish", "irish")), "")
    if first == "turkish":
        return lambda form: fold(unicodedata.normalize("NFC", form).translate(_TURKISH_CAPITALS))
    if first == "irish":
        return lambda form: fold(_IRISH_PREFIX.sub("", form))
    return fold


def one_spelling(language: str, word: str) -> str:
    """Give one spelling to the letters that writers of the language use for each other."""
    if language == "arabic":
        return word.translate(_ARABIC)
    if language == "persian":
        return word.translate(_PERSIAN)
    if language == "hindi":
        nasal = unicodedata.normalize("NFD", word).replace("न्", "ं")
        return nasal.translate(_HINDI)
    if language == "russian":
        return word.translate(_STRESS)
    if language in ("english", "porter", "french"):
        return word.translate(_LIGATURES)
    return word


def fold_for_stemming(language: str, stem: Rewrite) -> Rewrite:
    """Return the stemmer, made to give one stem to each of the language's spellings of a word."""
    if language == "spanish":
        # Snowball cuts `-ía` whole, but of `-ia` only the `a`.
        return lambda word: stem(without_accents(word)).removesuffix("i")
    if language == "portuguese":
        return lambda word: stem(re.sub("[çc][õo]es$|[çc]ao$", "ção", word))
    if language == "serbian":  # Snowball has put it in Latin letters, often typed bare
        return lambda word: without_accents(stem(word)).replace("đ", "dj")
    if language == "hindi":  # Snowball's endings have long vowels, which the folding shortens
        return lambda word: one_spelling(language, stem(word))
    if language in ("arabic", "persian", "russian", "french"):
        return lambda word: stem(one_spelling(language, word))
    return stem
