"""The commands that write to a cluster, and those that look before and after."""

import json
import signal
import threading
from collections.abc import Callable
from typing import Annotated, Any

import typer

import es_keyphrase

from .cells import progress_sentence
from .messages import with_flags
from .output import Output, ResultRow, print_table, print_text, progress_bars
from .parameters import AsJson, IndexName, ModelFile, ModelToRead, RecordFiles
from .registry import Given, command, taken_by


def _write(job: Callable[..., Any], output: Output, *arguments: Any, **options: Any) -> None:
    """Run a job that writes, and show its report, also when it rejected records."""
    try:
        with progress_bars() as progress:
            report = job(*arguments, progress=progress, **options)
    except es_keyphrase.RejectedError as error:
        rejected = [{**it, "reason": with_flags(it["reason"])} for it in error.report["rejected"]]
        _show_report({**error.report, "rejected": rejected}, output)
        if output.for_people:
            print_table(rejected, {"Rejected": "id", "Reason": "reason"})
        raise
    _show_report(report, output)


def _show_report(report: ResultRow, output: Output) -> None:
    always = ("index", "model", "records", "written")
    names = [*always, *(name for name in ("pending", "deleted", "stale") if report[name])]
    columns: dict[str, Any] = {name.capitalize(): name for name in names}
    for name in ("phrases", "classes"):
        if name in report.get("learned", ()):
            columns[name.capitalize()] = lambda row, name=name: row["learned"][name]
    rejected = [f"{it['id']}: {it['reason']}" for it in report["rejected"]]
    output.show([report], columns, columns | {"Rejected": lambda row: rejected})


@command("check", "check", page="operations")
def check(
    cluster: Any,
    options: Given,
    output: Output,
    index: Annotated[
        str | None, typer.Argument(metavar="INDEX", help="Without it, the cluster alone.")
    ] = None,
) -> None:
    """Say whether this cluster, these rights and INDEX will do.

    Also prints what would be read and written, the disk needed, the least role and the mapping.
    """
    with progress_bars() as progress:
        report = es_keyphrase.check(cluster, index, progress=progress, **options)
    for finding in report["findings"]:
        finding["message"] = with_flags(finding["message"])
    columns = {"Check": "topic", "Result": "status"}
    output.show(
        [report],
        columns | {"": "message"},
        columns | {"Message": "message"},
        lambda row: row["findings"],
    )
    if output.for_people and report["role"]:
        print_text("\nThe least role:\nPUT /_security/role/es-keyphrase")
        print_text(json.dumps(report["role"]))
        if role := report.get("opensearch_role"):
            print_text("\nOr, with OpenSearch's security plugin:")
            print_text(f"PUT /_plugins/_security/api/roles/es-keyphrase\n{json.dumps(role)}")
        print_text(f"\nThe mapping:\nPUT {report['mapping_path']}")
        print_text(json.dumps(report["mapping"]))
    for finding in report["findings"]:
        if finding["status"] == "problem":
            raise es_keyphrase.ClusterError(finding["message"])


@command("index", "index", page="operations")
def index_(
    cluster: Any, index: IndexName, files: RecordFiles, options: Given, output: Output
) -> None:
    """Store records with their key-phrase fields.

    Mines first when INDEX has no model.
    """
    _write(es_keyphrase.index, output, cluster, index, files, **options)


@command("mine", "mine", page="operations")
def mine(
    cluster: Any,
    index: IndexName,
    options: Given,
    output: Output,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Run `check` with these options; write nothing.")
    ] = False,
) -> None:
    """Learn a new model from INDEX, enrich every record, then switch to it.

    An index that es-keyphrase did not create needs --in-place or --into the first time.
    """
    if dry_run:
        check(cluster, taken_by(es_keyphrase.check, options, "with --dry-run"), output, index)
    else:
        _write(es_keyphrase.mine, output, cluster, index, **options)


@command("enrich", "enrich", page="operations")
def enrich(cluster: Any, index: IndexName, options: Given, output: Output) -> None:
    """Bring new and changed records up to date."""
    stop = _stop_on_signal() if options.get("follow") else None
    _write(es_keyphrase.enrich, output, cluster, index, stop=stop, **options)


def _stop_on_signal() -> threading.Event:
    """Return an event that the first Ctrl-C or SIGTERM sets; a second one ends the process."""
    stop = threading.Event()

    def handle(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        threading.Thread(target=stop.set).start()  # this thread may hold the event's lock

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handle)
    return stop


@command("status", "status", page="operations")
def status(cluster: Any, index: IndexName, options: Given, output: Output) -> None:
    """Show the model versions of INDEX, and how many records they cover."""
    try:
        with progress_bars() as progress:
            report = es_keyphrase.status(cluster, index, progress=progress, **options)
    except es_keyphrase.StaleError as error:
        _show_status(error.report, output)
        raise
    _show_status(report, output)


def _show_status(report: ResultRow, output: Output) -> None:
    columns: dict[str, Any] = {
        name.capitalize(): name for name in ("index", "source", "records", "enriched")
    }
    columns["Coverage"] = lambda row: f"{int(row['coverage'] * 1000) / 10}%"
    columns["Stale"] = lambda row: "not scanned" if row["stale"] is None else row["stale"]
    output.show([report], columns)
    if output.for_people:
        print_text()
        names = ("role", "version", "created", "records")
        print_table(report["versions"], {name.capitalize(): name for name in names})
        if report["decisions"]["total"]:
            print_text("\n" + progress_sentence(report["decisions"], report["index"]))


@command("rollback", "rollback", page="operations")
def rollback(cluster: Any, index: IndexName, options: Given, output: Output) -> None:
    """Go back to the previous model, or undo an unfinished mine."""
    _write(es_keyphrase.rollback, output, cluster, index, **options)


@command("remove", "remove", page="operations")
def remove(cluster: Any, index: IndexName, options: Given, output: Output) -> None:
    """Take our fields out of every record, and delete the stored models."""
    _write(es_keyphrase.remove, output, cluster, index, **options)


@command("export", page="operations")
def export(cluster: Any, index: IndexName, path: ModelFile, as_json: AsJson = False) -> None:
    """Save the live model of INDEX to a file, as confidential as the records."""
    model = es_keyphrase.export_model(cluster, index, path)
    row = {"model": model.version, "file": path}
    Output(as_json).show([row], {"Model": "model", "File": "file"})


@command("import", "import_model", page="operations")
def import_(
    cluster: Any, index: IndexName, model: ModelToRead, options: Given, output: Output
) -> None:
    """Enrich INDEX with a model from train or export, then switch to it."""
    _write(es_keyphrase.import_model, output, cluster, index, model, **options)
