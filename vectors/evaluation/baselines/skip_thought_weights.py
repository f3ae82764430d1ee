"""Skip-thought's weights: their shapes, their first values, and reading them from an npz file."""

import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError

import numpy as np
from msgspec import DecodeError

from corpora.errors import InputError

Shapes = Mapping[str, tuple[int, ...]]

_FAULTS = (ValueError, KeyError, EOFError, RuntimeError, TokenError, DecodeError)


def gru_shapes(name: str, dim: int, units: int) -> dict[str, tuple[int, ...]]:
    """The rows are those of the reset gate, the update gate and the proposed state."""
    return {
        f"{name}_input": (3 * units, dim),
        f"{name}_recurrent": (3 * units, units),
        f"{name}_bias": (3 * units,),
    }


def network_shapes(words: int, dim: int, units: int) -> Shapes:
    """After the words come one for all others, and the end of a sentence."""
    shapes = {"words": (words + 2, dim), **gru_shapes("encoder", dim, units)}
    for name in ("before", "after"):
        shapes |= {**gru_shapes(name, dim, units), f"{name}_thought": (3 * units, units)}
    return shapes | {"output": (words + 2, units), "output_bias": (words + 2,)}


def first_weights(counts: np.ndarray, dim: int, units: int, seed: int) -> dict[str, np.ndarray]:
    """The paper's: orthogonal if recurrent, else uniform. `counts` are those of the output's rows.

    The output starts from those frequencies, or the encoder's first lessons would be to store them.
    """
    generator, weights = np.random.RandomState(seed), {}
    for name, shape in network_shapes(len(counts) - 2, dim, units).items():
        if name.endswith("recurrent"):
            values = np.linalg.qr(generator.standard_normal((3, units, units))).Q.reshape(shape)
        else:
            values = (
                np.zeros(shape) if name.endswith("bias") else generator.uniform(-0.1, 0.1, shape)
            )
        weights[name] = values.astype(np.float32)
    weights["output_bias"] += np.log((counts + 1) / counts.mean())
    return weights


@contextmanager
def opened(path: Path | str, remedy: str) -> Iterator[zipfile.ZipFile]:
    """An npz file. A ValueError inside the block says how it is damaged."""
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except InputError:
        raise
    except (*_FAULTS, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} is damaged ({error!s:.200}). {remedy}") from None


def read_weights(archive: zipfile.ZipFile, shapes: Shapes) -> dict[str, np.ndarray]:
    """No memory is taken on a header's word: the file must be as large as what is asked of it."""
    if 4 * sum(map(math.prod, shapes.values())) > Path(archive.filename or "").stat().st_size:
        raise ValueError("it is too small for its network's sizes")
    weights = {}
    for name, shape in shapes.items():
        with archive.open(f"{name}.npy") as file:
            header = np.lib.format.read_magic(file), *np.lib.format.read_array_header_1_0(file)
            if header != ((1, 0), shape, False, np.dtype("<f4")):
                raise ValueError(f"`{name}` is not {shape} of float32")
            file.seek(0)
            weights[name] = np.lib.format.read_array(file, allow_pickle=False)
        if not np.isfinite(weights[name]).all():
            raise ValueError(f"`{name}` has a value that is not a finite number")
    return weights
