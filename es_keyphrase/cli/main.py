"""The entry point: finds the command, and turns an error into one line and an exit status."""

import gc
import os
import sys
from importlib import import_module

import click

from ..core.errors import KeyphraseError

# The modules of this package that define commands. Each command is a module-level click object.
MODULES = ("local", "writes", "reads", "phrases", "serve", "evaluate", "offline")


class Commands(click.Group):
    """Lists the commands in the order of their modules."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="es-keyphrase")
def app() -> None:
    """Key-phrase search, similarity, labels and keywords for Elasticsearch."""


def _register() -> None:
    for name in MODULES:
        module = import_module(f".{name}", __package__)
        found = [item for item in vars(module).values() if isinstance(item, click.Command)]
        groups = [item for item in found if isinstance(item, click.Group)]
        nested = [command for group in groups for command in group.commands.values()]
        for command in found:
            if command not in nested:
                app.add_command(command)


_register()


def main() -> None:
    """Run the command line."""
    # Records and rows hold no cycles, and frequent collections slow imports and batches by a fifth.
    gc.set_threshold(200_000, 50, 50)
    # Our own threads use the cores; a BLAS pool beside them only spins and slows start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="es-keyphrase")
    except (KeyphraseError, OSError) as error:
        from .output import printable

        click.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(1)
    finally:
        gc.freeze()  # spares the collection of every imported module at exit
