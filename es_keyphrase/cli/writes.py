"""The commands that write to a cluster, and those that look before and after."""

from collections.abc import Callable
from typing import Any

import click

import es_keyphrase

from .options import cluster_options, encoding_option, filter_option, json_option, learn_options
from .output import progress_bars, show

_index = click.argument("index")
_max_rate = click.option("--max-rate", type=float, metavar="N", help="At most N records a second.")
_slice = click.option("--slice", metavar="I/N", help="Do share I of N; run the others elsewhere.")
_dry_run = click.option("--dry-run", is_flag=True, help="Say what would be done; write nothing.")
_in_place = click.option("--in-place", is_flag=True, help="Add our fields to the index's records.")
_into = click.option("--into", metavar="NEW", help="Keep them in a copy; only read the index.")
_object_name = click.option(
    "--object-name", metavar="NAME", help="The object that holds our fields.  [keyphrase]"
)
_only = click.option(
    "--only", type=click.Choice(["keywords", "all"]), help="Write keywords alone, or everything."
)
_fill = click.option(
    "--no-fill", "fill", flag_value=False, default=True, help="Switch without writing any record."
)


def _run(job: Callable[..., Any], as_json: bool, *arguments: Any, **options: Any) -> None:
    """Run a job that writes, and print its report, also when it rejected records."""
    try:
        with progress_bars() as progress:
            report = job(*arguments, progress=progress, **options)
    except es_keyphrase.RejectedError as error:
        _show_report(error.report, as_json)
        if not as_json:
            show(error.report["rejected"], False, {"Rejected": "id", "Reason": "reason"})
        raise
    _show_report(report, as_json)


def _show_report(report: Any, as_json: bool) -> None:
    always = ("index", "model", "records", "written")
    names = [*always, *(name for name in ("pending", "deleted", "stale") if report[name])]
    columns: dict[str, Any] = {name.capitalize(): name for name in names}
    for name in ("phrases", "classes"):
        if name in report.get("learned", ()):
            columns[name.capitalize()] = lambda row, name=name: row["learned"][name]
    show([report], as_json, columns)


def _check(as_json: bool, *arguments: Any, **options: Any) -> None:
    with progress_bars() as progress:
        report = es_keyphrase.check(*arguments, progress=progress, **options)
    if as_json:
        show([report], True, {})
    else:
        import json

        show(report["findings"], False, {"Check": "topic", "Result": "status", "": "message"})
        if report["role"]:
            click.echo("\nThe least role:\nPUT /_security/role/es-keyphrase")
            click.echo(json.dumps(report["role"]))
            click.echo(f"\nThe mapping:\nPUT {report['mapping_path']}")
            click.echo(json.dumps(report["mapping"]))
    for finding in report["findings"]:
        if finding["status"] == "problem":
            raise es_keyphrase.ClusterError(finding["message"])


@click.command()
@click.argument("index", required=False)
@_in_place
@_into
@_object_name
@_only
@_fill
@_max_rate
@learn_options
@filter_option
@cluster_options
@json_option
def check(cluster: Any, index: str | None, as_json: bool, options: Any, **rest: Any) -> None:
    """Say whether this cluster, these rights and INDEX will do.

    Also prints what would be read and written, the disk needed, the least role and the mapping.
    """
    _check(as_json, cluster, index, **rest, **options)


@click.command("index")
@_index
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@learn_options
@filter_option
@encoding_option
@_in_place
@_object_name
@_max_rate
@_dry_run
@cluster_options
@json_option
def index_(cluster: Any, index: str, files: Any, as_json: bool, options: Any, **rest: Any) -> None:
    """Store records with their key-phrase fields.

    Mines first when INDEX has no model. A FILE of - is standard input.
    """
    _run(es_keyphrase.index, as_json, cluster, index, files, **rest, **options)


@click.command()
@_index
@_in_place
@_into
@learn_options
@filter_option
@_object_name
@_only
@_fill
@_slice
@_max_rate
@_dry_run
@cluster_options
@json_option
def mine(cluster: Any, index: str, as_json: bool, dry_run: bool, options: Any, **rest: Any) -> None:
    """Learn a new model from INDEX, enrich every record, then switch to it.

    An index that es-keyphrase did not create needs --in-place or --into the first time.
    """
    if dry_run:
        _check(as_json, cluster, index, **rest, **options)
    else:
        _run(es_keyphrase.mine, as_json, cluster, index, **rest, **options)


