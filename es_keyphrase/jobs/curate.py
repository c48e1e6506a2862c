"""People's corrections to the Authority list, which every later `mine` keeps."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..core.errors import InputError
from ..core.options import Options, Texts, as_texts, option, takes
from ..core.rows import Path
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.store.models import Live, open_index, save_curation
from ..mining.settings import LONGEST
from ..model import Curation
from ..text.analyzer import Analyzer
from .common.presence import still_shared
from .common.results import CurationRow
from .common.wordings import check_lengths, live_curation, stems_of


@dataclass(frozen=True, kw_only=True)
class CurateOptions(Options):
    block: tuple[str, ...] = option(
        (), "Keep a phrase off the lists.", metavar="PHRASE", convert=as_texts
    )
    pin: tuple[str, ...] = option(
        (), "Keep a phrase on the lists.", metavar="PHRASE", convert=as_texts
    )
    stop_words: tuple[str, ...] = option(
        (),
        "Leave a word out of phrases and keywords.",
        flag="--stop-word",
        metavar="WORD",
        convert=as_texts,
    )
    synonyms: Mapping[str, str] | Path | None = option(
        None, "A table of terms and what they mean.", metavar="FILE"
    )
    accept_abbreviations: bool = option(
        False, "Make a synonym of each abbreviation that the records give only one meaning."
    )
    forget: tuple[str, ...] = option(
        (), "Undo a block, pin, stop word or synonym.", metavar="TEXT", convert=as_texts
    )


@takes(CurateOptions)
def curate(cluster: Connection, index: str, *, options: CurateOptions) -> list[CurationRow]:
    """Add entries to an index's curation or `forget` some, and return it; with none, only read.

    `synonyms` maps a term to the one it stands for, or is a table of those two columns. Searches
    and lists follow at once; vectors, labels and keywords after the next `mine`.
    A call that only reads also lists the abbreviations that the records define.
    """
    cluster = as_cluster(cluster)
    live = open_index(cluster, index)
    synonyms = options.synonyms
    if synonyms is not None and not isinstance(synonyms, Mapping):
        synonyms = _read_synonyms(synonyms)
    if options.accept_abbreviations:
        offered = (row for row in _abbreviations(cluster, live) if row["kind"] == "abbreviation")
        synonyms = {**{row["text"]: row["means"] for row in offered}, **(synonyms or {})}
    change = Curation(
        blocked=_tidy(options.block),
        pinned=_tidy(options.pin),
        stop_words=_tidy(options.stop_words),
        synonyms={_spaced(term): _spaced(means) for term, means in (synonyms or {}).items()},
    )
    dropped = _tidy(options.forget)
    if change == Curation() and not dropped:
        return _rows(live, live.curation) + _abbreviations(cluster, live)
    analyzer = live.model.analyzer
    _check(analyzer, change)
    saved = save_curation(cluster, index, lambda old: _merged(analyzer, old, change, dropped))
    return _rows(live, saved)


def _abbreviations(cluster: Cluster, live: Live) -> list[CurationRow]:
    """List each meaning of the abbreviations that are neither synonyms nor blocked."""
    if live.model.terms is None or live.keywords_only:
        return []
    rows: list[CurationRow] = [
        {
            "kind": "ambiguous abbreviation" if entry["ambiguous"] else "abbreviation",
            "text": entry["abbreviation"],
            "means": meaning["text"],
            "mined": False,
        }
        for entry in live.model.terms.abbreviations
        for meaning in entry["meanings"]
    ]
    analyzer, curation = live.model.analyzer, live.curation
    texts = [text for row in rows for text in (row["text"], row["means"])]
    shared = still_shared(cluster, live, texts) - live_curation(cluster, live).blocked_among(texts)
    stems = dict(zip(texts, stems_of(analyzer, texts), strict=True))
    settled = {(), *stems_of(analyzer, [*curation.synonyms, *curation.synonyms.values()])}
    return [
        row
        for row in rows
        if shared >= {row["text"], row["means"]}
        and stems[row["text"]] not in settled
        and stems[row["means"]] not in ((), stems[row["text"]])
    ]


def _spaced(text: str) -> str:
    check_lengths(as_texts([text]))
    return " ".join(text.split())


def _tidy(texts: Texts) -> tuple[str, ...]:
    return tuple(map(_spaced, as_texts(texts)))


def _read_synonyms(path: Path) -> dict[str, str]:
    from ..files import read_table

    synonyms = {}
    with read_table(path, ("term", "means")) as table:
        columns = [table.header.index(name) for name in ("term", "means") if name in table.header]
        for line, cells in table.rows:
            pair = [cells[column] for column in columns] if len(columns) == 2 else cells
            if len(pair) != 2 or not all(pair):
                raise InputError(
                    f"{table.where(line)}: a synonym needs two cells, a term and what it means."
                )
            synonyms[pair[0]] = pair[1]
    return synonyms


def _check(analyzer: Analyzer, change: Curation) -> None:
    """Refuse an entry that would be saved and then do nothing."""
    phrases = change.blocked + change.pinned
    for text, stems in zip(phrases, stems_of(analyzer, phrases, stop_words=True), strict=True):
        if not stems:
            raise InputError(f"{text!r} has no word. Give a phrase of 1 to {LONGEST} words.")
    for text, stems in zip(phrases, stems_of(analyzer, phrases), strict=True):
        if len(stems) > LONGEST or (not stems and text in change.pinned):
            raise InputError(
                f"{text!r} has {len(stems)} words that are not stop words. "
                f"Give a phrase with 1 to {LONGEST}."
            )
    words = change.stop_words
    for text, stems in zip(words, stems_of(analyzer, words, stop_words=True), strict=True):
        if len(stems) != 1:
            raise InputError(f"{text!r} is not one word. Give stop words singly, or block it.")
    sides = (stems_of(analyzer, side) for side in (change.synonyms, change.synonyms.values()))
    for text, term, means in zip(change.synonyms, *sides, strict=True):
        if not term or not means or term == means:
            raise InputError(
                f"The synonym {text!r} needs two different terms, each with a word that is not "
                "a stop word, as in AAA=abdominal aortic aneurysm."
            )


def _merged(analyzer: Analyzer, old: Curation, new: Curation, dropped: tuple[str, ...]) -> Curation:
    """Entries are the same when their stems are. A newer one replaces any that it contradicts."""

    def keyed(texts: Texts) -> dict[tuple[str, ...], str]:
        items = as_texts(texts)
        return dict(zip(stems_of(analyzer, items, stop_words=True), items, strict=True))

    gone = keyed(dropped)
    known = keyed([*old.blocked, *old.pinned, *old.stop_words, *old.synonyms])
    if missing := [text for key, text in gone.items() if key not in known]:
        raise InputError(f"{missing[0]!r} is not curated. `phrases --curation` lists what is.")
    if both := keyed(new.blocked).keys() & keyed(new.pinned).keys():
        raise InputError(
            f"{keyed(new.pinned)[min(both)]!r} is both blocked and pinned. Choose one."
        )

    def joined(before: Texts, added: Texts, opposed: Texts = ()) -> tuple[str, ...]:
        out = gone | keyed(opposed)
        kept = {key: text for key, text in keyed(before).items() if key not in out}
        return tuple((kept | keyed(added)).values())

    meanings = {**old.synonyms, **new.synonyms}
    return Curation(
        blocked=joined(old.blocked, new.blocked, new.pinned),
        pinned=joined(old.pinned, new.pinned, new.blocked),
        stop_words=joined(old.stop_words, new.stop_words),
        synonyms={term: meanings[term] for term in joined(old.synonyms, new.synonyms)},
    )


def _rows(live: Live, curation: Curation) -> list[CurationRow]:
    mined = live.model.settings.curation
    rows: list[CurationRow] = [
        {"kind": kind, "text": text, "mined": text in built_in}
        for kind, texts, built_in in (
            ("blocked", curation.blocked, set(mined.blocked)),
            ("pinned", curation.pinned, set(mined.pinned)),
            ("stop word", curation.stop_words, set(mined.stop_words)),
        )
        for text in texts
    ]
    return rows + [
        {
            "kind": "synonym",
            "text": term,
            "means": means,
            "mined": mined.synonyms.get(term) == means,
        }
        for term, means in curation.synonyms.items()
    ]
