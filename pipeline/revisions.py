"""`add` and `remove`: change a space's documents, and keep its settings and its coordinates."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, cast

from corpora.errors import AnyPath, InputError
from corpora.given import is_table
from corpora.log import log
from corpora.search.selection import none_meets
from corpora.store.documents import Documents, document_name
from corpora.store.layout import MANIFEST
from pipeline.console import RESULT
from pipeline.engine.revising import revisable
from pipeline.options import OPTIONS, READING, RUNNING, flag_of, option_name
from pipeline.request import Request
from pipeline.run import run_build
from pipeline.stages.assembly.choosing import staying
from vectors.space import Space

_DOCUMENTS_NAMED = 10


def add(
    space: AnyPath,
    paths: AnyPath | Iterable[AnyPath] | None = None,
    *,
    texts: Iterable[str | Mapping[str, Any]] | None = None,
    **options: Any,
) -> Space:
    """Add documents to a space. Those that it holds already are not counted twice.

    Example:
        >>> space = add("all", "new.csv")

    Args:
        space: a built directory
        paths: files, folders, globs or other spaces. Or a table, as for `texts`
        texts: as for `build`, in place of files
        options: those of `build` on how to read the inputs and how to run, such as `text_field`,
            `metadata`, `jobs`, `memory` and `executor`
    """
    if is_table(paths) and texts is None:
        paths, texts = None, cast(Any, paths)
    named = [paths] if isinstance(paths, str | os.PathLike | Space) else list(paths or ())
    places = [Path(each.parts.name if isinstance(each, Space) else each) for each in named]
    joined = tuple(it.expanduser() for it in places if (it.expanduser() / MANIFEST).is_file())
    files = [each for each, it in zip(named, places, strict=True) if it.expanduser() not in joined]
    if not named and texts is None:
        raise InputError("There is nothing to add. Name files, folders or spaces, or give texts=.")
    request = _request(space, {**_checked(options, READING), "inputs": files, "texts": texts})
    if texts is not None and not isinstance(texts, str) and not is_table(texts):
        first = list(islice(rest := iter(texts), 1))
        is_bare = first and (isinstance(first[0], str) or "text" in first[0])
        given = {"text_fields": ()} if is_bare else {}  # whatever the space's own column was called
        request = replace(request, texts=chain(first, rest), given=given | request.given)
    run_build(replace(request, joined=joined))
    return Space.load(request.out)


def remove(space: AnyPath, where: str, **options: Any) -> Space:
    """Erase documents from a space: their text, their fields, and the words that only they had.

    Example:
        >>> space = remove("all", where="id = 17")

    Args:
        space: a built directory
        where: a condition on the documents' fields
        options: those of `build` on how to run, such as `dry_run`, `jobs`, `memory` and `executor`
    """
    request = _request(space, _checked(options, ()))
    documents = revisable(request.out)[1].documents
    going = documents.numbers[~staying(documents, where)].tolist()
    if not going:
        log.warning(f"Nothing was removed. {none_meets(documents, where)}")
    elif not request.options.quiet:
        log.info(_listing(documents, going, request.options.dry_run), extra=RESULT)
    if going and not request.options.dry_run:
        run_build(replace(request, removed=where))
    elif not request.options.dry_run:
        # A removal that was killed just after it published has left the old corpus beside the new.
        run_build(Request.of({"out": request.out, "source": request.out, "quiet": True}))
    return Space.load(request.out)


def _checked(options: Mapping[str, Any], more: tuple[str, ...]) -> dict[str, Any]:
    given = {option_name(key): value for key, value in options.items() if value is not None}
    if others := [name for name in given if name not in (*RUNNING, *more)]:
        raise InputError(
            f"A space keeps its settings, so {flag_of(OPTIONS[others[0]])} cannot be given here. "
            "Change it afterwards, with `phrasespace build --from SPACE`."
        )
    return given


def _request(space: AnyPath, arguments: dict[str, Any]) -> Request:
    request = Request.of(
        {**arguments, "out": space.parts.name if isinstance(space, Space) else space}
    )
    revisable(request.out)
    return replace(request, revises=True)


def _listing(documents: Documents, going: list[int], is_trial: bool) -> str:
    names = [
        " ".join(document_name(documents[it]).split())[:100] for it in going[:_DOCUMENTS_NAMED]
    ]
    more = [f"and {len(going) - len(names):,} more"] * (len(going) > len(names))
    verb = "Would remove" if is_trial else "Removing"
    title = f"{verb} {len(going):,} of {len(documents):,} documents:"
    return "\n  ".join([title, *names, *more])
