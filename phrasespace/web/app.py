"""The routes, and the guards that stand before them all."""

import importlib
import json
import tempfile
from collections.abc import Awaitable, Callable, Container
from contextlib import suppress
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from corpora.errors import InputError, PhrasespaceError, UnknownKeyError
from corpora.files.write import write_table
from corpora.search.retrieval_tables import may_write
from phrasespace.web import api, views
from phrasespace.web.forms import Form
from phrasespace.web.panels import PANELS
from pipeline.console import describe
from pipeline.engine.resources import release_freed_memory
from vectors.space import Space

LONGEST_ADDRESS = 16_000  # bytes
MOST_AT_ONCE = 32  # requests
_HOSTS = ("127.0.0.1", "localhost", "[::1]")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_TYPES = {
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_STATIC = {path.name: path for path in Path(__file__).with_name("static").iterdir()}

_Handler = Callable[[Space, Request], Response | None]


def application(space: Space) -> Starlette:
    running = 0

    def guarded(handler: _Handler) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            nonlocal running
            if not (response := _refusal(request, running)):
                running += 1
                try:
                    response = await run_in_threadpool(_answered, handler, space, request)
                finally:
                    running -= 1
                response.background = BackgroundTask(release_freed_memory)
            response.headers.update(_HEADERS)
            return response

        return endpoint

    handlers: dict[str, _Handler] = {
        "/api/{name}": _api,
        "/panel/{name}": _panel,
        "/save/{name}.{ending}": _saved,
        "/static/{name}": _static,
        "/{name:path}": _page,
    }
    return Starlette(routes=[Route(path, guarded(each)) for path, each in handlers.items()])


def warm_up(space: Space) -> None:
    """Load what the first questions would wait for."""
    with views.noting(), suppress(PhrasespaceError, OSError):
        form = Form(space, QueryParams({"query": space.parts.keys.key(len(space) // 100)}))
        views.page("word", form)
        views.panel("neighbours", form)
        importlib.import_module("vectors.explore.pictures")


def _refusal(request: Request, running: int) -> Response | None:
    """Another site may point its own name at this machine, or make a visitor's browser ask."""
    host, colon, port = request.headers.get("host", "").lower().rpartition(":")
    if (host if port.isdecimal() else host + colon + port) not in _HOSTS:
        return _error(request, 400, "This server answers only as localhost or 127.0.0.1.")
    is_foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if is_foreign and request.headers.get("sec-fetch-dest") != "document":
        return _error(request, 403, "Other sites may not ask this server.")
    if len(request.scope["query_string"]) > LONGEST_ADDRESS:
        return _error(request, 414, f"An address may have {LONGEST_ADDRESS:,} bytes. Ask for less.")
    if running >= MOST_AT_ONCE:
        return _error(request, 503, f"{MOST_AT_ONCE} questions are being answered. Ask again soon.")
    return None


def _answered(handler: _Handler, space: Space, request: Request) -> Response:
    may_write.set(False)
    try:
        with views.noting():
            return handler(space, request) or _error(
                request, 404, "There is nothing at this address."
            )
    except (PhrasespaceError, OSError, MemoryError) as error:
        status = 404 if isinstance(error, UnknownKeyError) else 400
        return _error(
            request, status if isinstance(error, PhrasespaceError) else 500, describe(error)
        )


def _error(request: Request, status: int, message: str) -> Response:
    if request.scope["path"].startswith("/api/"):
        return _json({"error": message}, status)
    return PlainTextResponse(message.encode(errors="replace"), status)


def _json(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value), status, media_type="application/json")


def _api(space: Space, request: Request) -> Response:
    if (name := request.path_params["name"]) not in api.METHODS:
        return _error(request, 404, f"The methods are {', '.join(sorted(api.METHODS))}.")
    return _json(api.answer(space, name, request.query_params))


def _html(
    names: Container[str], render: Callable[[str, Form], str], space: Space, request: Request
) -> Response | None:
    name = request.path_params["name"] or "overview"
    if name not in names:
        return None
    return HTMLResponse(render(name, Form(space, request.query_params)))


_page, _panel = partial(_html, views.VIEWS, views.page), partial(_html, PANELS, views.panel)


def _saved(space: Space, request: Request) -> Response | None:
    name, ending = request.path_params["name"], request.path_params["ending"]
    if name not in PANELS or ending not in ("csv", "xlsx", "svg"):
        return None
    answer = PANELS[name](Form(space, request.query_params))
    if ending != "svg":
        with tempfile.TemporaryDirectory(prefix="phrasespace-") as folder:
            write_table(path := Path(folder, f"{name}.{ending}"), answer.table())
            content = path.read_bytes()
    elif not (content := views.drawn(answer) or b""):
        raise InputError("This answer has no picture.")
    saving = {"Content-Disposition": f'attachment; filename="{name}.{ending}"'}
    return Response(content, headers=saving, media_type=_TYPES[ending])


def _static(space: Space, request: Request) -> Response | None:
    path = _STATIC.get(request.path_params["name"])
    return Response(path.read_bytes(), media_type=_TYPES[path.suffix[1:]]) if path else None
