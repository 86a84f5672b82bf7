"""The layouts that forecasts come in. To add one, write a `Layout` and list it here."""

from ..sources.names import plain
from . import hubverse, lokad, named_columns, rows_and_lists, scoringutils, wide
from .columns import FORECAST_NUMBERS, KEYS, LISTS, OUTCOMES

LAYOUTS = (
    *(module.LAYOUT for module in (hubverse, scoringutils, lokad, rows_and_lists, wide)),
    named_columns.NIXTLA,
    named_columns.LAYOUT,
)
"""In the order in which they are tried."""

_THEIR_NAMES = (
    "unique_id ds cutoff y item_id timestamp target id min max observed predicted model_id location horizon "
    "reference_date target_end_date output_type output_type_id oracle_value observation yhat forecast"
)
VOCABULARY = frozenset(map(plain, (*KEYS, *FORECAST_NUMBERS, *LISTS, *OUTCOMES, *_THEIR_NAMES.split())))
"""Names that mark a row of a text file as its header."""
