"""The sentences and words of a text for which a word splitter is needed.

A splitter has a say only where its own scripts stand. All else follows the usual token rule.
"""

import re
from collections.abc import Iterable, Iterator

import regex

from corpora.errors import InputError
from corpora.text.rules import MAX_SENTENCE_TOKENS, TextRules, find_words, normalise
from corpora.text.splitters import OWN, load, own_tokenisers
from corpora.text.written import Span

_CLOSING = r"""[」』”’）》〉】)\]"']*+"""
_SENTENCE_END = regex.compile(
    rf"""[。｡！？!?។៕။]++ {_CLOSING} (?! [とって] (?<= [」』] . ) ) \s*
      | (?<= [\p{{Han}}\p{{Hiragana}}\p{{Katakana}}] ) ． \s*
      | (?<= \p{{Hangul}} {_CLOSING} | \p{{Ll}}{{4}} ) \. {_CLOSING} \s+
    """,
    regex.VERBOSE,
)
# Thai and Lao have no full stop. A space ends a clause, and a long one is taken for a sentence.
_CLAUSE_END = regex.compile(r"(?<=[\p{Thai}\p{Lao}]{2}) +(?=[\p{Thai}\p{Lao}&&\p{L}]{2})", regex.V1)
# The scripts of the splitters all lie between these ranges.
_FOREIGN = r"[\x20-\u0dff\u1e00-\u2bff\U0001f000-\U0001faff]"
_FOREIGN_CUT, _LEMMA = re.compile(rf"\0(?={_FOREIGN})(?<={_FOREIGN}\0)"), re.compile(r"\t[^\0]*")
_LETTER = regex.compile(r"\X")
_LONG_CLAUSE = 100
_PAUSE = regex.compile(r"(?rs).[\s、，；,;]")
_LONGEST = MAX_SENTENCE_TOKENS  # in characters, so that no sentence has too many tokens


class SplitForm(str):
    """A form, with the lemma that its splitter gave it in its sentence."""

    lemma = ""


def forms_of(text: str, rules: TextRules) -> Iterator[str]:
    """As the corpus would have had them."""
    for sentence in sentences_of(text):
        for piece in pieces_of(sentence, rules).split(" "):
            written, _, lemma = piece.partition("\t")
            for form in map(SplitForm, [written] if lemma else find_words(written, rules)):
                form.lemma = lemma
                yield form


def pieces_of(sentence: str, rules: TextRules) -> str:
    """Normalised, with spaces between its words. After a tab, a word may have its lemma."""
    text = normalise(sentence, rules)
    if rules.splitter.startswith(OWN):
        return " ".join(f"{word}\t{word}" for word in _own_words(text, rules))
    split, size = load(rules.splitter, rules.splitter_packages), 4 * _LONGEST
    cut = "\0".join(
        ["\0".join(filter(None, split(text[at : at + size]))) for at in range(0, len(text), size)]
    )
    if rules.lemmatiser != rules.splitter:
        cut = _LEMMA.sub("", cut)
    # A dash that touches the word before it is no minus sign: 2019年-2020年.
    return _FOREIGN_CUT.sub("", cut).replace("\0-", " ").replace("\0", " ")


def sentences_of(line: str) -> Iterator[str]:
    """As they are written."""
    start = 0
    for end in (*(match.end() for match in _SENTENCE_END.finditer(line)), len(line)):
        pauses = (match.end() for match in _CLAUSE_END.finditer(line, start, end))
        for stop in (*pauses, end):
            while stop - start > _LONGEST:
                pause = _PAUSE.search(line, start + _LONGEST // 2, start + _LONGEST)
                yield line[start : (start := pause.end() if pause else start + _LONGEST)]
            if stop - start >= (_LONG_CLAUSE if stop < end else 1):
                yield line[start : (start := stop)]


def spans_of(text: str, forms: Iterable[str], rules: TextRules) -> list[Span]:
    """Where each form stands in the written text, whose letters may differ until normalised."""
    letters = [match.span() for match in _LETTER.finditer(text)]
    normal = [normalise(text[start:stop], rules).lower() for start, stop in letters]
    owners = [span for span, each in zip(letters, normal, strict=True) for _ in each] or [(0, 0)]
    searched, spans, at = "".join(normal), [], 0
    for form in map(str.lower, forms):
        start = searched.find(form, at)
        first, at = (start, start + len(form)) if start >= 0 else (max(at - 1, 0), at)
        spans.append((owners[first][0], owners[max(at - 1, 0)][1]))
    return spans


def _own_words(text: str, rules: TextRules) -> list[str]:
    """As in any corpus, punctuation is no word, and a word holds no space."""
    if (tokeniser := own_tokenisers.get(rules.splitter)) is None:
        raise InputError(
            f"This corpus was split into words by a function of its builder's, "
            f"{rules.splitter.split(':')[1][:60]}, and new text needs the same. "
            "In Python, give it as Space.load(path, tokeniser=function)."
        )
    found = tokeniser(text)
    words = list(found) if isinstance(found, Iterable) and not isinstance(found, str) else [None]
    if not all(isinstance(word, str) for word in words):
        raise InputError(f"The tokeniser must give a list of strings, but gave {found!r:.80}.")
    return ["_".join(str(word).split()) for word in words if find_words(str(word), rules)]
