"""Simulated retailers of many shapes, written to disk."""

from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
from scipy import stats

FIRST_DAY = np.datetime64("1995-01-02")
LEVELS = [0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95]


@dataclass(frozen=True)
class Workload:
    series: int
    days: int = 91
    models: int = 3
    horizons: int = 1
    """With 1, origins are weekly and each day is forecast once. With more, origins are daily and overlap."""
    history: int = 91
    median_rate: float = 0.6
    form: str = "parametric"
    shuffled: bool = False

    @property
    def rows(self) -> int:
        return self.series * self.days * self.models * self.horizons


def _values(form, model, mean, rng):
    """Every other parametric model is negative binomial."""
    if form == "parametric":
        size = rng.lognormal(np.log(4), 0.5, mean.size)
        return {"mean": mean, "size": pa.array(size, mask=np.full(mean.size, model % 2 == 0))}
    if form == "samples":
        return {"samples": _lists(rng.poisson(mean[:, None], (mean.size, 200)).astype(float))}
    if form == "table":
        return {"pmf": _lists(stats.poisson.pmf(np.arange(50), np.minimum(mean, 15)[:, None]))}
    quantiles = np.maximum(mean[:, None] + stats.norm.ppf(LEVELS) * np.sqrt(mean[:, None]), 0)
    return {"quantile_level": pa.array(np.tile(LEVELS, mean.size)), "value": quantiles.ravel()}


def _lists(matrix):
    return pa.ListArray.from_arrays(np.arange(0, matrix.size + 1, matrix.shape[1]), matrix.ravel())


def write_database(path: Path, shape: Workload) -> Path:
    rng = np.random.default_rng()
    ids = pa.array([f"store{index % 40:02}_sku{index // 40:06}" for index in range(shape.series)])
    rate = rng.lognormal(np.log(shape.median_rate), 1.5, shape.series)
    step = max(1, 200_000 // shape.series)

    def grid(days):
        day, series = np.indices((len(days), shape.series)).reshape(2, -1)
        return np.asarray(days)[day], series

    def actuals():
        for start in range(-shape.history, shape.days, step):
            day, series = grid(range(start, min(start + step, shape.days)))
            sold = rng.poisson(rng.gamma(4, rate[series] / 4)).astype(np.int32)
            yield pa.record_batch({"series_id": ids.take(series), "date": FIRST_DAY + day, "actual": sold})

    def forecasts():
        for start in range(0, shape.days, step):
            day, series = grid(range(start, min(start + step, shape.days)))
            for model, horizon in np.ndindex(shape.models, shape.horizons):
                origin = day // 7 * 7 - 1 if shape.horizons == 1 else day - 1 - horizon
                values = _values(shape.form, model, rate[series] * rng.lognormal(0, 0.2 + model / 20, day.size), rng)
                keys = {"series_id": ids.take(series), "origin": FIRST_DAY + origin, "date": FIRST_DAY + day}
                keys = pa.record_batch({"model": pa.repeat(f"model_{model}", day.size), **keys})
                if shape.form == "quantiles":
                    keys = keys.take(np.repeat(np.arange(day.size), len(LEVELS)))
                yield pa.record_batch({name: keys[name] for name in keys.schema.names} | values)

    path.parent.mkdir(parents=True, exist_ok=True)
    with duckdb.connect(path) as connection:
        for name, batches in (("actuals", actuals), ("forecasts", forecasts)):
            rows = connection.from_arrow(pa.RecordBatchReader.from_batches(next(batches()).schema, batches()))
            (rows.order("random()") if shape.shuffled else rows).create(name)
    return path


def export(database: Path, ending: str) -> list[Path]:
    """The forecasts and the actuals as Parquet or CSV files."""
    paths = [database.with_name(f"{name}.{ending}") for name in ("forecasts", "actuals")]
    with duckdb.connect(database, read_only=True) as connection:
        for path in paths:
            getattr(connection.table(path.stem), f"write_{ending}")(str(path))
    return paths
