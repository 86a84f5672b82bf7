"""What a Nixtla user would write: polars and utilsforecast. It prints five KPIs for each level that it is given."""

import json
import sys
from functools import partial
from pathlib import Path

import polars as pl
from utilsforecast import losses
from utilsforecast.evaluation import evaluate

KPIS = [losses.mae, losses.rmse, losses.bias, partial(losses.mase, seasonality=1), partial(losses.rmsse, seasonality=1)]


def kpis(frame, sales):
    by_series = evaluate(frame, KPIS, train_df=sales)
    models = pl.selectors.starts_with("model_")
    means = by_series.group_by("metric").agg(models.filter(models.is_finite()).mean())
    return means.rows_by_key("metric", named=True, unique=True)


def added_up(table, series, level):
    groups = series.select("unique_id", group=pl.concat_str([pl.lit("total"), *level], separator="/"))
    dates = [name for name in ("ds", "cutoff") if name in table]
    return (
        table.join(groups, on="unique_id")
        .drop("unique_id")
        .group_by(*dates, unique_id="group")
        .agg(pl.selectors.float().sum())
    )


if __name__ == "__main__":
    folder, levels = Path(sys.argv[1]), json.loads(sys.argv[2])
    frame, sales, series = (pl.read_parquet(folder / f"{name}.parquet") for name in ("frame", "sales", "series"))
    totals = [kpis(added_up(frame, series, level), added_up(sales, series, level)) for level in levels]
    print(json.dumps([kpis(frame, sales), *totals]))
