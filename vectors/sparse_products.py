"""Sparse rows times a narrow dense tile, which stays in the cache.

The rows are cut into panels of columns, so that only a panel's part of the tile is needed at a
time. The panels lie one below the other in CSR form: `indptr` is (panels * rows + 1,), and
`indices` and `data` are (cells,).
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from corpora.jit import item_address, kernel
from corpora.text.packed import read_only

if TYPE_CHECKING:
    from scipy.sparse import csr_array

LANES = 64  # the columns of a tile
_CACHE_LINE = 64
_PANEL_COLUMNS = 256  # so much of a tile fits in a core's own cache
_LEAST_CELLS = 8  # of a row in a panel, on average


def in_panels(cells: "csr_array", first: int) -> tuple[np.ndarray, ...]:
    """The `indptr`, `indices` and `data` of the columns from `first` on, numbered from there."""
    rest = cells[:, first:]
    rest.sort_indices()
    height, width = rest.shape
    most = max(rest.nnz // (_LEAST_CELLS * max(height, 1)), 1)
    size = max(_PANEL_COLUMNS, -(-width // most))
    indptr = np.zeros(-(-width // size) * height + 1, np.int32)
    panels = indptr, np.empty(rest.nnz, np.int32), np.empty(rest.nnz, np.float32)
    _fill_panels(rest.indptr, rest.indices, rest.data, size, *panels)
    return tuple(map(read_only, panels))


@kernel
def _fill_panels(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    size: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
) -> None:
    """Fill panels of `size` columns from plain CSR, with sorted columns. It uses up `starts`."""
    height, filled = len(starts) - 1, 0
    ends = starts[1:].copy()
    for place in range(len(indptr) - 1):
        panel, row = divmod(place, height)
        cell = starts[row]
        while cell < ends[row] and columns[cell] < (panel + 1) * size:
            indices[filled], data[filled] = columns[cell], values[cell]
            filled, cell = filled + 1, cell + 1
        starts[row], indptr[place + 1] = cell, filled


def aligned_tile(values: np.ndarray) -> np.ndarray:
    """A single-precision copy, with zeros up to `LANES` columns, that starts a cache line."""
    size = len(values) * LANES
    spare = np.empty(size + _CACHE_LINE // 4, np.float32)
    start = -spare.ctypes.data % _CACHE_LINE // 4
    tile = spare[start : start + size].reshape(-1, LANES)
    tile[:, : values.shape[1]], tile[:, values.shape[1] :] = values, 0
    return tile


@kernel
def add_rows_times(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, tile: np.ndarray, out: np.ndarray
) -> None:
    """Add rows @ `tile` (columns, LANES) to `out` (rows, LANES)."""
    row = 0
    for place in range(len(indptr) - 1):
        sums = _load(out, row)
        for cell in range(np.uint64(indptr[place]), np.uint64(indptr[place + 1])):
            sums = _plus_times(sums, data[cell], _load(tile, indices[cell]))
        _store(out, row, sums)
        row = row + 1 if row + 1 < len(out) else 0


@kernel
def add_transposed_times(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, dense: np.ndarray, out: np.ndarray
) -> None:
    """Add rows.T @ `dense` (rows, LANES) to `out` (columns, LANES)."""
    row = 0
    for place in range(len(indptr) - 1):
        own = _load(dense, row)
        for cell in range(np.uint64(indptr[place]), np.uint64(indptr[place + 1])):
            _store(out, indices[cell], _plus_times(_load(out, indices[cell]), data[cell], own))
        row = row + 1 if row + 1 < len(dense) else 0


# A tile's row as one LLVM vector stays in registers. A loop over it stores its sums each time,
# and is half as fast.
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_TILE = types.Array(types.float32, 2, "C", readonly=True)


class _Row(types.Type):
    pass


_ROW = _Row("row of a tile")
register_model(_Row)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, tile: Any, row: Any) -> Any:
    data = context.make_array(_TILE)(context, builder, tile).data
    return item_address(builder, data, _VECTOR, row)


def _loading(typing_context: Any, tile: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, *arguments), align=4, typ=_VECTOR)

    return _ROW(_TILE, types.int64), emit


def _storing(typing_context: Any, tile: Any, row: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, *arguments[:2]), align=4)
        return context.get_dummy_value()

    return types.void(_TILE, types.int64, _ROW), emit


def _adding(typing_context: Any, sums: Any, factor: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, factor, values = arguments
        first = builder.insert_element(_VECTOR(None), factor, ir.IntType(32)(0))
        factors = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        fused = ["contract"]
        return builder.fadd(sums, builder.fmul(factors, values, flags=fused), flags=fused)

    return _ROW(_ROW, types.float32, _ROW), emit


_load: Any = intrinsic(_loading)
_store: Any = intrinsic(_storing)
_plus_times: Any = intrinsic(_adding)
