"""What one written word becomes: its folded spelling, its stem, its role and its search tokens."""

import re
import unicodedata
import zlib
from functools import cache

from ..core import limits
from . import alphabets, languages
from .folding import fold
from .markup import MENDED
from .stemming import stemmer

# Greek words end in a vowel, ς or a few patterns with ν; most abbreviations do not.
_CLIPPED = re.compile("[βγδζθκλμξπρτφχψ]$|[^ωαυηι]ν$|^[b-df-hj-np-tv-xz]{2,}$")

_SIGNS = "+#-‐‑−⁺⁻"
_PLAIN_SIGNS = str.maketrans("‐‑−⁺⁻", "---+-")
_DIGIT = re.compile(r"\d")
_MIDDLE_DOT = re.compile(r"(?<=\d)(·)|·")
_MEASURE = re.compile(r"([0-9.,']*[0-9])([^\W\d_]*)")
_NUMBERED = re.compile(r"([^\W\d_]{3,})[0-9.]+")
_THOUSANDS = re.compile(
    r"""[1-9][0-9]{0,2} (?: (?:[,'][0-9]{3})+ (?P<point>\.[0-9]+)?
                          | [0-9]? (?:,[0-9]{2})+ ,[0-9]{3}
                          | (?:\.[0-9]{3})+ (?P<comma>,[0-9]+) | (?:\.[0-9]{3}){2,} )""",
    re.VERBOSE,
)
_DECIMAL = re.compile(r"([0-9]*)[.,]([0-9]+)")
POINTED_THOUSAND = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
"""`1.250` is a whole number to a Greek and a fraction to a Briton, so its stem stays as it is."""
_ORDINAL_ENDINGS = frozenset(["st", "nd", "rd", "th", "οσ", "ου", "ησ", "er", "eme", "ème"])
_CONTRACTED = ("'ll", "'re", "'ve", "'d", "'m")


class WordRules:
    """The rules of analysis 1. Not safe to share over threads."""

    version = 1

    def __init__(self, names: tuple[str, ...]) -> None:
        self._roles = languages.roles(names, self.version)
        self._stemmers: dict[str, alphabets.Rewrite] = {}
        for name in names:
            for script in languages.scripts(name):
                self._stemmers.setdefault(script, stemmer(name, self.version))
        self._latin = self._stemmers.get("LATIN", str)

    def words(self, forms: list[str]) -> list[str]:
        return [it.lower() if it.isascii() and it.isalnum() else fold(it) for it in forms]

    def stems(self, forms: list[str], words: list[str]) -> list[str]:
        return list(map(self._stem, words))

    def roles(self, forms: list[str], words: list[str]) -> list[int]:
        listed = self._roles.get
        return [listed(it, 0) if len(it) > 4 and it.isascii() else self._role(it) for it in words]

    def tokens(self, forms: list[str], words: list[str]) -> dict[int, list[str]]:
        """Return the stems to search by, for the forms that have more than their own, by place."""
        return {}

    def _stem(self, word: str) -> str:
        if len(word) > limits.WORD_CHARACTERS:
            return f"{word[: limits.WORD_CHARACTERS - 9]}~{zlib.crc32(word.encode()):08x}"
        try:
            if word.isascii():
                return (self._latin(word) or word) if word.isalpha() or "'" in word else word
            return self._stemmers.get(_script(word), str)(word) or word
        except UnicodeError:  # Snowball can cut a word in the middle of a character.
            return word

    def _role(self, word: str) -> int:
        role = self._roles.get(word, 0)
        greek = "α" <= word[0] <= "ω"
        if not role and (greek or len(word) < 5) and _CLIPPED.search(word):
            role = languages.MAY_END
        return role | languages.GREEK if greek else role


