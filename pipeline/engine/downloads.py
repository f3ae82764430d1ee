"""Turn the Wikipedias among the inputs into files of the cache, once for all who ask at a time."""

import errno
import os
import shutil
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from corpora import wikipedia
from corpora.errors import AnyPath, InputError
from corpora.files.download import Client, DownloadError, contact
from corpora.log import log
from corpora.readers.inputs import find_inputs, names_wikipedia
from corpora.store.layout import SPOOL
from corpora.wikipedia import Name, Part, Receipt, WikiRun
from pipeline.console import RESULT, readable_size
from pipeline.engine.directory import names_in
from pipeline.engine.lock import alone_in
from pipeline.engine.record import BuildRecord, unfinished_record
from vectors.store.manifest import InputFile

CONNECTIONS = 3  # the most that Wikimedia allows


@dataclass(frozen=True)
class Downloads:
    """A name without a date means the run that `base` used, or that the tasks in `shared` use."""

    quiet: bool
    dry_run: bool = False
    base: BuildRecord | None = None
    shared: Path | None = None

    def find_inputs(
        self, patterns: Sequence[str], exclude: AnyPath | None
    ) -> tuple[list[str], list[InputFile]]:
        """The paths of all inputs, in order, and what is known of those in the cache.

        In a dry run, a part that is not there yet is described by what the server says.
        """
        names = {each: Name.parse(each) for each in patterns if names_wikipedia(each)}
        files = {name: self._files(name) for name in dict.fromkeys(names.values())}
        paths: dict[str, str] = {}
        for each in patterns:
            parts = [file.path for file in files[names[each]]] if each in names else None
            for path in parts or find_inputs([each], exclude):
                paths.setdefault(path if path == "-" else os.path.realpath(path), path)
        return list(paths.values()), [file for parts in files.values() for file in parts]

    def _files(self, name: Name) -> list[InputFile]:
        with _blaming_the_cache():
            agreed = self._agreed(name)
            export = wikipedia.cached(agreed) if agreed.date else None
            if export and all(part.receipt() for part in export.parts):
                return self._complete(export)
            with nullcontext() if self.dry_run else _turn():
                # Another task may have chosen while this one waited.
                export = wikipedia.find(self._agreed(name), Client())
                files = self._preview(export) if self.dry_run else self._complete(export)
                if self.shared and not (name.date or self.dry_run):
                    (self.shared / SPOOL).mkdir(parents=True, exist_ok=True)
                    (self.shared / SPOOL / f"{name.code}@{export.name.date}").touch()
                return files

    def _agreed(self, name: Name) -> Name:
        """The first task leaves a note, which stands until the tokens are made."""
        if name.date:
            return name
        notes = sorted(names_in(self.shared / SPOOL), reverse=True) if self.shared else []
        record = self.base or (self.shared and unfinished_record(self.shared))
        runs = sorted((file.origin for file in record.inputs), reverse=True) if record else []
        for run in (*runs, *(f"wikipedia:{note}" for note in notes)):
            if run.startswith(f"{name}@"):
                return Name.parse(run)
        return name

    def _complete(self, export: WikiRun) -> list[InputFile]:
        receipts = {part: receipt for part in export.parts if (receipt := part.check())}
        missing = [part for part in export.parts if part not in receipts]
        if missing and not export.address:  # the cache's copy has turned out damaged
            return self._complete(wikipedia.find(export.name, Client()))
        sizes = self._announce(export, missing)
        if export.address:
            export.save_sums()
        if missing:
            receipts |= _fetch(export, sizes, self.quiet)
        return [_described(export, part, receipts[part]) for part in export.parts]

    def _preview(self, export: WikiRun) -> list[InputFile]:
        sizes = self._announce(export, [part for part in export.parts if not part.path.is_file()])

        def guess(part: Part) -> Receipt:
            size = sizes[part] if part in sizes else part.path.stat().st_size
            return Receipt(part.sha256, part.sha256, size or 0, 0, 0)

        return [_described(export, part, part.receipt() or guess(part)) for part in export.parts]

    def _announce(self, export: WikiRun, missing: list[Part]) -> dict[Part, int | None]:
        """Say what the run is, refuse it if it will not fit, and return the missing sizes."""
        sizes, client = dict[Part, int | None](), Client()
        for part in missing:
            try:
                sizes[part] = client.size_of(url := f"{export.address}/{part.path.name}")
            except DownloadError as cause:
                raise wikipedia.failure(export.name, url, cause) from None
        kept = sum(part.path.stat().st_size for part in export.parts if part not in sizes)
        whole = readable_size(kept + sum(filter(None, sizes.values())))
        needed = sum(max(size - part.held, 0) for part, size in sizes.items() if size)
        amount = readable_size(needed)
        if None in sizes.values():
            whole, amount = "a size that the server does not give", "what is missing"
        count, folder = len(export.parts), export.name.folder
        facts = f"{whole}, in {count} part{'s' * (count > 1)}, under {wikipedia.LICENCE}"
        doing = f"{'Would download' if self.dry_run else 'Downloading'} {amount} to"
        if self.dry_run or not self.quiet:
            message = f"{export.name}: {facts}. {doing if missing else 'It is cached in'} {folder}"
            log.info(message, extra=RESULT if self.dry_run else None)
            if missing and not contact():
                log.info("Wikimedia asks for a contact: put yours in PHRASESPACE_CONTACT.")
        if needed:
            _require_room(export, needed)
        return sizes


