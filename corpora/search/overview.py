"""Each field of the documents in a line: its range, or its commonest values."""

from collections import Counter
from typing import Any

import numpy as np

from corpora.store.corpus import Corpus
from corpora.store.documents import Documents

_MOST_COUNTED, _VALUES_SHOWN, _FIELDS_SHOWN, _WIDEST_VALUE = 1000, 3, 30, 30


def field_overview(corpus: Corpus) -> dict[str, str]:
    """Empty if the corpus has no documents."""
    if not (corpus.index.documents and corpus.has_tokens):
        return {}
    names = [name for name in corpus.documents.field_types if name != "number"]
    lines = {name: _describe(corpus.documents, name) for name in names[:_FIELDS_SHOWN]}
    lines |= {name: corpus.documents.field_types[name].kind for name in names[_FIELDS_SHOWN:]}
    return {name: line for name, line in lines.items() if line}


def _describe(documents: Documents, name: str) -> str:
    kind, counts, ends, held = documents.field_types[name].kind, Counter[Any](), list[Any](), 0
    for codes, values in documents.column(name):
        sums = np.bincount(codes % len(values), minlength=len(values)).tolist()
        own = [(value, n) for value, n in zip(values, sums, strict=True) if n and value is not None]
        held += sum(count for _, count in own)
        if kind == "text":
            for value, count in own:
                counts[value] += count
            if len(counts) > _MOST_COUNTED:
                return f"over {_MOST_COUNTED:,} values, such as {_short(next(iter(counts)))}"
        else:
            proper = [value for value, _ in own if _is_of(kind, value)] + ends
            ends = [min(proper), max(proper)] if proper else []
    line = " to ".join(dict.fromkeys(map(str, ends)))
    if counts:
        line = ", ".join(f"{_short(it)} ({n:,})" for it, n in counts.most_common(_VALUES_SHOWN))
        line += f" and {len(counts) - _VALUES_SHOWN:,} more" * (len(counts) > _VALUES_SHOWN)
    return line and line + f"; missing in {len(documents) - held:,}" * (held < len(documents))


def _is_of(kind: str, value: object) -> bool:
    """A value that is not of its field's kind stays text, as it was written."""
    if kind == "number":
        return not isinstance(value, str)
    return isinstance(value, str) and value[:4].isdecimal() and value[4:5] in ("", "-")


def _short(value: object) -> str:
    text = " ".join(str(value).split())
    return text if len(text) <= _WIDEST_VALUE else text[: _WIDEST_VALUE - 1] + "…"
