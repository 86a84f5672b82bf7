"""Gathers the series for the page's explorer. What it reads is bounded, however much was scored."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.findings import ALL, Form
from ...metrics.kernels.compiled import Floats, Ints
from ...reports.explorer.data import Explorer
from ...reports.summary import Summary
from ...sql.calendar.periods import Calendar
from ...sql.errors import InputError, listed
from ...sql.scores.rows import Span
from ...sql.scores.tables import SLICE
from ...sql.snapshot.snapshot import State
from .comparison import Comparison
from .spotlight import cost_metric

MODELS_EXPLORED = 30
"""A list of more is no longer read."""
SERIES_LISTED, SCORES_LISTED = 40_000, 120_000
"""Together about 1 MB of a page."""
POINTS_IN_WHOLE, POINTS_CHARTED = 600_000, 250_000
"""Data with up to the first, some 3 MB, is charted whole. Of more, only the second is, which keeps it quick."""
_DEARER_FORMS = {Form.SAMPLES, Form.PMF}
_DEARER_BY = 5
"""Their bands take a pass over all draws or probabilities, so fewer are charted."""
_SUGGESTIONS = 3
_FORECASTS = pa.schema(
    dict.fromkeys(["series", "model", "period", "horizon"], pa.int64())
    | dict.fromkeys(["point", "low", "high"], pa.float64())
)
_MINUTE = len("2025-01-31 23:59")


def explore(comparison: Comparison, summary: Summary, *, only: str | None = None) -> Explorer:
    """The series that the summary names and then the costliest, or `only` one."""
    order = [row.model for row in summary.scores if row.segment == ALL] + comparison.apart
    featured = [row.series_id for row in summary.costliest] + [row.series_id for row in summary.surprises]
    models = order[:MODELS_EXPLORED]
    series = _listed(comparison, order, featured, only)
    ids = series["series_id"].combine_chunks()
    losses, means = _sums(comparison, ids, models)
    charted, first = _charted(comparison, series["forecasts"].to_numpy())
    forecasts, sales = _traces(comparison, ids[:charted], models, first)
    origins = pc.subtract(forecasts["period"], forecasts["horizon"]).drop_null()
    periods = pa.chunked_array([*forecasts["period"].chunks, *origins.chunks, *sales["period"].chunks], pa.int64())
    return Explorer(
        metric=cost_metric(comparison).name,
        models=models,
        total=series["total"][0].as_py(),
        series=series.select(["series_id", "segment", "n", "actual", "share"]),
        attributes={
            name.removeprefix(SLICE): series[name].fill_null("").to_pylist() for name in _attributes(comparison)
        },
        losses=losses,
        means=means,
        charted=charted,
        forecasts=forecasts,
        sales=sales,
        dates=_names(comparison.rules.calendar, np.sort(pc.unique(periods).to_numpy())),
        first=first,
        is_cut=first > comparison.oldest,
    )


def _attributes(comparison: Comparison) -> list[str]:
    return [
        name for name in comparison.reader.dimensions.of_origins if name.removeprefix(SLICE) in comparison.rules.slices
    ]


def _places(comparison: Comparison, column: str, texts: Sequence[str] | pa.Array) -> str:
    table = pa.table({column: pa.array(texts, pa.string()), "place": np.arange(len(texts))})
    return comparison.reader.session.register(table)


def _listed(comparison: Comparison, order: list[str], featured: Sequence[str], only: str | None) -> pa.Table:
    reader, most = comparison.reader, min(SERIES_LISTED, SCORES_LISTED // min(len(order), MODELS_EXPLORED))
    series = reader.ask(
        "listed_series",
        comparison.common,
        leader=order[0],
        models=reader.session.register(pa.table({"model": order})),
        loss=cost_metric(comparison).sums[0].name,
        attributes=_attributes(comparison),
        featured=_places(comparison, "series_id", list(dict.fromkeys(featured)) if only is None else [only]),
        limit=most if only is None else 1,
    )
    if only is not None and series["series_id"][0].as_py() != only:
        similar = reader.ask("similar_series", wanted=only, limit=_SUGGESTIONS)["series_id"].to_pylist()
        raise InputError(f"No forecast of {only!r} was scored in this window. The nearest ids are {listed(similar)}.")
    return series


def _sums(comparison: Comparison, ids: pa.Array, models: list[str]) -> tuple[Floats, Floats]:
    """NaN for a model that is shown apart, as it did not make the same forecasts."""
    table = comparison.reader.ask(
        "series_scores",
        comparison.common,
        listed=_places(comparison, "series_id", ids),
        models=_places(comparison, "model", models[: len(comparison.ranked)]),
        loss=cost_metric(comparison).sums[0].name,
    )
    losses, means = np.full((2, len(ids), len(models)), np.nan)
    cells = table["series"].to_numpy(), table["model"].to_numpy()
    losses[cells], means[cells] = table["loss"].to_numpy(), table["mean"].to_numpy()
    return losses, means


def _charted(comparison: Comparison, forecasts: Floats) -> tuple[int, int]:
    """How many series fit, and from which period: a later one only where a single series is too large."""
    is_dear = any(_DEARER_FORMS.intersection(comparison.forms(model)) for model in comparison.models)
    periods = comparison.newest - comparison.oldest + 1
    points = np.cumsum(forecasts * (_DEARER_BY if is_dear else 1) + periods + comparison.rules.calendar.window)
    if points[-1] <= POINTS_IN_WHOLE:
        return points.size, comparison.oldest
    if count := int(np.searchsorted(points, POINTS_CHARTED, side="right")):
        return count, comparison.oldest
    return 1, comparison.newest - int(periods * POINTS_CHARTED / points[0])


def _traces(comparison: Comparison, ids: pa.Array, models: list[str], first: int) -> tuple[pa.Table, pa.Table]:
    reader, names = comparison.reader, pa.array(models, pa.string())

    def spans(start: int) -> list[Span]:
        return [Span(series_id, start, comparison.newest) for series_id in ids.to_pylist()]

    pieces = [_FORECASTS.empty_table()]
    for rows in reader.rows(spans(first)):
        given = {name: rows[name] for name in rows.column_names}
        given["series"] = pc.index_in(rows["series_id"], ids)
        given["model"] = pc.index_in(rows["model"], names)
        given["point"] = pc.coalesce(*(rows[name] for name in ("point", "mean", "median") if name in given))
        piece = pa.table({name: given.get(name, pa.nulls(len(rows))) for name in _FORECASTS.names}).cast(_FORECASTS)
        pieces.append(piece.filter(pc.is_valid(piece["model"])))
    forecasts = pa.concat_tables(pieces)
    keys = [forecasts[name].fill_null(0).to_numpy() for name in ("horizon", "period", "model", "series")]

    known = reader.sales(spans(first - comparison.rules.calendar.window))
    sales = pa.table(
        {
            "series": pc.index_in(known["series_id"], ids),
            "period": known["period"],
            "actual": known["actual"],
            "sold_out": known["state"].to_numpy() & (State.SOLD_OUT | State.NOTHING_TO_SELL).value > 0,
        }
    )
    return forecasts.take(np.lexsort(keys)), sales.sort_by([("series", "ascending"), ("period", "ascending")])


def _names(calendar: Calendar, periods: Ints) -> dict[int, str]:
    if not periods.size or calendar.name(int(periods[0])) is None:
        return dict.fromkeys(periods.tolist(), "")
    texts = calendar.values(calendar.stamp(periods)).cast(pa.string())
    names = pc.utf8_slice_codeunits(texts, 0, _MINUTE) if calendar.has_dates else texts
    return dict(zip(periods.tolist(), names.to_pylist(), strict=True))
