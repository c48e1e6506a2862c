"""Which labels lie under which: as a vocabulary says, or else as their codes begin."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from ..core.errors import SettingsError
from ..files import Vocabulary

_DOTTED = re.compile(r"\w+(\.\w+)+")
# In E11.65 or 516.35 every character after the dot is a level. In 1.10 or C04.557.337 none is.
_DECIMAL = re.compile(r"[A-Za-z0-9]\d[A-Za-z0-9]\d?\.[A-Za-z0-9]{2,}")
_DOTLESS = re.compile(r"[A-Z]\d[0-9A-Z]{1,5}")  # ICD-10 as billing systems write it: E1165
_CATEGORY = 3  # characters of such a code that name its category
_CHAPTERS = 3  # first letters that show a set of labels to be such codes, not C1 to C999


class Hierarchy:
    """The labels of a model, with the broader ones above them, which need not be its classes."""

    def __init__(self, classes: Sequence[str], vocabulary: Vocabulary) -> None:
        self._classes = classes
        self._parents = {it.id: it.parents for it in vocabulary.concepts if it.parents}

    def parents(self, label: str) -> Sequence[str]:
        if self._parents:
            return self._parents.get(label, ())
        if _DECIMAL.fullmatch(label):
            return (label[:-1],)
        if _DOTTED.fullmatch(label):
            return (label.rpartition(".")[0],)
        if len(label) > _CATEGORY and self._dotless:
            return (label[:-1],)
        return ()

    def ancestors(self, label: str) -> list[str]:
        """Return all that lies above a label, nearest first, even where a vocabulary loops."""
        line = [label]
        for step in line:
            line += [parent for parent in self.parents(step) if parent not in line]
        return line[1:]

    def broader(self, label: str) -> str:
        """Return a label one level up: its first parent, or the category of a code, or itself."""
        above = self.ancestors(label)
        if not above:
            return label
        by_character = self._dotless or _DECIMAL.fullmatch(label)
        return above[-1] if by_character and not self._parents else above[0]

    def is_under(self, label: str, wanted: Collection[str]) -> bool:
        """Tell whether a label is one of `wanted`, or lies below one."""
        return label in wanted or any(above in wanted for above in self.ancestors(label))

    def has_children(self, label: str) -> bool:
        return label in self._children

    def covered(self, labels: Iterable[str], stored: Collection[str] = ()) -> tuple[str, ...]:
        """Return the known labels that are among `labels` or below them.

        Known are the classes, and the labels in `stored`. One that covers none is refused.
        """
        found: dict[str, None] = {}
        for label in labels:
            below, seen = [label], {label}
            for step in below:
                fresh = [child for child in self._children.get(step, ()) if child not in seen]
                below += fresh
                seen.update(fresh)
            own = [it for it in below if it in self._known]
            own += [it for it in stored if self.is_under(it, (label,))]
            if not own:
                raise SettingsError(
                    f"There is no label {label!r}. Write it exactly as the records do."
                )
            found.update(dict.fromkeys(own))
        return tuple(found)

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self._classes)

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children = defaultdict(list)
        labels, seen = list(self._classes), set(self._classes)
        for label in labels:
            for parent in self.parents(label):
                children[parent].append(label)
                if parent not in seen:
                    seen.add(parent)
                    labels.append(parent)
        return dict(children)

    @cached_property
    def _dotless(self) -> bool:
        return (
            all(map(_DOTLESS.fullmatch, self._classes))
            and len({label[0] for label in self._classes}) >= _CHAPTERS
        )
