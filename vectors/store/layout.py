"""Where a unit's files lie inside its stage's folder, and how they are read and written."""

import json
import math
import mmap
import os
import uuid
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from corpora.errors import InputError, MissingFileError

UNIT_RECORD = "unit.json"
TEMPORARY = ".tmp"


def unit_folder(stage_folder: Path, step: str, index: int | None = None) -> Path:
    return stage_folder / step if index is None else stage_folder / step / f"{index:05d}"


def read_unit(folder: Path) -> dict[str, Any]:
    """A finished unit's record: its `result`, its `files` and its `seconds`."""
    return read_json(folder / UNIT_RECORD)


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise _damaged(path, error) from None


def temporary_name(path: Path) -> Path:
    """A name beside `path` that no other process, on any host, will choose."""
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:12]}{TEMPORARY}")


def replace_json(path: Path, data: Any) -> None:
    """Write a file that readers see whole or not at all."""
    temporary = temporary_name(path)
    try:
        with open(temporary, "w", encoding="utf-8") as file:
            json.dump(data, file, indent=1)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def save_arrays(folder: Path, **arrays: np.ndarray) -> None:
    """Write each array as NAME.npy."""
    for name, array in arrays.items():
        array = np.ascontiguousarray(array)
        with open(folder / f"{name}.npy", "wb") as file:
            np.lib.format.write_array_header_1_0(
                file, np.lib.format.header_data_from_array_1_0(array)
            )
            # np.save would report a full disk without its error number.
            file.write(array.reshape(-1).view(np.uint8).data)


def map_array(folder: Path, name: str) -> np.ndarray:
    """NAME.npy, memory-mapped and read-only."""
    path = folder / f"{name}.npy"
    try:
        # np.load would take several times as long, and a query may open hundreds of files.
        with open(path, "rb") as file:
            np.lib.format.read_magic(file)
            shape, _, dtype = np.lib.format.read_array_header_1_0(file)
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            return np.frombuffer(mapped, dtype, math.prod(shape), file.tell()).reshape(shape)
    except (ValueError, EOFError, SyntaxError, TokenError) as error:
        raise _damaged(path, error) from None
    except FileNotFoundError:
        raise MissingFileError(
            f"{path} is gone. If the space was rebuilt or moved since it was loaded, load it again."
        ) from None


def _damaged(path: Path, cause: Exception) -> InputError:
    return InputError(f"{path} is damaged ({cause}). Restore it from a copy, or build again.")
