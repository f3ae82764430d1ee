"""The parts of a view. Each asks one question, and says where its figures' evidence lies."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import TYPE_CHECKING, Any, cast

from corpora.errors import InputError
from corpora.files.write import Cell
from corpora.search.patterns import escaped
from corpora.search.rates import LEVEL
from phrasespace.output import COLUMNS, Row, hit_table, retrieved_table
from phrasespace.web.forms import Form, address, both
from vectors.explore.labels import shown_keys
from vectors.study.trends import trend

if TYPE_CHECKING:
    from vectors.explore.pictures import Picture

HITS_A_PAGE = 50
MOST_SAVED_HITS = 100_000
_LISTED, _MAPPED, _WINDOW, _USES = 12, 30, 5, 6
_SENTENCES_BEFORE, _SENTENCES_A_PAGE = 8, 60
_MOST_GROUPS = 60
_CHANCE = "None of these words has q < .05, so chance may explain them all."

Table = Iterable[Sequence[Cell]]


@dataclass
class Answer:
    """`link` gives the address behind a cell. A `layout` other than the table names a template.

    `saved` is what a file holds, if not the rows. `sequel` is a slower and fuller answer's address.
    """

    commands: list[str]
    rows: Sequence[Any] = ()
    columns: Mapping[str, str | None] = field(default_factory=dict)
    link: Callable[[Row, str], str | None] = lambda row, column: None
    picture: Callable[[], "Picture"] | None = None
    layout: str = "table"
    saved: Callable[[], Table] | None = None
    remark: str = ""
    sequel: str = ""
    more: dict[str, Any] = field(default_factory=dict)

    def table(self) -> Table:
        cells = ([row.get(name) for name in self.columns] for row in self.rows)
        return self.saved() if self.saved else [list(self.columns), *cells]


def _grouped(form: Form, columns: Mapping[str, str | None]) -> dict[str, str | None]:
    return {"group": "", **columns} if form.by else dict(columns)


def _few_conditions(form: Form) -> dict[Any, str]:
    if len(conditions := form.conditions()) > _MOST_GROUPS and not form.where:
        raise InputError(
            f"That makes {len(conditions):,} groups, and a page has room for {_MOST_GROUPS}. Bin "
            "the field, as in year:10, or choose some documents."
        )
    return conditions


def _as_text(query: str) -> str:
    return query.replace("\\\\", "\0").replace("\\", "").replace("\0", "\\")


def forms(form: Form) -> Answer:
    (row,) = form.space.frequencies(form.query, where=form.where)
    command = form.command("frequencies", [form.query], where=form.where)
    columns = COLUMNS["frequencies"] | {"forms": None}
    return Answer([command], [row], columns, lambda *_: form.sentences(form.query), layout="forms")


def frequency(form: Form) -> Answer:
    conditions = _few_conditions(form)
    rows = form.space.frequencies(form.query, form.by, where=form.where)

    def link(row: Row, column: str) -> str | None:
        return form.sentences(form.query, conditions.get(row["group"]), by=form.by)

    command = form.command("frequencies", [form.query], by=form.by, where=form.where)
    answer = Answer([command], rows, _grouped(form, COLUMNS["frequencies"] | {"label": None}), link)
    if rows:
        answer.picture = lambda: trend(rows, itemgetter("label"), "per_million", form.by)
    return answer


def filters(form: Form) -> Answer:
    conditions, exact = _few_conditions(form), bool(form.text("exact"))
    counts = form.space.occurrences(form.query, form.by or "", exact=exact, where=form.where)

    def link(row: Row, column: str) -> str:
        where = both(form.where, conditions[row["group"]])
        return form.again("/concordance", where=where, page=None)

    command = form.command("occurrences", [form.query], by=form.by, where=form.where, exact=exact)
    rows = [{"group": name, "frequency": count} for name, count in counts.items()]
    return Answer([command], rows, {"group": "", "frequency": ","}, link, layout="filters")


def _nearest(form: Form, k: int) -> list[dict[str, Any]]:
    found = form.space.neighbours(_as_text(form.query), k)
    labels = shown_keys(form.space.parts, [key for key, _ in found])
    return [
        {"key": key, "label": label, "similarity": cosine}
        for (key, cosine), label in zip(found, labels, strict=True)
    ]


def neighbours(form: Form) -> Answer:
    text, rows = _as_text(form.query), _nearest(form, _LISTED)

    def link(row: Row, column: str) -> str | None:
        if column == "label":
            return form.word(row["label"])
        return address("/texts", left=text, right=row["label"])

    commands = [form.command("neighbours", [text], k=_LISTED)]
    answer = Answer(commands, rows, {"key": None, "label": "", "similarity": ".3f"}, link)
    if form.has_corpus and not form.text("intervals"):
        answer.sequel = form.again("/panel/neighbours", intervals=1)
    elif form.has_corpus and rows:
        estimates = form.space.estimate([(text, row["key"]) for row in rows])
        for row, estimate in zip(rows, estimates, strict=True):
            row |= {"low": estimate["low"], "high": estimate["high"]}
        answer.columns = {**answer.columns, "low": ".3f", "high": ".3f"}
        commands.append(form.command("similarity", [text, rows[0]["label"]], interval=True))
        if " " in text:
            answer.remark = "The intervals are for the phrase's own vector, with no composing."
    return answer


def word_map(form: Form) -> Answer:
    text = _as_text(form.query)
    keys = [text] * (text in form.space) + [row["label"] for row in _nearest(form, _MAPPED)]
    return Answer(
        [form.command("map", keys)], picture=lambda: cast("Picture", form.space.draw_map(keys))
    )


def contexts(form: Form) -> Answer:
    text = _as_text(form.query)
    found = form.space.top_contexts(text, _LISTED)
    labels = shown_keys(form.space.parts, [key for key, _ in found])
    rows = [
        {"key": key, "label": label, "weight": weight}
        for (key, weight), label in zip(found, labels, strict=True)
    ]

    def link(row: Row, column: str) -> str | None:
        if row["key"].startswith("document:"):
            return form.sentences(form.query, f"number = {row['key'][9:].partition('/')[0]}")
        # Without its side, its block or its relation: dog/left, dog/2, nsubj/dog.
        parts = [it for it in row["label"].split("/") if it in form.space] or [row["label"]]
        word = (
            parts[0] if len(parts) == 1 else max(parts, key=lambda it: it not in ("left", "right"))
        )
        if column == "label":
            return form.word(word)
        return form.sentences(form.query, context=escaped(word))

    columns = {"key": None, "label": "", "weight": "#.3g"}
    return Answer([form.command("contexts", [text], k=_LISTED)], rows, columns, link)


def collocates(form: Form) -> Answer:
    def link(row: Row, column: str) -> str | None:
        if column in ("label", "frequency"):
            return (
                form.word(row["label"])
                if column == "label"
                else form.sentences(escaped(row["label"]))
            )
        return form.sentences(form.query, context=escaped(row["label"]), window=_WINDOW)

    rows = form.space.collocates(form.query, _WINDOW, _LISTED, where=form.where)
    command = form.command("collocates", [form.query], k=_LISTED, where=form.where)
    return Answer([command], rows, COLUMNS["collocates"] | {"log_likelihood": None}, link)


def uses(form: Form) -> Answer:
    def saved() -> Table:
        about = [{"use": at, "words": ", ".join(it["words"])} for at, it in enumerate(rows, 1)]
        hits = ((own, hit) for own, use in zip(about, rows, strict=True) for hit in use["hits"])
        return hit_table(form.space, hits, ["use", "words"])

    k = form.number("lines", 500) or 3
    rows = form.space.uses(form.query, _USES, k, where=form.where)
    command = form.command("concordance", [form.query], groups=_USES, k=k, where=form.where)
    return Answer([command], rows, layout="uses", saved=saved)


def hits(form: Form) -> Answer:
    skip = ((form.number("page") or 1) - 1) * HITS_A_PAGE
    how: dict[str, Any] = {"where": form.where, "exact": bool(form.text("exact"))}
    how |= {
        "sort": form.text("sort"),
        "sample": form.number("sample"),
        "window": form.number("window"),
    }
    context, space = form.text("context"), form.space
    rows = space.concordance(form.query, HITS_A_PAGE + 1, context=context, skip=skip, **how)

    def saved() -> Table:
        every = space.concordance(form.query, MOST_SAVED_HITS + 1, context=context, **how)
        if len(every) > MOST_SAVED_HITS:
            raise InputError(
                f"The page saves up to {MOST_SAVED_HITS:,} hits. Draw a sample, or run: "
                f"{command} -o FILE"
            )
        return hit_table(space, (({}, hit) for hit in every))

    total = None if context else space.occurrences(form.query, exact=how["exact"], where=form.where)
    command = form.command("concordance", [form.query], with_=context, **how)
    more = {"skip": skip, "has_next": len(rows) > HITS_A_PAGE, "total": total}
    return Answer([command], rows[:HITS_A_PAGE], layout="hits", saved=saved, more=more)


def document(form: Form) -> Answer:
    number = form.number("number", 10**12) or 0
    found, near = form.space.document(number), form.text("near") or "\0"
    sentences, where = found["sentences"], f"number = {number}"
    at = next((at for at, sentence in enumerate(sentences) if near in sentence), None)
    if (start := form.number("start")) is None:
        start = max((at or 0) - _SENTENCES_BEFORE, 0)
    marked: dict[str, list[Any]] = {}
    for hit in form.space.concordance(form.query, 2000, where=where) if form.query else ():
        marked.setdefault("".join(hit[:3]), []).append(hit)
    shown = range(start, min(start + _SENTENCES_A_PAGE, len(sentences)))
    rows = [{"at": it, "sentence": sentences[it]} for it in shown]
    more = {"document": found["document"], "near": at, "marked": marked, "total": len(sentences)}
    return Answer(
        [form.command("concordance", [form.query or "*"], where=where, whole=True)],
        rows,
        layout="document",
        saved=lambda: [["sentence"], *([it] for it in sentences)],
        more=more | {"step": _SENTENCES_A_PAGE, "start": start},
    )


def keywords(form: Form) -> Answer:
    conditions = _few_conditions(form)
    k = 10 if len(form.given.getlist("group") or conditions) <= 8 else 5
    by = None if len(form.given.getlist("group")) == 1 else form.by
    rows = form.space.keywords(form.where, k if by else 30, by=by)

    def link(row: Row, column: str) -> str | None:
        query, own = escaped(row["label"]), conditions.get(row["group"]) if by else None
        if column == "other_frequency":
            rest = f"not ({own})" if own else None
            return (
                form.sentences(query, rest)
                if by
                else address("/concordance", query=query, where=f"not ({form.where})")
            )
        return form.word(row["label"]) if column == "label" else form.sentences(query, own)

    command = form.command("keywords", by=by, where=form.where, k=k if by else 30)
    columns = {
        "group": "" if by else None,
        **COLUMNS["keywords"],
        "log_likelihood": None,
        "p": None,
    }
    remark = _CHANCE * all(row["q"] >= LEVEL for row in rows)
    return Answer([command], rows, columns, link, remark=remark)


def changes(form: Form) -> Answer:
    rows = form.space.compare(by=form.by, where=form.where, k=30)

    def link(row: Row, column: str) -> str | None:
        if column == "frequency":
            return form.sentences(escaped(row["label"]), by=form.by)
        return form.again("/compare", query=row["label"])

    command = form.command("compare", by=form.by, where=form.where, k=30)
    remark = _CHANCE * all(row["q"] >= LEVEL for row in rows)
    return Answer([command], rows, COLUMNS["compare"], link, remark=remark)


def path(form: Form) -> Answer:
    def picture() -> "Picture":
        from vectors.study.change_plots import paths

        return paths(form.space.parts, [entry], [entry])

    conditions, parts = _few_conditions(form), form.space.parts
    (entry,) = form.space.compare(by=form.by, where=form.where, words=[form.query], k=6)
    rows = [
        {**it, "labels": shown_keys(parts, [key for key, _ in it["neighbours"]])}
        for it in entry["groups"]
    ]
    header = ["group", "frequency", "neighbours", "note"]
    return Answer(
        [form.command("compare", [form.query], by=form.by, where=form.where, k=6)],
        rows,
        link=lambda row, _: form.sentences(escaped(form.query), conditions.get(row["group"])),
        picture=picture if entry["change"] is not None else None,
        layout="path",
        saved=lambda: [
            header,
            *([it["group"], it["frequency"], ", ".join(it["labels"]), it["note"]] for it in rows),
        ],
        more={"entry": entry},
    )


def documents(form: Form) -> Answer:
    rows = form.space.retrieve(form.query, 20, passages=True, where=form.where)
    return Answer(
        [form.command("retrieve", [form.query], k=20, where=form.where)],
        rows,
        layout="documents",
        saved=lambda: retrieved_table(form.space, [(form.query, rows)]),
    )


def likeness(form: Form) -> Answer:
    texts, space, rows = [form.text("left") or "", form.text("right") or ""], form.space, []
    if not all(texts):
        raise InputError("One of the texts is empty. Give two texts to compare.")
    for number, (text, other) in enumerate(zip(texts, texts[::-1], strict=True), 1):
        segments = space.explain(text, against=other)
        labels = shown_keys(space.parts, [each.key for each in segments])
        rows += [
            {"text": number, "label": label, "frequency": it.frequency, "remark": it.remark}
            for label, it in zip(labels, segments, strict=True)
        ]

    def link(row: Row, column: str) -> str | None:
        if column == "frequency" and row["frequency"]:
            return form.sentences(escaped(row["label"]))
        return form.word(row["label"]) if column == "label" else None

    columns = {"text": "", "label": "", "frequency": ",", "remark": ""}
    more = {"score": space.similarity(*texts), "method": space.parts.methods.scores}
    commands = [form.command("similarity", texts, explain=True)]
    return Answer(commands, rows, columns, link, layout="likeness", more=more)


def interval(form: Form) -> Answer:
    texts, conditions = (form.text("left") or "", form.text("right") or ""), _few_conditions(form)
    rows = form.space.estimate([texts], form.by, where=form.where)

    def link(row: Row, column: str) -> str | None:
        queries, where = list(map(escaped, texts)), conditions.get(row["group"])
        if column in ("a_frequency", "b_frequency"):
            return form.sentences(queries[column == "b_frequency"], where)
        is_pair = all(it.isalnum() for it in texts) and not form.space.parts.analyser.rules.splitter
        query = "|".join(queries) if is_pair else queries[1]
        return None if column == "note" else form.sentences(query, where, sample=HITS_A_PAGE)

    command = form.command("similarity", texts, interval=True, by=form.by, where=form.where)
    answer = Answer([command], rows, _grouped(form, COLUMNS["estimate"]), link)
    if form.by and any(row["similarity"] is not None for row in rows):
        answer.picture = lambda: trend(rows, "{a} and {b}".format_map, "similarity", form.by)
    return answer


PANELS: dict[str, Callable[[Form], Answer]] = {
    each.__name__: each
    for each in (
        *(forms, frequency, neighbours, word_map, contexts, collocates, uses),
        *(hits, filters, document, keywords, changes, path, documents, likeness, interval),
    )
}
