"""What a vector file cannot say of itself: how its corpus was read and its keys are spelt."""

import json
import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote, unquote

import msgspec

from corpora.errors import InputError
from corpora.files.write import inert
from corpora.log import log
from corpora.text import TextRules
from vectors.formats.file_usage import KeptUsage
from vectors.store.manifest import Methods

COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zstd")
_SUFFIX = ".phrasespace.json"
# Underscores, white space but the plain space, controls, and a "%" that would read as an escape.
_RESERVED = re.compile(r"_|[^\S ]|[\x00-\x1f\ufeff]|%(?=[0-9A-Fa-f]{2})")
_UNWRITABLE = re.compile(r"[\s\x00-\x1f\ufeff]")


@dataclass(frozen=True)
class Description:
    """Of a file from another tool, nothing is known. Only a baseline has a `training` record."""

    rules: TextRules | None = None
    stop_words: Sequence[str] | None = None
    escaped: bool = False
    token_count: int | None = None
    frequencies: Sequence[Annotated[int, msgspec.Meta(ge=0, lt=2**62)]] | None = None
    training: Mapping[str, Any] | None = None
    methods: Methods | None = None
    usage: KeptUsage | None = None
    form_rows: Annotated[int, msgspec.Meta(ge=0)] = 0  # the last ones, which --forms added
    guarded: bool = False  # see `guard`

    @property
    def is_of_a_space(self) -> bool:
        return self.stop_words is not None

    def to_json(self, written_keys: Sequence[str]) -> bytes:
        fields = {"keys_crc32": _checksum(written_keys), **msgspec.to_builtins(self)}
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"

    @classmethod
    def from_json(cls, data: bytes, written_keys: Sequence[str], name: str) -> "Description":
        try:
            fields = json.loads(data)
            if fields["keys_crc32"] != _checksum(written_keys):
                log.warning(
                    f"{name} describes other keys than the file now has, so it was not used."
                )
                return cls()
            if isinstance(fields.get("rules"), dict):
                fields["rules"].setdefault("signs", False)
            description = msgspec.convert(fields, cls)
            if description.token_count and len(description.frequencies or ()) != len(written_keys):
                raise ValueError("not one frequency for each key")
            if description.form_rows >= max(len(written_keys), 1):
                raise ValueError("more forms than keys")
            return description
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
            raise InputError(
                f"{name} is damaged ({error!r}). Export again, or delete it to read the keys as "
                "they are."
            ) from None


def side_file(path: Path) -> Path:
    return path.with_name(path.name + _SUFFIX)


def source_files(path: str | Path) -> list[Path]:
    """A vector file, then where its description may lie: it may have been packed or unpacked."""
    path = Path(path).expanduser()
    if path.is_dir():
        return []
    unpacked = path.with_suffix("") if path.suffix in (*COMPRESSED, ".zip") else path
    packed = [unpacked.with_name(unpacked.name + suffix) for suffix in COMPRESSED]
    return [path, *map(side_file, [path, unpacked, *packed])]


def read_side_file(path: Path, written_keys: Sequence[str]) -> Description:
    for candidate in source_files(path)[1:]:
        if candidate.is_file():
            return Description.from_json(candidate.read_bytes(), written_keys, str(candidate))
    return Description()


def escape(key: str) -> str:
    """A space becomes `_`. What would make that ambiguous is percent-encoded: `_` is `%5F`."""
    encoded = _RESERVED.sub(lambda match: quote(match[0]).replace("_", "%5F"), key)
    return encoded.replace(" ", "_")


def spelt_for_files(keys: list[str], in_cells: bool = False) -> list[str]:
    """All keys escaped if any needs it, and otherwise all as they are. A cell can hold a space."""
    letters = "".join(keys).replace(" ", "") if in_cells else "".join(keys)
    return list(map(escape, keys)) if _UNWRITABLE.search(letters) else keys


def guard(key: str) -> str:
    """With one more apostrophe before what a spreadsheet would run, so that it can be undone."""
    bare = key.lstrip("'")
    return key if inert(bare) == bare else f"'{key}"


def unguard(key: str) -> str:
    return key if guard(key) == key else key.removeprefix("'")


def unescape(key: str) -> str:
    return unquote(key.replace("_", " "))


def _checksum(keys: Sequence[str]) -> int:
    return zlib.crc32("\n".join(keys).encode())
