import pytest

from tests.pipeline.builds import Corpus


@pytest.fixture(scope="session")
def divisible(tmp_path_factory):
    """A corpus just large enough for several units in a round."""
    return Corpus.divisible(tmp_path_factory.mktemp("divisible"))


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return Corpus.tiny(tmp_path_factory.mktemp("tiny"))
