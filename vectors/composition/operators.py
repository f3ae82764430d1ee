"""Ways to compose a text's vectors: into one vector, or into a subspace.

Products shrink with every word, far past what a float can hold, so they come out at length 1.
"""

from collections.abc import Iterator

import numpy as np

from vectors.composition.batches import Batch
from vectors.composition.terms import Options
from vectors.rows import unit

# Six single-precision numbers can be multiplied in double precision without leaving its range.
_SAFE_FACTORS = 6
# A direction counts if σ > 10⁻⁵ σ₁. Its square needs double precision.
_SMALLEST_ENERGY = 1e-10
_STACK_BYTES = 2**19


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
    return _convolve(batch, batch.cache.space.vectors.permutation)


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


def bases(batch: Batch, options: Options) -> np.ndarray:
    """The span of each text's main directions (Mu, Bhat and Viswanath 2017): (texts, rank, width).

    The rows are orthonormal, strongest first, and zero past the text's own rank. A sentence has
    far fewer words than dimensions, so they come from the eigenvectors of the small matrix X Xᵀ,
    for many sentences at once, not from an SVD of each X.
    """
    found = np.zeros((len(batch), options.rank, batch.cache.width), np.float32)
    for texts, words in _stacks(batch, options.centre):
        energies, mixes = np.linalg.eigh(words @ words.mT)
        energies, mixes = energies[:, ::-1][:, : options.rank], mixes.mT[:, ::-1][:, : options.rank]
        kept = energies > _SMALLEST_ENERGY * energies[:, :1]
        scales = kept / np.sqrt(np.where(kept, energies, 1))
        # A direction's sign is arbitrary: point it along the word that weighs most in it.
        scales *= np.sign(mixes.max(axis=2) + mixes.min(axis=2) + 1e-9)
        found[texts, : energies.shape[1]] = (mixes * scales[:, :, None]) @ words
    return found


def overlaps(left: np.ndarray, right: np.ndarray, options: Options) -> np.ndarray:
    """√Σσ² over the cosines σ of the principal angles: the Frobenius norm of U₁ᵀU₂.

    With `divide_by_rank`, Σσ² is first divided by the geometric mean of the two ranks, so that
    every text scores 1 with itself.
    """
    squares = np.square(left @ right.mT, dtype=np.float64).sum(axis=(1, 2))
    left_ranks, right_ranks = left.any(axis=2).sum(axis=1), right.any(axis=2).sum(axis=1)
    squares = np.minimum(squares, np.minimum(left_ranks, right_ranks))
    if options.divide_by_rank:
        squares /= np.sqrt(np.maximum(left_ranks * right_ranks, 1))
    return np.sqrt(squares)


def energy_shares(batch: Batch, options: Options) -> np.ndarray:
    """For each text, the share of Σσ² in its top 1, 2, ... `rank` directions. 0 with no words."""
    shares = np.zeros((len(batch), options.rank))
    for texts, words in _stacks(batch, options.centre):
        running = np.linalg.eigvalsh(words @ words.mT)[:, ::-1].clip(0).cumsum(axis=1)
        columns = np.minimum(np.arange(options.rank), running.shape[1] - 1)
        shares[texts] = running[:, columns] / np.where(running[:, -1:] > 0, running[:, -1:], 1)
    return shares


def _stacks(batch: Batch, centre: bool) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Texts with the same number of distinct words, and their matrices, in cache-sized stacks."""
    lengths = batch.lengths
    for length in np.unique(lengths[lengths > 0]):
        alike = np.flatnonzero(lengths == length)
        step = max(1, _STACK_BYTES // (8 * length * batch.cache.width))
        for start in range(0, len(alike), step):
            texts = alike[start : start + step]
            places = batch.offsets[texts, None] + np.arange(length)
            words = batch.table[batch.slots[places]].astype(np.float64)
            counts = batch.counts[places]
            if centre:
                words -= (counts[:, None] @ words) / counts.sum(axis=1)[:, None, None]
            # One row times √k has the same directions and energies as k copies of it.
            repeated = counts > 1
            words[repeated] *= np.sqrt(counts[repeated])[:, None]
            if length > batch.cache.width:
                words = np.linalg.qr(words, mode="r")
            yield texts, words
