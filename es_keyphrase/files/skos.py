"""The concepts of a SKOS vocabulary, through rdflib."""

from collections import defaultdict
from typing import Any

from ..core.errors import InputError, SettingsError
from ..core.rows import Path
from .concepts import GivenConcept, is_wording
from .streams import name_of, open_bytes


def skos_entries(path: Path, syntax: str) -> list[GivenConcept]:
    """Return each concept that is not deprecated, with its names in every language."""
    name = name_of(path)
    try:
        from rdflib import OWL, RDF, SKOS, Graph
    except ImportError:
        raise SettingsError(
            f"{name} is SKOS, which needs the `skos` extra. Install es-keyphrase with it, or give "
            "the vocabulary as a table."
        ) from None
    with open_bytes(path) as stream:
        data = stream.read()
    try:
        graph = Graph().parse(data=data.removeprefix(b"\xef\xbb\xbf"), format=syntax)
    except Exception:  # each of rdflib's parsers fails with errors of its own
        raise InputError(
            f"{name} is not valid RDF in the syntax that its ending stands for ({syntax}). "
            "Export it again as Turtle (.ttl) or RDF/XML (.rdf)."
        ) from None

    def names(concept: Any, *kinds: Any) -> dict[str, list[str]]:
        by_language = defaultdict(list)
        for kind in kinds:
            for text in sorted(graph.objects(concept, kind), key=str):
                code = (getattr(text, "language", None) or "").partition("-")[0].lower()
                if is_wording(str(text)):
                    by_language[code].append(" ".join(str(text).split()))
        return by_language

    entries = []
    for concept in sorted(graph.subjects(RDF.type, SKOS.Concept), key=str):
        deprecated = str(graph.value(concept, OWL.deprecated)).lower() == "true"
        if deprecated or not (preferred := names(concept, SKOS.prefLabel)):
            continue
        worded = names(concept, SKOS.prefLabel, SKOS.altLabel, SKOS.hiddenLabel)
        parents = {*graph.objects(concept, SKOS.broader), *graph.subjects(SKOS.narrower, concept)}
        entries.append(
            GivenConcept(
                f"{name}, <{concept}>",
                preferred[min(preferred)][0],
                id=str(concept),
                parents=sorted(map(str, parents)),
                notation=min(map(str, graph.objects(concept, SKOS.notation)), default=None),
                translations=tuple((code, tuple(worded[code])) for code in sorted(worded)),
            )
        )
    if not entries:
        raise InputError(f"{name} holds no skos:Concept with a skos:prefLabel. Give a SKOS file.")
    return entries
