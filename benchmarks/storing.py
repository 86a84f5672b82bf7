"""`run`, `backfill` and `report` beside `compare`, and a daily run beside a full one."""

import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from comparing import run_compare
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


def prefect_start(config: Path) -> float:
    """A flow run on no data, less a `compare` that stops as early."""
    empty = config.with_name("empty.toml")
    empty.write_text('[forecasts]\nsource = "w.duckdb"\nwhere = "false"')
    flow = min(timed(empty, "run").seconds for _ in range(3))
    return flow - run_process([SCORECAST, "compare", "--config", empty], 3, status=2).seconds


def main(folder: Path, scale: float):
    heading("Flows, less Prefect's start", "s", "`compare`")
    for name, series in (("small", 40), ("large", int(36_630 * scale)), ("huge", 5 * int(36_630 * scale))):
        shape = Workload(series, days=28 if name == "small" else 91)
        config = prepare(folder / name, shape)
        reference = run_compare([config.with_name("w.duckdb")], folder / "report", repeats=2).seconds
        dates = ["--from", FIRST_DAY, "--to", FIRST_DAY + shape.days - 1]
        with served(config):
            start = prefect_start(config)
            for arguments in (["run"], ["backfill", *dates]):
                finished = min((timed(config, *arguments, fresh=True) for _ in range(2)), key=lambda run: run.seconds)
                remark = f"{finished.peak_gb:.1f} GB; start {start:.1f} s"
                row(f"`{arguments[0]}`, {shape.rows:,}", finished.seconds - start, reference, remark, True)
        row(f"`report`, {shape.rows:,}", timed(config, "report").seconds, reference, inverse=True)
        shutil.rmtree(folder / name)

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
