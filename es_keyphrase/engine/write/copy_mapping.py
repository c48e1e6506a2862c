"""The settings and mapping of a copy, in which the source's queries and filters are to work."""

from collections.abc import Collection, Mapping
from typing import Any

from ..store.layout import Layout
from .indices import Index, leaves, mapped_names

_SETTINGS = (
    "index.analysis.",
    "index.similarity.",
    "index.mapping.coerce",
    "index.mapping.depth.",
    "index.mapping.ignore_malformed",
    "index.mapping.nested_",
    "index.mapping.total_fields.",
    "index.max_ngram_diff",
    "index.max_shingle_diff",
    "index.number_of_shards",
)
_MAPPING_KEYS = (
    "date_detection",
    "dynamic",
    "dynamic_date_formats",
    "dynamic_templates",
    "numeric_detection",
    "runtime",
)
_VECTORS = ("dense_vector", "knn_vector", "rank_vectors", "sparse_vector")
_SEMANTIC = ("semantic", "semantic_text")
_PLAIN_PARAMETERS = ("analyzer", "copy_to", "fields", "ignore_above", "normalizer")
_UNINDEXED = {"type": "object", "enabled": False}
_UNINDEXED_VALUE = {"type": "keyword", "index": False, "doc_values": False}


def copy_index(sources: list[Index], layout: Layout) -> dict[str, Any]:
    """Return the body that creates a copy of these indices, with our fields."""
    settings: dict[str, Any] = {"index.default_pipeline": "_none", "index.final_pipeline": "_none"}
    mappings: dict[str, Any] = {"properties": {}}
    for index in sources:
        settings.update({k: v for k, v in index.settings.items() if k.startswith(_SETTINGS)})
        mappings.update({k: v for k, v in index.mappings.items() if k in _MAPPING_KEYS})
        mappings["properties"].update(index.mappings.get("properties", {}))
    # The source may have fields of ours too, which are not copied.
    mappings["properties"].pop(layout.name, None)
    if runtime := mappings.get("runtime"):
        ours = layout.field("")
        mappings["runtime"] = {
            name: it for name, it in runtime.items() if not name.startswith(ours)
        }
    objects = {name for index in sources for name in index.inference_objects}
    mappings = _loosened(mappings, "", objects)
    if templates := mappings.get("dynamic_templates"):
        mappings["dynamic_templates"] = [_loosened_template(one) for one in templates]
    mappings["properties"].update(layout.mapping()["properties"])
    if any(index.flattens_objects for index in sources):
        mappings = _flattened(mappings)
    limit = max(index.field_limit for index in sources) + len(mapped_names(layout.mapping()))
    settings["index.mapping.total_fields.limit"] = limit
    return {"settings": settings, "mappings": mappings}


def what_a_copy_lacks(sources: list[Index]) -> list[str]:
    """Say which queries on the source would not work on its copy."""
    lacks = []
    if not all(index.known for index in sources):
        lacks.append(
            "This user lacks view_index_metadata on the source, so the copy is mapped without its "
            "analysers, date formats and nested fields, and filters on those may miss records."
        )
    kinds = (*_VECTORS, *_SEMANTIC)
    if names := sorted({name for index in sources for name in index.fields_of_type(*kinds)}):
        lacks.append(
            f"A copy indexes no embeddings, so vector and semantic queries on {', '.join(names)} "
            "need the original."
        )
    if any(index.hides_vectors for index in sources):
        lacks.append("The server leaves vectors out of _source, so the copy does not hold them.")
    return lacks


def _stand_in(mapping: Mapping[str, Any]) -> Mapping[str, Any]:
    """Replace a field type that is costly or wrong in a copy.

    Embeddings serve no query of ours, and a semantic field would pay for inference at each write.
    """
    kind = mapping.get("type")
    if kind in _VECTORS:
        return _UNINDEXED
    if kind in _SEMANTIC:
        kept = {key: value for key, value in mapping.items() if key in _PLAIN_PARAMETERS}
        return {**kept, "type": mapping.get("raw_field_type", "text")}
    if kind == "constant_keyword":
        return {"type": "keyword"}  # the constant differs from one index to the next
    if kind == "passthrough":
        return {"type": "object", "properties": mapping.get("properties", {})}
    return mapping


def _loosened(mapping: Mapping[str, Any], name: str, objects: Collection[str]) -> dict[str, Any]:
    """Apply the stand-ins throughout the field `name`. `objects` are left unindexed."""
    loose: dict[str, Any] = dict(_UNINDEXED if name in objects else _stand_in(mapping))
    if str(loose.get("dynamic")).startswith("strict"):
        loose["dynamic"] = False  # the source's mapping may grow after the copy is made
    if objects and "copy_to" in loose:
        loose["copy_to"] = [target for target in loose["copy_to"] if target not in objects]
    for group in loose.keys() & {"properties", "fields"}:
        loose[group] = {
            key: _loosened(field, f"{name}.{key}" if name else key, objects)
            for key, field in loose[group].items()
        }
    return loose


def _loosened_template(template: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: {**rule, "mapping": _loosened(rule["mapping"], "", ())} if "mapping" in rule else rule
        for name, rule in template.items()
    }


def _flattened(mappings: Mapping[str, Any]) -> dict[str, Any]:
    """Keep `subobjects: false`, without which `time` and `time.max` cannot both be fields.

    Such a mapping can hold no object, so ours is spelled with dots, and whatever would lie in an
    unindexed object becomes unindexed values.
    """
    fields = dict(leaves(mappings))
    unindexed = [name for name, field in fields.items() if field == _UNINDEXED]
    rules = [
        {f"es-keyphrase {pattern}": {"path_match": pattern, "mapping": _UNINDEXED_VALUE}}
        for name in unindexed
        for pattern in (name, f"{name}.*")
    ]
    theirs = [
        {name: {**rule, "mapping": _UNINDEXED_VALUE} if rule.get("mapping") == _UNINDEXED else rule}
        for template in mappings.get("dynamic_templates", ())
        for name, rule in template.items()
    ]
    return {
        **mappings,
        "subobjects": False,
        "dynamic_templates": rules + theirs,
        "properties": {name: field for name, field in fields.items() if name not in unindexed},
    }
