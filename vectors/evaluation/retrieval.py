"""Scoring `retrieve` against relevance judgements, by the measures of trec_eval."""

from collections.abc import Collection, Mapping, Sequence
from os.path import splitext

import numpy as np

from corpora.datasets.queries import plain_id
from corpora.errors import InputError
from corpora.files.csv_tables import plain_name
from corpora.search.retrieval import retrieve
from corpora.store.documents import Documents
from vectors.evaluation.results import Result, with_means
from vectors.parts import Parts

_MEASURES = ("ndcg_at_10", "mrr_at_10", "map_at_100", "recall_at_100")
_TOP, _DEPTH = 10, 100
_QUERIES_AT_ONCE = 256
_ID_FIELDS = ("id", "docid", "docno", "documentid", "corpusid", "pid", "inputnumber")
_FIRST_NUMBERS = {"number": 0, "position": 1}
_LEAST_MATCHED = 0.9


def score_retrieval(
    spaces: Sequence[Parts],
    name: str,
    queries: Mapping[str, str],
    qrels: Mapping[str, Mapping[str, float]],
    id_field: str | None,
    resamples: int,
    seed: int,
) -> tuple[list[Result], list[str]]:
    """A result for each space, over the queries that have a relevant document; and notes."""
    relevant = {query: {d: g for d, g in each.items() if g > 0} for query, each in qrels.items()}
    relevant = {query: gains for query, gains in relevant.items() if gains}
    if not relevant:
        raise InputError("The judgements have no grade above 0. Grade the relevant documents.")
    judged = [query for query in queries if query in relevant]
    if not judged:
        raise InputError(
            f"No query of {name} has a relevant document. Its ids are {_some(queries)}, and those "
            f"of the judgements {_some(relevant)}. Give both the same ids."
        )
    notes, results = [], []
    if len(judged) < len(queries):
        notes.append(f"Left out {len(queries) - len(judged):,} queries with no relevant document.")
    if absent := [query for query in relevant if query not in queries]:
        notes.append(f"{len(absent):,} judged queries are not in {name}: {_some(absent)}.")
    wanted = dict.fromkeys(document for query in judged for document in relevant[query])
    for rows in spaces:
        ids, note = _document_ids(rows, wanted, id_field)
        id_of = dict(
            zip(rows.require_corpus("--queries").documents.numbers.tolist(), ids, strict=True)
        )
        values, answered = [], 0
        for start in range(0, len(judged), _QUERIES_AT_ONCE):
            some = judged[start : start + _QUERIES_AT_ONCE]
            found = retrieve(
                rows.require_corpus("--queries"), [queries[query] for query in some], _DEPTH, False
            )
            for query, hits in zip(some, found, strict=True):
                # Passages that share an id are one document, at the rank of the first.
                ranking = dict.fromkeys(id_of[hit.document["number"]] for hit in hits)
                values.append(_measures(ranking, relevant[query]))
                answered += bool(hits)
        sizes = len(queries), len(judged), answered / len(judged)
        by_measure = dict(zip(_MEASURES, np.transpose(values), strict=True))
        result = Result(name, rows.name, "retrieve", *sizes, None, None)
        results.append(with_means(result, by_measure, resamples, seed))
        notes.append(note)
    return results, notes


def _measures(ranking: Collection[str], relevant: Mapping[str, float]) -> list[float]:
    gains = np.array([relevant.get(document, 0) for document in ranking])
    ranks, ideal = 1 + np.flatnonzero(gains), np.sort([*relevant.values()])[::-1]
    found, most = (x[:_TOP] @ (1 / np.log2(2 + np.arange(len(x[:_TOP])))) for x in (gains, ideal))
    first = 1 / ranks[0] if gains[:_TOP].any() else 0
    precisions = (1 + np.arange(len(ranks))) / ranks
    return [found / most, first, precisions.sum() / len(relevant), len(ranks) / len(relevant)]


def _document_ids(
    space: Parts, wanted: Collection[str], field: str | None
) -> tuple[list[str], str]:
    """What the judgements call each document of the corpus, and a note that says so."""
    documents = space.require_corpus("--queries").documents
    names = list(documents.field_types)
    if field:
        fields = [field if field == "position" else documents.require_field(field)]
    else:
        own = [name for name in names if plain_name(name) in _ID_FIELDS]
        # Where documents have ids, numbers would match by mere chance.
        fields = [*own, *(n for n in ("title", "file") if n in names), *["number"] * (not own)]
    choices = [(each, _values(documents, each)) for each in fields]
    choices += [(each, [splitext(id)[0] for id in ids]) for each, ids in choices if each == "file"]
    chosen, ids = min(choices, key=lambda choice: len(set(wanted).difference(choice[1])))
    known = set(ids)
    missing = [document for document in wanted if document not in known]
    matched = 1 - len(missing) / len(wanted)
    # A number that is out of range shows that the others are shifted too.
    if not matched or (not field and matched < (1 if chosen == "number" else _LEAST_MATCHED)):
        raise InputError(
            f"{len(missing):,} of the {len(wanted):,} relevant documents are not in {space.name}: "
            f"{_some(missing)}. Its documents' {chosen!r} runs {_some(ids)}. Give --id-field with "
            f"the field that the judgements use: one of {_some([*names, 'position'], 20)}."
        )
    note = f"Judgements name the documents of {space.name} by {chosen!r}."
    if chosen in _FIRST_NUMBERS:
        note += f" It counts from {_FIRST_NUMBERS[chosen]}, and skips empty documents."
    if chosen == "number" and not field and "0" not in wanted:
        note += " If they count from 1, give --id-field position."
    if missing:
        note += (
            f" It lacks {len(missing):,} relevant ones, which count as missed: {_some(missing)}."
        )
    return ids, note


def _values(documents: Documents, field: str) -> list[str]:
    """A document that lacks the field gets a value of its own, which no judgement has."""
    if field in _FIRST_NUMBERS:
        return [str(number + _FIRST_NUMBERS[field]) for number in documents.numbers.tolist()]
    columns = (documents.written_column(shard, field) for shard in range(documents.shard_count))
    written = (values[code] if code >= 0 else None for codes, values in columns for code in codes)
    return [f" none for {at}" if it is None else plain_id(it) for at, it in enumerate(written)]


def _some(ids: Collection[str], count: int = 3) -> str:
    shown = [repr(id[:40]) for id, _ in zip(ids, range(count), strict=False)]
    return (", ".join(shown) or "none") + " and so on" * (len(ids) > count)
