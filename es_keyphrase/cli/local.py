"""The commands `demo` and `local`."""

import functools
import os
import sys
from typing import Any

import click

import es_keyphrase

from .options import Command, cluster_options, json_option
from .output import printable, progress_bars, show

_NEW_LETTER = (
    "A farmer has a liver cyst with daughter cysts on ultrasound. Albendazole was started."
)
_TOUR = (
    ("search", "right upper quadrant pain", "--size", "3"),
    ("search", "καρκίνος στομάχου", "--size", "3"),
    ("classify", _NEW_LETTER, "--top", "3", "--neighbours", "3"),
    ("keywords", _NEW_LETTER, "--top", "5"),
)
_NEXT = (
    ("serve",),
    ("similar", "--id", "letter-10"),
    ("suggest", "hepato"),
    ("classify", "Οξύ οπισθοστερνικό άλγος με αυξημένη τροπονίνη"),
    ("phrases",),
    ("evaluate",),
)


def _or_local_node(command: Command) -> Command:
    """Start the local node when no cluster is named."""

    @functools.wraps(command)
    def run(**values: Any) -> Any:
        if not (values["url"] or values["cloud_id"]):
            click.echo("Starting the local node; its first start downloads about 350 MB.", err=True)
            with progress_bars() as progress:
                values["url"] = es_keyphrase.local_start(progress=progress)
        return command(**values)

    return run


@click.command()
@click.option("--index", default="letters", show_default=True, help="The index to create.")
@json_option
@_or_local_node
@cluster_options
def demo(cluster: Any, index: str, as_json: bool) -> None:
    """Run the whole job on a bundled sample.

    It starts the local node unless a cluster is named, and never writes to an index that it did
    not create.
    """
    with progress_bars() as progress:
        report = es_keyphrase.demo(cluster, index, progress=progress)
    if as_json:
        return show([report], as_json, {})
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    print(
        f"Indexed, mined and enriched {index!r} at {cluster.address}: {report['records']} "
        "discharge letters,\nfictional and model-written, in English and Greek with ICD-9 codes."
    )
    context = click.get_current_context()
    given = {name: value for name, value in context.params.items() if value}
    connection = [f"--{name.replace('_', '-')}={given[name]}" for name in given if name != "index"]
    for name, *arguments in _TOUR:
        print(f"\n$ {_line(name, index, *arguments)}", flush=True)
        context.find_root().command.main(
            [name, index, *arguments, *connection], standalone_mode=False
        )
    print(f"\nTry these next{', on the same cluster' if connection else ''}:")
    for name, *arguments in _NEXT:
        print(f"  {_line(name, index, *arguments)}")
    if not given.keys() & {"url", "cloud_id"}:
        print(f"The local node runs until:\n  {_line('local', 'stop')}")


def _line(*words: str) -> str:
    """Spell a command so that it can be pasted, also where ours is not on the PATH."""
    import shlex
    import shutil

    program = [sys.argv[0]]
    if sys.argv[0].endswith(f"{os.sep}__main__.py"):
        program = [sys.executable, "-m", "es_keyphrase"]
    elif shutil.which("es-keyphrase") == sys.argv[0]:
        program = ["es-keyphrase"]
    return shlex.join([*program, *words])


@click.group()
def local() -> None:
    """Run a private OpenSearch node on this machine.

    Its files are under ES_KEYPHRASE_HOME, by default in your data folder.
    """


@local.command()
@click.option(
    "--opensearch",
    "version",
    metavar="VERSION",
    help="3.5.0 or 2.19.1.  [ES_KEYPHRASE_OPENSEARCH, the last one used, 3.5.0]",
)
@click.option("--heap", metavar="SIZE", help="Such as 4g.  [ES_KEYPHRASE_HEAP, at most 2g]")
@click.option("--port", type=int, help="A port on 127.0.0.1.  [the last one used, a free one]")
@json_option
def start(version: str | None, heap: str | None, port: int | None, as_json: bool) -> None:
    """Install and start the node, and print its URL once it is ready."""
    with progress_bars() as progress:
        url = es_keyphrase.local_start(version=version, heap=heap, port=port, progress=progress)
    if as_json:
        show([es_keyphrase.local_status()], as_json, {})
    else:
        click.echo(url)


@local.command()
@json_option
def stop(as_json: bool) -> None:
    """Stop the node and keep its data."""
    stopped = es_keyphrase.local_stop()
    if as_json:
        show([{"stopped": stopped}], as_json, {})
    else:
        click.echo("Stopped the local node." if stopped else "The local node was not running.")


@local.command()
@json_option
def status(as_json: bool) -> None:
    """Say whether the node runs, and where."""
    node = es_keyphrase.local_status()
    home = printable(node["home"])
    if as_json:
        show([node], as_json, {})
    elif not node["running"]:
        click.echo(f"The local node in {home} is stopped. `es-keyphrase local start` starts it.")
    else:
        state = "running" if node["url"] else "starting"
        click.echo(f"OpenSearch {node['version']} is {state} in {home} as process {node['pid']}.")
        if node["url"]:
            click.echo(node["url"])
