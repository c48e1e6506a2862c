"""Run the command line as `python -m es_keyphrase`."""

from .cli.main import main

main()
