"""`compare`, as a whole process and from Python, beside a hand-written script."""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import duckdb
import kernels
import numpy as np
import peer_script
from scorecast.flows import compare
from timing import SCORECAST, best_seconds, check_same, heading, row, run_process
from workloads import Workload, export, write_database

_LIBRARIES = "cyclopts, duckdb, jinja2, numba, numpy, pyarrow.compute, pydantic, rich.console, scipy.special"


def check_against_peer(summary, peer):
    ours = {(found["model"], found["segment"]): found for found in summary["scores"]}
    for found in peer:
        own = ours[found.pop("model"), found.pop("segment")]
        check_same([float(own[name]) for name in found], list(found.values()), rtol=1e-4)


def run_compare(sources, out, *flags, repeats=1):
    given = [sources[0], "--actuals", sources[1]] if len(sources) > 1 else sources
    return run_process([SCORECAST, "compare", *given, "--out", out, *flags], repeats)


def race(work, sources, repeats=1):
    out = sources[0].with_name("report")
    ours = run_compare(sources, out, repeats=max(repeats, 2))
    peer = run_process([sys.executable, peer_script.__file__, *sources], repeats)
    check_against_peer(json.loads((out / "summary.json").read_text()), json.loads(peer.output))
    row(work, ours.seconds, peer.seconds, f"{ours.peak_gb:.1f} GB against {peer.peak_gb:.1f}")
    return ours


def headline(folder: Path, scale: float):
    shape = Workload(int(36_630 * scale))
    heading("`compare` from DuckDB", "s")
    large = race(f"{shape.rows:,} parametric forecasts", [write_database(folder / "large/w.duckdb", shape)])
    small = write_database(folder / "small/w.duckdb", Workload(40, days=28))
    least = race("3,360 parametric forecasts", [small], repeats=5)

    heading("Growth and start", "s", "Reference")
    shape = replace(shape, series=5 * shape.series)
    huge = write_database(folder / "huge/w.duckdb", shape)
    finished = run_compare([huge], folder / "report", repeats=2)
    row(f"{shape.rows:,} over a fifth of them", finished.seconds, large.seconds, f"{finished.peak_gb:.1f} GB", True)
    (folder / "tight.toml").write_text('memory_limit = "200MB"')
    tight = run_compare([huge], folder / "report", "--config", folder / "tight.toml")
    remark = f"{tight.peak_gb:.1f} GB, from a file of {huge.stat().st_size / 1e9:.1f}"
    row('The same with `memory_limit = "200MB"`, over the default', tight.seconds, finished.seconds, remark, True)
    imports = run_process([sys.executable, "-c", f"import {_LIBRARIES}"], 5).seconds
    row("The small `compare` over importing its libraries", least.seconds, imports, inverse=True)
    row("`--help` over importing them", run_process([SCORECAST, "--help"], 5).seconds, imports, inverse=True)


def first_start(folder: Path, scale: float):
    """With no kernel compiled yet, beside the next start."""
    heading("The first start", "s", "The second")
    small = write_database(folder / "first/w.duckdb", Workload(40, days=28))
    for name, arguments in {"compare": [small], "demo": []}.items():
        cache = ["env", f"NUMBA_CACHE_DIR={folder / name}-kernels"]
        runs = [run_process([*cache, SCORECAST, name, *arguments, "--out", folder / f"{name}-{n}"]) for n in range(2)]
        row(f"`{name}`", *(run.seconds for run in runs), inverse=True)


def race_frames(work, frames):
    def peer():
        # DuckDB plans the join far worse on the frames themselves than on copies.
        with duckdb.connect() as connection:
            for name, table in frames.items():
                connection.from_arrow(table.to_arrow()).create(name)
            return peer_script.scores_by_segment(connection)

    check_against_peer(compare(**frames).summary, peer())
    row(work, best_seconds(lambda: compare(**frames), 2), best_seconds(peer, 1))


def variety(folder: Path, scale: float):
    def series(count):
        return max(int(count * scale), 2)

    shapes = {
        "Fast movers, median rate 100": Workload(series(11_000), median_rate=100),
        "A million series, 2 days": Workload(series(1_000_000), days=2, history=14),
        "30 series, 10,000 days": Workload(series(30), days=10_000),
        "Daily origins, 28 horizons": Workload(series(400), horizons=28),
        "40 models": Workload(series(825), models=40),
        "Shuffled rows": Workload(series(11_000), shuffled=True),
        "Tables of 50": Workload(series(3700), form="table"),
        "200 draws, slow movers": Workload(series(1100), form="samples"),
        "200 draws, fast movers": Workload(series(1100), form="samples", median_rate=100),
        "7 quantiles, a row each": Workload(series(3700), form="quantiles"),
    }
    heading("Shapes, forms and sources", "s")
    for name, shape in shapes.items():
        race(f"{name} ({shape.rows / 1e6:.1f}m)", [write_database(folder / "shape/w.duckdb", shape)])
        shutil.rmtree(folder / "shape")

    shape = Workload(series(11_000))
    database, size = write_database(folder / "sources/w.duckdb", shape), f"({shape.rows / 1e6:.1f}m)"
    race(f"Parquet {size}", export(database, "parquet"))
    race(f"CSV {size}", export(database, "csv"))
    with duckdb.connect(database, read_only=True) as connection:
        frames = {name: connection.table(name).pl() for name in ("forecasts", "actuals")}
    race_frames(f"polars frames, in Python {size}", frames)

    frame = kernels.nixtla_frame(series(10_000_000), np.random.default_rng())[0]
    check_same(compare(frame).summary["scores"][0]["wis"], kernels.peer_wis(frame))
    times = best_seconds(lambda: compare(frame), 1), best_seconds(lambda: kernels.peer_wis(frame))
    row(f"A Nixtla frame, in Python ({len(frame) / 1e6:.1f}m)", *times, "the peer is utilsforecast, for `wis` alone")
