"""Which models are compared, on which rows, and by which metric."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...metrics.arguments import MAX_VALUE
from ...metrics.caching import cached_property
from ...metrics.catalog import Catalog, Metric
from ...metrics.findings import Count, CountKind, Exclusion, Form
from ...metrics.ranking.common_rows import Pattern, made_by, ranked_models
from ...sql.errors import InputError, NothingToScore, listed
from ...sql.reading.chosen_models import model_names
from ...sql.rules import Rules
from ...sql.scores.reader import Counts, ScoreReader

MIN_SHARED_LEVELS = 3
"""On fewer, WIS does not see both the middle and the spread."""
_FRACTIONS_TOLERATED = 0.1
"""Beyond this share, the rows that have a cross-entropy are mostly zeros, and would rank the lowest model first."""


@dataclass(frozen=True, kw_only=True)
class Comparison:
    reader: ScoreReader
    rules: Rules
    counts: Counts
    patterns: list[Pattern]
    ranked: list[str]
    apart: list[str]
    metric: Metric
    error_span: int
    """The periods over which errors may be shared: a week, or the longest horizon."""

    @property
    def catalog(self) -> Catalog:
        return self.reader.catalog

    @property
    def models(self) -> list[str]:
        return sorted(self.ranked + self.apart)

    @cached_property
    def common(self) -> list[Pattern]:
        return self.made_by(*self.ranked)

    @property
    def oldest(self) -> int:
        return min(pattern.oldest for pattern in self.patterns)

    @property
    def newest(self) -> int:
        return max(pattern.newest for pattern in self.patterns)

    @property
    def shared_span(self) -> tuple[int, int]:
        """The first and the last period in which all the ranked models were running."""
        own = [self.made_by(model) for model in self.ranked]
        first = max(min(pattern.oldest for pattern in each) for each in own)
        return first, min(max(pattern.newest for pattern in each) for each in own)

    def made_by(self, *models: str) -> list[Pattern]:
        return made_by(self.patterns, models)

    def forms(self, model: str) -> dict[Form, int]:
        counts = self.counts.by_model[model]
        return {form: counts[form] for form in Form if counts[form]}

    def estimated(self, model: str) -> list[str]:
        """The metrics that are estimates for this model."""
        kinds = set(+self.counts.by_model[model]) - ({Form.SAMPLES} if self.rules.samples == "exact" else set())
        return [name for name, metric in self.catalog.items() if kinds.intersection(metric.estimated_from)]


def chosen_counts(reader: ScoreReader, chosen: Sequence[str] | None) -> Counts:
    counts = reader.counts()
    names = model_names(chosen or (), counts.by_model) or sorted(counts.by_model)
    return replace(counts, by_model={model: counts.by_model[model] for model in names})


def settle_comparison(reader: ScoreReader, rules: Rules, counts: Counts, rank_by: str) -> Comparison:
    models = counts.by_model.keys()
    patterns = [replace(each, models=frozenset(own)) for each in reader.patterns() if (own := each.models & models)]
    if not patterns:
        raise _nothing_scored(counts)
    ranked = ranked_models(patterns)
    if not (common := made_by(patterns, ranked)):
        raise _nothing_shared(patterns, ranked)
    total: Counter[CountKind] = sum((counts.by_model[model] for model in ranked), Counter())
    return Comparison(
        reader=reader,
        rules=rules,
        counts=counts,
        patterns=patterns,
        ranked=ranked,
        apart=[model for model in models if model not in ranked],
        metric=reader.catalog[_ranking_metric(rank_by, total, rules)],
        error_span=max(rules.calendar.week, *(pattern.reach or 0 for pattern in common)),
    )


def _ranking_metric(rank_by: str, counts: Counter[CountKind], rules: Rules) -> str:
    if rank_by in ("wis", "scaled_wis") and not rules.levels:
        raise InputError(f'rank_by = "{rank_by}" needs quantile levels that the models share, and there are none.')
    if rank_by not in ("mrps", "cross_entropy"):
        return rank_by
    if counts[Form.QUANTILES]:
        return "wis" if len(rules.levels) >= MIN_SHARED_LEVELS else "mrps"
    fractional = counts[Count.FRACTIONAL_ACTUAL] > _FRACTIONS_TOLERATED * sum(counts[form] for form in Form)
    return "mrps" if counts[Form.POINT] or fractional else rank_by


def _nothing_shared(patterns: list[Pattern], ranked: list[str]) -> InputError:
    bare = sorted({model for pattern in patterns if pattern.reach is None for model in pattern.models} & {*ranked})
    hint = f" No origin is given for {listed(bare)}." if 0 < len(bare) < len(ranked) else ""
    return InputError(
        f"The models {listed(ranked, 6)} share no forecast with an actual, so they cannot be compared. A forecast "
        "is known by its series, origin and date: check that the models use the same ones, or leave a model out." + hint
    )


def _nothing_scored(counts: Counts) -> InputError:
    if invalid := sum(count[Exclusion.INVALID] for count in counts.by_model.values()):
        return InputError(
            f"None of the {invalid:,} forecasts with an actual is a distribution. Look for empty or NaN values, a "
            f"size of 0 or less, values above the limit of {MAX_VALUE:g}, or probabilities that do not add up to 1."
        )
    return NothingToScore("No forecast has a known actual for its series and date.")
