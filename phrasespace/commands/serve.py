"""`serve`: look at a space in the browser."""

import errno
import os
import socket
import threading
import webbrowser
from argparse import ArgumentParser, Namespace

from corpora.errors import InputError
from phrasespace.commands import Command
from pipeline.console import show
from vectors.space import Space

_USUAL_PORT = 8765
_LOOPBACK = "127.0.0.1"


def _arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("space", metavar="SPACE", help="a built space, or a vector file")
    add("--port", type=int, metavar="N", help=f"default: {_USUAL_PORT}, or else any that is free")
    add("--no-browser", action="store_true", help="only print the address")


def _listening(port: int | None) -> socket.socket:
    if port is not None and not 0 <= port <= 65535:
        raise InputError(f"--port must be from 0 to 65535, not {port}.")
    try:
        return socket.create_server((_LOOPBACK, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listening(0)
        why = os.strerror(error.errno or errno.EADDRINUSE)
        raise InputError(f"Cannot listen on port {port}: {why}. Give another --port.") from None


def _serve(arguments: Namespace) -> None:
    import uvicorn

    from phrasespace.web.app import application, warm_up

    space = Space.load(arguments.space)
    with _listening(arguments.port) as listener:
        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"
        show(f"Serving {arguments.space} at {address} Ctrl-C stops it.")
        threading.Thread(target=warm_up, args=[space], daemon=True).start()
        if not arguments.no_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        config = uvicorn.Config(
            application(space),
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        uvicorn.Server(config).run([listener])


COMMANDS = {"serve": Command(_arguments, _serve)}