@click.command()
@_index
@click.option("--only", type=click.Choice(["keywords"]), help="Write keywords and nothing else.")
@click.option("--predict", is_flag=True, help="Also write `predicted` on unlabelled records.")
@click.option("--min-confidence", type=float, default=0.0, help="Predict no label below this.")
@click.option("--vocabulary", metavar="FILE", help="From now on, take keywords from these terms.")
@click.option("--no-vocabulary", is_flag=True, help="Go back to the model's own keywords.")
@click.option("--follow", is_flag=True, help="Keep running, and enrich changes as they come.")
@_slice
@_max_rate
@_dry_run
@cluster_options
@json_option
def enrich(cluster: Any, index: str, as_json: bool, no_vocabulary: bool, **rest: Any) -> None:
    """Bring new and changed records up to date."""
    if no_vocabulary:
        if rest["vocabulary"]:
            raise click.UsageError("Give --vocabulary or --no-vocabulary, not both.")
        rest["vocabulary"] = False
    if rest["follow"]:
        rest["stop"] = _stop_on_signal()
    _run(es_keyphrase.enrich, as_json, cluster, index, **rest)


def _stop_on_signal() -> Any:
    """Return an event that the first Ctrl-C or SIGTERM sets; a second one ends the process."""
    import signal
    import threading

    stop = threading.Event()

    def handle(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        threading.Thread(target=stop.set).start()  # this thread may hold the event's lock

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handle)
    return stop


@click.command()
@_index
@click.option(
    "--scan/--no-scan", default=None, help="Count edited records.  [up to 50,000 records]"
)
@cluster_options
@json_option
def status(cluster: Any, index: str, scan: bool | None, as_json: bool) -> None:
    """Show the model versions of INDEX, and how many records they cover."""
    with progress_bars() as progress:
        report = es_keyphrase.status(cluster, index, scan=scan, progress=progress)
    columns: dict[str, Any] = {
        n.capitalize(): n for n in ("index", "source", "records", "enriched")
    }
    columns["Coverage"] = lambda row: f"{int(row['coverage'] * 1000) / 10}%"
    columns["Stale"] = lambda row: "not scanned" if row["stale"] is None else row["stale"]
    show([report], as_json, columns)
    if not as_json:
        click.echo()
        names = ("role", "version", "created", "records")
        show(report["versions"], False, {name.capitalize(): name for name in names})


@click.command()
@_index
@_fill
@_max_rate
@cluster_options
@json_option
def rollback(cluster: Any, index: str, as_json: bool, **rest: Any) -> None:
    """Go back to the previous model, or undo an unfinished mine."""
    _run(es_keyphrase.rollback, as_json, cluster, index, **rest)


@click.command()
@_index
@click.option("--keep-fields", is_flag=True, help="Delete the stored models alone.")
@_object_name
@_max_rate
@cluster_options
@json_option
def remove(cluster: Any, index: str, as_json: bool, **rest: Any) -> None:
    """Take our fields out of every record, and delete the stored models."""
    _run(es_keyphrase.remove, as_json, cluster, index, **rest)


@click.command()
@_index
@click.option("-o", "--output", required=True, metavar="MODEL", help="The file to write.")
@cluster_options
@json_option
def export(cluster: Any, index: str, output: str, as_json: bool) -> None:
    """Save the live model of INDEX to a file, as confidential as the records."""
    model = es_keyphrase.export_model(cluster, index, output)
    show([{"model": model.version, "file": output}], as_json, {"Model": "model", "File": "file"})


@click.command("import")
@_index
@click.argument("model")
@_in_place
@_into
@_object_name
@_only
@_fill
@_max_rate
@cluster_options
@json_option
def import_(cluster: Any, index: str, model: str, as_json: bool, **rest: Any) -> None:
    """Enrich INDEX with a model from train or export, then switch to it."""
    _run(es_keyphrase.import_model, as_json, cluster, index, model, **rest)
