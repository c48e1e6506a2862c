"""The command that runs the REST API and the page."""

from typing import Annotated, Any

import typer

import es_keyphrase

from .messages import note
from .output import print_text
from .registry import Given, command


@command("serve", "serve", page="web")
def serve(
    cluster: Any,
    options: Given,
    indices: Annotated[
        list[str] | None, typer.Argument(metavar="INDEX", help="An index to serve.")
    ] = None,
) -> None:
    """Run the REST API and the web page.

    It serves the indices named, or else all that have a model, and without --review only
    reads them. Unless you give a token, it makes one and prints a link that holds it.
    """

    def ready(link: str) -> None:
        note("Serving the page and the API until Ctrl+C, at:")
        print_text(link)

    es_keyphrase.serve(cluster, indices or (), ready=ready, **options)
