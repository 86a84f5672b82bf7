"""Which models are ranked together, and on which forecasts."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

FULL_SHARE = 0.8
"""A model that made less than this share of the usual forecasts would shrink the common rows too far."""


@dataclass(frozen=True, kw_only=True)
class Pattern:
    """The cases that exactly one set of models forecast. A case is a series, an origin and a target date."""

    key: int
    models: frozenset[str]
    has_baseline: bool = False
    cases: int
    oldest: int
    newest: int
    """The first and last target period."""
    first_origin: int
    last_origin: int
    reach: int | None = None
    """The longest horizon, or the number of horizons if that is more. None where no origin is given."""


def made_by(patterns: Sequence[Pattern], models: Collection[str]) -> list[Pattern]:
    return [pattern for pattern in patterns if pattern.models.issuperset(models)]


def count_cases(patterns: Sequence[Pattern]) -> int:
    return sum(pattern.cases for pattern in patterns)


def ranked_models(patterns: Sequence[Pattern]) -> list[str]:
    """The models that are compared on their common rows. Any other is shown apart."""
    ranked = scored = sorted(_cases_by_model(patterns))
    if len(scored) > 2:
        usual = [pattern for pattern in patterns if 2 * len(pattern.models) > len(scored)]
        needed, made = FULL_SHARE * count_cases(usual), _cases_by_model(usual)
        ranked = [model for model in scored if made[model] >= needed] or scored
    return ranked if made_by(patterns, ranked) else _without_the_replaced(patterns, ranked)


def _cases_by_model(patterns: Sequence[Pattern]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for pattern in patterns:
        totals.update(dict.fromkeys(pattern.models, pattern.cases))
    return totals


def _without_the_replaced(patterns: Sequence[Pattern], models: list[str]) -> list[str]:
    """A model that ended before another began must not keep a schedule from reporting on its successor."""
    own = {model: made_by(patterns, [model]) for model in models}
    latest_start = max(min(pattern.first_origin for pattern in each) for each in own.values())
    newest = max(pattern.newest for each in own.values() for pattern in each)
    return [
        model
        for model, each in own.items()
        if any(pattern.last_origin >= latest_start or pattern.newest == newest for pattern in each)
    ]
