"""A user's own queries and relevance judgements, as TREC, BEIR and spreadsheets have them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from corpora.datasets.pairs import require_number, without_false_quoting
from corpora.errors import AnyPath, InputError
from corpora.files import read_lines, read_rows
from corpora.files.csv_tables import filled_width, find_header, parse_number, plain_name
from corpora.files.workbooks import is_workbook
from corpora.stimuli import has_columns, has_text_header, numbered_texts

# The names that a column may have, in falling order of preference.
_QUERY_ID = ["queryid", "qid", "topicid", "questionid"]
_QUERY_COLUMNS = (
    [*_QUERY_ID, "id", "num", "number", "topic", "query"],
    ["text", "query", "querytext", "question", "title"],
)
_QREL_COLUMNS = (
    [*_QUERY_ID, "query", "topic", "question"],
    [
        "corpusid",
        "docid",
        "documentid",
        "docno",
        "pid",
        "passageid",
        "doc",
        "document",
        "id",
        "title",
        "file",
        "number",
    ],
    ["score", "relevance", "rel", "grade", "label", "relevant", "judgement", "judgment", "rating"],
)
_WHOLE_NUMBER = re.compile(r"0*([0-9]+)(\.0)?")

_Row = tuple[int, list[str]]


def plain_id(value: object) -> str:
    """A spreadsheet may turn 007 into 7, and pandas 7 into 7.0."""
    text = str(value).strip()
    return number[1] if (number := _WHOLE_NUMBER.fullmatch(text)) else text


def read_queries(
    source: AnyPath | Mapping[Any, str], encoding: str | None = None
) -> dict[str, str]:
    """Each query's text by its id. A query with no id goes by its place, from 1."""
    name, content = _opened(source, "queries", encoding)
    if isinstance(content, Mapping):
        if not all(isinstance(text, str) for text in content.values()):
            raise InputError(f"{name}: expected a text for each id, as in {{'q1': 'red tape'}}.")
        rows = [(1, [str(id), text]) for id, text in content.items()]
    elif content is None and not (has_columns(name, encoding) or has_text_header(name, encoding)):
        rows = _listed(name, encoding)
    else:
        rows = content or _table(name, encoding)
        text = _place(rows[0][1], _QUERY_COLUMNS[1])
        if text is not None:
            id = _place(rows[0][1], _QUERY_COLUMNS[0], taken=text)
            rows = list(_picked(name, rows, [text] if id is None else [id, text]))
        elif content:
            raise InputError(f"{name} has no field 'text'. Give each query an 'id' and a 'text'.")
    queries: dict[str, str] = {}
    for place, (line, cells) in enumerate(rows, 1):
        if len(cells) != len(rows[0][1]) or len(cells) > 2:
            raise InputError(
                f"{name}, line {line}: expected an id and a text, found {len(cells)} fields. Put "
                "double quotes round a text that holds the separator, or add the header id,text."
            )
        key = plain_id(cells[0] if len(cells) == 2 else place)
        if queries.setdefault(key, cells[-1].strip()) != cells[-1].strip():
            raise InputError(f"{name}, line {line}: the id {key!r:.40} is taken. Give another.")
    return queries


def read_qrels(
    source: AnyPath | Mapping[Any, Mapping[Any, float]], encoding: str | None = None
) -> dict[str, dict[str, float]]:
    """For each query, the grade of each judged document. A row with no grade gives 1."""
    name, content = _opened(source, "qrels", encoding)
    if isinstance(content, Mapping):
        if not all(isinstance(grades, Mapping) for grades in content.values()):
            raise InputError(
                f"{name}: expected grades for each query, as in {{'q1': {{'d7': 1}}}}."
            )
        rows = [
            (1, [str(query), str(document), str(grade)])
            for query, grades in content.items()
            for document, grade in grades.items()
        ]
    else:
        rows = content or _judgement_rows(name, encoding)
        places = [_place(rows[0][1], names) for names in _QREL_COLUMNS]
        if None not in places[:2]:
            rows = list(_picked(name, rows, [place for place in places if place is not None]))
        elif content:
            raise InputError(f"{name}: name the fields 'query-id', 'corpus-id' and 'score'.")
    # The collections of SMART have the query, the document and two zeros.
    is_smart = all([*map(parse_number, cells[2:])] == [0, 0] for _, cells in rows)
    qrels: dict[str, dict[str, float]] = {}
    for line, cells in rows:
        if len(cells) != len(rows[0][1]) or not 2 <= len(cells) <= 4:
            raise InputError(
                f"{name}, line {line}: found {len(cells)} fields. Give every row a query, a "
                "document and a grade, or TREC's four columns: query, 0, document, grade."
            )
        if len(cells) == 4:
            cells = cells[:2] if is_smart else [cells[0], *cells[2:]]
        grade = require_number(cells[2], Path(name), line) if cells[2:] else 1.0
        if qrels.setdefault(plain_id(cells[0]), {}).setdefault(plain_id(cells[1]), grade) != grade:
            raise InputError(
                f"{name}, line {line}: query {cells[0]!r:.40} has another grade for document "
                f"{cells[1]!r:.40} above. Keep one."
            )
    return qrels


