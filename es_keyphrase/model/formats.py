"""Reading the models of earlier releases: all that is known of older formats is here.

An older model is never rewritten. Its header is filled in, as it is opened, with the values that
make today's code answer as its own release did. A part that it lacks is simply absent.
"""

from typing import Any


def completed_header(header: dict[str, Any], format: int) -> dict[str, Any]:
    """Return a stored header with every entry that the present format has."""
    if format < 3:
        # Its stems and phrases were made by the first analysis, and only that one finds them.
        header = {**header, "analysis": 1}
        header["settings"]["keywords"]["repeats"] = True
        header["settings"]["embeddings"] = None
        names = header["settings"].pop("label_names")
        header["settings"]["label_vocabulary"] = [
            {"term": name, "synonyms": [], "id": label} for label, name in names.items()
        ]
        header["calibrations"] = list(map(_with_named_cues, header["calibrations"]))
    return header


def _with_named_cues(calibration: dict[str, Any]) -> dict[str, Any]:
    """Name a calibration's coefficients, which were a list in a fixed order."""
    method, count = calibration["method"], 3 if calibration["multi"] else 2
    margins = ["weights.margin", "weights.gap", "weights.shortfall"][:count]
    votes = ["vote.share", "vote.root", "vote.lead"][:count]
    names = {"weights": margins, "neighbours": votes, "auto": margins + votes}[method]
    names = [*names, "constant"] if calibration["multi"] else names
    coefficients = dict(zip(names, calibration["coefficients"], strict=True))
    return {**calibration, "coefficients": coefficients}
