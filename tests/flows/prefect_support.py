"""What the tests that start Prefect share: processes, and what a server records."""

import json
import signal
import sqlite3
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
import psutil
from support import eventually, shop, write_warehouse

TOOLS = Path(sys.executable).parent


ENDLESS_QUERY = 'query = "FROM forecasts WHERE (SELECT max(hash(range)) FROM range(1_000_000_000_000)) > 0"'


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def running(*arguments, log, **options):
    with log.open("w") as output:
        process = psutil.Popen(list(map(str, arguments)), stdout=output, stderr=output, **options)
    try:
        yield process
    finally:
        if process.poll() is None:
            family = [process, *process.children(recursive=True)]
            # None may live to record how another ended.
            for sign in (signal.SIGSTOP, signal.SIGKILL):
                for member in family:
                    with suppress(psutil.NoSuchProcess):
                        member.send_signal(sign)
            process.wait()
            eventually(lambda: not any(map(is_alive, family)))


def listening_addresses(process):
    found = set()
    for member in [process, *process.children(recursive=True)]:
        try:
            found |= {link.laddr.ip for link in member.net_connections() if link.status == psutil.CONN_LISTEN}
        except psutil.NoSuchProcess:
            continue
    return found


def call_api(url, password, path, **body):
    """Prefect answers 503 while its database is busy, and its own client then tries again."""

    def answer():
        response = httpx.post(f"{url}/api/{path}", json=body, auth=password and tuple(password.split(":")), timeout=60)
        return response.status_code != 503 and response

    return eventually(answer).raise_for_status().json()


def history(config, query):
    with closing(sqlite3.connect(config.parent / "evaluations/.prefect/prefect.db")) as database:
        return database.execute(query).fetchall()


def status_of(config):
    return json.loads((config.parent / "evaluations/reports/status.json").read_text())


def warehouse(folder, settings="", **shape):
    forecasts, actuals = shop(**shape)
    return write_warehouse(folder, settings, forecasts=forecasts, actuals=actuals)
