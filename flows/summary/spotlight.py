"""The outcomes that surprised each model, the series that cost the most, and their forecasts over time."""

import math
from collections import defaultdict
from collections.abc import Callable

import pyarrow as pa

from .field import Field
from .records import Record

COSTLIEST_KEPT = 6
_CHARTED_MODELS = 12
_PERIODS_IN_TRACE = 56
TraceReader = Callable[[pa.Table], pa.Table]
"""From a table of model, series_id, first and last period to at least those scores, by period and origin."""


def spotlight(field: Field, order: list[str], read_traces: TraceReader) -> tuple[dict[str, list[Record]], Record]:
    """The summary's `surprises` and `costliest`, and for the page a trace of each, by list and index."""
    calendar = field.rules.calendar
    surprises = sorted(field.tally.surprises(field.models), key=lambda row: order.index(row["model"]))
    # Cross-entropy is in neither units nor money, so it does not say what a series costs.
    loss = "wis" if field.metric == "wis" else "rps"
    costliest = field.tally.costliest(field.common, order[0], loss, COSTLIEST_KEPT)

    wanted: dict[tuple[str, int], Record] = {
        ("costliest", i): row | {"model": order[0]} for i, row in enumerate(costliest)
    }
    wanted |= {("surprises", i): row for i, row in enumerate(surprises) if row["model"] in order[:_CHARTED_MODELS]}
    for row in wanted.values():
        if "period" in row:
            row["last"] = min(row["period"] + _PERIODS_IN_TRACE // 4, field.newest)
            row["first"] = row["last"] - _PERIODS_IN_TRACE + 1
        else:
            row["first"], row["last"] = field.newest - 2 * _PERIODS_IN_TRACE + 1, field.newest
    scores = defaultdict(list)
    if wanted:
        spans = [{key: row[key] for key in ("model", "series_id", "first", "last")} for row in wanted.values()]
        for score in read_traces(pa.Table.from_pylist(spans)).to_pylist():
            scores[score["model"], score["series_id"]].append(score)
    traces: Record = {"costliest": {}, "surprises": {}}
    for (name, index), row in wanted.items():
        traces[name][index] = _trace(field, row, scores[row["model"], row["series_id"]])

    shown = ("model", "kind", "series_id", "horizon", "actual", "median", "mean", "rps", "cross_entropy")
    return {
        "surprises": [{key: row[key] for key in shown} | {"date": calendar.name(row["period"])} for row in surprises],
        "costliest": [
            {"model": order[0], "series_id": row["series_id"], "n": int(row["n"]), "actual": row["actual"]}
            | {"cost": row["cost"], "share": row["cost"] / row["total"]}
            | {"bias": row["mean"] / row["actual"] - 1 if row["actual"] and row["mean"] is not None else math.nan}
            for row in costliest
        ],
    }, traces


def _trace(field: Field, subject: Record, scores: list[Record]) -> list[Record]:
    """For each period, the forecast whose horizon is nearest to the subject's, or else the shortest."""

    def distance(score: Record) -> int:
        return int(abs((score["horizon"] or 0) - (subject.get("horizon") or 0)))

    nearest = {score["period"]: score for score in sorted(scores, key=distance, reverse=True)}
    return [
        score | {"date": field.rules.calendar.name(period), "marked": period == subject.get("period")}
        for period, score in sorted(nearest.items())
        if subject["first"] <= period <= subject["last"]
    ]
