"""Telling a vector file's format from its content, and opening it."""

import codecs
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from corpora.errors import InputError, MissingFileError
from corpora.files import open_binary
from vectors.formats.description import Description, read_side_file
from vectors.formats.file_rows import FileRows
from vectors.formats.keys import decode_keys, unescape
from vectors.formats.npz import read_npz
from vectors.formats.reading.binary import is_binary, read_binary
from vectors.formats.reading.text import read_text

_CHUNK_BYTES = 1 << 22
_FOREIGN = {
    rb"\x80[\x02-\x05]": (
        "a pickle, perhaps a saved gensim model, and loading one can run any code. If you trust "
        "it, convert it in Python: model = gensim.utils.SaveLoad.load(path); "
        "getattr(model, 'wv', model).save_word2vec_format('vectors.bin', binary=True)"
    ),
    rb"\xba\x16\x4f\x2f": (
        "a fastText model. Use its .vec file, or convert it in Python: gensim.models.fasttext."
        "load_facebook_vectors(path).save_word2vec_format('vectors.bin', binary=True)"
    ),
    rb"\x93NUMPY": (
        "a NumPy array with no words. Save both with "
        "np.savez(path, keys=np.array(words, str), vectors=matrix)"
    ),
    rb"PK\x03\x04": "a zip or npz archive inside another compression. Unpack it first",
    rb"(?s).{257}ustar[\x00 ][0 ]": "a tar archive. Unpack it, and name the vector file",
}
_WIDE_ENCODINGS = {
    rb"\xff\xfe\x00\x00|\x00\x00\xfe\xff": "utf-32",
    rb"\xff\xfe|\xfe\xff": "utf-16",
    rb"(?:[^\x00]\x00){4}": "utf-16-le",
    rb"(?:\x00[^\x00]){4}": "utf-16-be",
}


def load_vectors(path: str | os.PathLike[str]) -> FileRows:
    """Read GloVe, word2vec, fastText .vec, npz or DISSECT .dm vectors, compressed or not."""
    path = Path(path)
    if not path.exists():
        raise MissingFileError(f"{path} does not exist. Check the path.")
    if path.is_dir():
        raise InputError(f"{path} is a directory. Name the vector file inside it.")
    if ".sm" in path.suffixes[-2:]:
        raise InputError(f"{path} is a sparse DISSECT matrix. Use the dense form, a .dm file.")
    keys, vectors, description = (_read_archive if _is_zip(path) else _read_file)(path)
    if not vectors.size:
        raise InputError(f"{path} holds no vectors. Check how it was written.")
    if not np.isfinite([vectors.min(), vectors.max()]).all():
        row = int(np.argmin(np.isfinite(vectors).all(axis=1)))
        raise InputError(
            f"{path}, row {row + 1:,}: {keys[row][:40]!r} has a value that is not a finite "
            "number. The file is damaged: fetch or save it again."
        )
    if description.escaped:
        keys = [unescape(key) for key in keys]
    return FileRows(str(path), keys, vectors, description)


def _is_zip(path: Path) -> bool:
    if not path.is_file():
        return False
    with open(path, "rb") as file:
        return file.read(4) == b"PK\x03\x04"


def _read_file(path: Path) -> tuple[list[str], np.ndarray, Description]:
    with open_binary(path) as file:
        return _read_stream(file, path)


def _read_archive(path: Path) -> tuple[list[str], np.ndarray, Description]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.namelist() if not re.search(r"^__MACOSX/|/$", m)]
            if any(member.endswith(".npy") for member in members):
                return read_npz(archive, str(path))
            if len(members) != 1:
                raise InputError(
                    f"{path} holds {len(members)} files ({', '.join(members[:6])}). "
                    "Unzip it, and name the vector file that you want."
                )
            with archive.open(members[0]) as file:
                return _read_stream(file, path)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path} is truncated or damaged ({error}). Fetch it again.") from None
    except RuntimeError as error:
        raise InputError(f"{path} cannot be opened ({error}). Unzip it first.") from None


def _read_stream(file: IO[bytes], path: Path) -> tuple[list[str], np.ndarray, Description]:
    head = file.read(_CHUNK_BYTES).removeprefix(codecs.BOM_UTF8)
    for signature, explanation in _FOREIGN.items():
        if re.match(signature, head):
            raise InputError(f"{path} is {explanation}.")
    chunks = chain([head], iter(partial(file.read, _CHUNK_BYTES), b""))
    if is_binary(head):
        raw_keys, vectors = read_binary(chunks, str(path))
    else:
        raw_keys, vectors = read_text(_narrowed(head, chunks), str(path))
    keys = decode_keys(raw_keys, str(path))
    return keys, vectors, read_side_file(path, keys)


def _narrowed(head: bytes, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """UTF-16 and UTF-32 as UTF-8; anything else as it is."""
    for signature, encoding in _WIDE_ENCODINGS.items():
        if re.match(signature, head):
            return (text.encode() for text in codecs.iterdecode(chunks, encoding, "replace"))
    return chunks
