"""The shape of a stage: steps, made of work units that any executor can run."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from corpora.errors import PhrasespaceError
from corpora.store.arrays import StageFiles, map_array, save_arrays
from corpora.store.corpus import Corpus
from corpora.store.layout import UNIT_RECORD, unit_name
from corpora.store.records import UnitRecord, gone, read_record
from pipeline.settings import BySize, Settings, row_for
from vectors.built import Built
from vectors.store.manifest import InputFile, Revision
from vectors.store.matrices import split_rows
from vectors.store.migrate import is_selected, open_corpus

MB = 2**20

Result = dict[str, Any]

# Enough blocks to keep many workers level, once there is enough work to share.
_EVEN_BLOCKS = 16


@dataclass(frozen=True)
class Job:
    """All that a unit needs to find its inputs. Plain data, so it can travel to another host."""

    root: Path
    planned: Settings  # for a large corpus
    inputs: tuple[InputFile, ...]  # by absolute paths
    versions: Mapping[str, str]
    folders: Mapping[str, str]
    stage: str
    cores: int = 1  # how many a unit may use; it must not change what the unit writes
    by_size: BySize = field(default_factory=dict)
    revision: Revision | None = None

    @property
    def settings(self) -> Settings:
        """Those for this corpus. Until its tokens are counted, the planned ones stand in."""
        with suppress(PhrasespaceError):
            return self._sized
        return self.planned

    @cached_property
    def _sized(self) -> Settings:
        if not self.by_size:
            return self.planned
        whole, chosen = StageFiles(self.folder("tokenise")), StageFiles(self.folder("vocabulary"))
        corpus = open_corpus(whole, chosen)
        if self.assembles and not is_selected(chosen.folder):
            raise gone(chosen.folder)
        return replace(self.planned, **row_for(self.by_size, corpus.statistics.tokens))

    @property
    def assembles(self) -> bool:
        """Whether its corpus is put together from stored ones, and is not that of `tokenise`."""
        return bool(self.planned.where or self.revision)

    def sources(self) -> list[Corpus]:
        """The corpora that it is put together from."""
        pairs = [*self.revision.corpora] if self.revision else []
        found = [open_corpus(*(StageFiles(self.root / it) for it in pair)) for pair in pairs]
        is_read = self.revision is None or self.revision.reads_inputs
        return found + [open_corpus(StageFiles(self.folder("tokenise")))] if is_read else found

    def revised_corpus(self) -> Corpus | None:
        """That of the space which is being changed."""
        pair = self.revision.corpora[0] if self.revision else ()
        return open_corpus(*(StageFiles(self.root / it) for it in pair)) if pair else None

    def built(self) -> Built:
        """The finished stages' outputs."""
        settings = self._sized
        return Built(
            {stage: StageFiles(self.folder(stage)) for stage in self.folders},
            settings.blocks,
            settings.weighting_rule,
            settings.max_n,
            settings.dim,
            settings.projection == "svd",
        )

    def folder(self, stage: str | None = None) -> Path:
        return self.root / self.folders[stage or self.stage]

    def output(self, step: str, index: int | None = None) -> Path:
        """The folder that a finished unit wrote. A single step has no index."""
        return self.folder() / unit_name(step, index)

    def result(self, step: str, index: int | None = None) -> Result:
        """What a finished unit returned."""
        return read_record(self.output(step, index) / UNIT_RECORD, UnitRecord).result


@dataclass(frozen=True)
class Step:
    """One round of work.

    `run(job, index, out)` writes files into the empty folder `out`, which is then renamed into
    place, and returns JSON values. `units` gives their number once the earlier steps are done,
    from the data and the settings alone. Without it the step is a single unit: a plan or a merge.
    """

    name: str
    run: Callable[[Job, int, Path], Result | None]
    units: Callable[[Job], int] | None = None
    memory: int = 256 * MB  # the most that one unit allocates
    keep: bool = False  # part of the space; other steps' files go when the stage is finished
    holds_gil: bool = False  # needs processes, not threads, to use several cores
    # Calls that compile its loops, where that is still to do, and which processes can share.
    compilations: Callable[[Job], Sequence[Callable[[], object]]] = lambda job: ()

    def indices(self, job: Job) -> Sequence[int | None]:
        """The earlier steps must be done. A single step's one unit has no index."""
        return range(self.units(job)) if self.units else [None]


class Disk(NamedTuple):
    """Estimated bytes: those that a stage keeps, and those that it needs besides while it runs."""

    kept: float
    scratch: float = 0


@dataclass(frozen=True)
class Stage:
    """All that the engine knows of a stage.

    `settings` and `needs` name all that the output depends on, beside the algorithm's `version`.
    The steps follow from the settings alone, so a whole build can be submitted ahead.
    """

    name: str
    version: int
    settings: tuple[str, ...]
    needs: tuple[str, ...]
    steps: Callable[[Settings], list[Step]]
    first_steps: Callable[[Job], list[Step]] = lambda job: []  # that are not for every build
    reads_inputs: bool = False
    reads_tokens: bool = False  # which a sealed space lacks
    # As a step's. They are made along with those of the first step that has any.
    compilations: Callable[[], Sequence[Callable[[], object]]] = tuple
    disk: Callable[[Job], Disk] | None = None  # from the stages before the first that has one
    tally: Callable[[Built], dict[str, int]] = lambda built: {}  # for the summary
    remarks: Callable[[Built], Iterable[str]] = lambda built: ()  # its further lines


def plan_blocks(out: Path, work: np.ndarray, least_work: float, memory: np.ndarray) -> Result:
    """For a matrix that the step `plan` divides, and the step `rows` fills a block at a time.

    It evens out the rows' `work`. `memory` is each row's share of what one block may take.
    """
    work_share = work / max(work.sum() / _EVEN_BLOCKS, least_work)
    # Just under, so that rounding adds no odd block.
    bounds = split_rows(np.maximum(0.999 * work_share, memory))
    save_arrays(out, bounds=bounds)
    return {"blocks": len(bounds) - 1}


def block_count(job: Job) -> int:
    return job.result("plan")["blocks"]


def block_bounds(job: Job, index: int) -> tuple[int, int]:
    start, stop = map_array(job.output("plan"), "bounds")[index : index + 2].tolist()
    return start, stop


def chunk_count(job: Job) -> int:
    return job.built().corpus.chunk_count
