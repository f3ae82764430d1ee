"""What the two papers print: their figures, and their names for the sets and the methods."""

from corpora.datasets import AVERAGED, GROUPS

POLAJNAR = "Polajnar, Rimell and Clark (LREC 2014)"
POLAJNAR_TITLE = "Evaluation of Simple Distributional Compositional Operations on Longer Texts"
POLAJNAR_TOKENS = 450_000_000
POLAJNAR_SETTINGS = {
    "contexts": 10_000,
    "skip_top": 25,
    "min_count": 51,
    "max_n": 4,
    "window": 0,
    "weighting": "ttest",
    "projection": "random",
    "dim": 4096,
}

# Table 1a, Spearman, by view: tTest, and tTest with random indexing.
WORD_SETS = ("ws353", "men")
WORDS = {
    "weighted": {"ws353": 0.60, "men": 0.68},
    "projected": {"ws353": 0.60, "men": 0.67},
}
ORIGINAL_WORDS = {"ws353": 0.42}

# Table 1b, Spearman.
PHRASE_SETS = GROUPS["ml2010"]
PHRASES = {
    method: dict(zip(PHRASE_SETS, figures, strict=True))
    for method, figures in {
        "prod": (0.32, 0.30, 0.39, 0.31),
        "sum": (0.38, 0.33, 0.47, 0.29),
        "pconv": (0.29, 0.29, 0.30, 0.29),
        "conv": (0.30, 0.33, 0.36, 0.23),
        "bigram": (0.31, 0.24, 0.46, 0.40),
    }.items()
}
# "ML Original", as printed. Mitchell and Lapata convolved their vectors without projecting them.
UNPROJECTED = "conv-unprojected"
ORIGINAL_PHRASES = {
    method: dict(zip(PHRASE_SETS[1:], figures, strict=True))
    for method, figures in {
        "prod": (0.46, 0.49, 0.37),
        "sum": (0.36, 0.39, 0.30),
        UNPROJECTED: (0.09, 0.05, 0.10),
    }.items()
}
# An n-gram that occurs no more often has no vector in the paper.
RARE = 50

# Table 2: the best Spearman, and the maxN that gave it.
SENTENCE_SETS = ("msrpar", "smt")
SENTENCES: dict[str, dict[str, tuple[float, int | None]]] = {
    "prod": {"msrpar": (0.21, 2), "smt": (0.31, 4)},
    "sum": {"msrpar": (0.23, 1), "smt": (0.38, 4)},
    "pconv": {"msrpar": (0.10, 2), "smt": (0.25, 3)},
    "conv": {"msrpar": (0.16, 3), "smt": (0.29, 4)},
    "lex": {"msrpar": (0.38, None), "smt": (0.46, None)},
}
ZERO_SHARES = (0.30, 0.60)

# Figure 1 scores this many of the shortest pairs, then this many more at a time.
FIRST_PAIRS, STEP_PAIRS = 100, 50
CROSSOVER = 10

MU = "Mu, Bhat and Viswanath (ACL 2017)"
MU_TITLE = "Representing Sentences as Low-Rank Subspaces"
MU_CORPUS = "Toronto Book Corpus"

# Table 1, Pearson × 100, in the order of STS_SETS.
STS_SETS = AVERAGED["sts"]
STS_MEAN = "sts mean"
NETWORKS, WORD_MODELS = ("skip-thought", "siamese-cbow", "doc2vec"), ("glove", "skip-gram")
_STS_COLUMNS = (
    *NETWORKS,
    *("glove average", "glove subspace", "skip-gram average", "skip-gram subspace"),
)
_STS_ROWS = (
    (5.60, 43.79, 14.85, 46.18, 40.74, 16.82, 35.71),  # 2012 MSRpar
    (58.07, 45.22, 19.82, 63.75, 73.90, 58.28, 63.19),  # 2012 MSRvid
    (60.45, 64.44, 35.73, 56.72, 63.21, 42.22, 58.43),  # 2012 OnWN
    (42.03, 45.03, 36.18, 52.51, 45.83, 37.99, 45.35),  # 2012 SMTeuroparl
    (39.11, 39.02, 52.78, 38.99, 45.73, 23.44, 37.73),  # 2012 SMTnews
    (31.24, 23.22, 51.07, 39.29, 41.03, 19.35, 26.43),  # 2013 FNWN
    (24.18, 49.85, 49.26, 52.48, 72.03, 58.30, 56.52),  # 2013 OnWN
    (38.61, 65.34, 28.90, 49.07, 66.13, 41.53, 62.84),  # 2013 headlines
    (48.82, 60.73, 60.84, 60.15, 76.28, 55.38, 67.13),  # 2014 OnWN
    (37.36, 40.82, 22.63, 22.75, 42.60, 32.87, 45.30),  # 2014 deft-forum
    (46.17, 59.13, 18.93, 62.91, 64.40, 38.72, 53.62),  # 2014 deft-news
    (40.31, 63.64, 24.31, 46.00, 62.42, 36.46, 61.44),  # 2014 headlines
    (42.57, 64.97, 39.92, 55.19, 73.38, 45.17, 71.84),  # 2014 images
    (51.38, 73.15, 33.56, 60.45, 74.29, 44.16, 73.87),  # 2014 tweet-news
    (27.84, 21.81, 28.59, 31.39, 69.50, 34.83, 57.62),  # 2015 answers-forums
    (26.61, 36.71, 11.14, 48.46, 63.43, 43.85, 59.01),  # 2015 answers-students
    (45.84, 47.69, 30.58, 44.73, 69.65, 49.24, 64.48),  # 2015 belief
    (12.48, 21.51, 22.64, 44.80, 65.67, 44.23, 68.02),  # 2015 headlines
    (21.00, 25.60, 34.14, 66.40, 80.12, 56.47, 70.53),  # 2015 images
)


