"""Every setting of a space, with its default and its help; and the presets."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from corpora.readers.inputs import ERROR_POLICIES, FORMAT_NAMES, LINE_MEANINGS
from corpora.text import LEMMATISERS
from pipeline.kinds import (
    CONDITION,
    LEMMA_LIST,
    NAME_PATTERN,
    SPLITTER,
    STOP_LIST,
    SWITCH,
    TEMPLATE_RULES,
    Kind,
    choice,
    number,
    option,
    text,
    texts,
    whole,
)
from vectors.counting import COLUMNS_OF, MOST_COLUMNS, WIDEST_WINDOW, ContextBlock, column_edges
from vectors.weighting import WEIGHTINGS, WeightingRule

_WINDOW = whole(0, WIDEST_WINDOW)
_SUBSAMPLE = number(0, 1)
MOST_JOINED = 4

_PARTS = {
    "window": _WINDOW,
    "distance_weights": SWITCH,
    "directional": SWITCH,
    "subsample": _SUBSAMPLE,
    "weight": number(0.001, 1000),
}

SVD_DIM = 300
USUAL_WINDOW = 5


def _parse_block(spec: str) -> tuple[ContextBlock, float]:
    """A block, written as `window=2,directional,weight=0.5`, and the factor on its weights."""
    values: dict[str, Any] = {}
    kinds = set()
    for part in spec.lower().split(","):
        name, _, value = part.strip().partition("=")
        name = name.strip().replace("-", "_")
        if name in COLUMNS_OF and not value:
            kinds.add(name)
            values |= {"window": 0} if name == "sentence" else {}
        elif name in _PARTS:
            values[name] = _PARTS[name].parse(value.strip() or "true")
        else:
            raise ValueError
    if len(kinds) > 1:
        raise ValueError
    weight, kind = values.pop("weight", 1.0), next(iter(kinds), "")
    if kind == "window":
        values.setdefault("window", USUAL_WINDOW)
    block = ContextBlock(**values, named="" if kind == "sentence" else kind)
    if replace(block, named="") != replace(block.normalised(0), named=""):
        raise ValueError
    return block.normalised(0), weight


def _parse_join(value: Any) -> tuple[str, ...]:
    specs = tuple(spec for spec in texts("").parse(value) if spec.lower() != "none")
    if len([_parse_block(spec) for spec in specs]) > MOST_JOINED:
        raise ValueError
    return specs


_JOIN = Kind(
    _parse_join,
    f"none, or up to {MOST_JOINED} blocks such as document, dependency, sentence,weight=0.5 or "
    "window=2,directional,distance-weights,subsample=1e-4",
    "BLOCK",
    repeatable=True,
)


# By a rising number of tokens: the settings that change for a corpus with fewer.
BySize = dict[int, dict[str, Any]]


def row_for(by_size: BySize, tokens: int) -> dict[str, Any]:
    return next((row for below, row in by_size.items() if tokens < below), {})


class Preset(NamedTuple):
    """`settings` are those that differ from the defaults, which are the paper's."""

    settings: dict[str, Any]
    by_size: BySize


# Builds are planned before the size is known, so no row may need more memory than the preset.
_SIZED = ("min_count", "ngram_min_count", "dim", "window", "subsample")
_SMALL_CORPORA = {
    100_000: (1, 3, 100, 10, 0.0),
    400_000: (2, 5, 100, 10, 0.0),
    1_000_000: (3, 5, 100, 10, 0.0),
    2_000_000: (5, 10, 100, 10, 0.0),
    4_000_000: (5, 10, 200, 10, 0.0),
    12_000_000: (10, 20, 300, 5, 1e-3),
    40_000_000: (20, 51, 500, 5, 1e-4),
}
_PAPER_THRESHOLDS: BySize = {
    # In so little text, the most frequent words may be all that there is to count.
    100_000: {"min_count": 1, "ngram_min_count": 3, "skip_top": 0},
    400_000: {"min_count": 2, "ngram_min_count": 5},
    1_000_000: {"min_count": 3, "ngram_min_count": 5},
    4_000_000: {"min_count": 5, "ngram_min_count": 10},
    10_000_000: {"min_count": 10, "ngram_min_count": 20},
}


PRESETS = {
    "paper": Preset({}, _PAPER_THRESHOLDS),
    "best": Preset(
        {
            "min_count": 20,
            "ngram_min_count": 51,
            "contexts": 30_000,
            "skip_top": 0,
            "stop_contexts": True,
            "window": 5,
            "distance_weights": True,
            "subsample": 1e-4,
            "weighting": "root-cca",
            "smoothing": 1.0,
            "projection": "svd",
            "dim": 800,
            "singular_power": 0.25,
            "svd_rounds": 5,
        },
        {below: dict(zip(_SIZED, row, strict=True)) for below, row in _SMALL_CORPORA.items()},
    ),
    "mitchell-lapata": Preset(
        {"contexts": 2000, "skip_top": 0, "max_n": 1, "window": 5, "weighting": "ratio"},
        {},
    ),
}


