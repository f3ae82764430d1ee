"""Scoring spaces and methods against human judgements."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from corpora.datasets import (
    AVERAGED,
    DATASETS,
    Pairs,
    cache_folder,
    expand,
    fetch,
    files_in,
    find_name,
    load_all,
    read_pairs,
)
from corpora.datasets.queries import read_qrels, read_queries
from corpora.errors import AnyPath, InputError
from corpora.files import new_file
from corpora.log import log
from corpora.store.layout import require_harmless
from vectors.evaluation.results import score_systems
from vectors.evaluation.retrieval import score_retrieval
from vectors.evaluation.scoreboard import Format, Scoreboard, choose_format
from vectors.evaluation.systems import (
    System,
    describe,
    is_tuned,
    sentence_model_system,
    systems_of,
    with_words_as_texts,
)
from vectors.formats.description import source_files
from vectors.parts import Parts
from vectors.space import Space, parts_of

KINDS = ("words", "sentences")
_MOST_RESAMPLES = 100_000


def evaluate(
    spaces: Space | AnyPath | Iterable[Space | AnyPath],
    datasets: AnyPath | Iterable[AnyPath] = (),
    *,
    methods: str | Iterable[str] = (),
    views: str | Iterable[str] = (),
    all_pairs: bool = False,
    sentence_model: str | None = None,
    data: AnyPath | None = None,
    mean: bool = False,
    resamples: int = 1000,
    seed: int = 0,
    pairs: AnyPath | Iterable[AnyPath] = (),
    gold: AnyPath | None = None,
    columns: Sequence[str | int] | None = None,
    kind: Literal["words", "sentences"] | None = None,
    queries: AnyPath | Mapping[Any, str] | None = None,
    qrels: AnyPath | Mapping[Any, Mapping[Any, float]] | None = None,
    id_field: str | None = None,
    encoding: str | None = None,
    out: AnyPath | None = None,
    format: Format | None = None,
    force: bool = False,
) -> Scoreboard:
    """Score spaces against human judgements: a dict for each set, space and method.

    The list prints as a table, and its `comparisons` test each result against its set's first.

    Args:
        spaces: A space or its path, or several.
        datasets: Sets, groups, or files of pairs. By default "all", or only your own files.
        methods: For phrases and sentences, such as "sum:max_n=2". By default each space's own.
        views: For words: "projected" (the default), "weighted" or "counts".
        all_pairs: Score word sets by the methods too, over every pair, known or not.
        sentence_model: The name or folder of a sentence-transformers model to score as well.
        data: A folder that `fetch_data` filled. Without it, sets are downloaded once.
        mean: Add the mean of the chosen sets of each kind.
        resamples: Of the bootstrap; 0 for no intervals and no p-values.
        seed: Of the bootstrap.
        pairs: Your own files, with two texts and a score on each row.
        gold: The scores of one such file, line for line, if they are kept apart.
        columns: The two texts and the score in those files, by header or by number from 1.
        kind: Whether those files hold "words" or "sentences". By default as the texts look.
        queries: A file of queries for `retrieve`, or a dict of their texts by id.
        qrels: A file of their relevance judgements, or a dict such as {"q1": {"d7": 2}}.
        id_field: The field by which those name a document. By default the one that fits.
        encoding: Of your own files, where they are not Unicode.
        out: A file to write the results to.
        format: Of `out`: "text", "json" or "csv". By default as its suffix says.
        force: Replace `out` if it exists.

    Example:
        >>> print(evaluate(["wiki", "glove.txt"], "words"))
        >>> pandas.DataFrame(evaluate(space, "sts", methods=["lex", "subspace"]))
        >>> evaluate(space, queries="queries.tsv", qrels="qrels.txt")[0]["ndcg_at_10"]
    """
    if not 0 <= resamples <= _MOST_RESAMPLES or seed < 0:
        raise InputError(f"Give --resamples from 0 to {_MOST_RESAMPLES}, and --seed of 0 or more.")
    if all_pairs and views:
        raise InputError("--all-pairs scores words by --methods. Leave out --views.")
    searches = queries is not None
    if searches != (qrels is not None) or (id_field and not searches):
        raise InputError("To score retrieval, give both --queries FILE and --qrels FILE.")
    sources = _distinct(s if isinstance(s, Space) else Path(s) for s in _distinct(spaces))
    if not sources:
        raise InputError("There is nothing to evaluate. Give a space or a vector file.")
    named, methods, views = [*map(str, _distinct(datasets))], _distinct(methods), _distinct(views)
    files = _distinct([*map(str, _distinct(pairs)), *filter(_is_file, named)])
    asked = [name for name in named if name not in files] or ([] if files or searches else ["all"])
    format, folder = choose_format(format, out), None if data is None else Path(data)
    judgements = [each for each in (gold, queries, qrels) if isinstance(each, str | PathLike)]
    require_harmless([out], [*vector_files(sources), *files, *judgements, *files_in(folder)])

    # Opened first, so that a file that cannot be written is refused before the work.
    with new_file(out, force) if out else nullcontext() as file:
        names = expand(*asked)
        own = _read_own(files, gold, columns, kind, encoding if files or not searches else None)
        opened = [parts_of(source) for source in sources]
        systems = [system for rows in opened for system in systems_of(rows, views, methods)]
        systems += [sentence_model_system(sentence_model)] if sentence_model else []
        systems = with_words_as_texts(systems) if all_pairs else systems
        sets, notes = _scorable([*load_all(names, folder), *own], systems)
        notes += [note for each in own for note in each.notes]
        retrieval = {}
        # First, as a mismatch of ids should not wait for the other sets.
        if queries is not None and qrels is not None:
            name = "queries" if isinstance(queries, Mapping) else str(queries)
            read = read_queries(queries, encoding), read_qrels(qrels, encoding)
            retrieval[name], more = score_retrieval(opened, name, *read, id_field, resamples, seed)
            notes += more
            if not sets and (methods or views or sentence_model):
                notes.append("Queries are scored by retrieve alone, whatever else is named.")
        means = _means(asked, sets, mean)
        evaluation = score_systems(systems, sets, means, resamples, seed)
        evaluation.results.update(retrieval)
        scoreboard = Scoreboard(
            evaluation,
            [describe(rows) for rows in opened],
            notes + _notes(sets, opened, methods, all_pairs),
            {"means": means, "bootstrap": {"resamples": int(resamples), "seed": int(seed)}},
        )
        if file:
            # Without the mark, Excel misreads names beyond ASCII.
            file.write("\ufeff" * (format == "csv") + scoreboard.format(format))
    return scoreboard


def fetch_data(
    folder: AnyPath | None = None,
    datasets: str | Iterable[str] | None = None,
    *,
    dry_run: bool = False,
    force: bool = False,
) -> list[dict[str, str]]:
    """Download evaluation sets, and return each one's `name`, `kind`, `credit` and `licence`.

    Args:
        folder: To give to `evaluate` and `reproduce` as `data`. By default your cache.
        datasets: Sets or groups. By default every set.
        dry_run: Only list the sets.
        force: Replace files that differ from the published ones. In the cache they always are.

    Example:
        >>> fetch_data("eval-data", "words")
        >>> evaluate("wiki", "words", data="eval-data")
    """
    names = expand(*_distinct(datasets or DATASETS))
    if not dry_run:
        place = Path(folder or cache_folder())
        count = fetch(names, place, force or not folder)
        log.info(
            f"Sets in {place}, checked by SHA-256: {len(names)}. Files downloaded now: {count}."
        )
    shown = ("name", "kind", "credit", "licence")
    return [{key: getattr(DATASETS[name], key) for key in shown} for name in names]


def vector_files(spaces: Iterable[Space | AnyPath]) -> list[Path]:
    """The files that these spaces are read from, which no output may replace."""
    paths = (each.parts.name if isinstance(each, Space) else Path(each) for each in spaces)
    return [file for path in paths for file in source_files(path)]


def _distinct(given: Any) -> list[Any]:
    """One thing or several, as a list without repeats."""
    return [given] if isinstance(given, str | PathLike | Space) else list(dict.fromkeys(given))


def _is_file(name: str) -> bool:
    return Path(name).exists() and not Path(name).is_dir()


def _read_own(
    files: Sequence[str],
    gold: AnyPath | None,
    columns: Sequence[str | int] | None,
    kind: str | None,
    encoding: str | None,
) -> list[Pairs]:
    if gold and len(files) != 1:
        raise InputError("--gold holds the scores of one file. Give exactly one --pairs FILE.")
    if not files and (columns or kind or encoding):
        raise InputError("--columns, --kind and --encoding describe a file. Add --pairs FILE.")
    if kind and kind not in KINDS:
        raise InputError(f"There is no kind {kind!r}. Choose {' or '.join(KINDS)}.")
    headers, scores = [*map(str, columns)] if columns else None, Path(gold) if gold else None
    own = []
    for file in files:
        pairs = read_pairs(file, scored=True, columns=headers, gold_file=scores, encoding=encoding)
        name = f"./{file}" if find_name(file) == file else file
        own.append(replace(pairs, name=name, kind=kind or pairs.kind))
    return own


def _scorable(sets: list[Pairs], systems: Sequence[System]) -> tuple[list[Pairs], list[str]]:
    """The sets that some system can score, and a note on any that is left out."""
    kinds = {kind for system in systems for kind in system.kinds}
    lost = [pairs for pairs in sets if pairs.kind not in kinds]
    if any(pairs.kind != "compounds" for pairs in lost):
        raise InputError(
            f"A {systems[0].method} baseline has no word vectors. Give --datasets sentences."
        )
    notes = [f"{pairs.name} needs a built space, to count its compounds in." for pairs in lost]
    if lost and lost == sets:
        raise InputError(f"{notes[0]} Give one, or choose other --datasets.")
    return [pairs for pairs in sets if pairs not in lost], notes


def _means(asked: Sequence[str], sets: Sequence[Pairs], by_kind: bool) -> dict[str, Sequence[str]]:
    """The means that the literature gives, wherever all their sets are there."""
    groups = ["sts", "sts2016", *(find_name(name) or name for name in asked)]
    chosen = {pairs.name for pairs in sets}
    means: dict[str, Sequence[str]] = {
        f"{group} mean": AVERAGED[group]
        for group in groups
        if group in AVERAGED and chosen.issuperset(AVERAGED[group])
    }
    for kind in ("words", "phrases", "sentences") if by_kind else ():
        if len(members := [pairs.name for pairs in sets if pairs.kind == kind]) > 1:
            means[f"{kind} mean"] = members
    return means


def _notes(
    sets: Sequence[Pairs], spaces: Sequence[Parts], methods: Sequence[str], all_pairs: bool
) -> list[str]:
    kinds, notes = {pairs.kind for pairs in sets}, []
    shared = " in any space" if len(spaces) > 1 else ""
    if "words" in kinds and all_pairs:
        notes.append("Word sets keep all pairs, and their words are compared as texts.")
    elif "words" in kinds:
        notes.append(f"Word sets leave out the pairs with a word that is unknown{shared}.")
    if kinds == {"words"} and methods and not all_pairs:
        notes.append("Words are compared by cosine: --methods applies to them with --all-pairs.")
    if kinds & {"phrases", "sentences", "properties"}:
        notes.append("Phrase and sentence sets keep all pairs; a text with no known word scores 0.")
    if "compounds" in kinds:
        notes.append(f"Compounds that have no vector of their own{shared} are left out.")
    if "analogies" in kinds:
        notes.append(
            f"Analogies leave out questions with an unknown word, or two of one lemma{shared}."
        )
    tuned = [each.name for each in sets if each.name in DATASETS and DATASETS[each.name].tuned_on]
    # Word sets are scored by no method, unless over all pairs.
    own = [rows.methods.scores for rows in spaces if all_pairs or kinds != {"words"}]
    if tuned and any(is_tuned(rows.settings, methods or own) for rows in spaces):
        notes.append(f"Not held out for the preset best or its methods: {', '.join(tuned)}.")
    return notes
