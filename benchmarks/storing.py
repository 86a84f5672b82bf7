"""`run`, `backfill` and `report` beside `compare`, and a daily run on a long history beside one on a short one."""

import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import contextmanager
from itertools import product
from pathlib import Path

import duckdb
from comparing import run_compare
from scorecast.flows.pipeline import Pipeline
from scorecast.flows.record.windows import Request
from scorecast.flows.settings import load_settings
from timing import SCORECAST, heading, row, run_process
from workloads import FIRST_DAY, Workload, write_database


def prepare(folder: Path, shape: Workload) -> Path:
    if not (folder / "w.duckdb").exists():
        write_database(folder / "w.duckdb", shape)
    (folder / "scorecast.toml").write_text('[forecasts]\nsource = "w.duckdb"\n[schedule]\ncron = "0 0 29 2 *"')
    return folder / "scorecast.toml"


@contextmanager
def served(config: Path):
    """A running server keeps its start, which varies by a second, out of the times."""
    command = [SCORECAST, "serve", "--port", "0", "--config", config]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            next(line for line in process.stdout if line.startswith("Schedule"))
            yield
        finally:
            process.terminate()


def timed(config: Path, *arguments, fresh=False):
    if fresh:
        shutil.rmtree(config.with_name("evaluations") / "store", ignore_errors=True)
    return run_process([SCORECAST, *arguments, "--config", config])


_EMPTY_FLOW = """
import pathlib, sys, time
from scorecast.cli.process import tune_process
tune_process()
import scorecast.flows
started = time.perf_counter()
from scorecast.flows.serving.prefect_server import connected
with connected(pathlib.Path(sys.argv[1])):
    from prefect import flow
    flow(name="empty")(lambda: None)()
print(time.perf_counter() - started)
"""


def prefect_start(config: Path) -> float:
    """Importing Prefect, connecting, and running a flow that does nothing."""
    command = [sys.executable, "-c", _EMPTY_FLOW, config.with_name("evaluations")]
    return min(float(run_process(command).output) for _ in range(3))


def main(folder: Path, scale: float):
    heading("Flows, less Prefect's start", "s", "`compare`")
    for name, series in (("small", 40), ("large", int(36_630 * scale))):
        shape = Workload(series, days=28 if name == "small" else 91)
        config = prepare(folder / name, shape)
        dates = ["--from", FIRST_DAY, "--to", FIRST_DAY + shape.days - 1]
        with served(config):
            start, runs = prefect_start(config), defaultdict(list)
            # In turns, so that a slow minute of the machine falls on all three.
            for _ in range(3):
                runs["compare"].append(run_compare([config.with_name("w.duckdb")], folder / "report"))
                for arguments in (["run"], ["backfill", *dates]):
                    runs[arguments[0]].append(timed(config, *arguments, fresh=True))
        best = {command: min(finished, key=lambda run: run.seconds) for command, finished in runs.items()}
        reference = best.pop("compare").seconds
        for command, finished in best.items():
            remark = f"{finished.peak_gb:.1f} GB; start {start:.1f} s"
            row(f"`{command}`, {shape.rows:,}", finished.seconds - start, reference, remark, True)
        row(f"`report`, {shape.rows:,}", timed(config, "report").seconds, reference, inverse=True)


_TRIES = 3
_HELD_DAYS = 30


def _export_days(database: Path, days: range) -> None:
    """One Parquet file a day for each table, in a folder beside the database."""
    with duckdb.connect(database, read_only=True) as connection:
        for table, day in product(("forecasts", "actuals"), days):
            if table == "actuals" or day >= 0:
                (database.parent / table).mkdir(exist_ok=True)
                rows = connection.table(table).filter(f"date = '{FIRST_DAY + day}'")
                rows.write_parquet(str(database.parent / table / f"{FIRST_DAY + day}.parquet"))


def _hold_last_days(database: Path, last: int) -> None:
    with duckdb.connect(database.with_name("recent.duckdb")) as connection:
        connection.execute(f"ATTACH '{database}' AS whole (READ_ONLY)")
        for table in ("forecasts", "actuals"):
            rows = (
                f"FROM whole.{table} WHERE date BETWEEN '{FIRST_DAY + last - _HELD_DAYS + 1}' AND '{FIRST_DAY + last}'"
            )
            connection.execute(f"CREATE OR REPLACE TABLE {table} AS {rows}")


def daily_runs(folder: Path, series: int, days: int, run: Callable[[Path], float]) -> dict[str, float]:
    """The quickest of some runs that each find one new day, by the kind of source, and the bytes of a forecast."""
    shape = Workload(series, days=days + 2 * _TRIES)
    database, config = write_database(folder / "w.duckdb", shape), folder / "scorecast.toml"
    schedule, seconds = '[schedule]\ncron = "0 0 29 2 *"', defaultdict(list)
    config.write_text(f'[forecasts]\nsource = "forecasts"\n[actuals]\nsource = "actuals"\n{schedule}')
    _export_days(database, range(-shape.history, days))
    Pipeline(load_settings(config)).execute(Request())
    size = sum(path.stat().st_size for path in folder.glob("evaluations/store/**/*.*"))
    for day in range(days, days + _TRIES):
        _export_days(database, range(day, day + 1))
        seconds["a folder of daily files"].append(run(config))
    config.write_text(f'[forecasts]\nsource = "recent.duckdb"\n{schedule}')
    for day in range(days + _TRIES, shape.days):
        _hold_last_days(database, day)
        seconds[f"a database of {_HELD_DAYS} days"].append(run(config))
    return {source: min(times) for source, times in seconds.items()} | {"bytes": size / (series * days * shape.models)}


def _daily_run(config: Path) -> float:
    with served(config):
        start, finished = prefect_start(config), timed(config, "run")
    assert "Target dates: 1 scored" in finished.output, finished.output
    return finished.seconds - start


def history(folder: Path, scale: float):
    """A run's cost must not follow the length of the history."""
    series = int(22_831 * scale)
    short, long = (daily_runs(folder / f"{days}-days", series, days, _daily_run) for days in (91, 730))
    heading(f"One new day on two years, {series:,} series", "s", "On three months")
    size = long.pop("bytes")
    for source, seconds in long.items():
        row(f"From {source}", seconds, short[source], f"{size:.1f} bytes a forecast, with scores and actuals", True)
