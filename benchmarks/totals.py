"""`compare` with totals, beside the same without: M5's twelve levels, and a lead time."""

import json
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
from timing import SCORECAST, heading, row, run_process
from workloads import FIRST_DAY

ITEMS, HISTORY, ORIGINS, HORIZONS, MODELS = 3049, 365, 4, 28, 3
STORES = [f"{state}_{number}" for state, count in (("CA", 4), ("TX", 3), ("WI", 3)) for number in range(1, count + 1)]
DEPARTMENTS = ["FOODS_1", "FOODS_2", "FOODS_3", "HOBBIES_1", "HOBBIES_2", "HOUSEHOLD_1", "HOUSEHOLD_2"]
LEVELS = [
    *([], ["state"], ["store"], ["category"], ["department"]),
    *([place, goods] for place in ("state", "store") for goods in ("category", "department")),
    *(["item"], ["item", "state"]),
]
"""The twelfth is the series themselves."""


def write_m5(path: Path, items: int) -> int:
    """Simulated sales in M5's shape. Returns the number of series."""
    rng = np.random.default_rng(0)
    item, store = np.indices((items, len(STORES))).reshape(2, -1)
    department, store = np.array(DEPARTMENTS)[item % len(DEPARTMENTS)], np.array(STORES)[store]
    item = np.char.add(np.char.add(department, "_"), item.astype(str))
    ids = pa.array(np.char.add(np.char.add(item, "_"), store))
    series = {"series_id": ids, "item": item, "department": department, "store": store}
    series |= {"category": np.char.partition(department, "_")[:, 0], "state": np.char.partition(store, "_")[:, 0]}
    rate = rng.lognormal(np.log(0.6), 1.2, len(ids))

    def keys(day):
        return {"series_id": ids, "date": np.full(len(ids), FIRST_DAY + day)}

    def actuals():
        for day in range(-HISTORY, ORIGINS * HORIZONS):
            yield pa.record_batch(keys(day) | {"actual": rng.poisson(rng.gamma(4, rate / 4)).astype(np.int32)})

    def forecasts():
        for day, model in np.ndindex(ORIGINS * HORIZONS, MODELS):
            origin = np.full(len(ids), FIRST_DAY + day // HORIZONS * HORIZONS - 1)
            own = {"model": pa.repeat(f"model_{model}", len(ids)), "origin": origin}
            yield pa.record_batch(keys(day) | own | {"mean": rate * rng.lognormal(0, 0.2 + model / 20, len(ids))})

    path.parent.mkdir(parents=True, exist_ok=True)
    with duckdb.connect(path) as connection:
        connection.from_arrow(pa.table(series)).create("series")
        for name, batches in (("actuals", actuals), ("forecasts", forecasts)):
            reader = pa.RecordBatchReader.from_batches(next(batches()).schema, batches())
            connection.from_arrow(reader).create(name)
    return len(ids)


def timed(folder: Path, totals: list[str]):
    config = folder / "scorecast.toml"
    sources = '[forecasts]\nsource = "m5.duckdb"\n[series]\ntable = "series"\n'
    config.write_text(sources + "".join(f"[[totals]]\n{total}\n" for total in totals))
    finished = run_process([SCORECAST, "compare", "--config", config, "--out", folder / "report"], 3)
    summary = json.loads((folder / "report/summary.json").read_text())
    # Every level adds up the same sales.
    sold = {summary["scores"][0]["actual"], *(total["scores"][0]["actual"] for total in summary["totals"])}
    assert len(summary["totals"]) == len(totals) and len(sold) == 1, sold
    return finished


def main(folder: Path, scale: float):
    folder = folder / "totals"
    series = write_m5(folder / "m5.duckdb", max(int(ITEMS * scale), len(DEPARTMENTS)))
    heading(f"Totals of {series * ORIGINS * HORIZONS * MODELS:,} forecasts of {series:,} series", "s", "Without")
    bottom = timed(folder, [])
    for work, totals in {
        "M5's twelve levels": [f"by = {json.dumps(level)}" for level in LEVELS],
        f"A lead time of {HORIZONS} days": [f'horizons = "1-{HORIZONS}"'],
    }.items():
        found = timed(folder, totals)
        row(work, found.seconds, bottom.seconds, f"{found.peak_gb:.1f} GB against {bottom.peak_gb:.1f}", inverse=True)
