"""Open files as people really save them, and write files without losing any."""

from corpora.files.csv_tables import Table, read_rows
from corpora.files.read import as_utf8, open_binary, open_text, read_lines
from corpora.files.write import Cell, new_file, write_cells, write_table

__all__ = [
    "Cell",
    "Table",
    "as_utf8",
    "new_file",
    "open_binary",
    "open_text",
    "read_lines",
    "read_rows",
    "write_cells",
    "write_table",
]
