"""Reading users' files: records, tables and label names. docs/files.md states the rules."""

from .label_names import read_label_names
from .sources import Inputs, read_records, read_sources
from .streams import read_lines
from .tables import Table, read_table

__all__ = [
    "Inputs",
    "Table",
    "read_label_names",
    "read_lines",
    "read_records",
    "read_sources",
    "read_table",
]
