"""Open files as people really save them, and write files without losing any."""

from corpora.files.compression import open_binary
from corpora.files.tables import Table, read_rows
from corpora.files.text import open_text, read_lines
from corpora.files.writing import new_file

__all__ = ["Table", "new_file", "open_binary", "open_text", "read_lines", "read_rows"]
