"""The made-up corpus, and all that record.py asks the release about it."""

import random

TOPICS = [
    (
        "dog dogs cat cats mouse mice horse horses puppy children",
        "chased chases runs ran feeds fed watched",
        "small hungry brown",
        "farm, old barn, green field",
    ),
    (
        "king kings queen queens man men woman women soldier",
        "ruled rules met meets praised thanked",
        "wise proud older",
        "New York, United States, royal palace",
    ),
    (
        "piano pianos violin violins singer singers song band",
        "played plays heard hears joined leads",
        "loud sweet better",
        "concert hall, U.S. tour, café",
    ),
]
PATTERNS = [
    "The {quality} {one} {verb} the {other} in the {place}.",
    "A {one} {verb} {number} {other}, and didn't leave the {place}!",
    "Near the {place}, the {one}'s {quality} {other} {verb} a well-known {stranger}.",
    "Why has the {one} of the {place} {verb} their {other}?",
]
RARE = "Zebras seldom visit Lisbon. The purple giraffe met the king at 3.14 o'clock."


def corpus():
    draw, paragraphs = random.Random(0), [RARE]
    for _ in range(120):
        nouns, verbs, qualities, places = draw.choice(TOPICS)
        sentences = [
            draw.choice(PATTERNS).format(
                one=draw.choice(nouns.split()),
                other=draw.choice(nouns.split()),
                stranger=draw.choice(draw.choice(TOPICS)[0].split()),
                verb=draw.choice(verbs.split()),
                quality=draw.choice(qualities.split()),
                place=draw.choice(places.split(", ")),
                number=draw.choice(["two", "12", "1,000"]),
            )
            for _ in range(4)
        ]
        paragraphs.append(" ".join(sentences))
    return "\n".join(paragraphs) + "\n"


_SMALL = {"min_count": 15, "contexts": 12, "skip_top": 3, "dim": 8, "max_n": 2}
SPACES = {
    "paper": {"min_count": 10, "ngram_min_count": 25, "contexts": 30, "skip_top": 3, "dim": 24},
    "best": {"preset": "best", "min_count": 10, "ngram_min_count": 25, "dim": 12},
    "cased": {**_SMALL, "keep_case": True, "dedupe": True, "lines": "sentence"},
    "stemmed": {**_SMALL, "language": "fr", "lemmatiser": "snowball"},
    "pretokenised": {**_SMALL, "pretokenised": True},
}

# Each has a word with a vector. Around it: inflection, capitals, unseen words and punctuation.
TEXTS = [
    "The hungry DOGS chased three mice in the old barn.",
    "A puppy wasn't running; it’s watching the children's horses!",
    "Kings and Queens ruled New York (and the United States)...",
    "Women praised Gorbachev, the well-known soldier, 1,000 times",
    "The woman thanked Gorbachov's soldiers 12 times",
    "“Singers” played violins\u00a0at the Cafe\u0301 — on a U.S. tour, e.g. at 3.14 o'clock",
    "zebras and geese heard the ﬁne piano🎹 #song l'école Straße Ｂａｎｄ",
    "cat cat cat dog",
]
PAIRS = [*zip(TEXTS, TEXTS[1:], strict=False), (TEXTS[0], TEXTS[0]), ("dog", "Cats"), ("", "dog")]
KEYS = ["Dogs", "MICE", "women", "New York", "united states", "ran", "king's", "piano!"]
PHRASES = ["purple giraffes", "The Old Barn", "in the green field", "Zebras", "king piano moon"]
VIEWS = ("counts", "weighted", "projected")

OPERATORS = ("sum", "prod", "conv", "pconv")
COMPOSERS = [
    *((name, {}) for name in (*OPERATORS, "average", "subspace", "sif", "blend-sum")),
    *((name, {"max_n": n}) for name in OPERATORS for n in (2, 4)),
    ("average", {"drop_stop_words": True}),
    ("subspace", {"rank": 2}),
    *(("subspace", {name: True}) for name in ("centre", "divide_by_rank", "drop_stop_words")),
]
SCORERS = [*COMPOSERS, *((name, {}) for name in ("lex", "dynamax", "align", "blend"))]
# An option that a method does not take may be given its default, or None.
IDLE = {"max_n": 1, "rank": 4, "centre": False, "divide_by_rank": False, "drop_stop_words": False}


