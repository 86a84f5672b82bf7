"""Connects flows to a Prefect server: the user's own, the one that `serve` shares, or a private one."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import filelock
import httpx

from ...sql.durable import replace_text
from ...sql.errors import InputError, without_logins
from .private_server import private_server


@dataclass(frozen=True)
class Connection:
    api_url: str
    ui_url: str
    password_file: str | None = None
    """None for the user's own server."""
    reports_url: str | None = None


def _home(workspace: Path) -> Path:
    return workspace.absolute() / ".prefect"


def shared_connection(workspace: Path) -> Connection | None:
    """What a running `serve` offers in this workspace."""
    home = _home(workspace)
    if not (home / "serve.json").exists():
        return None
    try:
        with filelock.FileLock(home / "serve.lock", blocking=False):
            return None
    except filelock.Timeout:
        with suppress(FileNotFoundError):
            # A `serve` that has outlived an upgrade may have written no `ui_url`.
            return Connection(**{"ui_url": ""} | json.loads((home / "serve.json").read_bytes()))
    return None


@contextmanager
def claim_for_serving(workspace: Path) -> Iterator[None]:
    """Raises `filelock.Timeout` if another `serve` has the workspace."""
    home = _home(workspace)
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    with filelock.FileLock(home / "serve.lock", timeout=1):
        (home / "serve.json").unlink(missing_ok=True)
        try:
            yield
        finally:
            (home / "serve.json").unlink(missing_ok=True)


def share(workspace: Path, connection: Connection) -> None:
    replace_text(_home(workspace) / "serve.json", json.dumps(asdict(connection)))


def prepare_for_prefect(workspace: Path) -> None:
    """Call it before Prefect is imported, which needs a home folder that a container may lack."""
    os.environ.setdefault("DO_NOT_TRACK", "1")
    try:
        home = Path.home()
    except RuntimeError:
        home = Path(os.environ.setdefault("HOME", str(_home(workspace))))
    if not (home / ".prefect").exists() and not (home.is_dir() and os.access(home, os.W_OK)):
        _home(workspace).mkdir(parents=True, exist_ok=True, mode=0o700)
        os.environ.setdefault("PREFECT_HOME", str(_home(workspace) / "client"))


@contextmanager
def connected(
    workspace: Path, serving: bool = False, meanwhile: Callable[[], object] = lambda: None
) -> Iterator[Connection]:
    """Prefect's settings point to a server within this block. If it must start one, `meanwhile` fills the wait."""
    prepare_for_prefect(workspace)
    from prefect import settings

    from .lost_runs import end_lost_runs

    if configured := settings.get_current_settings().api.url:
        with _configured_server(httpx.URL(configured)) as own:
            yield own
        return
    # The password must not pass through a proxy.
    os.environ["no_proxy"] = os.environ.get("no_proxy", os.environ.get("NO_PROXY", "")) + ",127.0.0.1"
    with ExitStack() as stack:
        connection = shared = None if serving else shared_connection(workspace)
        if connection is None or connection.password_file is None:
            url, file = stack.enter_context(private_server(_home(workspace), serving, meanwhile))
            connection = Connection(f"{url}/api", url, str(file))
        password = Path(str(connection.password_file)).read_text()
        stack.enter_context(settings.temporary_settings({"api.url": connection.api_url, "api.auth_string": password}))
        stack.callback(_send_pending_history)
        if connection is shared:
            _check_login(connection, f"{connection.password_file} has changed. Start `scorecast serve` again.")
        else:
            # No run can be under way on a server that has only just started.
            end_lost_runs()
        yield connection


@contextmanager
def _configured_server(url: httpx.URL) -> Iterator[Connection]:
    from prefect import get_client, settings

    api_url = str(url.copy_with(username=None, password=None))
    with ExitStack() as stack:
        ui_url = without_logins(str(settings.get_current_settings().ui_url))
        if url.userinfo:
            # Prefect logs its address, so the password moves out of it.
            login = f"{url.username}:{url.password}"
            stack.enter_context(
                settings.temporary_settings({"api.url": api_url, "api.auth_string": login, "ui_url": ui_url})
            )
        connection = Connection(api_url, ui_url)
        if get_client(sync_client=True).api_healthcheck():
            raise ConnectionError(
                f"The Prefect server at {api_url} does not answer. Start it, or unset PREFECT_API_URL."
            )
        _check_login(connection, "Set PREFECT_API_AUTH_STRING to its user:password, or PREFECT_API_KEY for Cloud.")
        yield connection


def _check_login(connection: Connection, remedy: str) -> None:
    """The health check needs no login, so it passes with a wrong one."""
    from prefect import get_client

    try:
        with get_client(sync_client=True) as client:
            client.read_flows(limit=1)
    except httpx.HTTPStatusError as error:
        if error.response.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            raise InputError(f"The Prefect server at {connection.api_url} refuses the password. {remedy}") from None
        raise


def _send_pending_history() -> None:
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    for worker in (APILogWorker, EventsWorker):
        worker.drain_all(timeout=10)
