"""The random arrays of a space. They are stored, since NumPy does not promise stable streams."""

import numpy as np


def random_matrix(width: int, dim: int, seed: int) -> np.ndarray:
    """Entries from N(0, 1/dim), so that a projected row keeps its length on average."""
    matrix = np.random.default_rng([seed, 0]).standard_normal((width, dim), np.float32)
    matrix *= dim**-0.5
    return matrix


def random_permutation(dim: int, seed: int) -> np.ndarray:
    return np.random.default_rng([seed, 1]).permutation(dim)
