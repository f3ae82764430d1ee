import hashlib

import pytest

from corpora.datasets import AVERAGED, DATASETS, GROUPS, expand, find_name, load, pins
from corpora.errors import InputError
from tests.corpora.datasets.made_up import write_sets


@pytest.fixture
def folder(tmp_path):
    return write_sets(tmp_path)


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("WordSim-353", "ws353"),
        ("SimLex-999", "simlex"),
        ("MEN dev", "men-dev"),
        ("Rare Words", "rw"),
        ("MTurk-771", "mturk771"),
        ("ML2010 verb-object", "ml2010-vo"),
        ("2012 MSRvid", "sts2012-MSRvid"),
        ("STS16", "sts2016"),
        ("STS Benchmark test", "stsb"),
        ("SICK-R", "sick"),
        ("BiRD test", "bird-test"),
        ("Grefenstette and Sadrzadeh", "gs2011"),
        ("SemRel 2024", "semrel"),
        ("German SimLex-999", "simlex-de"),
        ("wordsim353-italian", "ws353-it"),
        ("RU", "russian"),
        ("RELPRON dev", "tuning-relpron"),
        ("Reddy et al. 2011", "reddy"),
        ("Google analogies", "analogies"),
        ("google-semantic", "analogies-semantic"),
        ("banana", None),
    ],
)
def test_sets_are_found_as_people_write_them(written, name):
    assert find_name(written) == name


def test_every_name_finds_itself():
    assert [find_name(name) for name in (*DATASETS, *GROUPS)] == [*DATASETS, *GROUPS]


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean simlex"):
        expand("simlx")


def test_groups_give_each_set_once():
    assert len(AVERAGED["sts"]) == 19
    assert expand("sts2013", "sts2013-FNWN", "men") == [*AVERAGED["sts2013"], "men"]


def test_every_file_is_pinned():
    assert {file for dataset in DATASETS.values() for file in dataset.files} <= set(pins())


def test_verb_object_rows_are_put_in_reading_order_and_keep_every_rating(folder):
    (folder / "ml2010/phrase_similarity_ratings.txt").write_text(
        "participant type group input\n"
        "p1 verbobjects 0 tea drink bread eat 5\n"
        "p1 adjectivenouns 0 hot tea cold day 1\n"
        "p2 verbobjects 0 tea drink bread eat 2\n"
    )
    pairs = load("ml2010-all", folder)
    assert pairs.pairs == [("drink tea", "eat bread"), ("hot tea", "cold day")]
    assert pairs.gold.tolist() == [3.5, 1]
    assert [each.tolist() for each in pairs.judgements()] == [[5, 1, 2], [0, 1, 0]]
    assert load("ml2010-an", folder).pairs == [("hot tea", "cold day")]


def write_semeval(folder, texts, gold):
    (folder / "sts2015/STS.input.belief.txt").write_text(texts)
    (folder / "sts2015/STS.gs.belief.txt").write_text(gold)


def test_unscored_pairs_are_dropped_after_aligning_and_quotes_are_text(folder):
    write_semeval(folder, 'a\tb\n"c\td\ne\tf"\n', "\n2\n3\n")
    pairs = load("sts2015-belief", folder)
    assert (pairs.pairs, pairs.gold.tolist()) == ([('"c', "d"), ("e", 'f"')], [2, 3])


@pytest.mark.parametrize(
    ("texts", "gold", "message"),
    [
        ("a\tb\nc\td\n", "1\n", r"gs.belief.txt ends at line 1, .* line 2"),
        ("a\tb\n", "1\n2\n", r"gs.belief.txt, line 2: a score with no pair"),
        ("a\tb\nc\td\n", "1\nx\n", r"gs.belief.txt, line 2: the score 'x'"),
        ("a\tb\nc\n", "1\n2\n", r"input.belief.txt, line 2: expected 2 fields"),
    ],
)
def test_a_damaged_set_gets_its_line_number(folder, texts, gold, message):
    write_semeval(folder, texts, gold)
    with pytest.raises(InputError, match=message):
        load("sts2015-belief", folder)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"combined.tab is missing.*--data"):
        load("ws353", tmp_path)


def test_a_tuning_set_leaves_out_test_pairs_in_either_order(folder):
    (folder / "simverb3500/SimVerb-3500.txt").write_text("go\tcome\tV\t2\nsee\tlook\tV\t8\n")
    (folder / "simlex999/SimLex-999.txt").write_text("header\ncome\tgo\tV\t2.4\n")
    assert load("tuning-simverb", folder).pairs == [("see", "look")]


def test_semrel_for_tuning_leaves_out_a_pair_with_one_test_sentence(folder):
    (folder / "semrel/eng_train.csv").write_text(
        'PairID,Text,Score\n1,"Dogs bark\nIt rains.",0.1\n2,"Yes, ""so"".\nNo.",0.5\n'
    )
    write_semeval(folder, "Cats purr.\tdogs bark!\n", "1\n")
    assert load("tuning-semrel", folder).pairs == [('Yes, "so".', "No.")]


def test_every_fifth_pair_of_bird_is_for_tuning(folder):
    whole, test, tuning = (
        load(name, folder).pairs for name in ("bird", "bird-test", "tuning-bird")
    )
    assert (tuning, test) == ([whole[4], whole[9]], whole[:4] + whole[5:9] + whole[10:])


def test_gs2011_swaps_the_verb(folder):
    (folder / "gs2011/GS2011data.txt").write_text("header\np1 draw child cat sketch 7 HIGH\n")
    assert load("gs2011", folder).pairs == [("child draw cat", "child sketch cat")]


@pytest.mark.slow
def test_the_real_sets_match_their_pins_and_published_sizes(shared_data):
    folder = shared_data / "eval"
    for file, pin in pins().items():
        assert hashlib.sha256((folder / file).read_bytes()).hexdigest() == pin.sha256, file
    sizes = {"ws353": 353, "men": 3000, "simlex": 999, "rg65": 65, "mturk771": 771, "rw": 2034}
    sizes |= {"simverb": 3500, "msrpar": 1500, "smt": 1193, "stsb": 1379, "sick": 4927}
    sizes |= {"sts2015-belief": 375, "sts2016-headlines": 249, "ml2010-vo": 108}
    sizes |= {"bird": 3345, "bird-test": 2676, "tuning-bird": 667, "gs2011": 199}
    sizes |= {"semrel": 5500, "tuning-semrel": 5254, "simlex-de": 999, "ws353-ru": 350}
    sizes |= {"relpron": 73 * 569, "tuning-relpron": 65 * 518, "reddy": 90}
    sizes |= {"analogies-all": 19544, "analogies-semantic": 8869, "analogies-syntactic": 10675}
    assert len(load("gs2011", folder).ratings) == 2500
    assert {name: len(load(name, folder)) for name in sizes} == sizes
    assert len(load("ml2010-all", folder).ratings) == 5832


@pytest.mark.slow
def test_no_real_test_set_shares_a_pair_with_the_tuning_sets(shared_data):
    def pairs(names):
        return {
            frozenset(pair) for name in names for pair in load(name, shared_data / "eval").pairs
        }

    # "bus, taxi" is German too, and Reddy rates "nest egg" for literality, not as a pair.
    held_out = {name for name, each in DATASETS.items() if not each.tuned_on}
    held_out -= {"simlex-de", "reddy"}
    assert pairs(GROUPS["tuning"]).isdisjoint(pairs(held_out))
