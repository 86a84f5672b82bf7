"""A real PostgreSQL and a real S3 server on loopback, and a relay that watches, cuts or stalls a connection."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

HOST = "127.0.0.1"
USER = "analyst"
PASSWORD = "s3cr@t/w:rd#hunter2"
"""With the characters that break an address."""


def free_port():
    with socket.create_server((HOST, 0)) as probe:
        return probe.getsockname()[1]


def postgres_programs():
    """Their folder. Debian keeps them off PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


@contextmanager
def _running(command, is_ready, log, **options):
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, **options) as server:
        try:
            deadline = time.monotonic() + 120
            while not is_ready():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield
        finally:
            server.send_signal(signal.SIGINT)


@contextmanager
def postgres_server():
    """Gives its port."""
    programs, port = postgres_programs(), free_port()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # It refuses to run as root.
        account = {"user": "nobody", "cwd": folder} if os.geteuid() == 0 else {}
        (folder / "password").write_text(PASSWORD)
        if account:
            shutil.chown(folder, "nobody")
        setup = [
            "-U",
            USER,
            "-A",
            "scram-sha-256",
            "--pwfile",
            folder / "password",
            "-E",
            "UTF8",
            "--locale",
            "C",
            "-N",
        ]
        subprocess.run([programs / "initdb", folder / "data", *setup], check=True, capture_output=True, **account)
        command = [programs / "postgres", "-D", folder / "data", "-h", HOST, "-p", str(port), "-k", "", "-F"]
        probe = [programs / "pg_isready", "-q", "-h", HOST, "-p", str(port)]
        with _running(command, lambda: subprocess.run(probe).returncode == 0, folder / "log", **account):
            yield port


@contextmanager
def s3_server():
    """Gives its port."""
    import httpx

    port = free_port()

    def is_ready():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://{HOST}:{port}/minio/health/cluster", trust_env=False).is_success

    settings = {"MINIO_ROOT_USER": USER, "MINIO_ROOT_PASSWORD": PASSWORD, "MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
    with tempfile.TemporaryDirectory() as name:
        command = [shutil.which("minio"), "server", f"{name}/data", "--address", f"{HOST}:{port}", "--quiet"]
        with _running(command, is_ready, Path(name, "log"), env={"HOME": name, "PATH": os.defpath, **settings}):
            yield port


class Relay:
    """Passes connections on to a port. After `limit` bytes of an answer it cuts `faults` of them, or stalls."""

    def __init__(self, port, limit=float("inf"), faults=float("inf"), stall=False):
        self._target, self._limit, self._faults, self._stall = port, limit, faults, stall
        self._listener = socket.create_server((HOST, 0))
        self._sockets = [self._listener]
        self.port = self._listener.getsockname()[1]
        self.asked, self.connections = bytearray(), 0
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._shut(*self._sockets)

    def _shut(self, *sockets):
        for each in sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, server = self._listener.accept()[0], socket.create_connection((HOST, self._target))
                self._sockets += [client, server]
                self.connections += 1
                for work in (self._ask, self._answer):
                    threading.Thread(target=work, args=(client, server), daemon=True).start()

    def _ask(self, client, server):
        with suppress(OSError):
            while data := client.recv(1 << 16):
                self.asked += data
                server.sendall(data)
        self._shut(client, server)

    def _answer(self, client, server):
        sent = 0
        with suppress(OSError):
            while data := server.recv(1 << 12):
                if (sent := sent + len(data)) > self._limit and self._faults > 0:
                    self._faults -= 1
                    if self._stall:
                        return
                    break
                client.sendall(data)
        self._shut(client, server)
