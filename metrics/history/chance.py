"""When the lack of any sale is more than chance."""

import math

from ..kernels.compiled import Floats, inner

SURE_VOLUME = 14
"""Where this many independent sales are expected, none at all is a chance of one in a million."""
LAUNCH_CHANCE = 1 / 200
"""Rows that crowd at a window's end must be rarer than this. The last three weeks of twelve are, and two are not."""


@inner
def is_launch(values: Floats, before: float, after: float) -> bool:
    """Whether a series was not yet on sale in the `before` known periods that precede its first row.

    `values` are its rows in the `after` known periods since. Both how often and how much it sold must rule out chance.
    """
    rows = total = squares = 0.0
    for value in values:
        if value >= 0:
            rows, total, squares = rows + 1, total + value, squares + value * value
        else:
            after -= 1
    if total * before < SURE_VOLUME * after or total == 0:
        return False
    mean = total / after
    spread = (squares / after - mean * mean) / mean
    # This is −ln P(0) of a negative binomial.
    sales = mean * math.log(spread) / (spread - 1) if spread > 1 else mean
    crowded = math.lgamma(after + 1) - math.lgamma(after - rows + 1)
    anywhere = math.lgamma(before + after + 1) - math.lgamma(before + after - rows + 1)
    return sales * before >= SURE_VOLUME and crowded - anywhere <= math.log(LAUNCH_CHANCE)
