"""What a user names and says: the files of a corpus, and how they are to be read."""

import glob
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from corpora.errors import AnyPath, InputError, MissingFileError
from corpora.files.read import CHUNK_BYTES, codec_name, open_raw

# Listed apart from the formats themselves, so that --help need not load those.
FORMAT_NAMES = (
    "bnc", "cirrus", "conllu", "csv", "html", "json", "jsonl", "mediawiki", "medline", "parquet",
    "ris", "srt", "tei", "text", "tsv", "vrt", "vtt", "whatsapp", "wikiextractor", "wos", "xlsx",
)  # fmt: skip
LINE_MEANINGS = ("paragraph", "sentence", "wrapped", "document")
ERROR_POLICIES = ("stop", "skip")

STANDARD_INPUT = "-"
_SPOOLED = re.compile(r"(standard-input|pipe)-\d+\.spooled")
# What downloads and operating systems leave beside a corpus.
_CLUTTER = re.compile(
    r"\..*|~\$.*|_SUCCESS|_(common_)?metadata|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini"
    r"|(README|LICEN[CS]E)(\.md|\.txt)?|(dumpstatus|dataset_infos?)\.json",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ReadOptions:
    """What a user can say about the inputs."""

    text_fields: tuple[str, ...] = ()
    lines: str = "paragraph"
    encoding: str | None = None
    on_error: str = "stop"
    pretokenised: bool = False
    format: str | None = None
    templates: tuple[str, ...] = ()
    language: str | None = None
    verbatim: bool = False

    def __post_init__(self) -> None:
        require_choice("--format", self.format or "text", FORMAT_NAMES)
        require_choice("--lines", self.lines, LINE_MEANINGS)
        require_choice("--on-error", self.on_error, ERROR_POLICIES)
        if self.encoding:
            codec_name(self.encoding)

    @cached_property
    def lines_are_sentences(self) -> bool:
        return self.pretokenised or self.lines == "sentence"

    @cached_property
    def lines_are_wrapped(self) -> bool:
        return self.lines == "wrapped" and not self.pretokenised


def require_choice(flag: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f"{flag} cannot be {value!r}. Choose from {', '.join(choices)}.")


def names_wikipedia(pattern: str, folder: AnyPath = "") -> bool:
    """Whether an input is a Wikipedia to download. A file of that name in `folder` wins."""
    return pattern.lower().startswith("wikipedia:") and not (
        os.path.lexists(os.path.join(folder, pattern)) or glob.glob(pattern, root_dir=folder or ".")
    )


def find_inputs(patterns: Iterable[AnyPath], exclude: AnyPath | None = None) -> list[str]:
    """The absolute paths of the files that files, folders and globs name, each once and in order.

    "-" stays. Folders and globs do not lead into `exclude`, the output.
    """
    excluded = os.path.realpath(exclude) if exclude else None
    found: dict[str, str] = {}
    for pattern in [os.fspath(pattern) for pattern in patterns]:
        if pattern == STANDARD_INPUT:
            found[pattern] = pattern
            continue
        for path in _expand(pattern, excluded):
            found.setdefault(os.path.realpath(path), os.path.abspath(path))
    return list(found.values())


def folders_within(patterns: Iterable[AnyPath], paths: Iterable[str]) -> list[str]:
    """Each file's folder, from the one that was named, or in which a named file or glob starts.

    If there are several of those, their own names come first, to tell them apart.
    """
    starts = {_start(os.fspath(pattern)) for pattern in patterns if pattern != STANDARD_INPUT}

    @cache
    def within(folder: Path) -> str:
        start = next((each for each in [*reversed(folder.parents), folder] if each in starts), None)
        if start is None:
            return ""
        parts = folder.relative_to(start.parent if len(starts) > 1 else start).parts
        return "/".join(parts).encode("utf-8", "replace").decode()

    return [within(Path(path).parent) if shown_name(path) == path else "" for path in paths]


def _start(pattern: str) -> Path:
    path = Path(
        os.path.abspath(pattern if os.path.exists(pattern) else os.path.expanduser(pattern))
    )
    return next((each for each in [path, *path.parents] if each.is_dir()), path)


def _expand(pattern: str, excluded: str | None) -> list[str]:
    path = pattern if os.path.exists(pattern) else os.path.expanduser(pattern)
    if os.path.isdir(path):
        files = list(_walk([path], excluded, set(), named=True))
        if not files:
            raise InputError(f"{pattern} holds no corpus files. Name a folder that has some.")
        return files
    if os.path.exists(path):
        return [path]
    if re.match(r"\w+://", pattern):
        raise MissingFileError(f"{pattern} is an address. Download it, and name the file.")
    files = list(_walk(glob.glob(path, recursive=True), excluded, set()))
    if not files:
        what = "no file matches" if re.search(r"[*?[]", pattern) else "no such file or folder"
        raise MissingFileError(f"{pattern}: {what}. Check the path.")
    return files


def _walk(
    paths: list[str], excluded: str | None, visited: set[str], named: bool = False
) -> Iterator[str]:
    for path in sorted(paths, key=natural_order):
        real = os.path.realpath(path)
        inside_output = excluded and (real + os.sep).startswith(excluded + os.sep)
        if not named and (inside_output or is_clutter(os.path.basename(path))):
            continue
        if not os.path.isdir(path):
            # A link that leads nowhere is kept, so that reading it fails aloud.
            if os.path.isfile(path) or not os.path.exists(path):
                yield path
        elif real not in visited and (named or not _belongs_to_a_page(path)):
            visited.add(real)
            children = [os.path.join(path, name) for name in os.listdir(path)]
            yield from _walk(children, None if inside_output else excluded, visited)


def is_clutter(name: str) -> bool:
    return bool(_CLUTTER.fullmatch(name))


def _belongs_to_a_page(folder: str) -> bool:
    """A browser saves a page's scripts and pictures in a folder beside it."""
    page = folder.removesuffix("_files")
    return page != folder and any(os.path.isfile(page + suffix) for suffix in (".html", ".htm"))


def natural_order(path: str) -> tuple[list[str | int], str]:
    """Part 2 comes before part 10."""
    parts = re.split(r"([0-9]+)", path.replace(os.sep, "\0"))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path


def spool_streams(paths: Sequence[str], folder: AnyPath) -> list[str]:
    """Copy standard input and pipes, which can be read only once, to files in `folder`."""
    files = list(paths)
    for index, path in enumerate(paths):
        if path == STANDARD_INPUT:
            if sys.stdin is None or sys.stdin.isatty():
                raise InputError("nothing is piped to standard input. Pipe a corpus, or name it.")
        elif os.path.isfile(path) or not os.path.exists(path):
            continue
        kind = "standard-input" if path == STANDARD_INPUT else "pipe"
        copy = Path(folder, f"{kind}-{index}.spooled").absolute()
        copy.parent.mkdir(parents=True, exist_ok=True)
        with open_raw(path) as stream, open(copy, "wb") as file:
            shutil.copyfileobj(stream, file, CHUNK_BYTES)
        files[index] = str(copy)
    return files


def shown_name(path: str) -> str:
    """What messages call a file."""
    spooled = _SPOOLED.fullmatch(os.path.basename(path))
    return spooled[1].replace("-", " ") if spooled else path
