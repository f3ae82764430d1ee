"""Giving scipy the same token ids as our counter, and checking that it finds the same counts."""

from pathlib import Path
from typing import Any

import numpy as np

from corpora.errors import PhrasespaceError
from vectors.opening import open_rows
from vectors.store.arrays import map_array, save_arrays


def save_token_ids(space: Path, folder: Path) -> Path:
    rows: Any = open_rows(space)
    chunks = [rows.tokens.chunk(index) for index in range(rows.tokens.chunk_count)]
    folder.mkdir()
    save_arrays(
        folder,
        tokens=np.concatenate([chunk.tokens for chunk in chunks]),
        sentences=np.concatenate([[0], *(c.first_token + c.sentences[1:] for c in chunks)]),
        targets=np.array(
            [rows.tokens.lemmas.find(rows.key(row)) for row in range(rows.word_count)]
        ),
        contexts=np.array([rows.tokens.lemmas.find(context) for context in rows.contexts]),
    )
    return folder


def require_same_counts(space: Path, folder: Path) -> None:
    from scipy.sparse import csr_array

    rows: Any = open_rows(space)
    ours = rows.sparse(np.arange(rows.word_count), "counts")
    arrays = tuple(np.array(map_array(folder, name)) for name in ("data", "indices", "indptr"))
    if differing := (csr_array(arrays, shape=ours.shape) - ours).count_nonzero():
        raise PhrasespaceError(f"scipy's counts differ from ours in {differing:,} cells.")
