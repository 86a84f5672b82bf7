"""Our names for columns."""

KEYS = ("model", "series_id", "origin", "date")
FORECAST_NUMBERS = ("mean", "size", "variance", "zero_prob", "point", "quantile_level", "value", "probability")
LISTS = ("pmf", "samples")
OUTCOMES = ("actual", "stock", "in_stock")
MAPPABLE = (*KEYS, "horizon", *FORECAST_NUMBERS, *LISTS, "sample_id", *OUTCOMES)
