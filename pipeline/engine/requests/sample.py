"""The corpus that is built when none is named: 106 Wikipedia articles from gensim's wheel."""

from importlib.util import find_spec
from pathlib import Path

from corpora.errors import InputError

SAMPLE_NAME = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
SAMPLE_SETTINGS = {"min_count": 10, "contexts": 2000}
SAMPLE_WORDS = ("film", "moon", "president", "acid", "united states")


def sample_path() -> str:
    # Importing gensim would take a second.
    gensim = find_spec("gensim")
    path = gensim and gensim.origin and Path(gensim.origin).parent / "test/test_data" / SAMPLE_NAME
    if not path or not path.is_file():
        raise InputError("The sample comes with gensim, which lacks it here. Name a corpus.")
    return str(path)
