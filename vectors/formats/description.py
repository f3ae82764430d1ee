"""What a vector file cannot say of itself: how its corpus was read and its keys are spelt."""

import json
import logging
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from corpora.errors import InputError
from corpora.text import TextRules

COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zstd")
_SUFFIX = ".phrasespace.json"


@dataclass(frozen=True)
class Description:
    """Of a file from another tool, nothing is known. Only a baseline has a `training` record."""

    rules: TextRules | None = None
    stop_words: Sequence[str] | None = None
    escaped: bool = False
    token_count: int | None = None
    frequencies: Sequence[int] | None = None
    training: Mapping[str, Any] | None = None

    @property
    def is_of_a_space(self) -> bool:
        return self.stop_words is not None

    def to_json(self, written_keys: Sequence[str]) -> bytes:
        rules = self.rules and asdict(self.rules)
        fields = {"keys_crc32": _checksum(written_keys), **vars(self), "rules": rules}
        return json.dumps(fields, ensure_ascii=False).encode() + b"\n"

    @classmethod
    def from_json(cls, data: bytes, written_keys: Sequence[str], name: str) -> "Description":
        try:
            fields = json.loads(data)
            if fields["keys_crc32"] != _checksum(written_keys):
                logging.getLogger(__name__).warning(
                    f"{name} describes other keys than the file now has, so it was not used."
                )
                return cls()
            return cls._from_fields(fields, len(written_keys))
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
            raise InputError(
                f"{name} is damaged ({error!r}). Export again, or delete it to read the keys as "
                "they are."
            ) from None

    @classmethod
    def _from_fields(cls, fields: Mapping[str, Any], key_count: int) -> "Description":
        rules, stop_words, tokens = fields["rules"], fields["stop_words"], fields["token_count"]
        frequencies = [int(count) for count in fields["frequencies"]] if tokens else None
        if frequencies is not None and len(frequencies) != key_count:
            raise ValueError("not one frequency for each key")
        return cls(
            None if rules is None else TextRules(**rules),
            None if stop_words is None else [str(word) for word in stop_words],
            bool(fields["escaped"]),
            int(tokens) if tokens else None,
            frequencies,
            dict(fields["training"]) if fields["training"] else None,
        )


def side_file(path: Path) -> Path:
    return path.with_name(path.name + _SUFFIX)


def read_side_file(path: Path, written_keys: Sequence[str]) -> Description:
    """The description beside a file, which may have been compressed or unpacked since."""
    unpacked = path.with_suffix("") if path.suffix in (*COMPRESSED, ".zip") else path
    packed = [unpacked.with_name(unpacked.name + suffix) for suffix in COMPRESSED]
    for candidate in map(side_file, [path, unpacked, *packed]):
        if candidate.is_file():
            return Description.from_json(candidate.read_bytes(), written_keys, str(candidate))
    return Description()


def _checksum(keys: Sequence[str]) -> int:
    return zlib.crc32("\n".join(keys).encode())
