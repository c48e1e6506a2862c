"""What a model says of a batch of records."""

from typing import TYPE_CHECKING

from ..core.rows import KeywordRow, PhraseRow
from ..core.sparse import Bools, Ints, Sparse
from ..core.threads import lazy
from ..files import Vocabulary
from ..labelling.neighbours import nearest
from ..mining.authority import Found
from ..mining.evidence import phrase_rows
from ..mining.related import Telling
from ..mining.stream import Stream
from ..text.corpus import Corpus
from . import answers

if TYPE_CHECKING:
    from .model import Model


class Reading:
    """Each result is worked out when it is first asked for."""

    def __init__(self, model: "Model", corpus: Corpus) -> None:
        self.model, self.corpus = model, corpus

    def __len__(self) -> int:
        return len(self.corpus)

    @lazy
    def stream(self) -> Stream:
        return self.model.streamer(self.corpus)

    @lazy
    def related(self) -> Telling | None:
        """The stems that tell each record from the others, if the model knows them."""
        known = self.model.related
        return known.telling(self.corpus, self.stream, self.boilerplate) if known else None

    @lazy
    def found(self) -> Found:
        """The model's phrases in the records."""
        return self.model.authority.find(self.corpus, self.stream)

    @lazy
    def whole(self) -> Sparse:
        """Unit vectors of all those phrases."""
        return self.model.authority.whole(self.found.counts)

    @lazy
    def boilerplate(self) -> Bools:
        """Which words belong to a footer, a signature or the heading of a form."""
        return self.model.boilerplate.mask(self.corpus)

    def vectors(self) -> Sparse:
        """Return the unit vectors to store. Their ids hold in this version of the model alone."""
        return self.model.authority.stored(self.found)

    def queries(self) -> Sparse:
        """Return the unit vectors that find each record's neighbours."""
        return self.model.authority.queries(self.found)

    def nearest(self, other: "Reading", size: int) -> Sparse:
        """Return each record's most similar records in `other`, best first."""
        return nearest(self.queries(), other.vectors(), len(self.model.authority.table), size)

    def facets(self) -> list[list[str]]:
        """Return the terms that each record holds, or with no terms its most telling phrases."""
        if self.model.terms is not None:
            return self.model.terms.held(self.corpus, self.boilerplate)
        return self.model.listing.facets(self.found.counts)

    def evidence(self, ptr: Ints, ids: Ints) -> list[list[PhraseRow]]:
        """Return where some phrases stand in each record: those of its run of `ids`, in order."""
        return phrase_rows(self.corpus, self.model.streamer, self.found, ptr, ids)

    def keywords(
        self, top: int = 10, vocabulary: Vocabulary | None = None, spans: bool = True
    ) -> list[list[KeywordRow]]:
        model = self.model
        return model.keywords.extract(
            self.corpus, model.analyzer, top, vocabulary, spans, model.terms, self.boilerplate
        )

    classify = answers.classify
