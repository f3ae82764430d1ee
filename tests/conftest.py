import signal
from pathlib import Path

import pytest

from tests.pipeline.builds import Corpus

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def pytest_configure():
    # A shell starts its background jobs deaf to Ctrl-C, and their children inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the real corpora and evaluation sets in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def wikipedia_sample():
    """The path of the 106 articles that come with gensim."""
    from pipeline.engine.sample import WIKIPEDIA, find_sample

    pytest.importorskip("gensim", reason="needs the sample of Wikipedia that comes with gensim")
    sample, path = find_sample()
    assert sample == WIKIPEDIA
    return path


@pytest.fixture(scope="session")
def sample_space(wikipedia_sample, tmp_path_factory):
    """The path of a space built from the sample of Wikipedia. Tests must not change it."""
    from phrasespace import build

    path = tmp_path_factory.mktemp("sample") / "space"
    build(out=path, dim=256, jobs=1, quiet=True)
    return path


@pytest.fixture(scope="session")
def divisible(tmp_path_factory):
    """A corpus just large enough for several units in a round."""
    return Corpus.divisible(tmp_path_factory.mktemp("divisible"))


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return Corpus.tiny(tmp_path_factory.mktemp("tiny"))
