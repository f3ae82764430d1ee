"""Which of a corpus's forms fit a pattern such as `econom*`, in any case."""

import fnmatch
import glob
import re
from collections.abc import Callable, Sequence

import numpy as np

from corpora.derived import derived
from corpora.store.lexicon import Lexicon
from corpora.text.rules import lower_case


def fitting(parts: Sequence[str]) -> Callable[[str], object]:
    """A test for these parts, with anything between them. It never backtracks far."""
    return re.compile(fnmatch.translate("*".join(map(glob.escape, parts)))).match


def forms_fitting(lexicon: Lexicon, parts: Sequence[str]) -> np.ndarray:
    """Their ids. Only the forms that hold the longest part are tested."""
    parts = [_small(part, lexicon) for part in parts]
    text, ends, forms = _lines(lexicon)
    anchored = [f"\n{parts[0]}", *parts[1:-1], f"{parts[-1]}\n"]
    longest = max(anchored, key=lambda part: (len(part), "\n" not in part))
    wanted = re.escape(longest.encode(errors="surrogatepass"))
    starts = [found.start() + longest.startswith("\n") for found in re.finditer(wanted, text)]
    ids = np.unique(ends.searchsorted(starts) - 1)
    ids, fits = ids[(ids >= 0) & (ids < len(ends) - 1)], fitting(parts)
    spans = zip((ends[ids] + 1).tolist(), ends[ids + 1].tolist(), strict=True)
    return np.sort(forms[ids[np.array([bool(fits(text[a:b].decode())) for a, b in spans], bool)]])


def _small(text: str, lexicon: Lexicon) -> str:
    """A part of a word does not show whether its sigma is final."""
    return lower_case(text, lexicon.rules.language).replace("ς", "σ")


@derived
def _lines(lexicon: Lexicon) -> tuple[bytes, np.ndarray, np.ndarray]:
    """Each form in lower case, between line ends; the places of those; and each line's form."""
    forms = lexicon.forms.packed
    data = np.where(forms.data == ord("\n"), np.uint8(ord(" ")), forms.data)
    ends = forms.offsets + np.arange(len(forms) + 1)
    lines, is_letter = np.full(ends[-1] + 1, ord("\n"), np.uint8), np.ones(ends[-1] + 1, bool)
    is_letter[ends] = False
    lines[is_letter] = data
    # Python lowers ASCII many times faster, so the other forms are moved to the end.
    is_plain = np.ones(len(forms), bool)
    is_plain[forms.offsets.searchsorted(np.flatnonzero(data > 127), "right") - 1] = False
    is_plain &= _small("I", lexicon) == "i"
    in_plain = np.append(True, is_plain.repeat(np.diff(ends)))
    others = _small(lines[~in_plain].tobytes().decode(errors="replace"), lexicon)
    text = lines[in_plain].tobytes().lower() + others.encode()
    ids = np.append(np.flatnonzero(is_plain), np.flatnonzero(~is_plain))
    return text, np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")), ids
