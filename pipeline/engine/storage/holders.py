"""The process behind a lock, and whether it still lives."""

import hashlib
import os
import re
import socket
import time
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path

import psutil

HEARTBEAT_SECONDS = 2.0
LAPSE_SECONDS = 45.0

LOCK_NAME = re.compile(r"\.lock\.(\w+)\.(\d+)\.(\w+)\.(\d+)\.(\d+)\.([\w-]*)")


@dataclass(frozen=True)
class Holder:
    """All of it is in the name of an empty file, which appears whole, even on a full disk."""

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


def holders(root: Path) -> list[Holder]:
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
