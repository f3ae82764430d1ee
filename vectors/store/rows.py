"""Where a pickled `Space` of the first release looks for its rows."""

from vectors.built_rows import StoredRows

__all__ = ["StoredRows"]
