"""A space as a static model for model2vec, which takes the mean of a text's tokens' vectors.

A token is a spelling. Each has its own row, as some programs that load such a model ignore a
`mapping`. The row is what the word adds to a sentence in the space.
"""

import json
import struct
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import IO, Any

import numpy as np

from corpora.errors import InputError
from corpora.text import TextRules, split_words
from corpora.text.lemmas import listed_forms
from corpora.text.rules import as_regexes, fold_case, lower_case
from corpora.text.variants import usual_spelling
from vectors.composition.composer import Composer
from vectors.composition.methods import default_vector_method
from vectors.composition.terms import Finder, words_to_compose
from vectors.formats.selection import Selection, corpus_forms, select
from vectors.parts import Parts

_UNKNOWN = "[UNK]"
# Rare words and the dictionary's inflections are added while the table has fewer values.
_FILLED_VALUES = 100_000_000
# By these, sentence-transformers takes the folder for one of its own models.
_MODULES = [
    {"idx": at, "name": str(at), "path": path, "type": f"sentence_transformers.models.{kind}"}
    for at, (path, kind) in enumerate([(".", "StaticEmbedding"), ("1_Normalize", "Normalize")])
]


@dataclass(frozen=True)
class _Composed(Selection):
    """Each of its keys is the words that a token is read as, between spaces."""

    composer: Composer = field(kw_only=True)

    @property
    def width(self) -> int:
        return self.composer.shape[0]

    def matrix(self, span: slice) -> np.ndarray:
        return _in_a_sentence(self.composer, [key.split() for key in self.keys[span]])


class StaticModel:
    """`write` stores the rows of `table`. `files` has the content of the folder's other files."""

    def __init__(self, space: Parts, view: str, among: str, keys: Iterable[str] | None) -> None:
        if (view, among) != ("projected", "words"):
            raise InputError(
                "A model2vec model holds single words, as the space composes them. "
                "Leave out --view and --among."
            )
        if space.analyser.rules.splitter:
            raise InputError(
                "A model2vec model finds words by spaces, which this language's do not show. "
                "Export the vectors in another format."
            )
        rules, composer = space.analyser.rules, _composer(space)
        reading = _readings(space, _spellings(composer, keys))
        # Where case is folded, only a spelling that its capitals make another word is kept: US.
        small = {word: _as_token(word, rules) for word in reading}
        cased = [word for word in reading if reading[word] != reading.get(small[word])]
        # A cased token is found first, so a name such as Won would tear "Won't" in two.
        negated = zip(cased, space.analyse([f"{word}'t" for word in cased]), strict=True)
        cased = [word for word, words in negated if not space.analyser.stop_words.issuperset(words)]
        tokens = [word for word in reading if word == small[word]] + cased
        if not tokens:
            raise InputError(
                f"No key of {space.name} to export is one word. model2vec needs words."
            )
        words = ["", *(reading[token] for token in tokens)]  # the unknown token has zeros
        self.table = _Composed(space, view, np.arange(len(words)), words, words, composer=composer)
        config = {
            "model_type": "model2vec",
            "architectures": ["StaticModel"],
            "hidden_dim": self.table.width,
            "normalize": True,
            "max_length": None,  # or else a text is cut after 512 tokens
        }
        contents = {
            "tokenizer.json": _tokenizer(tokens, cased, rules),
            "config.json": config,
            "modules.json": _MODULES,
        }
        self.files = {
            name: json.dumps(content, ensure_ascii=False).encode() + b"\n"
            for name, content in contents.items()
        }
        self._table_bytes = 4 * len(words) * self.table.width
        self.size = self._table_bytes + sum(map(len, self.files.values()))

    def write(self, file: IO[bytes], table: Selection) -> None:
        """As safetensors: the header's length, the header in JSON, then the array's bytes."""
        shape, span = [len(table.keys), table.width], [0, self._table_bytes]
        tensors = {"embeddings": {"dtype": "F32", "shape": shape, "data_offsets": span}}
        header = json.dumps(tensors).encode()
        header += b" " * (-len(header) % 8)
        file.write(struct.pack("<Q", len(header)) + header)
        for _, block in table.blocks():
            file.write(block.astype("<f4", copy=False).data)


def _as_token(form: str, rules: TextRules) -> str:
    """As the model's normaliser leaves it."""
    return form if rules.pretokenised else usual_spelling(fold_case(form, rules), rules.language)


def _composer(space: Parts) -> Composer:
    if (method := default_vector_method(space)) == "sum":
        # That has a value for each context. This points the same way, in the projected view.
        return Composer(space, "average", {"drop_stop_words": True})
    return Composer(space, method, {})


def _in_a_sentence(composer: Composer, texts: list[list[str]]) -> np.ndarray:
    """What each of these runs of words adds to the vector of a long text."""
    finder, method, options = Finder(composer.space), composer.method, composer.options
    assert method.compose is not None
    terms = [method.select(words, finder, options) for words in texts]
    sums = [
        # `embed` treats a short text otherwise than the same words in a sentence.
        batch.weighted_sums(batch.counts)
        if composer.name == "embed"
        else method.compose(batch, options)
        for batch in composer.batches(terms, finder)
    ]
    return np.concatenate(sums, dtype=np.float32)


def _spellings(composer: Composer, keys: Iterable[str] | None) -> list[str]:
    """The ways to write the chosen words, and then rarer spellings for as long as there is room."""
    space = composer.space
    analyser, chosen = space.analyser, select(space, "projected", "words", keys)
    rules, tagging = analyser.rules, analyser.tagging
    room = _FILLED_VALUES // composer.shape[0]
    lemmas = list(map(tagging.plain, chosen.own_keys)) if tagging else chosen.own_keys
    forms, rare = [*chosen.keys, *lemmas, *analyser.usage.contractions], list[str]()
    if space.corpus:
        forms += corpus_forms(space, chosen.numbers[chosen.numbers < space.keys.word_count])
        lexicon, first = space.corpus.lexicon.lemmas, space.keys.word_count
        # Some methods give a word without a row a vector too.
        if keys is None and _in_a_sentence(composer, [lexicon[first : first + 9]]).any():
            rare += corpus_forms(space, np.arange(first, min(len(lexicon), room)))
    elif keys is None:
        forms += [form for form, _ in analyser.usage.form_entries(set(chosen.own_keys)) or ()]
    further = filter(None, chain.from_iterable(zip_longest(rare, listed_forms(lemmas, rules))))
    spellings, tokens = dict[str, None](), set[str]()
    for at, form in enumerate(chain(forms, further)):
        if at >= len(forms) and len(tokens) >= room:
            break
        capitalised = [] if rules.folds_case else [form.capitalize()]
        for spelt in (form, lower_case(form, rules.language), _as_token(form, rules), *capitalised):
            spellings[spelt] = None
            tokens.add(_as_token(spelt, rules))
    return [form for form in spellings if form != _UNKNOWN]


def _readings(space: Parts, forms: list[str]) -> dict[str, str]:
    """The words that each form is read as, if the token rule takes it for one word."""
    rules = space.analyser.rules
    # An elided word, such as l', is one only before another.
    texts = [
        f"{form}a" if form.endswith("'") and not rules.pretokenised else form for form in forms
    ]
    found = zip(
        forms, texts, split_words(texts, rules), words_to_compose(space, texts), strict=True
    )
    return {
        form: " ".join(words if form == text else words[:1])
        for form, text, split, words in found
        if split[:1] == [form]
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
