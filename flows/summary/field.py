"""Which models are compared, on which rows, and by which metric."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from ...sql.errors import InputError, NothingToScore, listed
from ...sql.rules import Rules
from ...sql.scores.tally import BASELINE, Tally
from ...sql.session import Row
from ..scoring.assembly import FORMS

FULL_SHARE = 0.8
MIN_SHARED_LEVELS = 3
_FRACTIONS_TOLERATED = 0.1
"""Beyond this share, the rows that have a cross-entropy are mostly zeros, and would rank the lowest model first."""


@dataclass(frozen=True)
class Field:
    tally: Tally
    rules: Rules
    counts: dict[str, Counter[str]]
    """Each kind of count, by model."""
    members: dict[int, frozenset[str]]
    cases: dict[int, int]
    """For each pattern, the models that it holds and its number of cases."""
    core: list[str]
    apart: list[str]
    metric: str
    oldest: int
    newest: int
    shared_span: tuple[int, int]
    """The first and last period of the common rows."""
    memory: int
    """The periods over which errors may be shared: a week, or the longest horizon."""

    @property
    def models(self) -> list[str]:
        return sorted(self.core + self.apart)

    @property
    def common(self) -> list[int]:
        return self.made_by(*self.core)

    def made_by(self, *models: str) -> list[int]:
        return [pattern for pattern, members in self.members.items() if members.issuperset(models)]

    def size(self, patterns: list[int]) -> int:
        return sum(self.cases[pattern] for pattern in patterns)

    def forms(self, model: str) -> dict[str, int]:
        return {form: self.counts[model][form] for form in FORMS if self.counts[model][form]}


def read_counts(tally: Tally, chosen: list[str] | None) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in tally.counts():
        n = row["n"]
        counts[row["model"]][row["kind"]] = int(n) if n.is_integer() else n
    present = sorted(counts.keys() - {BASELINE})
    chosen = list({name for given in chosen or () for name in ([given] if given in present else given.split(","))})
    if unknown := sorted(set(chosen) - set(present)):
        raise InputError(
            f"There are no forecasts by {listed(unknown)} in this window. There are {listed(present, 50)}."
        )
    return {model: counts[model] for model in (BASELINE, *sorted(chosen or present))}


def settle_field(tally: Tally, rules: Rules, counts: dict[str, Counter[str]], rank_by: str) -> Field:
    models = [model for model in counts if model != BASELINE]
    patterns = [row for row in tally.patterns() if set(row["models"]) & set(models)]
    if not patterns:
        raise _nothing_scored([counts[model] for model in models])
    members = {row["pattern"]: frozenset(row["models"]) & {BASELINE, *models} for row in patterns}
    cases = {row["pattern"]: int(row["n"]) for row in patterns}

    def made(among: list[int]) -> Counter[str]:
        totals: Counter[str] = Counter()
        for pattern in among:
            totals.update(dict.fromkeys(members[pattern] - {BASELINE}, cases[pattern]))
        return totals

    core = scored = sorted(made(list(members)))
    if len(scored) > 2:
        usual = [pattern for pattern, held in members.items() if 2 * len(held - {BASELINE}) > len(scored)]
        needed, shares = FULL_SHARE * sum(cases[pattern] for pattern in usual), made(usual)
        core = [model for model in scored if shares[model] >= needed] or scored
    if not any(held.issuperset(core) for held in members.values()):
        core = _without_the_replaced(core, patterns)
    common = [row for row in patterns if members[row["pattern"]].issuperset(core)]
    if not common:
        bare = sorted({model for row in patterns if row["longest"] is None for model in row["models"]} & {*core})
        hint = f" No origin is given for {listed(bare)}." if 0 < len(bare) < len(core) else ""
        raise InputError(
            f"The models {listed(core, 6)} share no forecast with an actual, so they cannot be compared. A forecast "
            "is known by its series, origin and date: check that the models use the same ones, or leave a model out."
            + hint
        )

    metric = rank_by
    total = sum((counts[model] for model in core), Counter())
    if total["quantiles"]:
        metric = "wis" if len(rules.levels) >= MIN_SHARED_LEVELS else "mrps"
    elif total["point"] or total["fractional_actual"] > _FRACTIONS_TOLERATED * sum(total[form] for form in FORMS):
        metric = "mrps"
    return Field(
        tally,
        rules,
        counts,
        members,
        cases,
        core,
        [model for model in models if model not in core],
        metric,
        min(row["oldest"] for row in patterns),
        max(row["newest"] for row in patterns),
        (min(row["oldest"] for row in common), max(row["newest"] for row in common)),
        max(rules.calendar.week, *(max(row["longest"] or 0, row["horizons"] or 0) for row in common)),
    )


def _without_the_replaced(models: list[str], patterns: list[Row]) -> list[str]:
    """A model that ended before another began must not keep a schedule from reporting on its successor."""
    own = {model: [row for row in patterns if model in row["models"]] for model in models}
    latest_start = max(min(row["first_origin"] for row in rows) for rows in own.values())
    newest = max(row["newest"] for rows in own.values() for row in rows)
    return [
        model
        for model, rows in own.items()
        if any(row["last_origin"] >= latest_start or row["newest"] == newest for row in rows)
    ]


def _nothing_scored(counts: list[Counter[str]]) -> InputError:
    if invalid := sum(count["invalid"] for count in counts):
        return InputError(
            f"None of the {invalid:,} forecasts with an actual is a distribution. Look for empty or NaN values, a "
            "size of 0 or less, a variance below the mean, or probabilities that do not add up to 1."
        )
    return NothingToScore("No forecast has a known actual for its series and date.")
