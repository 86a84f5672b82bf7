"""Serves the folder of published reports, and nothing outside it."""

import mimetypes
import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from ...sql.errors import InputError
from ..watching.causes import for_readers

_LOOPBACK_NAMES = ["127.0.0.1", "localhost"]
_HEADERS = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}
_HIDDEN_ON_DISK, _SHOWN = b" data-needs-serve hidden>", b" data-needs-serve>"
"""Ends the tag of what only works here. Users' text cannot match, as its `>` is escaped."""


class _ReplaceableFiles(StaticFiles):
    """Runs replace the index and `latest` at any moment, so a file's length must come from the read that sends it."""

    def file_response(
        self, full_path: str | os.PathLike[str], stat_result: os.stat_result, scope: Scope, status_code: int = 200
    ) -> Response:
        kind = mimetypes.guess_type(full_path)[0]
        content = Path(full_path).read_bytes()
        if kind == "text/html":
            content = content.replace(_HIDDEN_ON_DISK, _SHOWN)
        return Response(content, status_code, _HEADERS, kind)


def _explain_route(series_page: Callable[[str], str]) -> Route:
    """The id travels in the query, so it is never read as a path."""
    one_at_a_time = threading.Lock()

    def explain(request: Request) -> Response:
        if not (series_id := request.query_params.get("series")):
            return PlainTextResponse("Name a series, as in /explain?series=ID.", 400, _HEADERS)
        try:
            # Each page may take as much memory as the settings allow a whole run.
            with one_at_a_time:
                return HTMLResponse(series_page(series_id), headers=_HEADERS)
        except InputError as error:
            return PlainTextResponse(for_readers(str(error)), 404, _HEADERS)

    return Route("/explain", explain)


@contextmanager
def serving_reports(
    shelf: Path, host: str, port: int, series_page: Callable[[str], str] | None = None
) -> Iterator[str]:
    """Gives the index's address."""
    try:
        listener = socket.create_server((host, port))
    except (OSError, OverflowError) as error:
        raise InputError(f"The reports cannot be served on {host}:{port} ({error}). Pass another --port.") from None
    # asyncio sets this only on its own sockets. Without it, each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # On loopback, a foreign name could only come from a web page that points it here.
    names = _LOOPBACK_NAMES if host in _LOOPBACK_NAMES else ["*"]
    pages = [_explain_route(series_page)] if series_page else []
    app = Starlette(
        routes=[*pages, Mount("/", _ReplaceableFiles(directory=shelf, html=True))],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=names)],
    )
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=2))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield f"http://{socket.gethostname() if host == '0.0.0.0' else host}:{listener.getsockname()[1]}/"
    finally:
        server.should_exit = True
        thread.join()
