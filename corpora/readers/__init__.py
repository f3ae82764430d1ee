"""From files of any kind to documents, in shards that workers read on their own."""

from corpora.readers.faults import ReadReport
from corpora.readers.formats import FORMAT_NAMES
from corpora.readers.inputs import (
    ERROR_POLICIES,
    LINE_MEANINGS,
    ReadOptions,
    find_inputs,
    spool_streams,
)
from corpora.readers.shard_plan import ShardPlan, plan_shards
from corpora.readers.shard_reader import read_shard, write_prose
from corpora.readers.shards import Shard

__all__ = [
    "ERROR_POLICIES",
    "FORMAT_NAMES",
    "LINE_MEANINGS",
    "ReadOptions",
    "ReadReport",
    "Shard",
    "ShardPlan",
    "find_inputs",
    "plan_shards",
    "read_shard",
    "spool_streams",
    "write_prose",
]
