"""Labels that are probably no classes of their own: marks of a missing value, and other cases."""

from collections.abc import Collection

from ..core.errors import InputError
from .records import MISSING_MARKS, Fields, caseless


def check_spellings(labels: Collection[str], fields: Fields, classes: Collection[str] = ()) -> None:
    """Refuse labels that would become classes by accident, unless the user has said what to do.

    `classes` are those of the model in use, which are accepted as they are.
    """
    new = set(labels).difference(classes)
    if fields.na is None and (marks := MISSING_MARKS.intersection(new)):
        raise InputError(
            f"Some records have the label {min(marks)!r}, which may be a code or may mean that "
            "they have none. Learn with `na=missing` if it means none, or "
            "`na=label` if it is a code."
        )
    if fields.label_case is None:
        spelled = {caseless(label): label for label in classes}
        for label in sorted(new):
            if (other := spelled.setdefault(caseless(label), label)) != label:
                raise InputError(
                    f"The labels {other!r} and {label!r} differ only in case or spacing. Learn "
                    "with `label_case=lower` to read every label in lower case, or with "
                    "`label_case=keep` if they are two classes."
                )
