"""Write a corpus's prose as JSON lines, in input order, with several processes."""

import itertools
import json
import multiprocessing
import os
import re
import shutil
import signal
import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from pathlib import Path
from typing import IO

from corpora.errors import PhrasespaceError
from corpora.files.compression import CHUNK_BYTES
from corpora.readers.options import ReadOptions
from corpora.readers.report import ReadReport
from corpora.readers.shards import Shard, read_shard

_ENCODER = json.JSONEncoder(ensure_ascii=False)
# JSON allows these raw, but terminals obey the first, and many tools end a line at the rest.
_UPPER_CONTROL = re.compile(rb"\xc2([\x80-\x9f])")
_LINE_BREAKS = {"\u2028": r"\u2028", "\u2029": r"\u2029"}
_SHARDS_AHEAD_PER_JOB = 3


def write_shards(
    shards: Sequence[Shard], options: ReadOptions, scratch: Path, out: IO[bytes], jobs: int
) -> Generator[ReadReport, None, None]:
    """Yield each shard's report once its documents are in `out`.

    Workers write to files in `scratch`, and wait for a slow reader of `out`.
    """
    jobs = min(jobs, len(shards))
    if jobs <= 1:
        yield from (_write(shard, options, scratch, out) for shard in shards)
        return
    other_children = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _follow_parent)
    paths = (scratch / f"prose-{index}.jsonl" for index in itertools.count())
    tasks = (
        (path, pool.submit(_write_file, shard, options, scratch, path))
        for shard, path in zip(shards, paths, strict=False)
    )
    try:
        running = deque(itertools.islice(tasks, _SHARDS_AHEAD_PER_JOB * jobs))
        while running:
            path, task = running.popleft()
            report = task.result()
            running.extend(itertools.islice(tasks, 1))
            with open(path, "rb") as file:
                shutil.copyfileobj(file, out, CHUNK_BYTES)
            path.unlink()
            yield report
    except BrokenProcessPool:
        raise PhrasespaceError(
            "a worker was killed, most likely for lack of memory. Use fewer --jobs."
        ) from None
    finally:
        for worker in set(multiprocessing.active_children()) - other_children:
            worker.terminate()
        pool.shutdown()


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _write_file(shard: Shard, options: ReadOptions, scratch: Path, path: Path) -> ReadReport:
    with open(path, "wb", buffering=CHUNK_BYTES) as file:
        return _write(shard, options, scratch, file)


def _write(shard: Shard, options: ReadOptions, scratch: Path, out: IO[bytes]) -> ReadReport:
    report = ReadReport()
    for document in read_shard(shard, options, scratch, report):
        title, text = _ENCODER.encode(document.title), _ENCODER.encode(document.text)
        line = f'{{"title": {title}, "text": {text}}}\n'
        for character, escape in _LINE_BREAKS.items():
            line = line.replace(character, escape)
        out.write(_UPPER_CONTROL.sub(lambda match: rb"\u%04x" % match[1][0], line.encode()))
    return report
