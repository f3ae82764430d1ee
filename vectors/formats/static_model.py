"""A space as a static model for model2vec, which takes the mean of a text's tokens' vectors.

A token is a spelling. All that the space reads alike share one row: what `compose` gives that word.
"""

import json
import struct
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np

from corpora.errors import InputError
from corpora.text import TextRules, split_words
from corpora.text.lemmas import listed_forms
from corpora.text.rules import as_regexes, fold_case, lower_case
from vectors.composition import Composer, compose, default_vector_method
from vectors.formats.file_rows import analyser_of, is_of_a_file
from vectors.formats.selection import Selection, corpus_forms, select
from vectors.rows import Rows

_UNKNOWN = "[UNK]"
# The commonest words without a row are added until the table has so many rows.
_FILLED_ROWS = 100_000
# Of the inflections in the lemmatiser's dictionary. Some languages have millions.
_MOST_LISTED_FORMS = 300_000


@dataclass(frozen=True)
class _Composed(Selection):
    """Its keys are texts, and their vectors are composed."""

    composer: Composer = field(kw_only=True)

    @property
    def width(self) -> int:
        return self.composer.shape[0]

    def matrix(self, span: slice) -> np.ndarray:
        return np.concatenate(list(self.composer.composed(self.keys[span])))


class StaticModel:
    """`write` stores the rows of `table`. `files` has the content of the folder's other files."""

    def __init__(self, rows: Rows, view: str, among: str, keys: Iterable[str] | None) -> None:
        if (view, among) != ("projected", "words"):
            raise InputError(
                "A model2vec model holds single words, as the space composes them. "
                "Leave out --view and --among."
            )
        rules = analyser_of(rows).rules
        text_of = _spellings(rows, rules, keys)
        reading = dict(zip(text_of, map(tuple, rows.analyse([*text_of.values()])), strict=True))
        # Where case is folded, only a spelling that its capitals make another word is kept: US.
        small = {word: fold_case(word, rules) for word in reading}
        cased = [word for word in reading if reading[word] != reading.get(small[word])]
        # A cased token is found first, so a name such as Won would tear "Won't" in two.
        negated = zip(cased, rows.analyse([f"{word}'t" for word in cased]), strict=True)
        cased = [word for word, words in negated if not rows.stop_words.issuperset(words)]
        tokens = [word for word in reading if word == small[word]] + cased
        if not tokens:
            raise InputError(f"No key of {rows.name} to export is one word. model2vec needs words.")
        # Any spelling will do to compose a word. The unknown token is the empty text: zeros.
        examples = {(): "", **{reading[token]: text_of[token] for token in tokens}}
        row_of = {words: row for row, words in enumerate(examples)}
        self._mapping = np.array([0, *(row_of[reading[token]] for token in tokens)], "<i8")
        texts = list(examples.values())
        self.table = _Composed(
            rows, view, np.arange(len(texts)), texts, texts, composer=_composer(rows)
        )
        config = {
            "model_type": "model2vec",
            "architectures": ["StaticModel"],
            "hidden_dim": self.table.width,
            "normalize": True,
            "max_length": None,  # or else a text is cut after 512 tokens
        }
        contents = {"tokenizer.json": _tokenizer(tokens, cased, rules), "config.json": config}
        self.files = {
            name: json.dumps(content, ensure_ascii=False).encode() + b"\n"
            for name, content in contents.items()
        }
        self._table_bytes = 4 * len(texts) * self.table.width
        self.size = self._table_bytes + self._mapping.nbytes + sum(map(len, self.files.values()))

    def write(self, file: IO[bytes], table: Selection) -> None:
        """As safetensors: the header's length, the header in JSON, then the arrays' bytes."""
        shape, start = [len(table.keys), table.width], self._mapping.nbytes
        end = start + self._table_bytes
        tensors = {
            "mapping": {"dtype": "I64", "shape": [len(self._mapping)], "data_offsets": [0, start]},
            "embeddings": {"dtype": "F32", "shape": shape, "data_offsets": [start, end]},
        }
        header = json.dumps(tensors).encode()
        header += b" " * (-len(header) % 8)
        file.write(struct.pack("<Q", len(header)) + header + self._mapping.tobytes())
        for _, block in table.blocks():
            file.write(block.astype("<f4", copy=False).data)


def _composer(rows: Rows) -> Composer:
    if (method := default_vector_method(rows)) == "sum":
        # That has a value for each context. This points the same way, in the projected view.
        return Composer(rows, "average", {"drop_stop_words": True})
    return Composer(rows, method, {})


def _spellings(rows: Any, rules: TextRules, keys: Iterable[str] | None) -> dict[str, str]:
    """The ways to write the words that get a row, each with a text that is just that word."""
    chosen = select(rows, "projected", "words", keys)
    lemmas, forms = chosen.own_keys, [*chosen.keys]
    if not is_of_a_file(rows):
        tokens, ids = rows.tokens, chosen.numbers[chosen.numbers < rows.word_count]
        # Some methods give a word without a row a vector too.
        if keys is None and compose(rows, tokens.lemmas[len(ids) : len(ids) + 9]).any():
            ids = np.arange(min(len(tokens.lemmas), max(len(ids), _FILLED_ROWS)))
        lemmas = list(map(tokens.tagging.plain, lemmas)) if tokens.tagging else lemmas
        forms += corpus_forms(rows, ids)
        forms += tokens.contractions
    forms += [*lemmas, *listed_forms(lemmas, rules)[:_MOST_LISTED_FORMS]]
    forms += [lower_case(form, rules.language) for form in forms]
    forms += [] if rules.folds_case else [form.capitalize() for form in forms]
    forms = [form for form in dict.fromkeys(forms) if form != _UNKNOWN]
    # An elided word, such as l', is one only before another.
    texts = [
        f"{form}a" if form.endswith("'") and not rules.pretokenised else form for form in forms
    ]
    return {
        form: form if form == text else rows.analyse([text])[0][0]
        for form, text, words in zip(forms, texts, split_words(texts, rules), strict=True)
        if words[:1] == [form]
    }


def _tokenizer(tokens: list[str], cased: list[str], rules: TextRules) -> dict[str, Any]:
    """In the JSON of the library `tokenizers`, which finds added tokens before it folds case."""
    replacements, word = as_regexes(rules)
    steps: list[dict[str, Any]] = [
        {"type": "Replace", "pattern": {"Regex": pattern}, "content": text}
        for pattern, text in replacements
    ]
    steps.append({"type": "NFC" if rules.pretokenised else "NFKC"})
    steps += [{"type": "Lowercase"}] if rules.folds_case else []
    ids = {token: id for id, token in enumerate([_UNKNOWN, *tokens])}
    unset = dict.fromkeys(["lstrip", "rstrip", "normalized", "special"], False)
    return {
        "version": "1.0",
        "added_tokens": [
            {"id": ids[token], "content": token, "single_word": True, **unset} for token in cased
        ],
        "normalizer": {"type": "Sequence", "normalizers": steps},
        "pre_tokenizer": {
            "type": "Split",
            "pattern": {"Regex": word},
            "behavior": "Removed",
            "invert": True,
        },
        "model": {"type": "WordLevel", "vocab": ids, "unk_token": _UNKNOWN},
    }
