"""What a vector file cannot say of itself: how its corpus was read and its keys are spelt."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from corpora.errors import InputError
from corpora.text import TextRules

SUFFIX = ".phrasespace.json"
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")


@dataclass(frozen=True)
class Description:
    """`rules` and `stop_words` are None for keys that came from another tool."""

    rules: TextRules | None = None
    stop_words: Sequence[str] | None = None
    escaped: bool = False

    def to_json(self, written_keys: Sequence[str]) -> bytes:
        fields = {"keys_crc32": _checksum(written_keys), **asdict(self)}
        return json.dumps(fields, ensure_ascii=False).encode() + b"\n"

    @classmethod
    def from_json(cls, data: bytes, written_keys: Sequence[str], name: str) -> "Description":
        try:
            fields = json.loads(data)
            if fields["keys_crc32"] != _checksum(written_keys):
                raise InputError(
                    f"{name} describes a file with other keys. Export again, or delete it to "
                    "read the keys as they are."
                )
            rules, stop_words = fields["rules"], fields["stop_words"]
            return cls(
                None if rules is None else TextRules(**rules),
                None if stop_words is None else [str(word) for word in stop_words],
                bool(fields["escaped"]),
            )
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise InputError(
                f"{name} is damaged ({error!r}). Export again, or delete it to read the keys as "
                "they are."
            ) from None


def side_file(path: Path) -> Path:
    return path.with_name(path.name + SUFFIX)


def read_side_file(path: Path, written_keys: Sequence[str]) -> Description:
    """The description beside a file, which may have been compressed or unpacked since."""
    unpacked = path.with_suffix("") if path.suffix in _COMPRESSED else path
    packed = [unpacked.with_name(unpacked.name + suffix) for suffix in _COMPRESSED]
    for candidate in map(side_file, [path, unpacked, *packed]):
        if candidate.is_file():
            return Description.from_json(candidate.read_bytes(), written_keys, str(candidate))
    return Description()


def _checksum(keys: Sequence[str]) -> int:
    return zlib.crc32("\n".join(keys).encode())
