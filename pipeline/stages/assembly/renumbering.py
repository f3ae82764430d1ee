"""The lexicon of the kept documents, and the way to it from each source's.

After `add` or `remove`, a lemma that was in doubt is settled again, as a fresh build would.
"""

from collections import Counter
from pathlib import Path

import numpy as np

from corpora.errors import InputError
from corpora.store.arrays import StageFiles, map_array, save_arrays
from corpora.store.lexicon import LEXICON_STEP, save_pairs
from corpora.store.strings import StringTable
from corpora.text.annotations import require_few
from corpora.text.packed import offsets_of
from pipeline.stages.assembly.choosing import shard_count
from pipeline.stages.base import Job, Result
from pipeline.stages.tokenise.words import save_analysis, save_merged

_SETTLED_WORDS, _DOUBTED_WORDS = 400_000, 100_000  # in a unit


def first_words(job: Job) -> np.ndarray:
    """Where each source's words start, when all are numbered end to end."""
    return offsets_of([len(source.lexicon.word_lemmas) for source in job.sources()])


def tally(job: Job, _: int, out: Path) -> Result:
    """`words` are those that are met, a part at a time, and `places` lead from all to them."""
    from corpora.text.lexicon import cues_of_doubts
    from corpora.text.spilled import Room

    room, firsts = Room(job.folder()), first_words(job).tolist()
    counts, kinds = room.zeros(firsts[-1], np.int64), room.zeros(firsts[-1], np.int32)
    for folder in (job.output("copy", index) for index in range(shard_count(job))):
        np.add.at(counts, map_array(folder, "words"), map_array(folder, "counts"))
    sources = job.sources()
    for at, source in enumerate(sources):
        doubts = (cues_of_doubts(source.lexicon.word_cases) >= 0) & bool(job.revision)
        kinds[firsts[at] : firsts[at + 1]] = 2 * at + doubts
    unmet = 2 * len(sources)
    order, starts = room.order(len(kinds), lambda span: np.where(counts[span], kinds[span], unmet))
    words, parts = order[: np.count_nonzero(counts)], []
    if not len(words):
        raise InputError("The documents that would be left hold no word. Keep more of them.")
    for start, stop in zip(starts[:-1].tolist(), starts[1:].tolist(), strict=True):
        at, is_doubted = divmod(int(kinds[order[start]]), 2)
        step = _DOUBTED_WORDS if is_doubted else _SETTLED_WORDS
        cuts = range(start, min(stop, len(words)), step)
        parts += [[at, is_doubted, cut, min(cut + step, stop)] for cut in cuts]
    places = room.zeros(len(counts), np.int32)
    for span in room.spans(len(words)):
        places[words[span]] = np.arange(span.start, span.stop)
    save_arrays(out, words=words, counts=room.picked(counts, words), places=places)
    return {"parts": parts}


def part_count(job: Job) -> int:
    return len(job.result("tally")["parts"])


def analyse(job: Job, index: int, out: Path) -> None:
    from corpora.text.lemmas import CaseCue
    from corpora.text.lexicon import Analysis, cues_of_doubts

    at, is_doubted, start, stop = job.result("tally")["parts"][index]
    source = job.sources()[at]
    words, counts = (map_array(job.output("tally"), it)[start:stop] for it in ("words", "counts"))
    lexicon, words = source.lexicon, words - first_words(job)[at]
    forms = lexicon.forms.packed.take(lexicon.word_forms[words])
    lemmas, cases = (
        lexicon.lemmas.packed.take(lexicon.word_lemmas[words]),
        lexicon.word_cases[words],
    )
    if not is_doubted:
        none = np.zeros(0, np.int64)
        save_analysis(out, Analysis(forms, lemmas, counts, cases, none, none * 1.0, none > 0))
        return
    from corpora.text.pieces import analyse_words

    tagging = source.analyser.tagging
    tags = [it.removeprefix(tagging.plain(it)) if tagging else "" for it in lemmas.tolist()]
    cues = map(list(CaseCue).__getitem__, cues_of_doubts(cases).tolist())
    read = zip(forms.tolist(), cues, [""] * len(tags), tags, strict=True)
    save_analysis(out, analyse_words(read, counts, lexicon.rules))


def number_all(job: Job, _: int, out: Path) -> Result:
    save_merged(job, [job.output("analyse", index) for index in range(part_count(job))], out)
    lexicons = [source.lexicon for source in job.sources()]
    save_pairs(out, "own_lemmas", lexicons[0].rules.lemmas)
    forms, counts = (
        StringTable(StageFiles(out.parent), out.name, "forms"),
        Counter[tuple[str, str]](),
    )
    for row in (row for lexicon in lexicons for row in lexicon.pairs("contractions")):
        if len(row) == 3 and row[2].isdecimal() and all(it in forms for it in row[1].split()):
            counts[row[0], row[1]] += int(row[2])
    rising = sorted(counts.items(), key=lambda item: item[1])
    save_pairs(out, "contractions", ([*pair, str(count)] for pair, count in rising))
    names = {}
    for kind in ("tags", "relations"):
        names[kind] = sorted({"", *(name for each in lexicons for name in getattr(each, kind))})
        require_few(len(names[kind]) - 1, kind)
    return names


def new_words(job: Job, words: np.ndarray) -> np.ndarray:
    """From the numbering of all sources' words."""
    places = map_array(job.output("tally"), "places")
    return map_array(job.output(LEXICON_STEP), "analysed_words")[places[words]]
