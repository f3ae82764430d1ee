import pickle
import random
from collections import Counter

import numpy as np
import pytest

from phrasespace import SentenceVectors, build
from tests import slow
from tests.commanding import run

pytestmark = pytest.mark.slow

WORDS = [
    *[("saw", "see")] * 3,
    ("Saw", "see"),
    ("saw", "saw"),
    ("SAW", "saw"),
    ("saws", "saw"),
    ("seen", "see"),
    ("see", "see"),
    *[("better", "good")] * 2,
    ("better", "better"),
    ("bettered", "better"),
    ("good", "good"),
    ("McCoy", "McCoy"),
    ("Éa", "éa"),
    ("it", "it"),
]


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    """Documents of sentences of (form, lemma), and their space."""
    rng, folder = random.Random(0), tmp_path_factory.mktemp("tagged")
    documents = [[rng.choices(WORDS, k=rng.randint(1, 9))] for _ in range(300)]
    with open(folder / "corpus.conllu", "w", encoding="utf-8") as file:
        for sentences in documents:
            print("# newdoc", file=file)
            for words in sentences:
                for at, (form, lemma) in enumerate(words, 1):
                    print(at, form, lemma, *"_" * 7, sep="\t", file=file)
                print(file=file)
    settings = {"min_count": 2, "skip_top": 0, "stopwords": "none", "dim": 8, "jobs": 1}
    return documents, build(folder / "corpus.conllu", folder / "space", **settings)


def slow_hits(documents, query):
    tokens = [word for sentences in documents for words in sentences for word in words]

    def fits(word, asked):
        lemmas = Counter(lemma for form, lemma in tokens if form.lower() == asked.lower())
        return word[0].lower() == asked.lower() or word[1] == lemmas.most_common(1)[0][0]

    asked = query.split()
    return [
        (number, " ".join(form for form, _ in words[at : at + len(asked)]))
        for number, sentences in enumerate(documents)
        for words in sentences
        for at in range(len(words) - len(asked) + 1)
        if all(map(fits, words[at:], asked))
    ]


@pytest.mark.parametrize(
    "query",
    ["saw", "SAW", "saws", "see", "better", "bettered", "mccoy", "éA", "saw it", "Better saw good"],
)
def test_every_command_counts_by_one_rule(tagged, query):
    documents, space = tagged
    hits = slow_hits(documents, query)
    assert [(hit.document["number"], hit.match) for hit in space.concordance(query)] == hits != []
    assert space.occurrences(query) == len(hits)
    by_document = space.occurrences(query, by="number")
    assert +Counter(by_document) == Counter(number for number, _ in hits)
    norms = space.norms({"a": [query]}, ["a"])
    assert (norms["a_frequency"], norms["a_diversity"]) == ([len(hits)], [len(dict(hits))])


@pytest.mark.parametrize("command", ["occurrences", "concordance"])
def test_a_command_says_which_forms_it_counted(tagged, command):
    space = tagged[1]
    assert set(space.norms({"a": ["saw"]}, ["a"])["a_forms"][0].split("|")) == {
        "saw",
        "see",
        "seen",
    }
    assert (
        "Counted as 'better it': better|good it"
        in run(command, space.info()["path"], "better it")[1]
    )


def test_an_aligned_space_keeps_its_corpus_and_its_alignment(tmp_path):
    sentences = slow.random_sentences(0)
    space = slow.build_small(tmp_path / "a", sentences)
    aligned = space.align(slow.build_small(tmp_path / "b", sentences[50:], seed=1, contexts=25))
    assert aligned.concordance("w1 w2") == space.concordance("w1 w2") != []
    assert aligned.retrieve("w9") == space.retrieve("w9") and aligned.info()["tokens"]
    assert aligned.phrases(k=5)[0]["key"] == space.phrases(k=5)[0]["key"]
    assert np.array_equal(aligned.counts(["w1"]).toarray()[0], aligned.vector("w1", "counts"))
    slow.assert_rows_close(aligned.phrase_vectors(["w1"])[0], aligned.vectors(["w1"]))
    model = SentenceVectors(aligned, "average").fit()
    features = pickle.loads(pickle.dumps(model)).transform(["w1 w2"])
    assert np.array_equal(features, model.transform(["w1 w2"]))
    assert not np.allclose(features, SentenceVectors(space, "average").transform(["w1 w2"]))
