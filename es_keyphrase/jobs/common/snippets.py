"""A stored record as a row: the fields that were asked for, and stretches of text with marks."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...core.rows import PhraseRow
from ...engine.query.hits import Retrieved
from ...engine.store.models import Live
from ...text.records import Record
from .results import HitRow, Snippet

_CONTEXT = 90  # characters on each side of a match
_SNIPPETS = 2


def hit_row(
    live: Live,
    found: Retrieved,
    fields: Sequence[str],
    record: Record | None = None,
    phrases: Sequence[PhraseRow] = (),
) -> HitRow:
    """Describe a hit. Snippets need its `record`."""
    row: HitRow = {
        "id": found.id,
        "score": found.score,
        "labels": found.labels,
        "phrases": list(phrases),
        "snippets": snippets(record, phrases) if record else [],
    }
    if fields:
        row["fields"] = own_fields(live, found.source or {}, fields)
    return row


def own_fields(live: Live, source: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """Return the named fields, nested as they are stored; for `*`, all but our own object."""
    if "*" in names:
        names = [*names, *(source.keys() - {live.layout.name})]
    picked: dict[str, Any] = _picked(source, names)
    return picked


def _picked(value: Any, names: Sequence[str]) -> Any:
    if isinstance(value, list):
        return [part for item in value if (part := _picked(item, names))]
    picked = {}
    for key, item in value.items() if isinstance(value, Mapping) else ():
        inner = [name.removeprefix(f"{key}.") for name in names if name.startswith(f"{key}.")]
        if key in names:
            picked[key] = item
        elif inner and (part := _picked(item, inner)):
            picked[key] = part
    return picked


def snippets(record: Record, phrases: Sequence[PhraseRow]) -> list[Snippet]:
    """Cut the text round the tightest match of the first phrases, or else show its opening."""
    texts = dict(record.texts)
    anchors = [(row["field"], min(row["spans"], key=lambda s: s[1] - s[0])) for row in phrases]
    cuts: list[tuple[str, int, int]] = []
    for field, (start, end) in anchors or [(field, [0, 0]) for field, text in record.texts if text]:
        if not any(field == cut[0] and start < cut[2] and cut[1] <= end for cut in cuts):
            cuts.append((field, *_around(texts[field], start, end)))
            if len(cuts) == _SNIPPETS:
                break
    if len(cuts) == 2:
        order = list(texts)
        cuts.sort(key=lambda cut: (order.index(cut[0]), cut[1]))
        if cuts[0][0] == cuts[1][0] and cuts[0][2] >= cuts[1][1]:
            cuts = [(cuts[0][0], cuts[0][1], max(cuts[0][2], cuts[1][2]))]
    return [
        marked_snippet(field, texts[field], left, right, phrases) for field, left, right in cuts
    ]


def _around(text: str, start: int, end: int) -> tuple[int, int]:
    """Widen a span, to stop at a space where there is one."""
    left = max(start - _CONTEXT, 0)
    right = end + 2 * _CONTEXT - (start - left)
    if left:
        left = text.find(" ", left, start) + 1 or left
    if right < len(text) and (space := text.rfind(" ", end, right)) > 0:
        right = space
    return left, min(right, len(text))


def marked_snippet(
    field: str, text: str, left: int, right: int, phrases: Sequence[PhraseRow]
) -> Snippet:
    """Cut a field's text, and mark the spans inside. Those that overlap make one mark."""
    inside = [
        (start - left, end - left, flag)
        for row in phrases
        if row["field"] == field
        for (start, end), flag in zip(row["spans"], row["negated"], strict=True)
        if left <= start and end <= right
    ]
    marks: list[list[int]] = []
    negated: list[bool] = []
    for start, end, flag in sorted(inside):
        if marks and start <= marks[-1][1]:
            marks[-1][1], negated[-1] = max(marks[-1][1], end), negated[-1] or flag
        else:
            marks.append([start, end])
            negated.append(flag)
    return {
        "field": field,
        "start": left,
        "text": text[left:right],
        "marks": marks,
        "negated": negated,
        "more": right < len(text),
    }
