"""A simulated retailer in the shape of the M5 competition."""

from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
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


def export_for_nixtla(database: Path) -> None:
    """A frame with a column for each model, the sales and the series, as Parquet files beside the database."""
    names = {"series_id": "unique_id", "date": "ds", "origin": "cutoff", "actual": "y"}
    with duckdb.connect(database, read_only=True) as connection:
        forecasts, sales, series = (
            connection.table(name).pl().rename(names, strict=False) for name in ("forecasts", "actuals", "series")
        )
    frame = forecasts.pivot("model", values="mean").join(sales, on=["unique_id", "ds"])
    for name, table in {"frame": frame, "sales": sales}.items():
        table = table.with_columns(pl.col("y").cast(pl.Float64)).sort("unique_id", "ds")
        table.write_parquet(database.with_name(f"{name}.parquet"))
    series.write_parquet(database.with_name("series.parquet"))
