"""What the documents' fields hold, and into which groups they fall."""

import math
from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np

from corpora.derived import derived
from corpora.errors import InputError
from corpora.search.groups import Name, condition_of, grouped
from corpora.store.corpus import Corpus
from corpora.store.documents import Documents

_MOST_COUNTED, _VALUES_SHOWN, _FIELDS_SHOWN, _WIDEST_VALUE = 1000, 3, 30, 30
_MOST_GROUPS = 30


@derived
def field_overview(corpus: Corpus) -> dict[str, str]:
    """Empty if the corpus has no documents."""
    if not (corpus.index.documents and corpus.has_tokens):
        return {}
    names = [name for name in corpus.documents.field_types if name != "number"]
    lines = {name: _describe(corpus.documents, name) for name in names[:_FIELDS_SHOWN]}
    lines |= {name: corpus.documents.field_types[name].kind for name in names[_FIELDS_SHOWN:]}
    return {name: line for name, line in lines.items() if line}


def listed_groups(corpus: Corpus, by: str) -> list[dict[str, Name]]:
    groups = grouped(corpus, by=by)
    sizes = np.bincount(groups.codes, minlength=len(groups)).tolist()
    return [
        {"group": name, "documents": size, "where": condition_of(corpus.documents, by, name)}
        for name, size in zip(groups.names, sizes, strict=True)
    ]


@derived
def groupings(corpus: Corpus) -> list[str]:
    """For each field that allows it, the finest `by` that makes a few groups. Time comes first."""
    found, types = {}, corpus.documents.field_types
    for name in [it for it in types if it not in ("number", "title", "id")][:_FIELDS_SHOWN]:
        if field_overview(corpus).get(name, "over ").startswith("over "):
            continue
        values, kind = grouped(corpus, by=name).names, types[name].kind
        choices = [name]
        if kind == "date":
            choices = [f"{name}:{it}" for it in ("day", "month", "year", 10, 50)]
        elif len(numbers := [it for it in values if isinstance(it, int | float)]) > _MOST_GROUPS:
            step = 10.0 ** math.floor(math.log10((numbers[-1] - numbers[0]) / _MOST_GROUPS))
            choices = [f"{name}:{step * it:.10f}".rstrip("0").rstrip(".") for it in (2, 5, 10, 20)]
        for by in choices:
            with suppress(InputError):
                if 1 < len(grouped(corpus, by=by)) <= _MOST_GROUPS:
                    found[by] = kind != "date" and name.lower() != "year", name == "file"
                    break
    return sorted(found, key=found.__getitem__)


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
