"""Locks that need only files, so they hold on NFS and on Windows.

A process first makes a file of its own, and then looks for those of others. Of two that come at
once, at least one sees the other. Nobody takes over a file, so clearing a dead lock is no race.
"""

import hashlib
import os
import re
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass, replace
from functools import cache
from itertools import takewhile
from pathlib import Path

import psutil

from corpora.errors import PhrasespaceError
from corpora.log import log

HEARTBEAT_SECONDS = 2.0
LAPSE_SECONDS = 45.0

LOCK_NAME = re.compile(r"\.lock\.(\w+)\.(\d+)\.(\w+)\.(\d+)\.(\d+)\.([\w-]*)")

_ALONE = "alone"
_TURN = "turn"
GRACE_SECONDS = 2.0  # for a rival that came at the same moment, or is about to end


@dataclass(frozen=True)
class Holder:
    """The process behind a lock.

    All of it is in the name of an empty file, which appears whole, even on a full disk.
    """

    purpose: str
    since: int  # nanoseconds
    machine: str
    pid: int
    born: int  # tells the process from a later one with its number
    host: str

    @classmethod
    def this_process(cls, purpose: str) -> "Holder":
        host = re.sub(r"[^\w-]", "-", socket.gethostname().partition(".")[0])[:64]
        born = int(psutil.Process().create_time())
        return cls(purpose, time.time_ns(), _machine(), os.getpid(), born, host)

    @classmethod
    def named(cls, name: str) -> "Holder | None":
        if not (match := LOCK_NAME.fullmatch(name)):
            return None
        purpose, since, machine, pid, born, host = match.groups()
        return cls(purpose, int(since), machine, int(pid), int(born), host)

    @property
    def name(self) -> str:
        return ".".join([".lock", *map(str, astuple(self))])

    def __str__(self) -> str:
        return f"process {self.pid} on {self.host}"

    def is_running(self) -> bool | None:
        """None where only the heartbeat can tell."""
        if self.machine != _machine():
            return None
        try:
            process = psutil.Process(self.pid)
            if process.status() == psutil.STATUS_ZOMBIE:
                return False
            # A change of the clock moves the time of birth too.
            return True if abs(process.create_time() - self.born) < 2 else None
        except psutil.NoSuchProcess:
            return False
        except psutil.Error:
            return None

    def is_alive(self, root: Path, now: float | None = None) -> bool:
        """`now` is the time by the clock of the disk's server, if that is known."""
        if (beat := self.last_beat(root)) is None:
            return False
        running = self.is_running()
        return (now or time.time()) - beat < LAPSE_SECONDS if running is None else running

    def last_beat(self, root: Path) -> float | None:
        try:
            # NFS answers a plain stat from its cache, but asks the server on opening.
            with open(root / self.name, "rb") as file:
                return os.fstat(file.fileno()).st_mtime
        except PermissionError:
            return (root / self.name).stat().st_mtime
        except OSError:
            return None


def _holders(root: Path) -> list[Holder]:
    """The dead ones too."""
    return [holder for name in sorted(os.listdir(root)) if (holder := Holder.named(name))]


@cache
def _machine() -> str:
    """Where a process number holds. Containers and clones can share a host's name."""
    facts = [socket.gethostname()]
    with suppress(OSError):
        facts.append(Path("/proc/sys/kernel/random/boot_id").read_text(encoding="ascii"))
        facts.append(os.readlink("/proc/self/ns/pid"))
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]


