"""What a build directory can do without."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from pipeline.engine.requests.record import BuildRecord
from pipeline.engine.storage import directory
from vectors.store.layout import MANIFEST, SPOOL, STAGE_RECORD
from vectors.store.records import FileList, read_manifest, stage_record, write_record
from vectors.store.tokens import TOKEN_STEPS


def stale(root: Path, unfinished: BuildRecord | None) -> list[Path]:
    """All but the finished space, and the work that the `unfinished` build would go on from."""
    wanted = set(_published_folders(root).values())
    wanted.update(unfinished.folders.values() if unfinished else ())
    paths = directory.stale_paths(root, wanted)
    tokenised = not unfinished or directory.is_closed(root / unfinished.folders["tokenise"])
    return paths + [root / SPOOL] * (tokenised and (root / SPOOL).exists())


def token_paths(root: Path) -> list[Path]:
    folder = root / _published_folders(root)["tokenise"]
    return [folder / step for step in TOKEN_STEPS if (folder / step).exists()]


def unlist_tokens(root: Path) -> None:
    """The lists go first, so that a crash leaves a whole space.

    They are replaced, never edited: another space may share them by hard links.
    """
    manifest = read_manifest(root)
    name = manifest.stages["tokenise"]
    write_record(root / MANIFEST, replace(manifest, files=_without_tokens(manifest.files, name)))
    if record := stage_record(root / name):
        kept = replace(record, files=_without_tokens(record.files), removed=TOKEN_STEPS)
        write_record(root / name / STAGE_RECORD, kept)


def sizes(paths: Iterable[Path]) -> tuple[int, int]:
    """The bytes that removing these frees, and those that other spaces keep by hard links."""
    stats = [stat for path in paths for stat in directory.file_stats(path)]
    links = Counter(stat.st_ino for stat in stats)
    files = {stat.st_ino: stat for stat in stats}.values()
    shared = sum(stat.st_size for stat in files if stat.st_nlink > links[stat.st_ino])
    return sum(stat.st_size for stat in files) - shared, shared


def _published_folders(root: Path) -> dict[str, str]:
    return read_manifest(root).stages if (root / MANIFEST).exists() else {}


def _without_tokens(files: FileList, folder: str = "") -> FileList:
    gone = tuple(f"{folder}/{step}/".lstrip("/") for step in TOKEN_STEPS)
    return {name: facts for name, facts in files.items() if not name.startswith(gone)}
