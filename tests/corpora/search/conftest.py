import pytest

from tests.corpora.search.tagged import Corpus


@pytest.fixture(scope="session")
def seeded(tmp_path_factory):
    """A tagged corpus, and its space."""
    corpus = Corpus(0)
    return corpus, corpus.build(tmp_path_factory.mktemp("seeded"))