def _opened(source: Any, what: str, encoding: str | None) -> tuple[str, Any]:
    """A name for messages; and a mapping, or JSON records as rows under a header, or else None."""
    if isinstance(source, Mapping):
        return what, source
    if not isinstance(source, str | Path):
        raise InputError(f"Give the {what} as a file or a dict, not {source!r:.60}.")
    name = str(source)
    if is_workbook(name):
        return name, None
    lines = [(number, line) for number, line in read_lines(name, encoding) if line.strip()]
    if not lines or not Path(name).is_file():
        raise InputError(f"{name} is empty, or a pipe. Save the {what} in a file.")
    opening = lines[0][1].strip()
    if re.match(r"<[\w?]|\.I \d", opening):
        raise InputError(f"{name} has tags. Save each query's id, a tab and its text on one line.")
    if not re.match(r"\{|\[\s*(\{|$)", opening):
        return name, None
    try:
        whole = msgspec.json.decode("\n".join(line for _, line in lines))
    except (msgspec.DecodeError, RecursionError):
        records = [(number, _record(name, number, line)) for number, line in lines]
    else:
        if isinstance(whole, dict) and _place([*whole], _QUERY_COLUMNS[0] + ["text"]) is None:
            return name, whole
        records = [(1, each) for each in (whole if isinstance(whole, list) else [whole])]
    if not records or not all(isinstance(record, dict) for _, record in records):
        raise InputError(f"{name}: expected JSON objects, one for each row.")
    header = list(dict.fromkeys(key for _, record in records for key in record))
    rows = [
        (number, ["" if (value := record.get(key)) is None else str(value) for key in header])
        for number, record in records
    ]
    return name, [(0, header), *rows]


def _record(name: str, number: int, line: str) -> Any:
    try:
        return msgspec.json.decode(line)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{name}, line {number}: {error}. Put one object on a line.") from None


def _listed(name: str, encoding: str | None) -> list[_Row]:
    """One query a line, after its id if every line opens with a different word with a digit."""
    lines = [(number, text) for number, text in numbered_texts(name, encoding) if text]
    split = [(number, text.split(maxsplit=1)) for number, text in lines]
    ids = {cells[0] for _, cells in split if len(cells) == 2 and re.search(r"\d", cells[0])}
    return split if len(ids) == len(lines) else [(number, [text]) for number, text in lines]


def _table(name: str, encoding: str | None) -> list[_Row]:
    table = read_rows(name, encoding, width=2)
    rows = table.rows
    if not rows:
        raise InputError(f"{name} is empty. Put one query or judgement on each row.")
    if table.delimiter == "\t" and not is_workbook(name):
        rows = without_false_quoting(rows, Path(name), encoding)
    rows = rows[find_header([cells for _, cells in rows[:50]], lambda _: False) :]
    return [(line, cells[: max(filled_width(cells), 1)]) for line, cells in rows]


def _judgement_rows(name: str, encoding: str | None) -> list[_Row]:
    """The four columns of TREC and of SMART are parted by any white space."""
    rows = _table(name, encoding)
    spaced = [(line, " ".join(cells).split()) for line, cells in rows]
    has_four = all(len(cells) == 4 and {"0", "Q0"} & {*cells[1:3]} for _, cells in spaced)
    return spaced if has_four or len(rows[0][1]) == 1 else rows


def _place(header: Sequence[str], names: Sequence[str], taken: int | None = None) -> int | None:
    places = {plain_name(cell): place for place, cell in enumerate(header) if place != taken}
    return next((places[name] for name in names if name in places), None)


def _picked(name: str, rows: Sequence[_Row], places: Sequence[int]) -> Iterator[_Row]:
    """These columns of the rows below the header."""
    (_, header), *body = rows
    for line, cells in body:
        if len(cells) > len(header):
            raise InputError(
                f"{name}, line {line}: expected {len(header)} fields, found {len(cells)}. "
                "Put double quotes round a text that holds the separator."
            )
        for place in places:
            if not "".join(cells[place : place + 1]).strip():
                raise InputError(f"{name}, line {line}: no {header[place]!r:.40}. Mend the row.")
        yield line, [cells[place] for place in places]
