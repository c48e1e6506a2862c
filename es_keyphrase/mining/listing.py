"""The phrases that people may see: how each is written, and where it is frequent."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from ..core.rows import PhraseListing
from ..core.sparse import Floats, Ints, Sparse, check_rows, columns, gather
from ..extraction.terms import Completions
from .authority import Authority
from .spelling import AFTER_HYPHEN, FLAG_BITS, IS_TERM
from .weighting import unit_vectors

_FACETS = 12
_COLUMNS = {
    **dict.fromkeys(
        ["ids", "records", "completions", "class_ptr", "spelling_ptr", "spelling"], "i4"
    ),
    **dict.fromkeys(["facet", "forms", "stems"], "u1"),
    "classes": "u2",
}


class Listing:
    """Readable phrases, by the ids of the Authority list."""

    def __init__(
        self, arrays: Mapping[str, Any], authority: Authority, classes: Sequence[str]
    ) -> None:
        self._arrays, self._authority, self._classes = arrays, authority, classes
        columns(arrays, **_COLUMNS)
        self._ids: Ints = arrays["ids"]  # of the shown phrases, rising; the rest go by place here
        self._texts: dict[int, str] = {}
        n = len(self._ids)
        check_rows(np.array([0, n]), self._ids, 1, len(authority.table))
        check_rows(arrays["class_ptr"], arrays["classes"], n, len(classes))
        check_rows(arrays["spelling_ptr"], arrays["spelling"], n, len(self._forms) << FLAG_BITS)
        check_rows(np.array([0, len(arrays["completions"])]), arrays["completions"], 1, n)
        if not n == len(arrays["records"]) == len(arrays["facet"]) or len(self._forms) != len(
            self._stems
        ):
            raise ValueError("the listing's columns differ in length")

    def __len__(self) -> int:
        return int(self._authority.listed[self._ids].sum())

    def rows(self, ids: Sequence[int] | Ints | None = None) -> Iterator[PhraseListing]:
        """List the Authority phrases that may be shown, heaviest first; all, or those of `ids`."""
        places = np.flatnonzero(self._authority.listed[self._ids])
        if ids is not None:
            places = places[np.isin(self._ids[places], ids)]
        weight, records = self._authority.weight[self._ids], self._arrays["records"]
        ptr, classes = self._arrays["class_ptr"], self._arrays["classes"]
        for place in places[np.lexsort((-records[places], -weight[places]))].tolist():
            own = sorted(classes[ptr[place] : ptr[place + 1]].tolist())
            yield {
                "key": self._key(place),
                "text": self._text(place),
                "classes": [self._classes[label] for label in own],
                "weight": round(float(weight[place]), 6),
                "records": int(records[place]),
            }

    def wordings(self) -> dict[int, str]:
        """Return the Authority phrases that may be shown, by their ids, rising."""
        places = np.flatnonzero(self._authority.listed[self._ids]).tolist()
        return {int(self._ids[place]): self._text(place) for place in places}

    def terms(self) -> list[str]:
        """Return the stems of the Authority phrases that may be shown."""
        places = np.flatnonzero(self._authority.listed[self._ids])
        entries = self._arrays["spelling"][gather(self._arrays["spelling_ptr"], places)[1]]
        forms = np.unique(entries[entries & IS_TERM > 0] >> FLAG_BITS)
        return sorted({self._stems[form] for form in forms.tolist()})

    def facets(self, counts: Sparse) -> list[list[str]]:
        """Return each record's most telling readable phrases."""
        most = np.full(counts.n_rows, _FACETS, np.int64)
        best = unit_vectors(counts, self._facet_weight, self._authority.settings.binary, most)
        places, known = self._place[best.ids].tolist(), self._texts.get
        texts = [known(place) or self._text(place) for place in places]
        return [texts[start:end] for start, end in pairwise(best.ptr.tolist())]

    @cached_property
    def completions(self) -> Completions:
        places = self._arrays["completions"].tolist()
        return Completions(
            list(map(self._text, places)),
            list(map(self._key, places)),
            self._arrays["records"][self._arrays["completions"]],
        )

    @cached_property
    def _forms(self) -> list[str]:
        return str(self._arrays["forms"], "utf-8").split("\n")

    @cached_property
    def _stems(self) -> list[str]:
        return str(self._arrays["stems"], "utf-8").split("\n")

    @cached_property
    def _place(self) -> Ints:
        place = np.zeros(len(self._authority.table), np.int32)
        place[self._ids] = np.arange(len(self._ids))
        return place

    @cached_property
    def _facet_weight(self) -> Floats:
        weight = np.zeros(len(self._authority.table), np.float32)
        weight[self._ids] = self._authority.weight[self._ids] * self._arrays["facet"]
        return weight

    def _entries(self, place: int) -> list[int]:
        ptr = self._arrays["spelling_ptr"]
        entries: list[int] = self._arrays["spelling"][ptr[place] : ptr[place + 1]].tolist()
        return entries

    def _text(self, place: int) -> str:
        text = self._texts.get(place)
        if text is None:
            pieces = [
                ("-" if entry & AFTER_HYPHEN else " ") + self._forms[entry >> FLAG_BITS]
                for entry in self._entries(place)
            ]
            text = self._texts[place] = "".join(pieces)[1:].replace(" ,", ",")
        return text

    def _key(self, place: int) -> str:
        entries = self._entries(place)
        return " ".join([self._stems[entry >> FLAG_BITS] for entry in entries if entry & IS_TERM])
