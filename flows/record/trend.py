"""The index's trend: each week's ranking, from the store and not from any report's window."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.catalog import Metric, OriginSum
from ...metrics.catalog.metric import sums_of
from ...metrics.catalog.sums import N
from ...metrics.findings import ALL
from ...metrics.kernels.compiled import Ints
from ...metrics.ranking.common_rows import Pattern, made_by, ranked_models
from ...reports.index.entry import latest_of
from ...reports.index.trend import Trend, TrendStep
from ...sql.calendar.periods import WEEKDAYS, Calendar
from ...sql.rules import Rules
from ...sql.scores.reader import ScoreReader
from ...sql.scores.stored import open_stored
from ...sql.scores.tables import SumTable
from ...sql.session import Session
from ...sql.store.files import StoredFile
from ...sql.store.inherited import can_be_added
from ..settings import Settings
from ..steps.keep import store_of
from ..watching.audience import Audience
from .windows import part_keys

STEPS = 53
"""A year of weeks. More would not be read, and would make each run slower as the store grows."""
_WEEKS = Calendar("week", WEEKDAYS.index("Monday"))


def refresh_trend(settings: Settings) -> None:
    shelf = Audience.of(settings).shelf
    # Under the shelf's lock, the last to write the trend is also the last to have read the store.
    with shelf.changing():
        latest = latest_of(shelf.entries()[0])
        # One more than is shown, as the oldest may be cut.
        with _newest_weeks(settings, STEPS + 1) as stored:
            if stored is None:
                shelf.save_trend(None)
            else:
                reader, rules = stored
                metric = reader.catalog.get(latest.verdict.metric if latest else "mrps") or reader.catalog["mrps"]
                shelf.save_trend(_trend_of(reader, rules.calendar, metric))


@contextmanager
def _newest_weeks(settings: Settings, weeks: int) -> Iterator[tuple[ScoreReader, Rules] | None]:
    """The totals of the store's newest weeks, or periods where those are longer. None where it has no scores."""
    store = store_of(settings)
    with store.lease(settings.keep_superseded_minutes) as scratch:
        manifest = store.manifest()
        standing, last = manifest.standing, manifest.newest_score
        if last is None:
            yield None
            return
        rules = manifest.rules[next(part for part in standing.values() if part.newest == last).rules]
        periods = range(last - weeks * rules.calendar.week + 1, last + 1)
        # Each week is ranked by itself, so its dates may have other levels than the newest.
        fit = {name for name, other in manifest.rules.items() if can_be_added(other, rules, but={"levels"})}
        keys = part_keys(periods, rules.calendar)
        is_whole = partial(StoredFile.is_whole, folder=store.folder, checked_ns=manifest.checked_ns)
        parts = [part for key, part in standing.items() if key in keys and part.rules in fit]
        whole = [part for part in parts if all(map(is_whole, part.sums.values()))]
        if not whole:
            yield None
            return
        files = store.score_files([], whole)
        # A year has hundreds of files of each table. One gives the columns of those that are not asked for.
        sums = {table: paths if table is SumTable.TOTALS else paths[-1:] for table, paths in files.sums.items()}
        with closing(Session(scratch, settings.memory_limit)) as session:
            yield open_stored(session, replace(files, sums=sums), settings.evaluation, periods, scratch), rules


def _trend_of(reader: ScoreReader, calendar: Calendar, metric: Metric) -> Trend | None:
    if calendar.grain == "single":
        return None
    patterns = {pattern.key: pattern for pattern in reader.patterns() if pattern.models}
    models = sorted({model for pattern in patterns.values() for model in pattern.models})
    if not models:
        return None
    bias = reader.catalog["bias"]
    table = reader.sums(sums_of([metric, bias], N), list(patterns.values()), models, by=["period", "pattern"])
    table = table.filter(pc.equal(table["segment"], ALL)).drop_columns("segment")
    steps = [_step(rows, patterns, calendar, metric, bias) for rows in _in_steps(table, calendar)]
    return Trend(
        label=metric.label,
        is_share=metric.unit != "amount",
        is_scaled=isinstance(metric.sums[0], OriginSum) and calendar.week > 1,
        unit=_unit(calendar),
        steps=[step for step in steps if step][-STEPS:],
    )


def _unit(calendar: Calendar) -> str:
    """One word, where "4 weeks" would not fit a sentence."""
    if calendar.week > 1:
        return "week"
    return calendar.grain if calendar.step and calendar.grain.isalpha() else "period"


def _in_steps(table: pa.Table, calendar: Calendar) -> Iterator[pa.Table]:
    """Short periods are gathered into weeks from Monday to Sunday. The rows come in the order of their periods."""
    periods: Ints = table["period"].to_numpy()
    keys = _WEEKS.index(calendar.stamp(periods)) if calendar.week > 1 else periods
    _, starts, lengths = np.unique(keys, return_index=True, return_counts=True)
    return map(table.slice, starts, lengths)


def _added_up(rows: pa.Table, *keys: str) -> pa.Table:
    columns = [name for name in rows.column_names if name not in ("period", "pattern", "model")]
    totals = rows.group_by(keys, use_threads=False).aggregate([(name, "sum") for name in columns])
    return totals.rename_columns({f"{name}_sum": name for name in columns})


def _step(
    rows: pa.Table, patterns: dict[int, Pattern], calendar: Calendar, metric: Metric, bias: Metric
) -> TrendStep | None:
    """Who is ranked, and on which forecasts, is settled as for a report of these dates alone."""
    cases = {row["pattern"]: int(row[N.name]) for row in _added_up(rows, "pattern", "model").to_pylist()}
    present = [replace(patterns[key], cases=n) for key, n in cases.items()]
    ranked = ranked_models(present)
    if not (common := [pattern.key for pattern in made_by(present, ranked)]):
        return None
    rows = rows.filter(pc.field("pattern").isin(common) & pc.field("model").isin(ranked))
    totals = _added_up(rows, "model")
    columns = {name: totals[name].to_numpy() for name in totals.column_names}
    first, last = rows["period"][0].as_py(), rows["period"][-1].as_py()

    def by_model(each: Metric) -> dict[str, float]:
        return dict(zip(totals["model"].to_pylist(), each.value(columns).tolist(), strict=True))

    def date(period: int) -> str | int:
        return str(calendar.name(period)).partition("T")[0] if calendar.has_dates else period

    return TrendStep(
        first=date(first),
        last=date(last),
        is_partial=last - first + 1 < calendar.week,
        scores=by_model(metric),
        bias=by_model(bias),
    )
