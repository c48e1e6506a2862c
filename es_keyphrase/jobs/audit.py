"""The stored labels that are probably wrong: `audit`."""

import logging
from dataclasses import dataclass
from itertools import islice

from ..core.errors import InputError
from ..core.options import Options, as_query, option, takes
from ..core.rows import Progress, silent
from ..engine.client.connection import Connection, as_cluster
from ..engine.query.queries import Query, boolean, user_filter
from ..engine.query.scan import resuming, scan_records
from ..engine.store.decisions import read_decisions, standing
from ..engine.store.models import open_index
from ..model import Model, balanced_sample
from ..model.grounds import in_turn
from ..model.wrong_labels import WrongLabel, wrong_labels
from ..text.records import Record
from .common.reviewing import AuditRow, EvidenceRow, marked_texts, version_of
from .common.snippets import snippets


@dataclass(frozen=True, kw_only=True)
class AuditOptions(Options):
    top: int = option(50, "How many records to list.", metavar="N", least=1)
    copies: bool = option(False, "List only records whose copies have other labels.")
    filter: Query | None = option(
        None, "Check only the records that match this query, against each other.", convert=as_query
    )


@takes(AuditOptions)
def audit(
    cluster: Connection, index: str, *, progress: Progress = silent, options: AuditOptions
) -> list[AuditRow]:
    """List the stored labels that are probably wrong, the most doubtful first. It only reads.

    Each record is judged by a model that was learned without it, its copies and its group. A label
    that a reviewer decided on teaches those models, and is not listed.
    """
    cluster = as_cluster(cluster).patient()
    live = open_index(cluster, index)
    settings, decided = live.model.settings, read_decisions(cluster, live.state)
    fields = settings.fields
    query = boolean(filter=user_filter(settings.filter) + user_filter(options.filter))

    def read() -> tuple[list[Record], list[float]]:
        found = scan_records(cluster, live.state.source, fields, query, progress=progress)
        return balanced_sample(record for record in decided.over(found, fields) if record.labels)

    records, weights = resuming(read)
    if not records:
        raise InputError(
            f"No record of {index!r} has a label to check. Check `filter=`, if you gave one, or "
            f"label records with `es-keyphrase review {index}`."
        )
    if (total := round(sum(weights))) > len(records):
        logging.getLogger("es_keyphrase").warning(
            "Only %s of the %s labelled records fit in one audit. Check the others part by part, "
            "with `filter=`.",
            f"{len(records):,}",
            f"{total:,}",
        )
    keep = bool(live.model.summary.get("stop_words_kept"))  # as validation chose for short texts
    wrong = wrong_labels(
        records, settings, weights=weights, keep_stop_words=keep, progress=progress
    )
    listed = (
        it
        for it in wrong
        if (it.copies or not options.copies)
        and not standing(decided.histories.get(it.record.id, ()), it.record, fields)
    )
    return [_row(live.model, it) for it in islice(listed, options.top)]


def _row(model: Model, wrong: WrongLabel) -> AuditRow:
    record, evidence = wrong.record, _evidence(model, wrong)
    phrases = in_turn([it["phrases"] for it in evidence])
    return {
        "id": record.id,
        "version": version_of(record, model.settings.fields),
        "labels": list(record.labels),
        "suggested": wrong.suggested,
        "doubted": [label for label in record.labels if label not in wrong.suggested],
        "missing": [label for label in wrong.suggested if label not in record.labels],
        "score": wrong.score,
        "evidence": evidence,
        "phrases": phrases,
        "snippets": snippets(record, phrases),
        "texts": marked_texts(record, phrases),
        "copies": [{"id": copy.id, "labels": list(copy.labels)} for copy in wrong.copies],
    }


def _evidence(model: Model, wrong: WrongLabel) -> list[EvidenceRow]:
    """Ask the live model what speaks for each new label. It has no say in the judgement."""
    new = [label for label in wrong.suggested if label not in wrong.record.labels]
    known = [label for label in new or wrong.suggested if label in model.class_ids]
    if not (known and model.can_label):
        return []
    # One at a time: asked for several, it gives reasons only for those that it would choose.
    reading = model.read([wrong.record])
    answers = {label: reading.classify("weights", only=[label])[0] for label in known}
    return [{"label": label, "phrases": it.get("phrases", [])} for label, it in answers.items()]
