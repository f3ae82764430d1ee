"""The value of --stopwords. The words are kept, not the path: later stages need no file."""

import logging
import os
import re
from typing import Any

from corpora.files import open_text
from pipeline.settings.kinds import Kind, texts

# Snowball's lists comment with a bar, most others with a hash.
_COMMENT = re.compile(r"(?:^|\s)(?:\||#(?!\w)).*")
_SEPARATORS = re.compile(r'[\t,;"]')
# More words than this between spaces are a row of a list, not a phrase.
_LONGEST_PHRASE = 6
_log = logging.getLogger(__name__)


def _parse(value: Any) -> tuple[str, ...]:
    if not isinstance(value, str | os.PathLike):
        return tuple(sorted(set(texts("").parse(value))))
    if str(value).lower() == "none":
        return ()
    return tuple(sorted(_read_words(value)))


def _read_words(path: str | os.PathLike[str]) -> set[str]:
    with open_text(path) as file:
        lines = [_COMMENT.sub("", line).strip() for line in file]
    entries = [
        (number, words)
        for number, line in enumerate(lines, 1)
        for entry in _SEPARATORS.split(line)
        if (words := entry.split())
    ]
    phrases = [entry for entry in entries if 1 < len(entry[1]) <= _LONGEST_PHRASE]
    every_word = [word for _, words in entries for word in words]
    if not phrases:
        return set(every_word)
    found = f"{path}, line {phrases[0][0]}: {' '.join(phrases[0][1])[:60]!r} is several words"
    if not any(map(_SEPARATORS.search, lines)):
        if len(entries) == 1 or len(every_word) >= _LONGEST_PHRASE * len(entries):
            return set(every_word)
        if all(len(words) > 1 for _, words in entries):
            _log.warning(f"{found}, as is every line, so each word was taken as a stop word.")
            return set(every_word)
    _log.warning(
        f"{found}, and a stop word is one. Such entries were left out ({len(phrases):,} in all). "
        "To stop each of their words, put it on a line of its own."
    )
    return {word for _, words in entries if not 1 < len(words) <= _LONGEST_PHRASE for word in words}


STOP_LIST = Kind(_parse, "a file of words, a list of words, or none", "FILE|none", reads_file=True)
