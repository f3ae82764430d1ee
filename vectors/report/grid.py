"""A table of the report, and how it is written in HTML and in Markdown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby


@dataclass(frozen=True)
class Cell:
    """`below` is set in small type under the text, and `hint` shows under the pointer."""

    text: str
    below: str = ""
    hint: str = ""
    strong: bool = False


@dataclass(frozen=True)
class Column:
    group: str
    title: str
    cells: Sequence[Cell]
    published: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    corner: str
    rows: Sequence[str]
    columns: Sequence[Column]
    is_prose: bool = False


def _classes(table: Table, place: int) -> str:
    column = table.columns[place]
    starts = place == 0 or column.group != table.columns[place - 1].group
    names = ["published"] * column.published + ["start"] * starts
    return f' class="{" ".join(names)}"' if names else ""


def _html_cell(cell: Cell, classes: str) -> str:
    text = f"<b>{escape(cell.text)}</b>" if cell.strong else escape(cell.text)
    below = f"<small>{escape(cell.below)}</small>" if cell.below else ""
    hint = f' title="{escape(cell.hint)}"' if cell.hint else ""
    return f"<td{classes}{hint}>{text}{below}</td>"


def as_html(table: Table) -> str:
    classes = [_classes(table, place) for place in range(len(table.columns))]
    lines = []
    if any(column.group for column in table.columns):
        groups = "".join(
            f'<th scope="colgroup" class="start" colspan="{len(list(alike))}">{escape(group)}</th>'
            for group, alike in groupby(table.columns, lambda column: column.group)
        )
        lines.append(f'<tr class="groups"><td></td>{groups}</tr>')
    titles = "".join(
        f'<th scope="col"{own}>{escape(column.title)}</th>'
        for column, own in zip(table.columns, classes, strict=True)
    )
    lines.append(f'<tr><th scope="col">{escape(table.corner)}</th>{titles}</tr></thead><tbody>')
    for place, label in enumerate(table.rows):
        cells = "".join(map(_html_cell, (each.cells[place] for each in table.columns), classes))
        lines.append(f'<tr><th scope="row">{escape(label)}</th>{cells}</tr>')
    kind = ' class="prose"' if table.is_prose else ""
    return (
        f'<h3>{escape(table.title)}</h3>\n<div class="scroll" tabindex="0" role="region" '
        f'aria-label="{escape(table.title)}"><table{kind}><thead>'
        + "\n".join(lines)
        + f'</tbody></table></div>\n<p class="note">{escape(table.note)}</p>'
    )


def _plain(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.split()))


def as_markdown(table: Table) -> str:
    titles = (": ".join(filter(None, (each.group, each.title))) for each in table.columns)
    rule = "---" if table.is_prose else "--:"
    rows = [[table.corner, *map(_plain, titles)], ["---", *[rule] * len(table.columns)]]
    for place, label in enumerate(table.rows):
        cells = (column.cells[place] for column in table.columns)
        texts = (f"**{_plain(cell.text)}**" if cell.strong else _plain(cell.text) for cell in cells)
        rows.append([_plain(label), *texts])
    body = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return f"### {_plain(table.title)}\n\n{body}\n\n{_plain(table.note)}\n"
