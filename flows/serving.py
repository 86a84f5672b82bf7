"""The schedule, the Prefect UI and the reports, from one process."""

import hashlib
import re
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import filelock
import uvicorn
from prefect import serve as serve_deployments
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from ..sql.errors import InputError
from .orchestration import backfill_flow, run_flow
from .prefect_server import Connection, claim_for_serving, connected, share
from .publishing import ensure_index
from .settings import Settings, load_settings
from .stored_reports import store_of

LOOPBACK = "127.0.0.1"


@contextmanager
def _serving_reports(shelf: Path, host: str, port: int) -> Iterator[str]:
    try:
        listener = socket.create_server((host, port))
    except (OSError, OverflowError) as error:
        raise InputError(f"The reports cannot be served on {host}:{port} ({error}). Pass another --port.") from None
    # On loopback, a foreign name could only come from a web page that points it here.
    names = [LOOPBACK, "localhost"] if host in (LOOPBACK, "localhost") else ["*"]
    app = Starlette(
        routes=[Mount("/", StaticFiles(directory=shelf, html=True))],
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


def _schedule(settings: Settings) -> object:
    cron = settings.schedule.cron
    try:
        return Cron(cron, timezone=settings.schedule_zone)
    except ValueError:
        raise InputError(f'schedule.cron: {cron!r} is not a cron line, such as "0 6 * * *".') from None


def _deployment_name(config: Path) -> str:
    """Several workspaces may share a team's server, so the name is unique to this one."""
    digest = hashlib.blake2b(f"{socket.gethostname()}:{config}".encode(), digest_size=3).hexdigest()
    return re.sub(r"\W", "-", f"{config.parent.name}-{digest}")


def serve(config: Path, host: str, port: int, on_ready: Callable[[Settings, Connection], None]) -> None:
    """Returns after Ctrl-C or SIGTERM."""
    settings = load_settings(config)
    workspace, schedule = settings.workspace, _schedule(settings)
    store_of(settings).manifest()
    with ExitStack() as stack:
        try:
            stack.enter_context(claim_for_serving(workspace))
        except filelock.Timeout:
            raise InputError(f"Another `scorecast serve` is running for {workspace}.") from None
        ensure_index(workspace / "reports", settings.report.title)
        reports_url = stack.enter_context(_serving_reports(workspace / "reports", host, port))
        connection = replace(stack.enter_context(connected(workspace, serving=True)), reports_url=reports_url)
        share(workspace, connection)
        config = config.absolute()
        deployments = [
            each.to_deployment(
                _deployment_name(config),
                schedule=when,  # type: ignore[arg-type]
                parameters={"config": str(config)},
                entrypoint_type=EntrypointType.MODULE_PATH,
            )
            for each, when in ((run_flow, schedule), (backfill_flow, None))
        ]
        on_ready(settings, connection)
        serve_deployments(*deployments, limit=2, print_starting_message=False, query_seconds=3)  # type: ignore[arg-type]
