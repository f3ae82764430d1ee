"""One function for each format that vectors can be written in."""

from typing import IO

import numpy as np
import orjson

from vectors.formats.selection import Selection


def write_glove(file: IO[bytes], selection: Selection, separator: bytes = b" ") -> None:
    commas_to_separators = bytes.maketrans(b",", separator)
    for keys, block in selection.blocks():
        for key, vector in zip(keys, block, strict=True):
            values = _decimals(vector).translate(commas_to_separators)
            file.write(b"".join((key.encode(), separator, values, b"\n")))


def write_word2vec(file: IO[bytes], selection: Selection) -> None:
    file.write(_header(selection))
    write_glove(file, selection)


def write_word2vec_binary(file: IO[bytes], selection: Selection) -> None:
    file.write(_header(selection))
    for keys, block in selection.blocks():
        for key, vector in zip(keys, block.astype("<f4", copy=False), strict=True):
            file.write(b"".join((key.encode(), b" ", vector.data, b"\n")))


def write_dissect_dense(file: IO[bytes], selection: Selection) -> None:
    write_glove(file, selection, b"\t")


def write_dissect_sparse(file: IO[bytes], selection: Selection, columns: list[str]) -> None:
    labels = np.array([f"\t{column}\t".encode() for column in columns], object)
    for keys, block in selection.blocks():
        for key, vector, is_set in zip(keys, block, block != 0, strict=True):
            if len(filled := np.flatnonzero(is_set)):
                # Each line is a key, a column, a value and a line end.
                pieces = [key.encode(), b"", b"", b"\n"] * len(filled)
                pieces[1::4] = labels[filled].tolist()
                pieces[2::4] = _decimals(vector[filled]).split(b",")
                file.write(b"".join(pieces))


def _header(selection: Selection) -> bytes:
    return b"%d %d\n" % (len(selection.keys), selection.width)


def _decimals(vector: np.ndarray) -> bytes:
    """The shortest decimals that read back to the same values, between commas."""
    return orjson.dumps(vector, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
