import numpy as np
import pytest

from vectors.evaluation.cached import keeping_rows
from vectors.space import parts_of


@pytest.mark.parametrize("room", [0, 5000, 10**9])
@pytest.mark.slow
def test_kept_rows_are_the_spaces_own_whatever_the_room(sample_space, room):
    rows = parts_of(sample_space)
    keeping, last = keeping_rows(rows, room), rows.keys.row_count - 1
    for wanted in map(np.array, ([3, last, 3], [5, 3, last, 7, 9], [9, 5])):
        for view in ("projected", "weighted"):
            found = keeping.vectors.matrix(wanted, view)
            np.testing.assert_allclose(found, rows.vectors.matrix(wanted, view), atol=1e-7)
            found[:] = 0
