"""Starts and stops a workspace's own Prefect server, which listens on loopback and needs a password."""

import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock
import httpx

from ...sql.durable import replace_text

_START_SECONDS = 180
_USUAL_PORT = 4200


@contextmanager
def private_server(home: Path, serving: bool, meanwhile: Callable[[], object]) -> Iterator[tuple[str, Path]]:
    """Gives the address of its UI, and its password file."""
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
            "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": str(serving),
            "PREFECT_SERVER_UI_ENABLED": str(serving),
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
            "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
            "PREFECT_SERVER_SERVICES_SCHEDULER_ENABLED": str(serving),
            "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "10",
        }
        port = _USUAL_PORT if serving else 0
        process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("server_process.py")), str(port)],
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
        meanwhile()
        assert process.stdout is not None
        url = f"http://127.0.0.1:{process.stdout.readline().decode().strip()}"
        _await_health(process, f"{url}/api", home / "server.log")
        yield url, password


def _await_health(process: "subprocess.Popen[bytes]", api_url: str, log: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    with httpx.Client(trust_env=False, timeout=2) as client:
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if client.get(f"{api_url}/health").is_success:
                    return
            time.sleep(0.05)
    raise RuntimeError(f"The Prefect server did not start. See {log}.")
