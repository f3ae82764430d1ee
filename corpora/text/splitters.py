"""Word splitters for the languages that do not mark their words, each loaded when first used."""

import secrets
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from itertools import accumulate
from typing import NamedTuple

from corpora.errors import InputError
from corpora.extras import install_command

# A text's parts in order, with nothing left out. After a tab, one may have its dictionary form.
Split = Callable[[str], Iterable[str]]
OWN = "own:"  # begins the name of a user's function


def _jieba() -> Split:
    import rjieba

    def split(text: str) -> Iterable[str]:
        words = rjieba.cut(simple := _simplified(text))
        if simple == text:
            return words
        ends = list(accumulate(map(len, words)))
        return map(text.__getitem__, map(slice, [0, *ends], ends))

    return split


def _simplified(text: str) -> str:
    """Letter for letter, so that places in the one text are those in the other."""
    convert = _converter()
    simple = convert(text)
    return simple if len(simple) == len(text) else "".join(convert(it)[:1] or it for it in text)


@cache
def _converter() -> Callable[[str], str]:
    import opencc

    return opencc.OpenCC("t2s").convert


def _sudachi() -> Split:
    from sudachipy import Dictionary, SplitMode

    tokeniser, turn = Dictionary(dict="core").tokenizer(SplitMode.A), threading.Lock()

    def split(text: str) -> list[str]:
        with turn:
            return [_part(it.surface(), it.dictionary_form()) for it in tokeniser.tokenize(text)]

    return split


def _kiwi() -> Split:
    from kiwipiepy import Kiwi

    kiwi = Kiwi(num_workers=1, load_multi_dict=False)

    def split(text: str) -> Iterator[str]:
        """An ending that has melted into its stem, as in 했 for 하 and 였, is no word."""
        at = 0
        for token in kiwi.tokenize(text):
            if token.end > at:
                start = max(token.start, at)
                yield text[at:start]
                # What is left of an ending stands for itself: 니다, and not ㅂ니다.
                yield _part(text[start : token.end], token.lemma * (start == token.start))
                at = token.end
        yield text[at:]

    return split


def _icu() -> Split:
    from icu4py.breakers import WordBreaker

    return lambda text: WordBreaker(text, "und")


def _part(form: str, lemma: str) -> str:
    is_word = form.isalpha() and lemma.isalpha() and not form.isascii()
    return f"{form}\t{lemma}" if is_word and lemma != form else form


class Splitter(NamedTuple):
    """`spelling` gives the key of a word that came with no dictionary form."""

    load: Callable[[], Split]
    packages: tuple[str, ...]
    spelling: Callable[[str], str] = str
    has_lemmas: bool = True


SPLITTERS = {
    "jieba": Splitter(_jieba, ("rjieba", "opencc"), _simplified),
    "sudachi": Splitter(_sudachi, ("sudachipy", "sudachidict-core")),
    "kiwi": Splitter(_kiwi, ("kiwipiepy", "kiwipiepy-model")),
    "icu": Splitter(_icu, ("icu4py",), has_lemmas=False),
}
SPLITTER_OF = {
    **dict.fromkeys(("zh", "yue", "wuu", "gan", "lzh"), "jieba"),
    "ja": "sudachi",
    "ko": "kiwi",
    **dict.fromkeys(("th", "lo", "km", "my", "mnw", "shn", "blk", "rki"), "icu"),
}
own_tokenisers: dict[str, Callable[[str], Iterable[str]]] = {}


def name_own(tokeniser: Callable[[str], Iterable[str]], name: str = "") -> str:
    """Make a user's function known here. Nothing tells two apart, so each gets a new name."""
    if not callable(tokeniser):
        raise InputError(
            f"tokeniser must be a function from a text to words, not {tokeniser!r:.60}."
        )
    name = name or f"{OWN}{getattr(tokeniser, '__name__', 'function')}:{secrets.token_hex(4)}"
    own_tokenisers[name] = tokeniser
    return name


def installed(splitter: str) -> str:
    """Its packages with their versions, as pip takes them."""
    try:
        return " ".join(f"{name}=={version(name)}" for name in SPLITTERS[splitter].packages)
    except PackageNotFoundError as error:
        raise InputError(
            f"Finding the words of this language needs {error.name}. "
            f"Install it: {install_command('cjk')}"
        ) from None


@cache
def load(splitter: str, packages: str) -> Split:
    """Other `packages` than the corpus's would find other words."""
    if splitter not in SPLITTERS:
        raise InputError(f"There is no word splitter {splitter[:40]!r}. Upgrade phrasespace.")
    if (found := installed(splitter)) != packages:
        # A stranger's space must not put words into a command.
        wanted = dict(each.partition("==")[::2] for each in packages.split())
        numbers = {name: wanted.get(name, "") for name in SPLITTERS[splitter].packages}
        pins = " ".join(f"{n}=={it}" for n, it in numbers.items() if it.replace(".", "").isalnum())
        raise InputError(
            f"This corpus's words were found by other versions than {found}. Run: pip install "
            f"{pins}. Or build the space again, in a new directory."
        )
    return SPLITTERS[splitter].load()
