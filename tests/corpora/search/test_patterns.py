"""The query language, and the order of hits."""

import json
import random
import unicodedata
from collections import Counter

import pandas as pd
import pytest

from phrasespace import PhrasespaceError, build
from tests.commanding import assert_one_message, run
from tests.corpora.search.tagged import random_query

SMALL = {"dim": 8, "jobs": 1, "quiet": True, "language": "en"}


def shown(hits):
    return [(hit.document["number"], len(hit.left.split()), hit.match) for hit in hits]


def expected(hits):
    return [(n, len(left), " ".join(it.form for it in match)) for n, left, match, _ in hits]


@pytest.mark.parametrize("seed", range(60))
def test_a_query_finds_what_a_slow_search_does(seeded, seed):
    (corpus, space), query, exact = seeded, random_query(seed), seed % 4 == 0
    hits = corpus.hits(query, exact)
    assert shown(space.concordance(query, exact=exact)) == expected(hits), query
    assert space.occurrences(query, exact=exact) == len(hits)
    late = corpus.hits(query, exact, lambda fields: fields["year"] > 1915)
    assert shown(space.concordance(query, exact=exact, where="year > 1915")) == expected(late)
    decades = Counter(corpus.fields[hit[0]]["year"] // 10 * 10 for hit in late)
    found = space.occurrences(query, "year:10", exact=exact, where="year > 1915")
    assert list(found.items()) == [(decade, decades[decade]) for decade in (1910, 1920, 1930)]


def test_tags_are_the_same_when_keys_hold_them(seeded, tmp_path):
    corpus, space = seeded[0], seeded[0].build(tmp_path, pos=True)
    for query in ("saw_NOUN", "saw_verb", "*_ADJ war", "crash_VERB|c*s_NOUN of"):
        assert shown(space.concordance(query)) == shown(seeded[1].concordance(query)) != []
    assert space.occurrences("*_*N") == sum(token.tag.endswith("N") for token in corpus.tokens)


def test_a_tilde_takes_the_nearest_words_too(seeded):
    corpus, space = seeded
    lemmas = {"crisis", *dict(space.neighbours("crisis", 10))}
    hits = [hit for hit in corpus.hits("* of") if hit[2][0].lemma in lemmas]
    assert shown(space.concordance("~crises of")) == expected(hits) != expected(corpus.hits("* of"))


@pytest.mark.parametrize("sort", ["left", "right", "match", "party", "year"])
@pytest.mark.parametrize("query", ["of", "c* *"])
def test_hits_are_sorted(seeded, query, sort):
    def key(hit):
        sides = {"left": hit[1][::-1], "match": hit[2], "right": hit[3]}
        if sort not in sides:
            return corpus.fields[hit[0]][sort]
        return [unicodedata.normalize("NFD", token.form.lower()) for token in sides[sort]]

    corpus, space = seeded
    hits = expected(sorted(corpus.hits(query), key=key))
    assert shown(space.concordance(query, sort=sort)) == hits
    assert shown(space.concordance(query, 7, sort=sort, skip=5)) == hits[5:12]


def test_a_sample_is_seeded_and_drawn_from_all_the_hits(seeded):
    space = seeded[1]
    every, sample = space.concordance("of"), space.concordance("of", sample=30)
    assert (
        sample == space.concordance("of", sample=30) != space.concordance("of", sample=30, seed=1)
    )
    rest = iter(every)
    assert all(hit in rest for hit in sample)
    assert len(sample) == 30 and sample[-1].document["number"] > 90
    assert space.concordance("of", sample=10**6) == every


@pytest.mark.parametrize(
    ("query", "place", "remedy"),
    [
        ("crisis|", 8, "a word is missing"),
        ("a || b", 4, "a word is missing"),
        ("of ~", 5, "a word is missing"),
        ("a~b", 2, "before one whole word"),
        ("~eco*", 5, "before one whole word"),
        ("war\\", 4, "backslash"),
        ("wom?n", 4, "no meaning"),
        ("gr[ae]y", 3, "no meaning"),
        ("a + of", 3, "no meaning"),
        ("(a of|war)", 1, "no meaning"),
        ("econom.*", 1, "punctuation"),
        ("cold-war|war", 1, "2 words"),
        ("a war_NN", 6, "tags are ADJ, ADP"),
        ("a* " * 51, 151, "50 words"),
    ],
)
def test_a_query_that_cannot_be_read_is_pointed_at(seeded, query, place, remedy):
    outcome = run("occurrences", seeded[1].parts.name, query)
    assert_one_message(*outcome, f"at character {place},", "▶", remedy)


def test_no_string_gives_a_traceback(seeded):
    rng, refused = random.Random(0), 0
    for _ in range(400):
        query = "".join(
            rng.choices([*"*|~\\_ ?-'.\0\ud800", "a", "of", "NOUN"], k=rng.randint(0, 6))
        )
        try:
            assert seeded[1].occurrences(query) == len(seeded[1].concordance(query, sample=10**4))
        except PhrasespaceError:
            refused += 1
    assert 50 < refused < 350


def test_a_backslash_makes_a_sign_a_letter(tmp_path):
    space = build(texts=["a * b a|b ~a x_NOUN ab"], out=tmp_path / "s", pretokenised=True, **SMALL)
    found = {r"\*": "*", r"a\|b": "a|b", r"\~a": "~a", "*_NOUN": "x_NOUN", r"a\|*": "a|b"}
    assert {it: "+".join(hit.match for hit in space.concordance(it)) for it in found} == found
    assert space.norms({"w": ["*"]}, ["w"])["w_frequency"] == [1]  # a stimulus is no query


def test_ordinary_text_is_still_a_query(tmp_path):
    text = "Who? A well-known snake_case in C++, isn't it (really)?"
    space = build(texts=[text], out=tmp_path / "s", **SMALL)
    assert [space.occurrences(it) for it in (text[5:], "who?", "well-kn*", "C++ | who")] == [
        1,
        1,
        1,
        2,
    ]
    with pytest.raises(PhrasespaceError, match="has no tags"):
        space.occurrences("snake_NOUN")


def test_the_command_writes_hits_with_their_fields(seeded, tmp_path):
    space = seeded[1]
    command = ["concordance", space.parts.name, "econom* *", "--sort", "right"]
    hits = space.concordance("econom* *", sort="right", where="party = whig")
    for name, read in {"a.csv": pd.read_csv, "a.xlsx": pd.read_excel}.items():
        run(*command, "--where", "party = whig", "-o", tmp_path / name, status=0)
        table = read(tmp_path / name)
        assert table["match"].tolist() == [hit.match for hit in hits] and len(hits) > 20
        assert table["year"].tolist() == [hit.document["year"] for hit in hits]
    assert len(json.loads(run(*command, "--sample", 25, "--json").out)) == 25
    outcome = run(*command)
    assert len(outcome.out.splitlines()) == 20 and "first 20" in outcome.err
    assert "Did you mean 'crisis'" in run("concordance", space.parts.name, "crisiss").err
    assert_one_message(*run(*command[:-1], "rihgt"), "left, right, match or a field")
