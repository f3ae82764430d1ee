"""The contexts that say most about a key."""

from itertools import islice

import numpy as np

from corpora.errors import InputError
from vectors.exploring.lookup import require_row
from vectors.exploring.ranking import ranked, require_k
from vectors.rows import Rows


def top_contexts(
    rows: Rows, key: str, k: int = 10, view: str = "weighted"
) -> list[tuple[str, float]]:
    """Up to k contexts with the highest positive weights, or counts."""
    k = require_k(k)
    if view not in ("weighted", "counts"):
        raise InputError(f"Only the views weighted and counts have contexts, not {view!r}.")
    contexts = rows.contexts
    if not contexts:
        raise InputError(f"{rows.name} is a vector file, which has no contexts. Use a built space.")
    values = rows.matrix(np.array([require_row(rows, key)]), view)[0]
    best = islice(ranked(values.astype(np.float64)), k)
    return [(contexts[column], values[column].item()) for column in best if values[column] > 0]
