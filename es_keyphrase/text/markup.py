"""Text as its reader sees it: without HTML or Markdown, and with words mended at line ends.

Nobody tells us that a field holds markup, and one text may mix it with `a < b`. An HTML or
Markdown parser would take every text as its own, and loses the offsets. So each piece of markup
is recognised where it stands and becomes an `Edit`, which also maps offsets back.
"""

import html
import re
from collections.abc import Container, Iterable, Iterator
from html.entities import html5
from typing import NamedTuple

from .languages import word_lists

SIGNS = "<&[]*_`~#|"
"""Markup starts at one of these, or else at a hyphen that ends a line."""
MENDED = "\u2063"
"""An invisible character, left inside a word where a line end had broken it."""

_BREAK = "\n\n"
_INLINE = """a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q ruby
    s samp small span strike strong sub sup time tt u var wbr"""
_SHOWN_AS = dict.fromkeys(_INLINE.split(), "") | {"br": "\n", "img": " ", "input": " "}
# Any other bare tag counts only if the text also closes it: `List<String>` and `<name>` are text.
_SURELY_TAGS = re.compile(
    "[bipu]|br|hr|wbr|em|strong|span|div|[uo]l|li|t[rdh]|d[dt]|h[1-6]|html|body"
)

_NAME = r"[A-Za-z][\w:.-]*+"
_ATTRIBUTE = r"""[\w:@.-]++(?:\s*+=\s*+(?:"[^"]{0,2000000}+"|'[^']{0,9999}+'|[^\s"'<>]++))?+"""
_TAG = re.compile(rf"<(?P<closes>/)?(?P<name>{_NAME})(?P<rest>(?:\s++{_ATTRIBUTE})*+\s*+/?)>")
_CLOSING_TAG = re.compile(rf"</({_NAME})")
# None of these looks past the next opening of its own kind, which keeps the time linear.
_HIDDEN = re.compile(
    r"""<!--(?:(?!<!--).)*?--> | <(script|style)\b(?:(?!<\1).)*?</\1\s*>
      | <!doctype[^<>]*> | <\?xml[^<>]*> | <!\[(?:end)?if[^<>]*> | <!\[CDATA\[""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_POWER = re.compile(r"<sup>([0-9+-]{1,4})</sup>", re.IGNORECASE)
_RAISED = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")
_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,31};|nbsp)|&amp;")

_TARGET = r"""\]\((?:[^\s()]|\([^\s()]*+\)){0,2000}+(?:\s+"[^"]{0,300}")?\)"""
_LINK_START = re.compile(rf"\[(?=[^\[\]]{{0,500}}+{_TARGET})")
_LINK_END = re.compile(_TARGET)
_FENCE = re.compile(r"(?<![^\n])(?:```|~~~)[\w+#-]*(?=\s|$)(?! \w)")
_EMPHASIS = re.compile(r"(?<![\w*`~])(?:[*_`]++|~~)(?=\w)|(?<=[^\W_])(?:[*_`]++|~~)(?!\w)")
_HEADING = re.compile(r"(?<![^\n])#{1,6} .*")
_TABLE_ROW = re.compile(r"(?<![^\n])\|(?!>).*")  # `|>` quotes a line of mail
_BAR = re.compile(r"\|")
_LINE_END = re.compile(r"[-‐\u00ad][ \t]*+(?:\r\n?|\n|\f)[ \t]*+(?=([^\W\d_]+))")
_LAST_PIECE = re.compile(r"(-?)([^\W\d_]*)$")
_ANY_START = re.compile(rf"[{re.escape(SIGNS)}]|[-‐\u00ad](?=\s)")
_UNCLOSED_LINK = re.compile(r"\[(?![^\[\]]*\])")
_LONGEST_PIECE = 30


class Edit(NamedTuple):
    """The reader sees `shown` in the place of the characters from `start` to `end`."""

    start: int
    end: int
    shown: str


def as_read(stretch: str) -> str:
    """Return a stretch of stored text as a reader sees it."""
    if not _ANY_START.search(stretch):
        return stretch
    edits = find_edits(stretch, (it.start() for it in _ANY_START.finditer(stretch)))
    return " ".join(_UNCLOSED_LINK.sub("", _edited(stretch, edits)).replace(MENDED, "").split())


def find_edits(text: str, places: Iterable[int]) -> list[Edit]:
    """Return a text's edits in order, given the places where markup may start, in order."""
    closed: set[str] | None = None  # sought once, and only in a text that may have tags
    found: list[Edit] = []
    done = 0
    for at in places:
        if at < done:
            continue
        if text[at] == "<" and closed is None:
            closed = set(map(str.lower, _CLOSING_TAG.findall(text)))
        if text[at] in "#|":
            found += _line_edits(text, at)
        elif edit := _edit_at(text, at, closed or ()):
            found.append(edit)
            done = edit.end
    edits: list[Edit] = []
    for edit in sorted(found):  # an edit for a whole line may fall inside a tag
        if not edits or edit.start >= edits[-1].end:
            edits.append(edit)
    return edits


def _edited(text: str, edits: list[Edit]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end, shown in edits:
        pieces += text[done:start], shown
        done = end
    return "".join(pieces) + text[done:]


def _edit_at(text: str, at: int, closed: Container[str]) -> Edit | None:
    sign = text[at]
    if sign == "<":
        return None if text[at - 1 : at] == "`" else _tag_edit(text, at, closed)
    if sign == "&":
        return _entity_edit(text, at)
    if sign not in SIGNS:
        return _line_end_edit(text, at)
    if sign in "`~" and (fence := _FENCE.match(text, at)):
        return Edit(at, fence.end(), _BREAK)
    pattern = {"[": _LINK_START, "]": _LINK_END}.get(sign, _EMPHASIS)
    if not (match := pattern.match(text, at)):
        return None
    image = sign == "[" and text[at - 1 : at] == "!"
    return Edit(at - image, match.end(), _BREAK if image else "")


def _tag_edit(text: str, at: int, closed: Container[str]) -> Edit | None:
    if hidden := _HIDDEN.match(text, at):
        return Edit(at, hidden.end(), "")
    if power := _POWER.match(text, at):
        return Edit(at, power.end(), power[1].translate(_RAISED))
    if not (tag := _TAG.match(text, at)):
        return None
    name, rest = tag["name"].lower(), tag["rest"].strip()
    # `a <b and c> d` has the form of a tag too, but no attribute with a value.
    certain = "=" in rest or rest == "/" or name in closed
    if certain or (not rest and _SURELY_TAGS.fullmatch(name)):
        return Edit(at, tag.end(), _SHOWN_AS.get(name, _BREAK))
    return None


def _entity_edit(text: str, at: int) -> Edit | None:
    if not (entity := _ENTITY.match(text, at)):
        return None
    name = entity[1] or "amp;"
    if name[0] == "#" or name in html5:
        return Edit(at, entity.end(), html.unescape("&" + name))
    return Edit(at, at + len("&amp;"), "&") if text.startswith("&amp;", at) else None


def _line_edits(text: str, at: int) -> Iterator[Edit]:
    """End the sentence after a Markdown heading, and at each cell of a table's row."""
    if heading := _HEADING.match(text, at):
        yield Edit(heading.end(), heading.end(), _BREAK)
    elif row := _TABLE_ROW.match(text, at):
        yield from (Edit(*bar.span(), _BREAK) for bar in _BAR.finditer(text, at, row.end()))


def _line_end_edit(text: str, at: int) -> Edit | None:
    """Mend `em-` and `bolism` into one word, but keep the hyphen of `long-` and `acting`."""
    line_end = _LINE_END.match(text, at)
    before = _LAST_PIECE.search(text, max(at - _LONGEST_PIECE, 0), at)
    if not line_end or not before:
        return None
    (hyphenated, left), right = before.groups(), line_end[1]
    same_case = right.islower() and left[-1:].islower()
    if len(left) < 2 or not (same_case or (len(left) > 4 and (left + right).isupper())):
        return None
    lists = word_lists("spellings", "english")
    left, right = f" {left.lower()} ", f" {right.lower()} "
    if right in " and or und oder ":  # as in `pre- and postoperative`
        return None
    own_word = len(right.strip()) > 3 and left in lists["hyphen_after"]
    compound = text[at] != "\u00ad" and (hyphenated or own_word or right in lists["hyphen_before"])
    return Edit(at, line_end.end(), "-" if compound else MENDED)