def call(member, *arguments, **keywords):
    return member, arguments, keywords


def by_named_methods():
    """What a vector file answers too."""
    yield from (call("keys"), call("__len__"), call("vectors", KEYS), call("vector", "Dogs"))
    yield from (call("__contains__", key) for key in [*KEYS, "zebra", "dog piano", 3])
    yield from (call("segment", text) for text in TEXTS)
    yield from (call("segment", TEXTS[2], max_n=n) for n in (1, 2, None))
    yield from (call("neighbours", key) for key in KEYS)
    for among in ("words", "ngrams", "all"):
        yield call("neighbours", "New York", 5, among)
        yield call("neighbours", text="Dogs", k=5, among=among, all_ngrams=True, method=None)
        for method in ("sum", "average", "sif"):
            yield call("neighbours", TEXTS[2], 5, among, method=method)
    yield from (call("neighbours", TEXTS[0], method=name) for name in ("conv", "pconv"))
    yield call("analogy", "Men", "kings", "woman")
    yield call("analogy", a="dog", b="old barn", c="Queens", k=3)
    for method, options in COMPOSERS:
        yield call("compose", [*TEXTS[:4], ""], method, **options)
    for method, options in SCORERS:
        yield call("similarities", PAIRS, method, **options)
        yield call("similarity", *PAIRS[3], method=method, **options)
        yield call("search", "The Queen's dogs", TEXTS, 3, method, **options)
    for method in (*OPERATORS, "average", "subspace"):
        yield call("similarity", "Gorbachev", "dog", method)
    for idle in (IDLE, dict.fromkeys(IDLE)):
        yield call("similarity", left=TEXTS[0], right=TEXTS[1], method="sif", **idle)
        yield call("similarities", pairs=PAIRS, method="sif", **idle)
        yield call("compose", texts=TEXTS[0], method="sif", **idle)
        yield call("search", query="dogs", texts=TEXTS, k=2, method="sif", **idle)


def of_any_space(keys):
    yield from (call("keys"), call("contexts"), call("settings"), call("counts"))
    yield from (call("vectors", keys, view) for view in VIEWS)
    yield from (call("frequency", key) for key in keys)
    yield from (call("segment", text, 1) for text in TEXTS)
    yield from (call("phrase_vectors", PHRASES, view) for view in VIEWS)
    yield from (call("similarities", PAIRS), call("compose", TEXTS))


def of_a_preset():
    yield from by_named_methods()
    yield from (call("frequency", key) for key in [*KEYS, "Zebras"])
    yield from (call("vector", key="New York", view=view) for view in VIEWS)
    yield from (call("top_contexts", key) for key in KEYS)
    yield from (call("top_contexts", key="dog", k=3), call("counts", keys=KEYS))
    yield from (call("phrase_vectors", PHRASES), call("compose", TEXTS[0]))
    yield from (call("similarity", *PAIRS[0]), call("search", "Queens", TEXTS * 2))
    yield from (call("neighbours", TEXTS[3], among=among) for among in ("words", "all"))


FILES = {
    "texts.txt": "\n".join(TEXTS) + "\n",
    "stimuli.csv": "prime,target\nDogs,mice\nNew York,purple giraffes\nZebras,the hungry cats\n",
    "ratings.csv": "dog,cat,9\nking,queen,8\npiano,horse,1\nman,woman,7\nsong,farm,2\n",
    "pairs.tsv": "".join(f"{a}\t{b}\t{n}\n" for n, (a, b) in enumerate(PAIRS[:-1])),
    "stop.txt": "the\ndog\n",
}


