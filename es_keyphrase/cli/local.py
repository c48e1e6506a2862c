"""The commands `demo` and `local`."""

import click

import es_keyphrase

from .options import json_option
from .output import printable, progress_bars, show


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
