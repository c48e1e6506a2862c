"""The entry point: the Typer application, which lists the commands and runs the chosen one."""

import gc
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from .messages import reporting
from .registry import COMMANDS, SETTINGS

# The modules of this package that declare commands, in the order in which the help lists them.
_MODULES = (
    "local",
    "writes",
    "searches",
    "texts",
    "review",
    "phrases",
    "serve",
    "evaluate",
    "offline",
)


class _Group(TyperGroup):
    """Holds only each command's name and help, and builds the one that is chosen."""

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, listed, rest = super().resolve_command(ctx, args)
        chosen = COMMANDS.get(f"{self.name} {name}" if ctx.parent else str(name))
        return name, chosen.for_typer(str(name)) if chosen else listed, rest


app = typer.Typer(cls=_Group, no_args_is_help=True, **SETTINGS)
_local = typer.Typer(cls=_Group, no_args_is_help=True, **SETTINGS)
app.add_typer(
    _local,
    name="local",
    help="Run a private OpenSearch node on this machine.\n\n"
    "Its files are under ES_KEYPHRASE_HOME, by default in your data folder.",
)
for _module in _MODULES:
    import_module(f".{_module}", __package__)
for _name, _command in COMMANDS.items():
    _group = _local if _name.startswith("local ") else app
    _summary = str(_command.function.__doc__).partition("\n")[0]
    _group.command(_name.removeprefix("local "), short_help=_summary)(lambda: None)


def _print_version(asked: bool) -> None:
    if asked:
        from ..core.version import release

        typer.echo(f"es-keyphrase, version {release()}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
) -> None:
    """Key-phrase search, similarity, labels and keywords for Elasticsearch."""


def main() -> None:
    """Run the command line."""
    # Records and rows hold no cycles, and frequent collections slow imports and batches by a fifth.
    gc.set_threshold(200_000, 50, 50)
    # Our own threads use the cores; a BLAS pool beside them only spins and slows start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Back from a kernel, a thread would else wait up to 5 ms for another to pause.
    sys.setswitchinterval(0.0003)
    # No command uses SciPy, but Numba imports it if it is installed: a tenth of a second.
    sys.modules.setdefault("scipy", None)  # type: ignore[arg-type]
    if sys.stdout is None:  # it was closed, as a service manager may do
        sys.stdout = Path(os.devnull).open("w")  # noqa: SIM115
    try:
        with reporting():
            app(prog_name="es-keyphrase")
    except SystemExit as end:
        if end.code:  # the clean-up of a half-written workbook would report the failure again
            sys.unraisablehook = lambda failure: None
        raise
    finally:
        gc.freeze()  # spares the collection of every imported module at exit