@dataclass(frozen=True)
class Settings:
    """What decides the space."""

    preset: str = option(
        "paper",
        choice(*PRESETS),
        "presets",
        "the defaults to start from; paper and best suit theirs to the corpus's size",
    )

    format: str | None = option(
        None, choice(*FORMAT_NAMES), "input", "of the inputs; by default told from their content"
    )
    text_fields: tuple[str, ...] = option(
        (), texts("NAME"), "input", "a field or column that holds the text", flag="text-field"
    )
    name_fields: str | None = option(
        None, NAME_PATTERN, "input", 'take fields from the names of files, as in "{year}_{author}"'
    )
    lines: str = option(
        "paragraph",
        choice(*LINE_MEANINGS),
        "input",
        "what a line of plain text is",
    )
    encoding: str | None = option(None, text("NAME"), "input", "of files that are not Unicode")
    on_error: str = option("stop", choice(*ERROR_POLICIES), "input", "what to do at bad input")
    pretokenised: bool = option(
        False, SWITCH, "input", "one sentence a line, tokens between spaces, taken as they are"
    )
    verbatim: bool = option(
        False, SWITCH, "input", "do not join wrapped lines, or take out markup and boilerplate"
    )
    templates: tuple[str, ...] = option(
        (), TEMPLATE_RULES, "input", "rules for a wiki's templates, such as: unit = {1} {2}"
    )
    dedupe: bool = option(False, SWITCH, "input", "drop repeated paragraphs")
    no_text: bool = option(False, SWITCH, "input", "do not store the text, which concordances need")

    language: str | None = option(None, text("CODE"), "text", "by default told from the text")
    splitter: str | None = option(
        None, SPLITTER, "text", "what finds the words; by default the language's own, if it has one"
    )
    lemmatiser: str = option("simplemma", choice(*LEMMATISERS), "text", "none if --pretokenised")
    lemmas: tuple[tuple[str, str], ...] | None = option(
        None, LEMMA_LIST, "text", "rows of a form and its lemma, which overrule all"
    )
    keep_case: bool = option(False, SWITCH, "text", "do not fold case")
    pos: bool = option(False, SWITCH, "text", "keep the input's tags in keys, as in work_NOUN")
    stopwords: tuple[str, ...] | None = option(
        None, STOP_LIST, "text", "in place of the language's own list"
    )

    where: str | None = option(
        None, CONDITION, "vocabulary", 'use only the documents that meet it, such as "year>=1914"'
    )
    min_count: int = option(51, whole(1), "vocabulary", "the least frequency of a word with a row")
    contexts: int = option(10_000, whole(1, MOST_COLUMNS), "vocabulary", "how many context words")
    skip_top: int = option(25, whole(0), "vocabulary", "most frequent words that are no contexts")
    stop_contexts: bool = option(False, SWITCH, "vocabulary", "let stop words be contexts")
    max_n: int = option(4, whole(1, 4), "vocabulary", "the longest n-gram")
    ngram_min_count: int | None = option(
        None, whole(1), "vocabulary", "the least frequency of an n-gram; by default --min-count"
    )

    context_kind: str | None = option(
        None, choice(*COLUMNS_OF), "counting", "by default sentence, or with --window, window"
    )
    window: int = option(0, _WINDOW, "counting", "words on each side; 0 is the whole sentence")
    distance_weights: bool = option(False, SWITCH, "counting", "nearer words count more")
    directional: bool = option(False, SWITCH, "counting", "keep left and right contexts apart")
    subsample: float = option(0.0, _SUBSAMPLE, "counting", "thin out words above this share")
    join: tuple[str, ...] = option(
        (), _JOIN, "counting", "a further block of contexts, such as window=2,directional; or none"
    )

    weighting: str = option("ttest", choice(*WEIGHTINGS), "weighting", "of the counts")
    smoothing: float = option(
        0.75, number(0, 1), "weighting", "the power of context totals in ppmi and root-cca"
    )
    shift: float = option(1.0, number(1, 1e6), "weighting", "ppmi subtracts its logarithm")
    top_contexts: int = option(
        0, whole(0), "weighting", "keep each row's N largest positive weights; 0 keeps all"
    )

    projection: str = option("random", choice("random", "svd"), "projection", "to dense vectors")
    dim: int = option(4096, whole(1, 65_536), "projection", f"their length; {SVD_DIM} under svd")
    singular_power: float = option(
        1.0, number(0, 1), "projection", "svd scales by singular values to this power"
    )
    svd_rounds: int = option(6, whole(2, 50), "projection", "rounds of subspace iteration")
    seed: int = option(0, whole(0), "projection", "for projection and subsampling")

    # Stages name these in place of the settings behind them, so that a setting which has no
    # effect redoes nothing.

    @property
    def blocks(self) -> tuple[ContextBlock, ...]:
        first = ContextBlock(self.window, self.distance_weights, self.directional, self.subsample)
        first = replace(first, named=self.context_kind or "")
        blocks = [first, *(_parse_block(spec)[0] for spec in self.join)]
        return tuple(block.normalised(self.seed) for block in blocks)

    @property
    def weighting_rule(self) -> WeightingRule:
        block_weights = (1.0, *(_parse_block(spec)[1] for spec in self.join))
        return WeightingRule(
            self.weighting, self.smoothing, self.shift, self.top_contexts, block_weights
        )

    @property
    def svd_rule(self) -> tuple[float, int] | None:
        return (self.singular_power, self.svd_rounds) if self.projection == "svd" else None

    @property
    def most_columns(self) -> int:
        return column_edges(self.blocks, [self.contexts] * len(self.blocks))[-1]

    @property
    def counts_documents(self) -> bool:
        return any(block.kind == "document" for block in self.blocks)

    @property
    def counts_dependencies(self) -> bool:
        return any(block.kind == "dependency" for block in self.blocks)

    @property
    def ngram_threshold(self) -> int:
        return self.ngram_min_count or self.min_count
