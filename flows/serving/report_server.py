"""Serves the folder of published reports, and nothing outside it."""

import mimetypes
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from ...sql.errors import InputError

_LOOPBACK_NAMES = ["127.0.0.1", "localhost"]


class _ReplaceableFiles(StaticFiles):
    """Runs replace the index and `latest` at any moment, so a file's length must come from the read that sends it."""

    def file_response(
        self, full_path: str | os.PathLike[str], stat_result: os.stat_result, scope: Scope, status_code: int = 200
    ) -> Response:
        kind = mimetypes.guess_type(full_path)[0]
        return Response(Path(full_path).read_bytes(), status_code, {"Cache-Control": "no-cache"}, kind)


@contextmanager
def serving_reports(shelf: Path, host: str, port: int) -> Iterator[str]:
    """Gives the index's address."""
    try:
        listener = socket.create_server((host, port))
    except (OSError, OverflowError) as error:
        raise InputError(f"The reports cannot be served on {host}:{port} ({error}). Pass another --port.") from None
    # asyncio sets this only on its own sockets. Without it, each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # On loopback, a foreign name could only come from a web page that points it here.
    names = _LOOPBACK_NAMES if host in _LOOPBACK_NAMES else ["*"]
    app = Starlette(
        routes=[Mount("/", _ReplaceableFiles(directory=shelf, html=True))],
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
