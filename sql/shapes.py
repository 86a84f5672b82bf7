"""How a row holds its forecast, and how much one forecast may hold."""

from enum import IntEnum

from ..metrics.findings import Form

MAX_ENTRIES = 1_000_000
"""Probabilities in a table, draws in a sample, or units that a grid's buckets span."""
MAX_LEVELS = 1001
"""Every tenth of a percent."""
MAX_SLICE_VALUES = 200
"""A column with more values names series, and is no breakdown."""
MAX_PERIODS = 5_000_000
"""Over 500 years of hours: only a mistyped date reaches it."""


class RowShape(IntEnum):
    """The `shape` column of reading/forecasts.sql. From QUANTILE_ROW on, a forecast spans rows."""

    EMPTY = 0
    POISSON = 1
    POINT = 2
    NEGATIVE_BINOMIAL = 3
    QUANTILE_LIST = 4
    SAMPLE_LIST = 5
    TABLE_LIST = 6
    QUANTILE_ROW = 7
    SAMPLE_ROW = 8
    TABLE_ROW = 9


FORM_OF_SHAPE = {
    RowShape.POISSON: Form.POISSON,
    RowShape.POINT: Form.POINT,
    RowShape.NEGATIVE_BINOMIAL: Form.NEGATIVE_BINOMIAL,
    RowShape.QUANTILE_LIST: Form.QUANTILES,
    RowShape.SAMPLE_LIST: Form.SAMPLES,
    RowShape.TABLE_LIST: Form.PMF,
    RowShape.QUANTILE_ROW: Form.QUANTILES,
    RowShape.SAMPLE_ROW: Form.SAMPLES,
    RowShape.TABLE_ROW: Form.PMF,
}
