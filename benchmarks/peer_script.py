"""What a team would write by hand: DuckDB, polars, scoringrules and scipy.stats. It prints scores by segment."""

import json
import sys
import warnings

import duckdb
import numpy as np
import polars as pl
import scoringrules as sr
from scipy import stats

_JOIN = """
WITH rates AS (
    SELECT series_id, date AS origin,
        avg(actual) OVER (PARTITION BY series_id ORDER BY date RANGE INTERVAL 90 DAYS PRECEDING) AS rate
    FROM actuals
)
SELECT forecasts.* EXCLUDE (series_id, origin, date), actual::DOUBLE AS actual,
    CASE WHEN rate < ln(2) THEN 'slow' WHEN rate < 20 THEN 'medium' ELSE 'fast' END AS segment
FROM forecasts JOIN actuals USING (series_id, date) JOIN rates USING (series_id, origin)
"""


def _parametric(rows, y):
    mean, size = rows["mean"].to_numpy(), rows["size"].cast(pl.Float64).to_numpy()
    median, rps, log_p = np.empty((3, y.size))
    a = np.isnan(size)
    median[a], rps[a] = stats.poisson.ppf(0.5, mean[a]), sr.crps_poisson(y[a], mean[a])
    log_p[a] = stats.poisson.logpmf(y[a], mean[a])
    n, p, z = size[~a], (size / (size + mean))[~a], y[~a]
    median[~a], rps[~a], log_p[~a] = (
        stats.nbinom.ppf(0.5, n, p),
        sr.crps_negbinom(z, n, p),
        stats.nbinom.logpmf(z, n, p),
    )
    return {"mae": np.abs(median - y), "mrps": rps, "cross_entropy": -log_p}


def _matrix(column):
    return column.explode().to_numpy().reshape(len(column), -1)


def _samples(rows, y):
    draws = _matrix(rows["samples"])
    median = np.quantile(draws, 0.5, axis=1, method="lower")
    return {"mae": np.abs(median - y), "mrps": sr.crps_ensemble(y, draws, estimator="pwm")}


def _tables(rows, y):
    cdf = _matrix(rows["pmf"]).cumsum(axis=1)
    rps = ((cdf - (np.arange(cdf.shape[1]) >= y[:, None])) ** 2).sum(axis=1) + np.maximum(y - cdf.shape[1], 0)
    return {"mae": np.abs((cdf < 0.5).sum(axis=1) - y), "mrps": rps}


def _quantiles(rows, y):
    return {"wis": 2 * sr.quantile_score(y, rows["value"].to_numpy(), rows["quantile_level"].to_numpy())}


def scores_by_segment(connection):
    rows = connection.sql(_JOIN).pl()
    forms = {"size": _parametric, "samples": _samples, "pmf": _tables, "quantile_level": _quantiles}
    with warnings.catch_warnings(action="ignore"):
        scores = next(forms[column] for column in forms if column in rows)(rows, rows["actual"].to_numpy())
    return rows.select("model", "segment").hstack(pl.DataFrame(scores)).group_by("model", "segment").mean().to_dicts()


if __name__ == "__main__":
    if len(sys.argv) == 2:
        database = duckdb.connect(sys.argv[1], read_only=True)
    else:
        database = duckdb.connect()
        for name, path in zip(("forecasts", "actuals"), sys.argv[1:], strict=True):
            (database.read_csv if path.endswith("csv") else database.read_parquet)(path).create(name)
    print(json.dumps(scores_by_segment(database)))
