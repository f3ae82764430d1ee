"""The pages. Each is a form, with places for the panels that answer it."""

import base64
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from logging import LogRecord
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from corpora.errors import PhrasespaceError
from corpora.log import log
from corpora.printable import clipped, without_controls
from corpora.search.patterns import escaped
from corpora.store.documents import document_name
from corpora.version import __version__
from phrasespace.web.forms import Form, address
from phrasespace.web.panels import PANELS, Answer
from pipeline.console import readable_size
from vectors.explore.labels import shown_keys
from vectors.explore.lookup import suggestions

VIEWS = ("overview", "word", "concordance", "compare", "search", "texts", "document")
_RIGHT_TO_LEFT = frozenset(["ar", "arz", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"])
_EXAMPLES = 8

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    finalize=lambda it: without_controls(it) if type(it) is str else it,
)
_templates.globals |= {"address": address, "version": __version__}
_templates.filters |= {"clipped": clipped, "escaped": escaped, "named": document_name}
_templates.filters |= {"figure": format, "size": readable_size}

_notes = ContextVar[list[str] | None]("notes", default=None)
_drawing = threading.Lock()  # matplotlib's fonts are for one thread


def _keep_from_the_terminal(record: LogRecord) -> bool:
    if (notes := _notes.get()) is not None:
        notes.append(record.getMessage())
    return notes is None


log.addFilter(_keep_from_the_terminal)


@contextmanager
def noting() -> Iterator[list[str]]:
    """What the space logs meanwhile, in this thread."""
    notes: list[str] = []
    token = _notes.set(notes)
    try:
        yield notes
    finally:
        _notes.reset(token)


def drawn(answer: Answer) -> bytes | None:
    with _drawing:
        return answer.picture().svg() if answer.picture else None


def _rendered(template: str, form: Form, **more: Any) -> str:
    language = form.space.parts.analyser.rules.language
    direction = "rtl" if language in _RIGHT_TO_LEFT else "ltr"
    page = _templates.get_template(f"{template}.html")
    return page.render(form=form, language=language, direction=direction, **more)


def panel(name: str, form: Form) -> str:
    """What goes wrong is said in the panel, and the others still stand."""
    answer, picture, error = None, None, ""
    with noting() as notes:
        try:
            picture = drawn(answer := PANELS[name](form))
        except PhrasespaceError as fault:
            error = str(fault)
    said = [it for it in dict.fromkeys(notes) if name == "hits" or not it.startswith("Counted as")]
    encoded = picture and base64.b64encode(picture).decode()
    return _rendered(
        "panel", form, name=name, answer=answer, picture=encoded, error=error, notes=said
    )


def _fault_of(ask: Callable[[], object]) -> str:
    try:
        ask()
    except PhrasespaceError as fault:
        return str(fault)
    return ""


def page(view: str, form: Form) -> str:
    space = form.space
    groupings = space.groupings() if form.has_corpus else []
    if "by" not in form.given and view != "texts":
        form.by = next(iter(groupings), None)
    facts: dict[str, Any] = {"groups": [], "suggested": [], "groupings": groupings}
    errors = dict.fromkeys(["query", "where", "by"], "")
    if form.has_corpus and view not in ("overview", "document"):
        errors["where"] = _fault_of(lambda: space.concordance("", 0, where=form.where))
        errors["by"] = _fault_of(
            lambda: facts.update(groups=space.groups(form.by) if form.by else [])
        )
        if view in ("word", "concordance"):
            errors["query"] = _fault_of(lambda: space.concordance(form.query, 0))
    if form.query and not errors["query"] and view in ("word", "concordance", "compare", "search"):
        for word, near in suggestions(space.parts, form.query).items():
            spelt = (form.query.lower().replace(word, it) for it in shown_keys(space.parts, near))
            facts["suggested"] += [it for it in spelt if it != form.query.lower()] or near
    if view == "overview":
        facts |= _overview(form)
    is_sound = not any(errors.values())
    if view == "word" and form.query and form.has_corpus and is_sound:
        facts["first"] = panel("forms", form)
    return _rendered(view, form, view=view, errors=errors, is_sound=is_sound, **facts)


def _overview(form: Form) -> dict[str, Any]:
    parts = form.space.parts
    words = parts.keys.words(2000)
    least = 2 if parts.analyser.rules.splitter else 4
    content = [it for it in words if it not in parts.analyser.stop_words and len(it) >= least]
    content = [it for it in content if it.isalpha()] or words
    examples = shown_keys(
        parts, content[:: max(min(len(content), 160) // _EXAMPLES, 1)][:_EXAMPLES]
    )
    paragraph = form.space.methods_paragraph() if parts.built else ""
    return {"info": form.space.info(), "examples": examples, "paragraph": paragraph}
