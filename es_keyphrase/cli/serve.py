"""The command that runs the REST API and the page."""

from typing import Any

import click

import es_keyphrase

from .options import cluster_options


@click.command()
@click.argument("indices", metavar="[INDEX]...", nargs=-1)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8600, show_default=True, help="0 takes any free port.")
@click.option(
    "--token",
    envvar="ES_KEYPHRASE_TOKEN",
    show_envvar=True,
    help="Callers must send this. Needed on any address but loopback.",
)
@click.option(
    "--allow-host",
    "allow_hosts",
    metavar="NAME",
    multiple=True,
    help="A host name by which callers reach this server. Repeatable.",
)
@cluster_options
def serve(cluster: Any, indices: tuple[str, ...], **options: Any) -> None:
    """Run the REST API and the web page.

    It serves the indices named, or else all that have a model, and only reads them.
    """

    def ready(url: str) -> None:
        click.echo("Serving the page and the API until Ctrl+C, at:", err=True)
        click.echo(url)

    es_keyphrase.serve(cluster, indices, ready=ready, **options)
