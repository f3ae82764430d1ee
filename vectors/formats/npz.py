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
    dtype: np.dtype,
    width: int,
    contexts: Sequence[str],
    description: Description,
) -> None:
    """As `np.savez` would, but with one block of vectors in memory at a time."""
    small = {
        "keys": np.array(keys, str),
        "contexts": np.array(contexts, str),
        "description": np.array(description.to_json(keys).decode()),
    }
    header = {"descr": dtype.str, "fortran_order": False, "shape": (len(keys), width)}
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in small.items():
            entry = zipfile.ZipInfo(f"{name}.npy")
            with archive.open(entry, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array)
        with archive.open(zipfile.ZipInfo("vectors.npy"), "w", force_zip64=True) as member:
            np.lib.format.write_array_header_1_0(member, header)
            for block in blocks:
                member.write(block.astype(dtype, copy=False).tobytes())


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
        description = Description.from_json(str(array("description")).encode(), keys, name)
    with np.errstate(over="ignore"):
        return keys, np.ascontiguousarray(vectors, np.float32), description
