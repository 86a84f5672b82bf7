"""How a row holds its forecast, and how much one forecast may hold."""

from enum import IntEnum

MAX_ENTRIES = 1_000_000
"""Probabilities in a table, draws in a sample, or units that a grid's buckets span."""
MAX_LEVELS = 1001
MAX_SLICE_VALUES = 200
MAX_PERIODS = 5_000_000


class Shape(IntEnum):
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
