"""BLAS rounds by its number of threads, so every unit on every executor gives it one."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import ThreadpoolController

ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "BLIS_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
    ),
    "1",
)


class _SharedLimit:
    """The limit is the whole process's, so it holds until the last thread leaves."""

    def __init__(self) -> None:
        self._guard, self._users, self._limit = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._guard:
            if not self._users:
                self._limit.enter_context(_limited())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._guard:
            self._users -= 1
            if not self._users:
                self._limit.close()


@contextmanager
def _limited() -> Iterator[None]:
    """A library that is loaded meanwhile, as scipy's is, reads its limit from the environment."""
    loaded = ThreadpoolController()
    threads = {library["filepath"]: library["num_threads"] for library in loaded.info()}
    earlier = {name: os.environ[name] for name in ONE_THREAD if name in os.environ}
    os.environ.update(ONE_THREAD)
    loaded.limit(limits=1)
    try:
        yield
    finally:
        for name in ONE_THREAD:
            os.environ.pop(name, None)
        os.environ.update(earlier)
        usual = max(threads.values(), default=1)
        for library in ThreadpoolController().lib_controllers:
            library.set_num_threads(threads.get(library.filepath, usual))


one_blas_thread = _SharedLimit()
