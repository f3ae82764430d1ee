"""Ways to make one vector of a text's vectors.

Products shrink with every word, far past what a float can hold, so they come out at length 1.
"""

import numpy as np

from vectors.composition.batches import Batch, unit
from vectors.composition.options import Options

# Six single-precision numbers can be multiplied in double precision without leaving its range.
_SAFE_FACTORS = 6


def add(batch: Batch, options: Options) -> np.ndarray:
    return batch.weighted_sums(batch.counts)


def average(batch: Batch, options: Options) -> np.ndarray:
    totals = np.diff(np.append(0, np.cumsum(batch.counts))[batch.offsets])
    return batch.weighted_sums(batch.counts / np.repeat(totals, batch.lengths))


def multiply(batch: Batch, options: Options) -> np.ndarray:
    """The element-wise product. Every element carries its own exponent, so none underflows."""
    products = np.zeros((len(batch), batch.cache.width), np.float64)
    for text in np.flatnonzero(batch.lengths).tolist():
        slots = batch.slots[batch.span(text)]
        mantissas, exponents = np.ones(batch.cache.width), np.zeros(batch.cache.width, np.int32)
        for start in range(0, len(slots), _SAFE_FACTORS):
            factors = batch.table[slots[start : start + _SAFE_FACTORS]]
            mantissas, shifts = np.frexp(mantissas * factors.prod(axis=0, dtype=np.float64))
            exponents += shifts
        if mantissas.any():
            products[text] = np.ldexp(mantissas, exponents - exponents[mantissas != 0].max())
    return unit(products)


def convolve(batch: Batch, options: Options) -> np.ndarray:
    """Circular convolution (Plate 1995): the product of the spectra."""
    return _convolve(batch, None)


def permute_and_convolve(batch: Batch, options: Options) -> np.ndarray:
    """so far <- permute(so far) * next. Permuting the next word would let words 2..n commute."""
    return _convolve(batch, batch.cache.rows.permutation)


def _convolve(batch: Batch, permutation: np.ndarray | None) -> np.ndarray:
    width, lengths = batch.cache.width, batch.lengths
    spectra = np.zeros((len(batch), width // 2 + 1), np.complex128)
    for position in range(lengths.max()):
        texts = np.flatnonzero(lengths > position)
        words = batch.table[batch.slots[batch.offsets[texts] + position]]
        product = np.fft.rfft(words.astype(np.float64))
        if position:
            so_far = spectra[texts]
            if permutation is not None:
                so_far = np.fft.rfft(np.fft.irfft(so_far, width).take(permutation, axis=1))
            product *= so_far
        spectra[texts] = unit(product.view(np.float64)).view(np.complex128)
    return unit(np.fft.irfft(spectra, width))


def cosines(left: np.ndarray, right: np.ndarray, options: Options) -> np.ndarray:
    left, right = unit(left.astype(np.float64)), unit(right.astype(np.float64))
    return np.clip(np.einsum("ij,ij->i", left, right), -1, 1)
