"""A seeded sample retailer, and three models that each teach one idea."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from ..metrics import NegativeBinomial
from ..metrics.kernels.compiled import Floats
from ..sql.errors import InputError
from .demo_warehouse import write_warehouse

_STORES = ("north", "harbour", "old-town")
_CATEGORIES = {"bakery": (22, 1.6), "dairy": (7, 2.2), "pantry": (1.6, 3.5), "household": (0.25, 8.0)}
"""Each one's usual daily sales of a product, and usual price."""
_PRODUCTS_PER_CATEGORY = 25
_WEEKDAYS = np.array([0.85, 0.8, 0.85, 0.95, 1.2, 1.5, 0.85])
_FIRST_DAY = np.datetime64("2025-01-06")
_WEEKS_OF_HISTORY, _WEEKS_FORECAST, _HORIZON = 13, 14, 14
_SHARED_ERROR = 0.018
_MARK = "# Scorecast's demo. `scorecast demo` rewrites this file and the warehouse."
_SETTINGS = f"""{_MARK}
workspace = "evaluations"

[forecasts]
source = "warehouse.duckdb"

[actuals]                     # its `stock` column caps each forecast at what could be sold
source = "warehouse.duckdb"

[series]                      # a category, a store and a price for each series
table = "products"
weight = "price"

[evaluation]
slices = ["promotion"]
champion = "overconfident"    # the model in use

[[totals]]                    # what an order must cover
name = "lead time"
horizons = "1-7"

[[totals]]                    # what is planned
name = "category by week"
by = ["category"]
period = "week"

[report]
title = "Demo retailer: daily demand"

[schedule]
overdue_after_days = inf      # the sample is of the past; without this line, old data fails the gates

[[gates]]
model = "calibrated"
metric = "bias"
min = -0.05
max = 0.05

[[gates]]
model = "calibrated"
not_worse_than = "overconfident"
"""


def sample_tables(seed: int = 7) -> dict[str, pa.Table]:
    rng = np.random.default_rng(seed)
    goods = [(name, number) for name in _CATEGORIES for number in range(1, _PRODUCTS_PER_CATEGORY + 1)]
    usual_rate, usual_price = np.array([_CATEGORIES[name] for name, _ in goods]).T
    products = pa.table(
        {
            "series_id": [f"{store}/{name}-{number:02}" for store in _STORES for name, number in goods],
            "category": [name for _ in _STORES for name, _ in goods],
            "store": [store for store in _STORES for _ in goods],
            "price": np.tile(np.round(usual_price * rng.lognormal(0, 0.4, len(goods)), 2), len(_STORES)),
        }
    )
    count, days = len(products), 7 * (_WEEKS_OF_HISTORY + _WEEKS_FORECAST)
    rate = np.tile(usual_rate * rng.lognormal(0, 0.7, len(goods)), len(_STORES)) * rng.lognormal(0, 0.25, count)
    promotion = np.repeat(rng.random((count, days // 7)) < 0.08, 7, axis=1)
    mean = rate[:, None] * _WEEKDAYS[np.arange(days) % 7] * np.where(promotion, 2.2, 1)
    size = np.broadcast_to(2 + 2 * np.sqrt(rate)[:, None], mean.shape)
    demand = rng.poisson(rng.gamma(size, mean / size))
    stock = (NegativeBinomial(mean, size).quantile(0.995) + 2) * (rng.random(mean.shape) > 0.01)
    stock = np.where(rng.random(mean.shape) < 0.05, np.minimum(stock, np.ceil(mean)), stock).astype(np.int32)

    series, day = np.indices(mean.shape).reshape(2, -1)
    actuals = pa.table(
        {
            "series_id": products["series_id"].take(series),
            "date": _FIRST_DAY + day,
            "actual": np.minimum(demand, stock).ravel().astype(np.int32),
            "stock": stock.ravel(),
            "promotion": np.where(promotion.ravel(), "on promotion", "regular price"),
        }
    )
    week, horizon, series = np.indices((_WEEKS_FORECAST, _HORIZON, count)).reshape(3, -1)
    origin = 7 * (_WEEKS_OF_HISTORY + week) - 1
    inside = origin + horizon + 1 < days
    origin, horizon, series = origin[inside], horizon[inside] + 1, series[inside]
    truth, spread = mean[series, origin + horizon], size[series, origin + horizon]
    doubt = 0.03 + 0.005 * horizon

    def estimate(error: float) -> Floats:
        return np.asarray(truth * rng.lognormal(-((error * doubt) ** 2) / 2, error * doubt))

    # The lowball model aims at the median, which is all that MAE asks for.
    near_median = estimate(0.5)
    near_median *= np.where(near_median < 0.6, 0.35, 1 - 0.5 / spread)
    models = {
        "calibrated": (estimate(1), 1 / (1 / spread + doubt**2)),
        "lowball": (near_median, 4 * spread),
        "overconfident": (estimate(1), np.full(truth.size, np.nan)),
    }
    # An error that a whole category shares is lost in the noise of single days, and is all that is left in its total.
    category = series % len(goods) // _PRODUCTS_PER_CATEGORY
    models["calibrated"][0][:] *= rng.lognormal(0, _SHARED_ERROR, (days, len(_CATEGORIES)))[origin, category]
    forecasts = pa.concat_tables(
        pa.table(
            {
                "model": pa.repeat(name, truth.size),
                "series_id": products["series_id"].take(series),
                "origin": _FIRST_DAY + origin,
                "date": _FIRST_DAY + origin + horizon,
                "mean": np.round(means, 4),
                "size": pa.array(np.round(sizes, 3), mask=np.isnan(sizes)),
            }
        )
        for name, (means, sizes) in models.items()
    )
    return {"forecasts": forecasts, "actuals": actuals, "products": products}


def make_demo(folder: Path) -> Path:
    """Write the warehouse and its settings, and return the settings' path."""
    config, warehouse = folder / "scorecast.toml", folder / "warehouse.duckdb"
    ours = config.is_file() and config.read_bytes().startswith(_MARK.encode())
    if not ours and (folder.is_file() or any(path.exists() for path in (config, warehouse, folder / "evaluations"))):
        raise InputError(f"{folder} holds files that the demo would overwrite. Pass another --out.")
    folder.mkdir(parents=True, exist_ok=True)
    config.write_text(_SETTINGS, encoding="utf-8")
    warehouse.unlink(missing_ok=True)
    write_warehouse(warehouse, sample_tables())
    return config
