"""A condition as a space may keep it: `name != Smith` would name whom it left out.

A veiled value is a hash. It matches no document, and lets the same condition be known again.
"""

import re
from collections.abc import Callable

from xxhash import xxh3_64_hexdigest

from corpora.search.conditions import Test, as_text, parse_condition

_VEIL = re.compile(r"#hidden-[0-9a-f]{6}")


def veiled(condition: str, may_show: Callable[[Test], object]) -> str:
    """`may_show` is asked of each value, as a test of that alone."""
    hidden = []

    def shown(test: Test, value: str) -> str:
        if _VEIL.fullmatch(value) or may_show(test._replace(values=(value,))):
            return value
        hidden.append(value)
        return _veil(value)

    spelt = as_text(parse_condition(condition), shown)
    return spelt if hidden else condition


def veiled_like(condition: str, other: str) -> str:
    """With the values veiled that the other condition has veiled."""
    veils = set(_VEIL.findall(other))
    if not (condition and veils):
        return condition
    return veiled(condition, lambda test: _veil(test.values[0]) not in veils)


def is_veiled(condition: str) -> bool:
    return bool(_VEIL.search(condition))


def _veil(value: str) -> str:
    """So short that very many values share it."""
    return f"#hidden-{xxh3_64_hexdigest(value.casefold().encode(errors='replace'))[:6]}"
