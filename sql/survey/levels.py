"""The quantile levels on which models are compared."""

from collections import Counter, defaultdict

from ..errors import InputError, listed
from ..reading.inputs import Reading
from ..session import Session
from ..shapes import MAX_LEVELS, RowShape

_USUAL_LEVEL_SHARE = 0.9
"""A few forecasts that lack a level are left out, so that they do not take it from all the others."""
_SHAPES = [RowShape.QUANTILE_LIST.value, RowShape.QUANTILE_ROW.value]


def shared_levels(session: Session, reading: Reading) -> list[float]:
    """The levels that every quantile model gives in nearly all of its forecasts."""
    forecasts = reading.forecasts
    if "level_set" not in forecasts.types and "item" not in forecasts.types:
        return []
    uses: dict[str, Counter[float]] = defaultdict(Counter)
    for row in session.rows("survey/levels", relation=forecasts.name, columns=forecasts.types, shapes=_SHAPES):
        for level in [row["level"]] if row["level_set"] is None else reading.level_sets[row["level_set"]]:
            uses[row["model"]][level] += row["n"]
    for model, counts in uses.items():
        if wrong := sorted(level for level in counts if not 0 <= level <= 1):
            raise InputError(
                f"{forecasts.label}: model {model!r} has the quantile levels {listed(wrong)}. "
                "Levels run from 0 to 1, so write 90% as 0.9."
            )
        if len(counts) > MAX_LEVELS:
            raise InputError(
                f"{forecasts.label}: model {model!r} has {len(counts):,} quantile levels, and the limit is "
                f"{MAX_LEVELS:,}. Send fewer, or send samples."
            )
    usual = [
        {level for level, n in counts.items() if n >= _USUAL_LEVEL_SHARE * max(counts.values())}
        for counts in uses.values()
    ]
    return sorted(set.intersection(*usual)) if usual else []
