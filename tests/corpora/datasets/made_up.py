"""A data folder in the published layouts, filled with random pairs of the given words."""

import random
from pathlib import Path

from corpora.datasets import pins

WORDS = [f"{consonant}{vowel}x" for consonant in "bdgkmnprst" for vowel in "aeiou"]
PHRASE_TYPES = ("verbobjects", "compoundnouns", "adjectivenouns")


def write_sets(folder, words=WORDS, pairs=12):
    for file in pins():
        path = Path(folder, file)
        path.parent.mkdir(parents=True, exist_ok=True)
        generator = random.Random(file)
        # Enough for three points of a curve by length.
        count = 90 if "MSRpar" in file and "2012" in file else pairs
        header, row = _layout(file, generator, words)
        lines = [*header, *(row(number) for number in range(count))]
        path.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="")
    return Path(folder)


def _layout(file, generator, words):
    def some(count, separator="\t"):
        return separator.join(generator.sample(words, count))

    def score():
        return f"{generator.uniform(0, 5):.2f}"

    def sentences():
        shared = some(generator.randint(1, 3), " ")
        return "\t".join(f"{shared} {some(generator.randint(1, 6), ' ')}." for _ in range(2))

    def ratings(number):
        both = some(4, " ")
        kind = PHRASE_TYPES[number % 3]
        return "\n".join(f"p{p} {kind} 0 {both} {generator.randint(1, 7)}" for p in range(3))

    layouts = {
        ".gs.": ([], lambda _: score()),
        ".input.": ([], lambda _: sentences()),
        "analogy/": ([], lambda n: f"amazing\t{some(3)}" if n == 7 else some(4)),
        "reddy": ([], lambda _: f"{some(2)}\t1\t2\t{score()}"),
        "relpron/": ([], lambda n: f"SBJ {words[n // 3]}_N: {some(1)}_N that {some(2, '_V ')}_N "),
        "bird/": (["header"], lambda _: f"-\t{some(2, ' ')}\t{some(2, ' ')}\t-\t-\t-\t{score()}"),
        "gs2011/": (["header"], lambda _: f"p1 {some(4, ' ')} {generator.randint(1, 7)} LOW"),
        "multilingual/": (["Word1\tWord2\tScore"], lambda _: f"{some(2)}\t{score()}"),
        "semrel/": (
            ["ID,Text,Score"],
            lambda n: f'{n},"{sentences()}",{score()}'.replace("\t", "\n"),
        ),
        "men/": ([], lambda _: f"{some(2, '-n ')}-v {score()}"),
        "ml2010/": (["participant type group input"], ratings),
        "sick/": (
            ["id\tA\tB\tscore\tjudgment"],
            lambda n: f"{n}\t{sentences()}\t{score()}\tNEUTRAL",
        ),
        "simlex": (["word1\tword2\tPOS\tSimLex999"], lambda _: f"{some(2)}\tN\t{score()}"),
        "simverb": ([], lambda _: f"{some(2)}\tV\t{score()}\tNONE"),
        "stsbenchmark/": ([], lambda n: f"main\tfile\t2012\t{n}\t{score()}\t{sentences()}"),
        "wordsim": (["Word 1\tWord 2\tHuman (mean)"], lambda _: f"{some(2)}\t{score()}"),
        "": ([], lambda _: f"{some(2)}\t{score()}"),
    }
    return next(layout for mark, layout in layouts.items() if mark in file)
