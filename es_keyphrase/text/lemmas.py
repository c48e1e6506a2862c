"""Inflections and national spellings that Snowball does not know.

They are listed in `spellings/LANGUAGE.toml`. The lists ship with the code, so that no update of
a library changes the stems of a stored model.
"""

import re
from functools import cache

from .alphabets import Rewrite, one_spelling
from .folding import fold, without_accents
from .languages import word_lists

# Each takes English to one of two spellings. `-sis` goes to its plural, which Snowball can cut.
_ENGLISH = {
    r"(?<=..s)is$": "es",
    r"(?<=...)itides$": "itis",
    r"(?<=..)omata$": "oma",
    r"(?<=.)ae(?=[cdms])|^ae(?=[st])|^oe(?=[ds])|oe(?=dem|soph)": "e",
    r"(?:(?<=rrh)|(?<=pn)|(?<=^f)|(?<=^c)|(?<=^am))oe(?=a|ic$|t[aiu]|liac|b)": "e",
    r"(?:(?<=[aeiou][^aeiou])|(?<=[aeiou][^aeiou]{2})|(?<=vi))our(?=s?$|ed|ing|a[bl]|ite|h)": "or",
    r"(?<=..[aeio][cdglmnrst])is(?=e[drs]?$|ers$|ing$|ation)": "iz",
    r"(?<=..[bt])re(?=s?$)": "er",
}
_ENGLISH_RULE = re.compile(
    f"(?=(?:ae|oe|ou|i[st]|re|om))(?:{'|'.join(f'({it})' for it in _ENGLISH)})"
)
_REPLACEMENTS = ["", *_ENGLISH.values()]  # by the number of the group
_RULED_ENDINGS = ("tre", "tres", "bre", "bres", "itides", "omata")
_GREEK_VERB_ENDINGS = ("α", "εσ", "ε", "αν", "αμε", "ατε", "ω", "εισ", "ει", "ουμε", "ετε", "ουν")


def lemmatised(language: str, regular: Rewrite) -> Rewrite:
    """Return the stemmer, made to give a listed form the stem of its base word."""
    bases = _bases(language)
    return (lambda word: regular(bases.get(word, word))) if bases else regular


def english_stemmer(snowball: Rewrite) -> Rewrite:
    """Return Snowball's English stemmer, made to know irregular forms and British spellings."""
    bases = _bases("english")
    unstemmed = frozenset(word_lists("spellings", "english")["unstemmed"].split())
    listed = bases.keys() | unstemmed

    def stem(word: str) -> str:
        if not word.isascii():
            word = without_accents(one_spelling("english", word))
        if word in listed or len(word) == 3 or "'" in word:
            word = word.removesuffix("'s")
            word = bases.get(word, word)
            # `ALS` and `UPS` are no plurals.
            if word in unstemmed or (len(word) == 3 and word[2] == "s"):
                return word
        # Each rule needs one of these, and they are far quicker to look for.
        ise = "is" in word and ("ise" in word or "isa" in word or word.endswith(("sis", "ising")))
        if ise or "ae" in word or "oe" in word or "our" in word or word.endswith(_RULED_ENDINGS):
            word = _ENGLISH_RULE.sub(lambda it: _REPLACEMENTS[it.lastindex or 0], word)
        return snowball(word.replace("lyz", "lys") if "z" in word else word)

    return stem


@cache
def _bases(language: str) -> dict[str, str]:
    """Return the base word of each irregular form."""
    lists = word_lists("spellings", language)
    listed = families(lists.get("dictionary", "")) + families(lists.get("irregular", ""))
    bases = {form: base for base, *forms in listed for form in forms}
    for base, *roots in families(lists.get("verb_roots", "")):
        bases |= {root + ending: base for root in roots for ending in _GREEK_VERB_ENDINGS}
    return bases


def families(listed: str) -> list[list[str]]:
    """Read a list whose entries are parted by commas, each entry being words that go together."""
    entries = [entry.split() for entry in listed.split(",") if entry.strip()]
    return entries if listed.isascii() else [list(map(fold, entry)) for entry in entries]
