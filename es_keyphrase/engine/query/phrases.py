"""Queries for phrases. Users' words reach them only as stems."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from ...core import limits
from ...core.errors import LimitError
from ..store.layout import STEM_MARKER, Layout
from ..store.stems import NEGATED, SENTENCE_GAP
from .queries import Query, any_of, boolean

MentionKind = Literal["any", "affirmed", "negated"]

_GAP_STEPS = (0, 1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64, 128, 256, 512)
_SHORT = 4  # stems, which may well stand far apart in one sentence by chance

_Rule = dict[str, Any]
"""A rule of an `intervals` query."""


class Wording(NamedTuple):
    """Stems in order, with at most `gaps` other stems among them in all.

    A mention is negated if any of its words is. Where the phrase has a negation of its own, as
    `diabetes without complications` does, only its first stem tells.
    """

    stems: tuple[str, ...]
    gaps: int
    breaks: int = 0  # sentence ends that it may cross, since it was typed with them
    has_negation: bool = False

    @property
    def counts_gaps(self) -> bool:
        """A long phrase that may cross sentence ends needs only its order, which saves clauses."""
        return not self.breaks or len(self.stems) <= _SHORT


def _in_order(stems: Sequence[str], gaps: int) -> _Rule:
    words = " ".join([STEM_MARKER + stem for stem in stems])
    return {"match": {"query": words, "ordered": True, "max_gaps": gaps}}


def _where(rule: _Rule, relation: str, other: _Rule) -> _Rule:
    [(kind, settings)] = rule.items()
    return {kind: {**settings, "filter": {relation: other}}}


def _anywhere(wording: Wording) -> _Rule:
    stems, gaps = wording.stems, wording.gaps
    if not wording.counts_gaps:
        return _in_order(stems, gaps + wording.breaks * SENTENCE_GAP)
    if not wording.breaks:
        return _in_order(stems, gaps)
    # There is no least gap, so a match over sentence ends is one that no shorter reach covers.
    across = [
        _where(_in_order(stems, reach + gaps), "not_contained_by", _in_order(stems, reach - 1))
        for reach in range(SENTENCE_GAP, (wording.breaks + 1) * SENTENCE_GAP, SENTENCE_GAP)
    ]
    return {"any_of": {"intervals": [_in_order(stems, gaps), *across]}}


def _rule(layout: Layout, wording: Wording, mentions: MentionKind) -> _Rule:
    rule = _anywhere(wording)
    if mentions == "any":
        return rule
    relation, marks = "overlapping", {"match": {"query": NEGATED, "use_field": layout.negation}}
    if wording.has_negation:
        relation, marks = "containing", _where(_in_order(wording.stems[:1], 0), relation, marks)
    return _where(rule, relation if mentions == "negated" else f"not_{relation}", marks)


def occurs(layout: Layout, wording: Wording, mentions: MentionKind = "any") -> Query:
    """Match a record that holds a wording. The score, below 1, grows with its occurrences."""
    return {"intervals": {layout.stems: _rule(layout, wording, mentions)}}


def _steps(wording: Wording) -> list[int]:
    return [gaps for gaps in _GAP_STEPS if gaps < wording.gaps]


def _ranked(layout: Layout, wording: Wording, points: int, mentions: MentionKind) -> Query:
    """Add a whole point for each narrower window that also fits, so that tighter always wins.

    An unbroken match gets `points`, however few gaps this wording allows.
    """
    steps = _steps(wording) if len(wording.stems) > 1 and wording.counts_gaps else []
    if not points:
        return occurs(layout, wording, mentions)
    # The cluster stops at the first window that fits, and in most records that is the narrowest.
    bonuses = [
        {"filter": occurs(layout, wording._replace(gaps=gaps), mentions), "weight": points - missed}
        for missed, gaps in enumerate(steps)
    ]
    return {
        "function_score": {
            "query": occurs(layout, wording, mentions),
            "functions": [*bonuses, {"weight": points - len(steps)}],
            "score_mode": "first",
            "boost_mode": "sum",
        }
    }


def _clauses(wording: Wording, mentions: MentionKind) -> int:
    """Count the terms that `occurs` names."""
    repeats = 1 + 2 * wording.breaks * wording.counts_gaps
    return len(wording.stems) * repeats + (mentions != "any") * (1 + wording.has_negation)


def phrase_match(
    layout: Layout,
    every: Sequence[Sequence[Wording]],
    some: Sequence[Sequence[Wording]] = (),
    none: Sequence[Sequence[Wording]] = (),
    filters: Sequence[Query] = (),
    mentions: MentionKind = "any",
) -> Query:
    """Combine phrases, each given as its wordings: its spellings and what synonyms make of them."""

    def cost(wordings: Iterable[Wording], ranked: bool) -> int:
        return sum(_clauses(it, mentions) * (1 + ranked * len(_steps(it))) for it in wordings)

    wanted = [wording for phrase in (*every, *some) for wording in phrase]
    typed = [phrase[0] for phrase in (*every, *some) if phrase]
    unwanted = [wording for phrase in none for wording in phrase]
    room = limits.QUERY_CLAUSES - cost(unwanted, ranked=False)
    # Where other spellings take up the room, finding every record matters more than their order.
    by_tightness = cost(wanted, ranked=True) <= room
    if max(cost(typed, ranked=True), cost(wanted, ranked=False)) > room:
        raise LimitError(
            f"The search needs more than {limits.QUERY_CLAUSES:,} clauses, the most that every "
            "cluster accepts. Give fewer or shorter phrases, or a smaller `window=`."
        )

    def best(phrase: Sequence[Wording]) -> Query:
        points = max((len(_steps(wording)) for wording in phrase), default=0)
        ways = [
            _ranked(layout, it, points, mentions) if by_tightness else occurs(layout, it, mentions)
            for it in phrase
        ]
        if len(ways) > 1:
            return {"dis_max": {"queries": ways}}
        return ways[0] if ways else any_of([])

    must = [best(phrase) for phrase in every]
    if some:
        must.append(any_of([best(phrase) for phrase in some]))
    if len(must) == 1 and not unwanted and not filters:
        return must[0]
    # A record that is not enriched yet has no stems, which does not show that it lacks a phrase.
    enriched = [] if must else [{"exists": {"field": layout.id}}]
    must_not = [occurs(layout, wording, mentions) for wording in unwanted]
    return boolean(must=must, must_not=must_not, filter=[*filters, *enriched])
