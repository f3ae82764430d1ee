"""Stored tokens as the text file that gensim reads without Python's lock.

Each word is written as a short code. As all codes are equally long, gensim's workers, which
divide the file by bytes, get equally many tokens.
"""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from vectors.store.tokens import TokenStore

_FIRST_DIGIT, _DIGITS = ord("!"), 94


def word_codes(word_count: int) -> list[str]:
    return _code_table(word_count).tobytes().decode().split()


def write_corpus_file(tokens: "TokenStore", word_count: int, line_tokens: int, path: Path) -> int:
    """Write the most frequent `word_count` lemmas, and return the number of lines.

    A line ends at the first sentence's end after each multiple of `line_tokens` tokens, so 1 gives
    a sentence a line.
    """
    table = _code_table(word_count)
    lines = 0
    with open(path, "wb") as file:
        for index in range(tokens.chunk_count):
            chunk = tokens.chunk(index)
            kept = chunk.tokens < word_count
            text = table[chunk.tokens[kept]]
            if not len(text):
                continue
            ends = np.append(0, np.cumsum(kept))[chunk.sentences]
            ends = np.union1d(ends[1:][np.diff(ends // line_tokens) > 0], [len(text)])
            text[ends - 1, -1] = ord("\n")
            file.write(text.data)
            lines += len(ends)
    return lines


def _code_table(word_count: int) -> np.ndarray:
    """One row of bytes for each word: its digits and a space."""
    length = 1
    while _DIGITS**length < word_count:
        length += 1
    table = np.full((word_count, length + 1), ord(" "), np.uint8)
    places = _DIGITS ** np.arange(length)
    table[:, :length] = _FIRST_DIGIT + np.arange(word_count)[:, None] // places % _DIGITS
    return table
