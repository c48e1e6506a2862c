"""The commands that need no cluster."""

from typing import Annotated

import typer

import es_keyphrase

from .cells import DECISION
from .output import Output, TableColumns, print_json, print_text, progress_bars, refuse_to_replace
from .parameters import AsJson, ModelFile, ModelToRead, RecordFiles
from .registry import Given, command
from .texts import decision, own_phrases

_Processes = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        min=1,
        max=64,
        help="How many processes share a large input.",
        show_default="one a core, up to 4",
    ),
]


@command("train", "train", page="labels")
def train(files: RecordFiles, path: ModelFile, options: Given, as_json: AsJson = False) -> None:
    """Learn a model from files, with no cluster."""
    refuse_to_replace(path, [*files, *map(str, options.values())])
    with progress_bars() as progress:
        model = es_keyphrase.train(files, path, progress=progress, **options)
    summary = model.summary
    if as_json:
        return print_json([{"model": path, "version": model.version, **summary}])
    print_text(
        f"Learned {summary['phrases']:,} phrases and {summary['classes']:,} classes from "
        f"{summary['records']:,} records."
    )
    if summary["validated_on"]:
        print_text(
            f"Micro-F1 on {summary['validated_on']:,} held-out records: "
            f"{summary['validation']['weights']:.1%}."
        )


@command("annotate", "annotate", page="labels")
def annotate(
    model: ModelToRead,
    files: RecordFiles,
    options: Given,
    output: Output,
    processes: _Processes = None,
) -> None:
    """Give records labels and keywords from a model file."""
    from ..jobs.annotate import annotate_as_json

    only = options.get("only")
    labels: TableColumns = {} if only == "keywords" else {"labels": decision}
    phrases: TableColumns = {} if only else {"phrases": own_phrases}
    keywords: TableColumns = {"keywords": lambda row: [it["text"] for it in row["keywords"]]}
    if only == "labels":
        keywords = {}
    with progress_bars(output) as progress:
        lines = annotate_as_json(model, files, processes=processes, progress=progress, **options)
        output.show(
            output.from_json(lines),
            {"id": "id", **labels, **phrases, **keywords},
            {"id": "id", **(DECISION if labels else {}), **keywords},
        )


@command("analyze", "analyze", page="text")
def analyze(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="Any text.")],
    options: Given,
    output: Output,
) -> None:
    """Show how a text is cut and stemmed."""
    rows = es_keyphrase.analyze(text, **options)
    output.show(rows, {name: name for name in (rows[0] if rows else ["text"])})
