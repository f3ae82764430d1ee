"""The published evaluation sets, and users' own files of pairs."""

from corpora.datasets.catalogue import AVERAGED, DATASETS, GROUPS, expand, find_name
from corpora.datasets.loading import load
from corpora.datasets.pairs import Pairs
from corpora.datasets.user_files import read_pairs

__all__ = ["AVERAGED", "DATASETS", "GROUPS", "Pairs", "expand", "find_name", "load", "read_pairs"]
