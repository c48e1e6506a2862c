"""The commands that need no cluster."""

from typing import Any

import click

import es_keyphrase

from .options import encoding_option, json_option, learn_options
from .output import Columns, progress_bars, scored, show


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("-o", "--output", required=True, metavar="MODEL", help="The model file to write.")
@learn_options
@encoding_option
@json_option
def train(files: tuple[str, ...], output: str, options: Any, encoding: str, as_json: bool) -> None:
    """Learn a model from files, with no cluster."""
    with progress_bars() as progress:
        model = es_keyphrase.train(files, output, encoding=encoding, progress=progress, **options)
    summary = model.summary
    if as_json:
        show([{"model": output, "version": model.version, **summary}], True, {})
        return
    click.echo(
        f"Learned {summary['phrases']:,} phrases and {summary['classes']:,} classes from "
        f"{summary['records']:,} records."
    )
    if summary["validated_on"]:
        click.echo(
            f"Micro-F1 on {summary['validated_on']:,} held-out records: "
            f"{summary['validation']['weights']:.1%}."
        )


@click.command()
@click.argument("model")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--only", type=click.Choice(["labels", "keywords"]), help="Leave out the rest.")
@click.option("--top", default=10, show_default=True, help="Keywords for each record.")
@click.option("--vocabulary", metavar="FILE", help="Take keywords from these terms alone.")
@click.option("--min-confidence", default=0.0, help="Give no label below this probability.")
@click.option("--label", "labels", multiple=True, help="Choose among these labels; repeatable.")
@click.option("--exclude-label", "exclude_labels", multiple=True, help="Rule out; repeatable.")
@encoding_option
@json_option
def annotate(model: str, files: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Give records labels and keywords from a model file."""
    columns: dict[str, Any] = {"id": "id"}
    if options["only"] != "keywords":
        columns["labels"] = lambda row: scored(row["labels"])
    if options["only"] is None:
        columns["phrases"] = lambda row: [phrase["text"] for phrase in row["phrases"]]
    if options["only"] != "labels":
        columns["keywords"] = lambda row: [keyword["text"] for keyword in row["keywords"]]
    with progress_bars(streaming=True) as progress:
        show(es_keyphrase.annotate(model, files, progress=progress, **options), as_json, columns)


@click.command()
@click.argument("text")
@click.option("--language", "languages", multiple=True, help="Repeatable.  [english, greek]")
@json_option
def analyze(text: str, languages: tuple[str, ...], as_json: bool) -> None:
    """Show how a text is cut and stemmed."""
    columns: Columns = {name: name for name in ("text", "stem", "start", "end", "sentence", "stop")}
    options = {"languages": languages} if languages else {}
    show(es_keyphrase.analyze(text, **options), as_json, columns)
