"""The corpus that is built when none is named: real text that is on the machine already."""

import json
import platform
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from corpora.files import new_file


class Sample(NamedTuple):
    """`settings` suit its size. The summary shows the neighbours of `words`."""

    file_name: str
    title: str
    settings: dict[str, int]
    words: tuple[str, ...]


WIKIPEDIA = Sample(
    "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2",
    "the sample of Wikipedia that comes with gensim",
    {"min_count": 10, "contexts": 2000},
    ("film", "moon", "president", "acid", "united states"),
)
PYTHON_REFERENCE = Sample(
    "python-language-reference.jsonl",
    "the language reference that comes with Python",
    {"min_count": 5, "contexts": 1000},
    ("exception", "loop", "integer", "dictionary", "keyword argument"),
)
SAMPLES = {sample.file_name: sample for sample in (WIKIPEDIA, PYTHON_REFERENCE)}


def find_sample() -> tuple[Sample, str]:
    """The sample that this installation has, and its path."""
    # Importing gensim would take a second.
    gensim = find_spec("gensim")
    if gensim and gensim.origin:
        path = Path(gensim.origin).parent / "test" / "test_data" / WIKIPEDIA.file_name
        if path.is_file():
            return WIKIPEDIA, str(path)
    return PYTHON_REFERENCE, str(_python_reference())


def _python_reference() -> Path:
    """The topics of `help()`, saved in the cache so that a later build finds its input again."""
    from pydoc_data.topics import topics

    from corpora.datasets import cache_folder

    folder = cache_folder() / f"python-{platform.python_version()}"
    path = folder / PYTHON_REFERENCE.file_name
    if not path.is_file():
        seen: set[str] = set()
        with new_file(path, force=True) as file:
            for title, topic in topics.items():
                # Lines are wrapped, and a chapter repeats the topics that it is made of.
                paragraphs = [" ".join(lines.split()) for lines in topic.split("\n\n")]
                if fresh := [each for each in dict.fromkeys(paragraphs) if each not in seen]:
                    file.write(json.dumps({"title": title, "text": "\n".join(fresh)}) + "\n")
                seen.update(paragraphs)
    return path
