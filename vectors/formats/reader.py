"""Opening a vector file, whose format is told from its content."""

import codecs
import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from corpora.errors import InputError
from corpora.files import open_binary
from corpora.files.read import as_utf8
from corpora.log import log
from vectors.formats.description import Description, read_side_file, unescape, unguard
from vectors.formats.file_vectors import file_parts
from vectors.formats.text_vectors import HEADER, MAX_WIDTH, read_text
from vectors.parts import Parts

_Table = tuple[list[str], np.ndarray, Description]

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
# The word2vec tool cuts long words at a byte count, even inside a character.
_SHORTEST_CUT_WORD = 40
_MAX_KEY_BYTES = 1 << 20
_NEVER_IN_NUMBERS = re.compile(rb"[^\t\n\r -~]")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")


def load_vectors(path: str | os.PathLike[str]) -> Parts:
    """Read GloVe, word2vec, fastText .vec, npz or DISSECT .dm vectors, compressed or not."""
    path = Path(path)
    if ".sm" in path.suffixes[-2:]:
        raise InputError(f"{path} is a sparse DISSECT matrix. Use the dense form, a .dm file.")
    keys, vectors, description = _read(path)
    if not vectors.size:
        raise InputError(f"{path} holds no vectors. Check how it was written.")
    if not np.isfinite([vectors.min(), vectors.max()]).all():
        row = int(np.argmin(np.isfinite(vectors).all(axis=1)))
        raise InputError(
            f"{path}, row {row + 1:,}: {keys[row][:40]!r} has a value that is not a finite "
            "number. The file is damaged: fetch or save it again."
        )
    if description.guarded:
        keys = [unguard(key) for key in keys]
    if description.escaped:
        keys = [unescape(key) for key in keys]
    return file_parts(str(path), keys, vectors, description)


def _read(path: Path) -> _Table:
    if path.is_file():  # a pipe can be read only once
        with open(path, "rb") as raw:
            if raw.read(4) == b"PK\x03\x04":
                return _read_archive(path)
    with open_binary(path) as file:
        return _read_stream(file, path)


def _read_archive(path: Path) -> _Table:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.namelist() if not re.search(r"^__MACOSX/|/$", m)]
            if any(member.endswith(".npy") for member in members):
                return _read_npz(archive, str(path))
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


def _read_stream(file: IO[bytes], path: Path) -> _Table:
    head = file.read(_CHUNK_BYTES).removeprefix(codecs.BOM_UTF8)
    for signature, explanation in _FOREIGN.items():
        if re.match(signature, head):
            raise InputError(f"{path} is {explanation}.")
    chunks = chain([head], iter(partial(file.read, _CHUNK_BYTES), b""))
    if _is_binary(head):
        raw_keys, vectors = _read_binary(chunks, str(path))
    else:
        raw_keys, vectors = read_text(as_utf8(chunks), str(path))
    keys = _decode_keys(raw_keys, str(path))
    return keys, vectors, read_side_file(path, keys)


def _decode_keys(keys: Sequence[bytes], name: str) -> list[str]:
    """UTF-8, or Windows-1252 where nothing speaks for UTF-8.

    A detector would take one cut character as proof against UTF-8, and garble every other key.
    """
    decoded = [key.decode("utf-8", "replace") for key in keys]
    broken = [
        row
        for row, key in enumerate(decoded)
        if "\ufffd" in key and len(keys[row]) < _SHORTEST_CUT_WORD and key.encode() != keys[row]
    ]
    if not broken or any(not key.isascii() and "\ufffd" not in key for key in decoded):
        return decoded
    log.warning(
        f"{name}: the word in row {broken[0] + 1:,} is not UTF-8, so the file was read as "
        "Windows-1252. If it is in another encoding, convert it to UTF-8."
    )
    return [key.decode("cp1252", "replace") for key in keys]


def _is_binary(head: bytes) -> bool:
    """Whether the file has a header, and then a first row that is not text."""
    first, _, body = head.partition(b"\n")
    header = HEADER.fullmatch(first)
    if not header:
        return False
    width = int(header[2])
    fields = re.split(rb"[\s;,]+", body.lstrip().partition(b"\n")[0].strip())
    if len(fields) > width and re.fullmatch(rb"[-+.\deE]+", b"".join(fields[-width:])):
        return False
    floats = body.partition(b" ")[2][: 4 * width]
    if _CONTROL.search(body) or _NEVER_IN_NUMBERS.search(floats.partition(b"\n")[0]):
        return True
    return "\ufffd" in codecs.getincrementaldecoder("utf-8")("replace").decode(body)


def _read_binary(chunks: Iterator[bytes], name: str) -> tuple[list[bytes], np.ndarray]:
    first, _, data = next(chunks).partition(b"\n")
    count, width = map(int, re.findall(rb"\d+", first))
    if width > MAX_WIDTH:
        raise InputError(
            f"{name}, line 1: the header says that a row has {width:,} values, and the limit is "
            f"{MAX_WIDTH:,}. Correct the header: the number of rows, then of values."
        )
    keys: list[bytes] = []
    values = bytearray()
    start = 0
    while len(keys) < count:
        space = data.find(b" ", start)
        end = space + 1 + 4 * width
        if space >= 0 and end <= len(data):
            # The C tool ends each row with a newline, and gensim does not.
            keys.append(data[start:space].lstrip(b"\n"))
            values += data[space + 1 : end]
            start = end
        elif (space >= 0 or len(data) - start < _MAX_KEY_BYTES) and (chunk := next(chunks, b"")):
            data, start = data[start:] + chunk, 0
        else:
            raise InputError(
                f"{name}, row {len(keys) + 1:,}: the vectors end here, but the header says there "
                f"are {count:,} rows. The file is truncated: fetch it again."
            )
    if (data[start:] + next(chunks, b"")).strip():
        raise InputError(
            f"{name}: data follows row {count:,}, which the header says is the last. Either the "
            f"header is wrong, or the values are not {width} 32-bit floats a row. Save it again."
        )
    return keys, np.frombuffer(values, "<f4").reshape(count, width)


def _read_npz(archive: zipfile.ZipFile, name: str) -> _Table:
    held = [member.removesuffix(".npy") for member in archive.namelist()]
    remedy = "Save it with np.savez(path, keys=np.array(words, str), vectors=matrix)."
    if not {"keys", "vectors"} <= set(held):
        raise InputError(f"{name} holds {', '.join(held[:9])}, not keys and vectors. {remedy}")

    def array(member: str) -> np.ndarray:
        try:
            with archive.open(f"{member}.npy") as file:
                return np.lib.format.read_array(file, allow_pickle=False)
        except (ValueError, KeyError, EOFError, zlib.error) as error:
            raise InputError(f"{name}: `{member}` cannot be read ({error}). {remedy}") from None

    labels, vectors = array("keys"), array("vectors")
    if (
        labels.dtype.kind not in "US"
        or vectors.dtype.kind not in "fiu"
        or vectors.ndim != 2
        or labels.shape != vectors.shape[:1]
    ):
        raise InputError(
            f"{name} has keys of {labels.dtype} {labels.shape} and vectors of {vectors.dtype} "
            f"{vectors.shape}, but needs one string for each row of numbers. {remedy}"
        )
    if labels.dtype.kind == "S":
        labels = np.char.decode(labels, "utf-8", "replace")
    keys = labels.tolist()
    description = Description()
    if "description" in held:
        description = Description.from_json(array("description").tobytes(), keys, name)
    with np.errstate(over="ignore"):
        return keys, np.ascontiguousarray(vectors, np.float32), description
