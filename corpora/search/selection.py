"""Which documents meet a condition."""

import numpy as np

from corpora.search.conditions import Test
from corpora.store.documents import Documents


def passing(documents: Documents, test: Test) -> np.ndarray:
    """Whether each document passes it."""
    field = documents.require_field(test.field)
    if field == "year" and documents.dated_by and test.sign != "~":
        field = documents.dated_by  # a date says so where its year is in doubt
    holds = test.predicate(documents.field_types[field])
    columns = documents.column(field)
    return np.concatenate([np.array([*map(holds, own)], bool)[at] for at, own in columns])