def _described(export: WikiRun, part: Part, receipt: Receipt) -> InputFile:
    path, origin = str(part.path), str(export.name)
    return InputFile(
        path, receipt.size, receipt.modified, receipt.xxh3_128, receipt.changed, origin
    )


def _require_room(export: WikiRun, needed: int) -> None:
    folder = export.name.folder
    free = shutil.disk_usage(next(filter(Path.exists, (folder, *folder.parents)))).free
    if needed > free:
        raise InputError(
            f"{export.name} needs {readable_size(needed)} more of disk, but {folder} has "
            f"{readable_size(free)} free. Free some, or set PHRASESPACE_CACHE to a folder on a "
            "larger disk."
        )


@contextmanager
def _blaming_the_cache() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # of standard output
        raise
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = "Free some disk, and the download goes on" if is_full else "Check the permissions"
        raise InputError(
            f"{error.filename or wikipedia.cache_folder()}: {error.strerror or error}. {remedy}; "
            "or set PHRASESPACE_CACHE to another folder."
        ) from None


@contextmanager
def _turn() -> Iterator[None]:
    """One turn for all wikis, since the server counts the connections of all together."""
    folder = wikipedia.cache_folder()
    folder.mkdir(parents=True, exist_ok=True)
    waiting = f"Waiting for another process, which is downloading to {folder}."
    with alone_in(folder, waiting) if os.access(folder, os.W_OK) else nullcontext():
        yield


@contextmanager
def _bar(name: Name, sizes: dict[Part, int | None], quiet: bool) -> Iterator[Callable[[int], None]]:
    from tqdm.auto import tqdm

    total = None if None in sizes.values() else sum(filter(None, sizes.values()))
    held, mutex = sum(part.held for part in sizes), threading.Lock()
    looks = {"unit": "B", "unit_scale": True, "leave": False, "disable": quiet or None}
    with tqdm(desc=str(name), total=total, initial=held, **looks) as bar:

        def advance(count: int) -> None:
            with mutex:
                bar.update(count)

        yield advance


def _fetch(export: WikiRun, sizes: dict[Part, int | None], quiet: bool) -> dict[Part, Receipt]:
    """After a failure, the parts that are under way are finished, and no other is begun."""
    waiting, receipts, errors = deque(sizes), dict[Part, Receipt](), list[Exception]()

    def work() -> None:
        while not errors:
            try:
                part = waiting.popleft()
            except IndexError:
                return
            try:
                receipts[part] = part.fetch(export.address, sizes[part], client)
            except DownloadError as cause:
                url = f"{export.address}/{part.path.name}"
                errors.append(wikipedia.failure(export.name, url, cause))
            except Exception as error:
                errors.append(error)

    # Not a pool's threads, for which Ctrl-C would wait as long as a silent server does.
    threads = [threading.Thread(target=work, daemon=True) for _ in range(CONNECTIONS)]
    with _bar(export.name, sizes, quiet) as advance:
        client = Client(advance)
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                while thread.is_alive():
                    thread.join(0.2)  # On Windows, Ctrl-C does not end a wait with no limit.
        finally:
            client.stop()
    if errors:
        raise errors[0]
    return receipts
