"""The names of what is counted and noted on the way to a summary."""

from dataclasses import dataclass
from enum import StrEnum, auto

ALL = "all"
"""The segment that holds every row."""


class Form(StrEnum):
    POISSON = auto()
    NEGATIVE_BINOMIAL = auto()
    POINT = auto()
    PMF = auto()
    SAMPLES = auto()
    QUANTILES = auto()


WITHOUT_SPREAD = {Form.POISSON, Form.POINT}
"""The forms that are one number."""


class Exclusion(StrEnum):
    """Why a forecast that was read is not compared."""

    NO_ACTUAL = auto()
    UNFINISHED_PERIOD = auto()
    NO_TRADING = auto()
    NOTHING_TO_SELL = auto()
    INVALID = auto()
    DUPLICATE = auto()
    INCOMPLETE = auto()
    NOT_SHARED = auto()


class Count(StrEnum):
    """What else is counted, for each model and period."""

    READ = auto()
    REPEATED_ROW = auto()
    NEGATIVE_MEAN = auto()
    CROSSED = auto()
    NO_MEDIAN = auto()
    NO_SCALE = auto()
    NO_STOCK = auto()
    NO_WEIGHT = auto()
    ABSENT_ROW = auto()
    EMPTY_ACTUAL = auto()
    ZERO_ACTUAL = auto()
    SINGLE_UNIT = auto()
    FRACTIONAL_ACTUAL = auto()
    REPEATED_ACTUAL = auto()
    SOLD_OUT = auto()
    OVERSOLD = auto()


class SalesCount(StrEnum):
    """What is counted of the actuals, whichever models forecast them."""

    SALES = auto()
    SALES_FORECAST = auto()
    SINGLE_SALE = auto()
    NEGATIVE_ACTUAL = auto()
    THIN_SALES = auto()


CountKind = Form | Exclusion | Count | SalesCount


class NoteKind(StrEnum):
    """Each has its sentence in `reports.text.notes`."""

    LEFT_OUT = auto()
    FILES_LEFT_OUT = auto()
    OUTPUT_TYPE = auto()
    UNUSED_SPREAD = auto()
    UNUSED_COLUMNS = auto()
    SPACED_DATES = auto()
    SERIES_WITHOUT_ACTUALS = auto()
    LOOKALIKE_MODELS = auto()
    NEGATIVE_MEAN = auto()
    NEGATIVE_ACTUAL = auto()
    RETURN_LINE = auto()
    CROSSED = auto()
    REPEATED_ROW = auto()
    REPEATED_ACTUAL = auto()
    RESTATED_ACTUAL = auto()
    FRACTIONAL_ACTUAL = auto()
    FILLED_ZERO = auto()
    SOLD_OUT = auto()
    OVERSOLD = auto()
    NO_STOCK = auto()
    NO_WEIGHT = auto()
    NO_SCALE = auto()
    THIN_SALES = auto()
    DATES_WITHOUT_FORECASTS = auto()
    DATES_NOT_SHARED = auto()
    FORECASTS_STOPPED = auto()
    ACTUALS_STOPPED = auto()
    INHERITED_LEFT_OUT = auto()


@dataclass(frozen=True, kw_only=True)
class Note:
    """Something that readers of a report should know about the data."""

    kind: NoteKind
    model: str | None = None
    what: str | int | None = None
    n: int | None = None
    period: int | None = None
    """The period from which it matters."""
