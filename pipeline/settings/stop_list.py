"""The value of --stopwords. The words are kept, not the path: later stages need no file."""

import os
import re
from typing import Any

from corpora.files import open_text
from pipeline.settings.kinds import Kind, texts

# Snowball's lists comment with a bar, most others with a hash.
_COMMENT = re.compile(r"(?:^|\s)(?:\||#(?!\w)).*")
_SEPARATORS = re.compile(r'[\s,;"]+')


def _parse(value: Any) -> tuple[str, ...]:
    if not isinstance(value, str | os.PathLike):
        return tuple(sorted(set(texts("").parse(value))))
    if str(value).lower() == "none":
        return ()
    with open_text(value) as lines:
        words = {word for line in lines for word in _SEPARATORS.split(_COMMENT.sub("", line))}
    return tuple(sorted(words - {""}))


STOP_LIST = Kind(_parse, "a file of words, a list of words, or none", "FILE|none")