def valued_commands(space):
    """Their results are kept whole."""
    yield ["neighbours", space, "New York", "--among", "all", "--json"]
    yield ["contexts", space, "Dogs", "--json"]
    yield ["contexts", space, "Dogs", "--view", "counts", "-k", "3", "--json"]
    yield ["analogy", space, "man", "king", "woman", "--json"]
    yield ["similarity", space, *PAIRS[2], "--json"]
    yield ["similarity", space, *PAIRS[2], "--method", "prod", "--max-n", "2", "--json"]
    yield ["search", space, "texts.txt", "Queens", "--lines", "--json"]
    yield ["compose", space, "texts.txt", "--lines", "-o", f"{space}.npy"]
    yield ["compose", space, "pairs.tsv", "-o", f"{space}-scores.csv"]
    yield ["norms", space, "stimuli.csv", "--columns", "prime,target", "-o", f"{space}-norms.csv"]


_EVALUATE = ["evaluate", "paper", "best", "--pairs", "pairs.tsv", "--resamples", "20"]
# Only the keys or columns of their results are kept.
KEYED_COMMANDS = [
    ["info", "paper", "--json"],
    ["info", "paper.npz", "--json"],
    ["status", "paper", "--json"],
    ["verify", "paper", "--json"],
    ["extract", "texts.txt", "--jobs", "1", "-o", "extracted.jsonl"],
    [*_EVALUATE, "--json"],
    [*_EVALUATE, "-o", "evaluated.csv"],
    ["evaluate", "paper", "--pairs", "ratings.csv", "--resamples", "20", "--json"],
]

# Each pickle's space, whether it is given as a `Space`, and its other parameters.
MODELS = {
    "path": ("paper", False, {}),
    "space": ("best", True, {}),
    "options": ("paper", True, {"method": "pconv", "max_n": 2, "normalise": False}),
    "file": ("best.npz", False, {"method": "sif"}),
}

# Builds from another space. `tokens` was given no setting, so it shows every default.
DERIVED = [
    ("tokens", {}),
    ("tokens", {"preset": "best"}),
    ("tokens", {"projection": "svd"}),
    ("paper", {"min_count": 12, "until": "vocabulary"}),
    ("paper", {"contexts": 20, "until": "vocabulary"}),
    ("paper", {"skip_top": 0, "until": "vocabulary"}),
    ("paper", {"stop_contexts": True, "until": "vocabulary"}),
    ("paper", {"stopwords": "none", "until": "vocabulary"}),
    ("paper", {"stopwords": "stop.txt"}),
    ("paper", {"max_n": 2}),
    ("paper", {"ngram_min_count": 30}),
    ("paper", {"window": 2, "until": "count"}),
    ("paper", {"window": 3, "distance_weights": True, "directional": True}),
    ("paper", {"window": 2, "subsample": 0.01, "seed": 7}),
    ("paper", {"join": ["window=2,directional,weight=0.5", "window=1,subsample=0.01"]}),
    ("paper", {"weighting": "ttest-positive"}),
    ("paper", {"weighting": "ppmi", "smoothing": 0.5, "shift": 1.5}),
    ("paper", {"weighting": "lmi", "top_contexts": 5}),
    ("paper", {"weighting": "none", "until": "reweight"}),
    ("paper", {"dim": 16, "seed": 1}),
    ("paper", {"singular_power": 0.5, "svd_rounds": 3}),  # no effect on a random projection
    ("best", {"singular_power": 0.5}),
    ("best", {"svd_rounds": 3, "until": "project"}),
    ("best", {"smoothing": 0.75, "seed": 2}),
    ("best", {"window": 0}),
    ("best", {"distance_weights": False, "stop_contexts": False, "join": ["sentence"]}),
    ("best", {"projection": "random"}),
]
OF_DERIVED = [
    call("__len__"),
    call("vectors", ["the", "in the"], "counts"),
    call("vectors", ["the", "in the"], "weighted"),
    call("similarities", PAIRS, "average"),
]
