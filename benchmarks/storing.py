"""`run`, `backfill` and `report` beside `compare`, and a daily run beside a full one."""

import shutil
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from comparing import run_compare
from scorecast.flows.pipeline import Pipeline, Request
from scorecast.flows.progress import announce, listening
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
import gc, pathlib, sys, time
gc.set_threshold(200_000)
import scorecast.flows
started = time.perf_counter()
from scorecast.flows.prefect_server import connected
with connected(pathlib.Path(sys.argv[1])):
    from prefect import flow
    flow(name="empty")(lambda: None)()
print(time.perf_counter() - started)
"""


def prefect_start(config: Path) -> float:
    """Importing Prefect, connecting, and running a flow that does nothing."""
    command = [sys.executable, "-c", _EMPTY_FLOW, config.with_name("evaluations")]
    return min(float(run_process(command).output) for _ in range(3))


def steps(config: Path, rows: int):
    """What each step of a run costs, without Prefect."""
    shutil.rmtree(config.with_name("evaluations") / "store")
    marks = {}
    with listening(lambda step, *_: marks.setdefault(step, (time.perf_counter(), time.process_time()))):
        Pipeline(load_settings(config)).execute(Request())
        announce("end")
    print(f"\n| Steps of a run, {rows:,} | s | Core-seconds a million |\n|---|--:|--:|")
    for (step, begun), (_, ended) in pairwise(marks.items()):
        print(f"| {step} | {ended[0] - begun[0]:.3g} | {(ended[1] - begun[1]) / rows * 1e6:.2g} |")


def main(folder: Path, scale: float):
    heading("Flows, less Prefect's start", "s", "`compare`")
    for name, series in (("small", 40), ("large", int(36_630 * scale)), ("huge", 5 * int(36_630 * scale))):
        shape = Workload(series, days=28 if name == "small" else 91)
        config = prepare(folder / name, shape)
        dates = ["--from", FIRST_DAY, "--to", FIRST_DAY + shape.days - 1]
        with served(config):
            start, runs = prefect_start(config), defaultdict(list)
            # In turns, so that a slow minute of the machine falls on all three.
            for _ in range(2 if name == "huge" else 5):
                runs["compare"].append(run_compare([config.with_name("w.duckdb")], folder / "report"))
                for arguments in (["run"], ["backfill", *dates]):
                    runs[arguments[0]].append(timed(config, *arguments, fresh=True))
        best = {command: min(finished, key=lambda run: run.seconds) for command, finished in runs.items()}
        reference = best.pop("compare").seconds
        for command, finished in best.items():
            remark = f"{finished.peak_gb:.1f} GB; start {start:.1f} s"
            row(f"`{command}`, {shape.rows:,}", finished.seconds - start, reference, remark, True)
        row(f"`report`, {shape.rows:,}", timed(config, "report").seconds, reference, inverse=True)
    steps(config, shape.rows)

    shape = Workload(int(45_662 * scale), days=365)
    config = prepare(folder / "year", shape)
    with served(config):
        start = prefect_start(config)
        everything = timed(config, "run", "--as-of", FIRST_DAY + shape.days - 2).seconds - start
        daily = timed(config, "run")
    assert "1 scored, 364 reused" in daily.output
    size = sum(path.stat().st_size for path in config.with_name("evaluations").glob("store/**/*.*"))
    heading("A year in the store", "s", "All dates")
    row(
        f"One new day on {shape.rows:,}", daily.seconds - start, everything, f"{size / shape.rows:.1f} bytes each", True
    )
