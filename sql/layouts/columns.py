"""Our names for columns."""

KEYS = ("model", "series_id", "origin", "date")
FORECAST_NUMBERS = ("mean", "size", "variance", "sd", "zero_prob", "point", "quantile_level", "value", "probability")
LISTS = ("pmf", "samples")
OUTCOMES = ("actual", "stock", "in_stock")
MAPPABLE = (*KEYS, "horizon", *FORECAST_NUMBERS, *LISTS, "sample_id", *OUTCOMES, "out_of_stock")
ALIASES = {
    "series_id": ("unique_id", "item_id"),
    "origin": ("cutoff",),
    "date": ("ds", "timestamp", "target_end_date", "target_date", "time", "datetime"),
    "actual": ("y", "observed", "actuals", "y_true", "target_value"),
    "in_stock": ("is_in_stock", "available", "is_available", "available_mask"),
    "out_of_stock": ("is_out_of_stock", "stockout", "is_stockout", "sold_out", "is_sold_out"),
}
"""What other tools call them."""
TARGETS = ("target", "target_type", "target_variable", "target_name")
