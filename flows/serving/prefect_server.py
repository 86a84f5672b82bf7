"""Connects flows to a Prefect server: the user's own, the one that `serve` shares, or a private one."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import filelock
import httpx

from ...sql.durable import replace_text

_START_SECONDS = 180
_USUAL_PORT = 4200


@dataclass(frozen=True)
class Connection:
    api_url: str
    password_file: str | None = None
    """None for the user's own server."""
    reports_url: str | None = None

    @property
    def ui_url(self) -> str:
        return self.api_url.removesuffix("/").removesuffix("/api")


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
            return Connection(**json.loads((home / "serve.json").read_bytes()))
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


@contextmanager
def connected(workspace: Path, serving: bool = False) -> Iterator[Connection]:
    """Prefect's settings point to a server within this block."""
    os.environ.setdefault("DO_NOT_TRACK", "1")
    from prefect import settings

    if configured := settings.get_current_settings().api.url:
        with _configured_server(httpx.URL(configured)) as own:
            yield own
        return
    # The password must not pass through a proxy.
    os.environ["no_proxy"] = os.environ.get("no_proxy", os.environ.get("NO_PROXY", "")) + ",127.0.0.1"
    with ExitStack() as stack:
        connection = None if serving else shared_connection(workspace)
        if connection is None or connection.password_file is None:
            connection = stack.enter_context(_private_server(workspace, serving))
        password = Path(str(connection.password_file)).read_text()
        stack.enter_context(settings.temporary_settings({"api.url": connection.api_url, "api.auth_string": password}))
        stack.callback(_send_pending_history)
        yield connection


@contextmanager
def _configured_server(url: httpx.URL) -> Iterator[Connection]:
    from prefect import get_client, settings

    connection = Connection(str(url.copy_with(username=None, password=None)))
    with ExitStack() as stack:
        if url.userinfo:
            # Prefect logs its address, so the password moves out of it.
            login = f"{url.username}:{url.password}"
            stack.enter_context(
                settings.temporary_settings(
                    {"api.url": connection.api_url, "api.auth_string": login, "ui_url": connection.ui_url}
                )
            )
        if get_client(sync_client=True).api_healthcheck():
            raise ConnectionError(
                f"The Prefect server at {connection.api_url} does not answer. Start it, or unset PREFECT_API_URL."
            )
        yield connection


def _send_pending_history() -> None:
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    for worker in (APILogWorker, EventsWorker):
        worker.drain_all(timeout=10)


@contextmanager
def _private_server(workspace: Path, serving: bool) -> Iterator[Connection]:
    home = _home(workspace)
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    with ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(home / "database.lock", blocking=serving))
        except filelock.Timeout:
            # Another command's server has the run history, and may stop at any moment.
            home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="scorecast-prefect-")))
        password = home / "password"
        if not password.exists():
            replace_text(password, f"scorecast:{secrets.token_urlsafe(24)}", mode=0o600)
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")} | {
            "PREFECT_HOME": str(home),
            "PREFECT_PROFILES_PATH": str(home / "profiles.toml"),
            "PREFECT_SERVER_API_AUTH_STRING": password.read_text(),
            "PREFECT_API_AUTH_STRING": password.read_text(),
            "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
            "DO_NOT_TRACK": "1",
            "PREFECT_SERVER_UI_ENABLED": str(serving),
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
            "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
            "PREFECT_SERVER_SERVICES_SCHEDULER_ENABLED": str(serving),
            "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "10",
        }
        process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("server_process.py")), str(_USUAL_PORT * serving)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stack.enter_context((home / "server.log").open("wb")),
            cwd=home,
            env=environment,
            # Ctrl-C must reach the flow first, so that it can record how it ended.
            start_new_session=True,
        )
        # This closes the server's standard input, and waits for it to stop.
        stack.callback(process.communicate)
        assert process.stdout is not None
        api_url = f"http://127.0.0.1:{process.stdout.readline().decode().strip()}/api"
        _await_health(process, api_url, home / "server.log")
        yield Connection(api_url, str(password))


def _await_health(process: "subprocess.Popen[bytes]", api_url: str, log: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    with httpx.Client(trust_env=False, timeout=2) as client:
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if client.get(f"{api_url}/health").is_success:
                    return
            time.sleep(0.05)
    raise RuntimeError(f"The Prefect server did not start. See {log}.")
