"""Stage 2: choose the documents, the words that get rows, and the context words."""

from collections.abc import Iterator
from pathlib import Path

from corpora.errors import InputError
from corpora.store.arrays import save_arrays
from corpora.text import stop_words
from pipeline.settings import PRESETS, Settings, row_for
from pipeline.stages import assembly
from pipeline.stages.annotations import dependency_steps, require_contexts
from pipeline.stages.base import Job, Result, Stage, Step
from vectors.built import Built
from vectors.store.vocabulary import CHOOSE_STEP, choose_contexts, count_frequent, stop_lemmas

# Shares of the tokens. That of the word types is small in any large corpus.
_LEAST_COVERAGE, _GOOD_COVERAGE = 0.9, 0.95


def _choose(job: Job, _: int, out: Path) -> Result:
    settings, corpus = job.settings, job.built().corpus
    require_contexts(corpus, settings)
    lemmas, counts = corpus.lexicon.lemmas, corpus.lexicon.lemma_counts
    words = count_frequent(counts, settings.min_count)
    if not words:
        raise InputError(
            f"No word occurs {settings.min_count:,} times (--min-count). The corpus has "
            f"{corpus.statistics.tokens:,} tokens, and its most frequent word, "
            f"{lemmas[0]!r}, occurs {counts[0]:,} times. Lower --min-count."
        )
    listed = (
        stop_words(corpus.lexicon.rules.language)
        if settings.stopwords is None
        else settings.stopwords
    )
    stops = stop_lemmas(listed, corpus)
    barred = set() if settings.stop_contexts else stops
    contexts = choose_contexts(corpus, settings.skip_top, barred, settings.contexts)
    if not len(contexts):
        raise InputError(
            f"No context word is left: each of the corpus's {len(lemmas):,} different words "
            f"is a stop word or among the {settings.skip_top:,} most frequent (--skip-top). "
            "Lower --skip-top, or add --stopwords none."
        )
    save_arrays(out, contexts=contexts)
    return {"words": words, "stop_words": sorted(stops)}


def _coverage(built: Built) -> Iterator[str]:
    counts, words = built.corpus.lexicon.lemma_counts, built.vocabulary.word_count
    total = counts.sum()
    covered = counts[:words].sum() / total
    yield f"{covered:.1%} of tokens and {words / len(counts):.1%} of word types have a vector"
    if covered >= _GOOD_COVERAGE:
        return
    best = PRESETS["best"]
    usual = {**best.settings, **row_for(best.by_size, total)}["min_count"]
    for least in range(usual, 0, -1):
        share = counts[: max(count_frequent(counts, least), words)].sum() / total
        if share >= _LEAST_COVERAGE:
            break
    if covered < share:
        yield f"That is low: --min-count {least} would cover {share:.1%} of tokens."


def _steps(settings: Settings) -> list[Step]:
    return [Step(CHOOSE_STEP, _choose, keep=True), *dependency_steps(settings)]


STAGE = Stage(
    name="vocabulary",
    version=2,
    settings=(
        "where",
        "min_count",
        "contexts",
        "skip_top",
        "stopwords",
        "stop_contexts",
        "counts_dependencies",
    ),
    needs=("tokenise",),
    steps=_steps,
    first_steps=assembly.steps,
    reads_tokens=True,
    tally=lambda built: {"words": built.vocabulary.word_count},
    remarks=_coverage,
)