def _with_mean(figures: tuple[float, ...]) -> dict[str, float]:
    column = {name: round(x / 100, 4) for name, x in zip(STS_SETS, figures, strict=True)}
    return column | {STS_MEAN: round(sum(column.values()) / len(column), 4)}


STS = dict(zip(_STS_COLUMNS, map(_with_mean, zip(*_STS_ROWS, strict=True)), strict=True))
# Its column l: the mean length of a sentence.
STS_LENGTHS = (
    *(17.70, 6.63, 7.57, 10.70, 11.72, 19.90, 7.17, 7.21),
    *(7.74, 8.38, 15.78, 7.43, 9.12, 10.03, 15.03, 10.44, 13.00, 7.50, 9.12),
)
GAIN_OVER_AVERAGES, GAIN_OVER_NETWORKS = 0.14, 0.15

# Figure 2: about this share of a sentence's energy lies in its top N directions.
ENERGY = {3: 0.70, 4: 0.80, 5: 0.90}

SETS = (*WORD_SETS, *PHRASE_SETS, *SENTENCE_SETS, *STS_SETS)
# What the report calls the space under test, beside the papers' names.
OWN, CLIPPED = "This space", "This space, clipped"
# What skip-thought's column states of its training record.
SIZES = {"dim": "dimensions", "units": "units", "words": "words", "sentences": "sentences"}
ORIGINAL_PRESET = "mitchell-lapata"
TO_GET_ORIGINAL = (
    f"Build Mitchell and Lapata’s space with `phrasespace build --from SPACE -o ml --preset "
    f"{ORIGINAL_PRESET}`, and add `--vectors ML=ml`."
)
TO_GET_VECTORS = (
    "Train GloVe and skip-gram with `phrasespace baseline SPACE --models glove,skip-gram`, and add "
    "`--baselines baselines`. Or add published ones, as in `--vectors GloVe=glove.txt`."
)
TO_GET_NETWORKS = (
    "Train networks and word vectors on one corpus, with `phrasespace baseline SPACE --models "
    f"{','.join(WORD_MODELS + NETWORKS)}`, and add `--baselines baselines`."
)
_SET_LABELS = {
    "ws353": "WS353",
    "men": "MEN",
    "ml2010-all": "All phrases",
    "ml2010-vo": "Verb–object",
    "ml2010-nn": "Noun–noun",
    "ml2010-an": "Adjective–noun",
    "msrpar": "MSRpar",
    "smt": "SMT",
    STS_MEAN: "Mean",
}
_METHODS = {
    "pconv": "pConv",
    UNPROJECTED: "Conv",
    "bigram": "The bigram’s own vector",
    "siamese-cbow": "Siamese CBOW",
    "doc2vec": "doc2vec",
    "glove": "GloVe",
}


def at_max_n(method: str, max_n: int) -> str:
    return method if max_n == 1 else f"{method}:max_n={max_n}"


def set_label(name: str) -> str:
    return _SET_LABELS.get(name) or name.removeprefix("sts").replace("-", " ", 1)


def method_label(space: str, method: str) -> str:
    name, _, max_n = method.partition(":max_n=")
    label = _METHODS.get(name, name.capitalize()) + (", clipped" if space == CLIPPED else "")
    return f"{label} (maxN {max_n})" if max_n else label
