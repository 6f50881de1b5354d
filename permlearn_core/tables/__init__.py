"""Files and tables as people save them, for the readers of both halves of the engine."""

from permlearn_core.tables.files import MOST_BYTES, File, FileSource, open_file
from permlearn_core.tables.loading import TableOptions, read_table
from permlearn_core.tables.reading import Question, Reading
from permlearn_core.tables.table import Table

__all__ = [
    "MOST_BYTES",
    "File",
    "FileSource",
    "Question",
    "Reading",
    "Table",
    "TableOptions",
    "open_file",
    "read_table",
]
