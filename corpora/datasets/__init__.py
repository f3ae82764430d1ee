"""The published evaluation sets, and users' own files of pairs."""

from corpora.datasets.catalogue import AVERAGED, DATASETS, GROUPS, expand, find_name
from corpora.datasets.download import cache_folder, fetch, files_in
from corpora.datasets.loading import load, load_all
from corpora.datasets.pairs import Pairs
from corpora.datasets.user_files import read_pairs

__all__ = [
    "AVERAGED",
    "DATASETS",
    "GROUPS",
    "Pairs",
    "cache_folder",
    "expand",
    "fetch",
    "files_in",
    "find_name",
    "load",
    "load_all",
    "read_pairs",
]
