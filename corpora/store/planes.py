"""A frame's planes joined into numbers, in compiled code. Only a pass over a matrix repays it."""

import numpy as np

from corpora.jit import kernel


@kernel
def join_planes(planes: np.ndarray, is_rising: bool, out: np.ndarray) -> None:
    for at in range(len(out)):
        out[at] = planes[0, at]
    for plane in range(1, len(planes)):
        for at in range(len(out)):
            out[at] |= np.uint64(planes[plane, at]) << np.uint64(8 * plane)
    if is_rising:
        total = np.uint64(0)
        for at in range(len(out)):
            total += out[at]
            out[at] = total
