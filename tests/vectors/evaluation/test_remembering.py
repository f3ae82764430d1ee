import numpy as np
import pytest

from vectors.evaluation import remembering
from vectors.opening import open_rows


@pytest.mark.parametrize("room", [0, 5000, 10**9])
def test_kept_rows_are_the_spaces_own_whatever_the_room(sample_space, monkeypatch, room):
    monkeypatch.setattr(remembering, "_MOST_ROW_BYTES", room)
    rows = open_rows(sample_space)
    keeping, last = remembering.keeping_rows(rows), rows.row_count - 1
    for wanted in map(np.array, ([3, last, 3], [5, 3, last, 7, 9], [9, 5])):
        for view in ("projected", "weighted"):
            found = keeping.matrix(wanted, view)
            np.testing.assert_allclose(found, rows.matrix(wanted, view), atol=1e-7)
            found[:] = 0