class Lock:
    """The directory, held alone or shared among the tasks of the `build` with that key."""

    def __init__(self, root: Path, build: str | None = None) -> None:
        self.root, self.holder = root, Holder.this_process(build or _ALONE)
        self._released = threading.Event()
        self._made_folders: list[Path] = []

    def __enter__(self) -> "Lock":
        try:
            self._raise_hand()
            threading.Thread(target=self._beat, daemon=True).start()
            self._wait_for_rivals()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._released.set()
        with suppress(OSError):
            self._path.unlink()
            for folder in self._made_folders:
                folder.rmdir()  # fails unless the request was refused and wrote nothing

    @property
    def is_alone(self) -> bool:
        return self.holder.purpose == _ALONE

    def share(self, build: str) -> None:
        """Let that build's tasks in."""
        shared = replace(self.holder, purpose=build)
        self._path.rename(self.root / shared.name)
        self.holder = shared

    def now(self) -> float:
        """The time by the disk's clock, which all hosts share. Fails if the lock was lost."""
        with suppress(FileNotFoundError):
            os.utime(self._path)
        if (beat := self.holder.last_beat(self.root)) is None:
            raise PhrasespaceError(
                f"This build lost its lock on {self.root}: it was removed, or the build stood "
                "still and another took over. Run the same command again."
            )
        return beat

    @property
    def _path(self) -> Path:
        return self.root / self.holder.name

    def _raise_hand(self) -> None:
        lineage = (self.root, *self.root.parents)
        self._made_folders = list(takewhile(lambda folder: not folder.exists(), lineage))
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            self._path.touch()
        except OSError as error:
            error.filename = str(self.root)
            raise

    def _beat(self) -> None:
        while not self._released.wait(HEARTBEAT_SECONDS):
            with suppress(OSError):
                os.utime(self._path)

    def _excludes(self, other: Holder) -> bool:
        return other.purpose != _TURN and (self.is_alone or other.purpose != self.holder.purpose)

    def _rivals(self) -> list[Holder]:
        now, rivals = self.now(), []
        for other in _holders(self.root):
            if other == self.holder or not self._excludes(other):
                continue
            if other.is_alive(self.root, now):
                rivals.append(other)
            else:
                with suppress(OSError):
                    (self.root / other.name).unlink()
        return rivals

    def _wait_for_rivals(self) -> None:
        started, told = time.monotonic(), False
        first_beats: dict[Holder, float | None] = {}
        while rivals := self._rivals():
            waited = time.monotonic() - started
            for rival in rivals:
                beat = rival.last_beat(self.root)
                first_beat = first_beats.setdefault(rival, beat)
                proven = rival.is_running() or beat not in (None, first_beat)
                # The later of two gives way first, so one of them goes on.
                if proven and waited > GRACE_SECONDS * (1 if self._follows(rival) else 3):
                    raise PhrasespaceError(
                        f"{self.root} is locked: another build is running there ({rival}). "
                        "Wait for it or stop it, or name another directory with -o."
                    )
            if waited > 3 * GRACE_SECONDS and not told:
                told = True
                lapse = f"It lapses within {LAPSE_SECONDS:.0f} s."
                log.warning(f"The lock of {rivals[0]} seems dead. {lapse}")
            time.sleep(0.1)

    def _follows(self, other: Holder) -> bool:
        return (other.since, other.name) < (self.holder.since, self.holder.name)


class _Turn(Lock):
    def _excludes(self, other: Holder) -> bool:
        return other.purpose == _TURN

    def _wait_for_rivals(self) -> None:
        for pause in pauses():
            if not (rivals := self._rivals()):
                return
            if any(map(self._follows, rivals)):
                self._path.unlink()
                time.sleep(pause)
                self._path.touch()
            else:
                time.sleep(0.01)


@contextmanager
def turn(lock: Lock) -> Iterator[None]:
    """Among the tasks that share a lock, one at a time."""
    with _Turn(lock.root, _TURN):
        lock.now()
        yield


@contextmanager
def alone_in(folder: Path, waiting: str) -> Iterator[None]:
    """One process at a time, however long each takes. A long wait is explained by `waiting`."""
    word = threading.Timer(GRACE_SECONDS, log.warning, [waiting])
    word.start()
    try:
        with _Turn(folder, _TURN):
            word.cancel()
            yield
    finally:
        word.cancel()


def live_holders(root: Path) -> list[Holder]:
    return [each for each in _holders(root) if each.purpose != _TURN and each.is_alive(root)]


def pauses(longest: float = 2.0) -> Iterator[float]:
    """Seconds to sleep between looks: a tenth of the wait so far, so that long waits are cheap."""
    started = time.monotonic()
    while True:
        yield min(0.02 + (time.monotonic() - started) / 10, longest)
