"""NumPy's archive: `keys`, `vectors`, and optionally `contexts` and `description`."""

import zipfile
import zlib
from collections.abc import Iterable, Sequence
from typing import IO

import numpy as np

from corpora.errors import InputError
from vectors.formats.description import Description


def write_npz(
    file: IO[bytes],
    keys: Sequence[str],
    blocks: Iterable[np.ndarray],
    description: Description,
    contexts: Sequence[str] = (),
) -> None:
    """As `np.savez` would, but with one block of rows in memory at a time."""
    key_type = f"U{max(map(len, keys))}"
    key_blocks = (np.array(keys[at : at + 4096], key_type) for at in range(0, len(keys), 4096))
    described = description.to_json(keys)
    with zipfile.ZipFile(file, "w") as archive:
        _write_member(archive, "keys", len(keys), key_blocks)
        _write_member(archive, "vectors", len(keys), blocks)
        _write_member(archive, "contexts", len(contexts), [np.array(contexts, str)])
        _write_member(archive, "description", 1, [np.array([described])])


def _write_member(
    archive: zipfile.ZipFile, name: str, length: int, blocks: Iterable[np.ndarray]
) -> None:
    with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
        for index, block in enumerate(blocks):
            if index == 0:
                shape = (length, *block.shape[1:])
                header = {"descr": block.dtype.str, "fortran_order": False, "shape": shape}
                np.lib.format.write_array_header_1_0(member, header)
            member.write(block.tobytes())


def read_npz(archive: zipfile.ZipFile, name: str) -> tuple[list[str], np.ndarray, Description]:
    held = [member.removesuffix(".npy") for member in archive.namelist()]
    remedy = "Save it with np.savez(path, keys=np.array(words, str), vectors=matrix)."
    if not {"keys", "vectors"} <= set(held):
        raise InputError(f"{name} holds {', '.join(held[:9])}, not keys and vectors. {remedy}")

    def array(member: str) -> np.ndarray:
        try:
            with archive.open(f"{member}.npy") as file:
                return np.lib.format.read_array(file, allow_pickle=False)
        except (ValueError, KeyError, EOFError, zlib.error) as error:
            raise InputError(f"{name}: `{member}` cannot be read ({error}). {remedy}") from None

    labels, vectors = array("keys"), array("vectors")
    if (
        labels.dtype.kind not in "US"
        or vectors.dtype.kind not in "fiu"
        or vectors.ndim != 2
        or labels.shape != vectors.shape[:1]
    ):
        raise InputError(
            f"{name} has keys of {labels.dtype} {labels.shape} and vectors of {vectors.dtype} "
            f"{vectors.shape}, but needs one string for each row of numbers. {remedy}"
        )
    if labels.dtype.kind == "S":
        labels = np.char.decode(labels, "utf-8", "replace")
    keys = labels.tolist()
    description = Description()
    if "description" in held:
        description = Description.from_json(array("description").tobytes(), keys, name)
    with np.errstate(over="ignore"):
        return keys, np.ascontiguousarray(vectors, np.float32), description
