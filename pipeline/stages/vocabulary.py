"""Stage 2: choose the words that get rows, and the context words."""

from pathlib import Path

from corpora.errors import InputError
from corpora.text import stop_words
from pipeline.stages.base import Job, Result, Stage, Step
from vectors.store.arrays import save_arrays
from vectors.store.vocabulary import CHOOSE_STEP, choose_contexts, count_frequent, stop_lemmas


def _choose(job: Job, _: int, out: Path) -> Result:
    settings, tokens = job.settings, job.parts().tokens
    words = count_frequent(tokens.lemma_counts, settings.min_count)
    if not words:
        raise InputError(
            f"No word occurs {settings.min_count:,} times (--min-count). The corpus has "
            f"{tokens.statistics.tokens:,} tokens, and its most frequent word, "
            f"{tokens.lemmas[0]!r}, occurs {tokens.lemma_counts[0]:,} times. Lower --min-count."
        )
    listed = stop_words(tokens.rules.language) if settings.stopwords is None else settings.stopwords
    stops = stop_lemmas(listed, tokens)
    barred = set() if settings.stop_contexts else stops
    contexts = choose_contexts(tokens, settings.skip_top, barred, settings.contexts)
    if not len(contexts):
        raise InputError(
            f"No context word is left: each of the corpus's {len(tokens.lemmas):,} different words "
            f"is a stop word or among the {settings.skip_top:,} most frequent (--skip-top). "
            "Lower --skip-top, or add --stopwords none."
        )
    save_arrays(out, contexts=contexts)
    return {"words": words, "stop_words": sorted(stops)}


STAGE = Stage(
    name="vocabulary",
    version=1,
    settings=("min_count", "contexts", "skip_top", "stopwords", "stop_contexts"),
    needs=("tokenise",),
    steps=lambda settings: [Step(CHOOSE_STEP, _choose, keep=True)],
    tally=lambda parts: {"words": parts.vocabulary.word_count},
)
