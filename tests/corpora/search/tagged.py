"""A seeded corpus with lemmas, tags and fields, and the query language read slowly against it."""

import random
import re
from collections import Counter
from typing import NamedTuple

from phrasespace import build


class Token(NamedTuple):
    form: str
    lemma: str
    tag: str


_WORDS = """
    a/a/DET A/a/DET a/a/DET of/of/ADP of/of/ADP saw/see/VERB saw/see/VERB Saw/see/VERB
    saw/saw/NOUN saws/saw/NOUN seen/see/VERB economy/economy/NOUN Economic/economic/ADJ
    economies/economy/NOUN crisis/crisis/NOUN crises/crisis/NOUN crash/crash/NOUN crash/crash/VERB
    war/war/NOUN cold/cold/ADJ coldness/coldness/NOUN ness/ness/NOUN Éa/éa/PROPN
"""
WORDS = [Token(*word.split("/")) for word in _WORDS.split()]
ASKED = [
    "a",
    "of",
    "saw",
    "SAW",
    "saws",
    "see",
    "economy",
    "crisis",
    "crash",
    "war",
    "éa",
    "unseen",
]
PATTERNS = ["*", "*", "econom*", "*ness", "c*s", "*A*", "s*w*", "É*", "zz*"]


class Corpus:
    def __init__(self, seed, size=120):
        rng = random.Random(seed)
        self.fields = [
            {"year": 1900 + rng.randrange(40), "party": rng.choice(["Whig", "Tory", "Free Soil"])}
            for _ in range(size)
        ]
        self.sentences = [
            (number, rng.choices(WORDS, weights, k=rng.randint(1, 10)))
            for number in range(size)
            for weights in [[rng.random() ** 3 for _ in WORDS]]
            for _ in range(rng.randint(1, 6))
        ]
        self.tokens = [token for _, tokens in self.sentences for token in tokens]

    def build(self, folder, **settings):
        """From two files, so that there are several chunks."""
        folder.mkdir(exist_ok=True)
        for name, numbers in {"a": range(50), "b": range(50, len(self.fields))}.items():
            with open(folder / f"{name}.vrt", "w", encoding="utf-8") as file:
                for number in numbers:
                    fields = " ".join(f'{k}="{v}"' for k, v in self.fields[number].items())
                    print(f"<text {fields}>", file=file)
                    for tokens in (own for at, own in self.sentences if at == number):
                        lines = (f"{form}\t{tag}\t{lemma}" for form, lemma, tag in tokens)
                        print("<s>", *lines, "</s>", sep="\n", file=file)
                    print("</text>", file=file)
        usual = {"min_count": 2, "skip_top": 0, "stopwords": "none", "dim": 16, "language": "en"}
        paths = sorted(folder.glob("*.vrt"))
        return build(paths, folder / "space", jobs=1, quiet=True, **usual | settings)

    def fits(self, asked, exact):
        word, _, tag = asked.partition("_")
        tagged = [token for token in self.tokens if tag in ("", token.tag)]
        pattern = re.compile(word.replace("*", ".*"), re.IGNORECASE)
        written = [token for token in tagged if pattern.fullmatch(token.form)]
        lemmas = Counter(token.lemma for token in written).most_common(1)
        lemma = None if exact or "*" in word else lemmas[0][0] if lemmas else self.lemma_of(word)
        return {*written, *(token for token in tagged if token.lemma == lemma)}

    def lemma_of(self, word):
        lemmas = Counter(token.lemma for token in self.tokens if token.form.lower() == word.lower())
        return (
            word
            if any(it.lemma == word for it in self.tokens)
            else max(lemmas, key=lemmas.get, default=None)
        )

    def hits(self, query, exact=False, chosen=lambda fields: True):
        """Each as its document, and the tokens before, of and after it."""
        terms = [
            set().union(*(self.fits(each, exact) for each in piece.split("|")))
            for piece in query.split()
        ]
        return [
            (number, tokens[:at], tokens[at : at + len(terms)], tokens[at + len(terms) :])
            for number, tokens in self.sentences
            for at in range(len(tokens) - len(terms) + 1)
            if chosen(self.fields[number]) and all(map(set.__contains__, terms, tokens[at:]))
        ]

    def counts(self, chosen=lambda fields: True):
        """Each chosen document's lemmas."""
        return [
            Counter(it.lemma for at, tokens in self.sentences if at == number for it in tokens)
            for number, fields in enumerate(self.fields)
            if chosen(fields)
        ]


def random_query(seed):
    rng = random.Random(seed)

    def word():
        return rng.choice(ASKED + PATTERNS) + rng.choice([""] * 5 + ["_NOUN", "_VERB"])

    pieces = ("|".join(word() for _ in range(rng.choice([1, 1, 2, 3]))) for _ in range(9))
    return " ".join(list(pieces)[: rng.choice([1, 2, 2, 3])])
