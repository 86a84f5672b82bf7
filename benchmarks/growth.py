"""How the time of `compare` depends on the shape of the input, beside the same work in its usual shape."""

from pathlib import Path

import numpy as np
import pandas as pd
from timing import SCORECAST, heading, row, run_process

_START = pd.Timestamp("2020-01-01")


def _compare(folder: Path, name: str, *tables: pd.DataFrame, ending: str = "parquet"):
    """The forecasts, and then any actuals."""
    paths = [folder / f"{name}-{number}.{ending}" for number in range(len(tables))]
    for table, path in zip(tables, paths, strict=True):
        table.to_csv(path, index=False) if ending == "csv" else table.to_parquet(path)
    actuals = ["--actuals", paths[1]] if paths[1:] else []
    return run_process([SCORECAST, "compare", paths[0], *actuals, "--out", folder / name], repeats=2)


def _report(work: str, odd, usual, remark: str = "") -> None:
    row(work, odd.seconds, usual.seconds, f"{odd.peak_gb:.2f} GB against {usual.peak_gb:.2f}{remark}", inverse=True)


def _sales(series: int, periods: int, step: str) -> pd.DataFrame:
    keys = [[f"s{number}" for number in range(series)], pd.date_range(_START, periods=periods, freq=step)]
    table = pd.MultiIndex.from_product(keys, names=["series_id", "date"]).to_frame(index=False)
    return table.assign(actual=np.random.default_rng(0).poisson(5, len(table)))


def _means(*shape: int) -> np.ndarray:
    return np.random.default_rng(1).uniform(3, 7, shape).round(2)


def _wide_sheet(folder: Path, scale: float) -> None:
    sales = _sales(20, int(8760 * scale), "h")
    long = sales[["series_id", "date"]].assign(mean=_means(len(sales)))
    wide = long.pivot(index="series_id", columns="date", values="mean").rename(columns=str).reset_index()
    long["origin"] = _START - pd.Timedelta(hours=1)
    runs = [_compare(folder, name, table, sales, ending="csv") for name, table in (("wide", wide), ("long", long))]
    _report(f"A sheet of 20 series × {wide.shape[1] - 1:,} hours; its long form", *runs)


def _models_side_by_side(sales: pd.DataFrame, models: int) -> pd.DataFrame:
    keys = sales.set_axis(["unique_id", "ds", "y"], axis=1).assign(cutoff=_START - pd.Timedelta(days=1))
    return keys.join(pd.DataFrame(_means(len(keys), models)).add_prefix("candidate_"))


def _many_models(folder: Path, scale: float) -> None:
    wide = _models_side_by_side(_sales(int(200 * scale), 28, "D"), 200)
    long = wide.melt(["unique_id", "ds", "y", "cutoff"], var_name="model", value_name="mean")
    _report(
        "A Nixtla frame of 200 models; its long form",
        _compare(folder, "nixtla", wide),
        _compare(folder, "melted", long),
    )

    sales, runs, sizes = _sales(20, 28, "D"), [], []
    for models in (1000, 100):
        runs.append(_compare(folder, f"models-{models}", _models_side_by_side(sales, models)))
        sizes.append((folder / f"models-{models}/index.html").stat().st_size / 1e6)
    _report("1,000 models; 100 models", *runs, "; a page of {:.1f} MB against {:.1f}".format(*sizes))


def _many_origins(folder: Path, scale: float) -> None:
    runs, rows = [], int(6_000_000 * scale)
    for series, models, horizons, step in ((1, 3, 48, "h"), (rows // (3 * 91), 3, 1, "D")):
        sales = _sales(series, rows // (series * models * horizons), step)
        keys = sales[["series_id", "date"]].astype({"series_id": "category"})
        forecasts = pd.concat(
            keys.assign(origin=keys["date"] - pd.Timedelta(horizon, step), model=model)
            for horizon in range(1, horizons + 1)
            for model in range(models)
        )
        runs.append(_compare(folder, f"origins-{step}", forecasts.assign(mean=_means(len(forecasts))), sales))
    _report(f"{rows:,} forecasts of one hourly series, 48 horizons; of many daily ones", *runs)


def main(folder: Path, scale: float) -> None:
    heading("Shape of the input", "s", "Usual shape")
    for benchmark in (_wide_sheet, _many_models, _many_origins):
        benchmark(folder, scale)
