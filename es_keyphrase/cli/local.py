"""The commands `demo` and `local`."""

import os
import shlex
import shutil
import sys
from typing import Annotated

import typer

import es_keyphrase

from .messages import note
from .output import print_json, print_text, progress_bars
from .parameters import AsJson
from .registry import COMMANDS, Given, command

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


@command("demo", page="install")
def demo(
    context: typer.Context,
    connection: Given,
    index: Annotated[str, typer.Option(metavar="NAME", help="The index to create.")] = "letters",
    as_json: AsJson = False,
) -> None:
    """Run the whole job on a bundled sample.

    It starts the local node unless a cluster is named, and never writes to an index that it did
    not create.
    """
    from ..jobs.connect import names_cluster

    is_local = not names_cluster(connection.get("url"), connection.get("cloud_id"))
    with progress_bars() as progress:
        if is_local:
            note("Starting the local node; its first start downloads about 350 MB.")
            es_keyphrase.local_start(progress=progress)
        cluster = es_keyphrase.connect(**connection)
        report = es_keyphrase.demo(cluster, index, progress=progress)
    if as_json:
        return print_json([report])
    print_text(
        f"Indexed, mined and enriched {index!r} at {cluster.address}: {report['records']} "
        "discharge letters,\nfictional and model-written, in English and Greek with ICD-9 codes."
    )
    flags = [
        f"{it.opts[0]}={connection[it.name]}"
        for it in context.command.params
        if it.name in connection
    ]
    for name, *arguments in _TOUR:
        print_text(f"\n$ {_line(name, index, *arguments)}")
        COMMANDS[name].for_typer(name).main([index, *arguments, *flags], standalone_mode=False)
    print_text(f"\nTry these next{', on the same cluster' if flags else ''}:")
    for name, *arguments in _NEXT:
        print_text(f"  {_line(name, index, *arguments)}")
    if is_local:
        print_text(f"The local node runs until:\n  {_line('local', 'stop')}")


def _line(*words: str) -> str:
    """Spell a command so that it can be pasted, also where ours is not on the PATH."""
    program = [sys.argv[0]]
    if sys.argv[0].endswith(f"{os.sep}__main__.py"):
        program = [sys.executable, "-m", "es_keyphrase"]
    elif shutil.which("es-keyphrase") == sys.argv[0]:
        program = ["es-keyphrase"]
    return shlex.join([*program, *words])


@command("local start", "local_start", page="install")
def local_start(options: Given, as_json: AsJson = False) -> None:
    """Install and start the node, and print its URL once it is ready."""
    with progress_bars() as progress:
        url = es_keyphrase.local_start(progress=progress, **options)
    if as_json:
        return print_json([es_keyphrase.local_status()])
    print_text(url)


@command("local stop", page="install")
def local_stop(as_json: AsJson = False) -> None:
    """Stop the node and keep its data."""
    stopped = es_keyphrase.local_stop()
    if as_json:
        return print_json([{"stopped": stopped}])
    print_text("Stopped the local node." if stopped else "The local node was not running.")


@command("local status", page="install")
def local_status(as_json: AsJson = False) -> None:
    """Say whether the node runs, and where."""
    node = es_keyphrase.local_status()
    home = node["home"]
    if as_json:
        print_json([node])
    elif not node["running"]:
        print_text(f"The local node in {home} is stopped. `es-keyphrase local start` starts it.")
    else:
        state = "running" if node["url"] else "starting"
        print_text(f"OpenSearch {node['version']} is {state} in {home} as process {node['pid']}.")
        if node["url"]:
            print_text(node["url"])
