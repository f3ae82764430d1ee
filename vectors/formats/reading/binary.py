"""Reading word2vec's binary format: a header line, then each word, a space and raw floats."""

import codecs
import re
from collections.abc import Iterator

import numpy as np

from corpora.errors import InputError
from vectors.formats.reading.text import HEADER, MAX_WIDTH

MAX_KEY_BYTES = 1 << 20
_NEVER_IN_NUMBERS = re.compile(rb"[^\t\n\r -~]")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")


def is_binary(head: bytes) -> bool:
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


def read_binary(chunks: Iterator[bytes], name: str) -> tuple[list[bytes], np.ndarray]:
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
        elif (space >= 0 or len(data) - start < MAX_KEY_BYTES) and (chunk := next(chunks, b"")):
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
