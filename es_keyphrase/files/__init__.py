"""Users' files in, and result files out. docs/files.md states the rules."""

from .concepts import Concept
from .sources import Inputs, read_records, read_sources
from .streams import read_lines
from .tables import Table, read_table
from .vocabulary import Vocabulary

__all__ = [
    "Concept",
    "Inputs",
    "Table",
    "Vocabulary",
    "read_lines",
    "read_records",
    "read_sources",
    "read_table",
]