class WordRules2(WordRules):
    """Adds numbers, signs, contractions, acronyms and each language's own folding."""

    version = 2

    def __init__(self, names: tuple[str, ...]) -> None:
        super().__init__(names)
        self._fold = alphabets.folding(names)
        self._turkish = self._fold("I") == "ı"
        self._english = "english" in names or "porter" in names
        lists = languages.word_lists("spellings", "english" if self._english else "")
        self.acronyms = frozenset(lists.get("acronyms", "").split())
        self._named = self.acronyms | {name + s for name in self.acronyms for s in ("'s", "’s")}
        self._respelled = [it for it in names if it in ("arabic", "persian", "hindi")]
        self._roles = _respelled_roles(names, tuple(self._respelled))

    def words(self, forms: list[str]) -> list[str]:
        if self._fold is not fold:
            return list(map(self._word, forms))
        return [it.lower() if it.isascii() and it.isalnum() else self._word(it) for it in forms]

    def stems(self, forms: list[str], words: list[str]) -> list[str]:
        latin, longest = self._latin, limits.WORD_CHARACTERS
        return [
            (latin(word) or word)
            if word.isascii() and word.isalpha() and len(word) <= longest and form[-2:].islower()
            else self.stem(form, word)
            for form, word in zip(forms, words, strict=True)
        ]

    def roles(self, forms: list[str], words: list[str]) -> list[int]:
        for name in self._respelled:
            words = [alphabets.one_spelling(name, word) or word for word in words]
        roles = super().roles(forms, words)
        for name in self._named.intersection(forms):
            roles[forms.index(name)] = 0  # each form is given once
        return roles

    def tokens(self, forms: list[str], words: list[str]) -> dict[int, list[str]]:
        unusual = [i for i, form in enumerate(forms) if not (form.isalpha() or form.isdigit())]
        return {i: found for i in unusual if (found := self._tokens(forms[i], words[i]))}

    def stem(self, form: str, word: str) -> str:
        if form in self._named:
            name = word.removesuffix("'s")
            # A stop word is never stored, so its acronym needs no other stem: `US` equals `U.S.`.
            return name if self._roles.get(name, 0) & languages.STOP else name.upper()
        if word.isdigit() and len(word) <= limits.WORD_CHARACTERS:
            return word
        if word.isalpha():
            plural = len(form) > 2 and form[-1] == "s" and form[:-1].isupper()  # `CTs`, `MRIs`
            return self._stem(word[:-1] if plural and self._english else word)
        if word[-1] in "+-#" and (name := word.rstrip("+-#")):
            return self.stem(name, name) + word[len(name) :]
        if len(word) <= limits.WORD_CHARACTERS and (measure := _MEASURE.fullmatch(word)):
            return one_number(measure[1]) + measure[2]
        if self._turkish:
            return self._stem(word.partition("'")[0] or word)
        if self._english and word.endswith("n't"):
            return "not"
        if self._english and word.endswith(_CONTRACTED):
            return self._stem(word.rpartition("'")[0] or word)
        return self._stem(word)

    def stem_of(self, form: str) -> str:
        return self.stem(form, self._word(form))

    def searched_by(self, form: str) -> tuple[str, ...]:
        """Return the stems that a record would hold for the form."""
        return tuple(self._tokens(form, self._word(form)) or [self.stem_of(form)])

    def is_stop_word(self, word: str) -> bool:
        return bool(self._roles.get(word, 0) & languages.STOP)

    def _word(self, form: str) -> str:
        name = form.rstrip(_SIGNS)
        sign = form[len(name) :].translate(_PLAIN_SIGNS)
        word = self._fold(name)
        if not word.isascii() and not word.isalpha():
            word = _DIGIT.sub(lambda digit: str(int(digit[0])), word)
            word = _MIDDLE_DOT.sub(lambda dot: "." if dot[1] else "", word) or word
        return ("0." + word if name[0] in ".．" else word) + sign

    def _tokens(self, form: str, word: str) -> list[str]:
        if MENDED in form:
            # We cannot be sure that the hyphen was the printer's, so long pieces are kept too.
            left, right = form.split(MENDED)[0], form.split(MENDED)[-1]
            pieces = [[self.stem_of(it)] if len(it) > 2 else [] for it in (left, right)]
            return [*pieces[0], self.stem(form, word), *pieces[1]]
        if word[-1] in "+-" and not word.endswith("++"):
            name = form.rstrip(_SIGNS)
            bare = self._tokens(name, word.rstrip("+-")) or [self.stem_of(name)]
            return [*bare, self.stem(form, word)]
        if len(word) > limits.WORD_CHARACTERS:
            return []
        if measure := _MEASURE.fullmatch(word):
            number, unit = measure.groups()
            if len(unit) > 1 and unit not in _ORDINAL_ENDINGS and not self.is_stop_word(unit):
                return [one_number(number), self._stem(unit)]
        elif (numbered := _NUMBERED.fullmatch(word)) and not self.is_stop_word(numbered[1]):
            return [self._stem(numbered[1]), self.stem(form, word)]
        return []


def one_number(number: str) -> str:
    """Spell a number in one way: no marks between thousands, a point, and no zeros at the end."""
    if number.isdigit() or POINTED_THOUSAND.fullmatch(number):
        return number
    if thousands := _THOUSANDS.fullmatch(number):
        fraction = thousands["point"] or thousands["comma"] or ""
        number = re.sub("[.,']", "", number.removesuffix(fraction)) + fraction
    if decimal := _DECIMAL.fullmatch(number):
        return f"{decimal[1] or 0}.{decimal[2].rstrip('0')}".removesuffix(".")
    return number


def _script(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0]


@cache
def _respelled_roles(names: tuple[str, ...], respelled: tuple[str, ...]) -> dict[str, int]:
    roles = languages.roles(names, WordRules2.version)
    for name in respelled:
        roles = {alphabets.one_spelling(name, word): role for word, role in roles.items()}
    return roles
