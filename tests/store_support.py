"""What the tests of the store share."""

import subprocess
import sys

import duckdb
from scorecast.flows.pipeline import Pipeline
from scorecast.flows.record.stored_reports import reporting
from scorecast.flows.record.windows import Request, Window
from scorecast.flows.settings import load_settings
from support import documented

EVERYTHING = 'keep_superseded_minutes = 0\n[report]\nwindow = "all"'


def run(config, request=None, **changes):
    return Pipeline(load_settings(config).model_copy(update=changes)).execute(request or Request())


def summary(config, request=None):
    return run(config, request).published.result.summary


def report(config, start=None, end=None, **choices):
    with reporting(load_settings(config), Window(start, end), **choices) as published:
        return published


def reported(config, *dates, **choices):
    return report(config, *dates, **choices).result.summary


def stored_scores(config, without=""):
    """What the documented query gives."""
    (query,) = documented("store.md", "sql")
    query = query.replace(without, "").replace("evaluations/", f"{config.parent}/evaluations/")
    return duckdb.connect().sql(query).df()


def restate(config, statement="UPDATE actuals SET actual = actual + 1 WHERE date >= '2024-01-25'"):
    with duckdb.connect(config.with_name("warehouse.duckdb")) as connection:
        connection.execute(statement)


def trim(config, first="2024-01-29"):
    restate(config, f"DELETE FROM forecasts WHERE date < '{first}'; DELETE FROM actuals WHERE date < '{first}'")


def snapshot_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


_RUN = """
import os, resource, signal, sys
from scorecast.flows.pipeline import Pipeline
from scorecast.flows.settings import load_settings
from scorecast.flows.record.windows import Request, Window
from scorecast.sql.snapshot import staging

config, steps, *dates = sys.argv[1:]
staging.CHUNK_WORK, left = 200, int(steps)

def die_at_a_change_on_disk(event, arguments):
    global left
    if event in ("open", "os.rename", "os.remove", "os.mkdir", "os.utime") and "evaluations" in str(arguments[0]):
        left -= 1
        if left == 0:
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(die_at_a_change_on_disk)
Pipeline(load_settings(config)).execute(Request(Window.parse(*dates or (None, None))))
print(-left)
"""


def start(config, steps=0, *dates):
    return subprocess.Popen([sys.executable, "-c", _RUN, config, str(steps), *dates], stdout=subprocess.PIPE)
