from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the real corpora and evaluation sets in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def sample_space(tmp_path_factory):
    """The path of a space built from the sample of Wikipedia. Tests must not change it."""
    from phrasespace import build

    path = tmp_path_factory.mktemp("sample") / "space"
    build(out=path, dim=256, jobs=1, quiet=True)
    return path
