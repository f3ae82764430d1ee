"""From files of any kind to documents, in shards that workers read on their own."""

from corpora.readers.inputs import find_inputs, spool_streams
from corpora.readers.options import ReadOptions
from corpora.readers.planning import Plan, plan_shards
from corpora.readers.report import ReadReport
from corpora.readers.shards import Shard, read_shard

__all__ = [
    "Plan",
    "ReadOptions",
    "ReadReport",
    "Shard",
    "find_inputs",
    "plan_shards",
    "read_shard",
    "spool_streams",
]
