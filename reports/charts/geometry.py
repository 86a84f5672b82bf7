"""Charts as geometry for the templates. Text is placed in percent, so it stays legible at any width."""

import datetime
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...metrics import best_attainable
from ...metrics.arguments import MAX_VALUE
from ...metrics.catalog import Metric
from ...metrics.history.rate_bins import rate_bin
from ...metrics.kernels.compiled import Floats
from ..summary.scores import ByRate
from .axes import Axis, labelled_axis, linear_axis, log_axis, percent_tick, plain_tick

Points = Sequence[tuple[float, float]]
_CANVAS = 1000
COLOURS = 7
"""As many as most readers can tell apart."""
_GREY_LINES = 18
"""Behind the coloured ones. More would be a smear, and make the page grow with every model."""
_DOTS_UP_TO = 30
"""On a longer line they would touch."""
_MIN_ROWS_IN_BIN = 10
"""A score of fewer forecasts is mostly noise."""
_GAP_STEPS = 4
"""Dates this many usual steps apart have a gap between them, and not just a long weekend."""
_CURVE_POINTS = 160


@dataclass(frozen=True)
class Mark:
    classes: str
    path: str
    name: str = ""


@dataclass
class Chart:
    title: str
    x: Axis
    y: Axis
    x_title: str = ""
    marks: list[Mark] = field(default_factory=list)
    hidden: dict[str, str] = field(default_factory=dict)
    """Each model whose line lies exactly under another's."""
    left_out: int = 0
    """How many models have no line."""

    def _runs(self, points: Points) -> list[list[str]]:
        """Coordinates, in runs that break at each value that cannot be drawn."""
        runs: list[list[str]] = [[]]
        for x, y in points:
            left, up = self.x.place(x), self.y.place(y)
            if math.isnan(left + up):
                runs.append([])
            else:
                runs[-1].append(f"{_CANVAS * left:.0f} {_CANVAS * (1 - up):.0f}")
        return [run for run in runs if run]

    def line(self, points: Points, classes: str, name: str = "") -> None:
        runs = self._runs(points)
        self.marks.append(Mark(f"line {classes}", "".join("M" + " ".join(run) for run in runs), name))

    def dots(self, points: Points, classes: str, name: str = "") -> None:
        path = "".join(f"M{point}h.01" for run in self._runs(points) for point in run)
        self.marks.append(Mark(f"dots {classes}", path, name))

    def area(self, points: Points, classes: str) -> None:
        self.marks += [Mark(f"area {classes}", "M" + " ".join(run) + "z") for run in self._runs(points)]

    def models(self, lines: dict[str, list[tuple[float, float]]], colours: dict[str, str]) -> None:
        """The first model is drawn on top."""
        grey = [model for model in lines if colours[model] == "rest"]
        self.left_out = len(grey[_GREY_LINES:])
        lines = {model: lines[model] for model in [m for m in lines if colours[m] != "rest"] + grey[:_GREY_LINES]}
        for model, points in reversed(lines.items()):
            self.line(points, colours[model], model)
            gaps = any(not math.isfinite(y) for _, y in points)
            if colours[model] != "rest" and (gaps or len(points) <= _DOTS_UP_TO):
                self.dots(points, colours[model], model)
        on_top: dict[str, str] = {}
        for model, points in lines.items():
            if (top := on_top.setdefault(str(self._runs(points)), model)) != model and colours[model] != "rest":
                self.hidden[model] = top


def colour_classes(ranking: list[str]) -> dict[str, str]:
    """The best models each get a colour, by name so that it lasts from report to report. The rest are grey."""
    coloured = sorted(ranking[:COLOURS])
    return {model: f"m{coloured.index(model)}" if model in coloured else "rest" for model in ranking}


def position(date: str | int) -> float:
    """A date as days, or an integer period as it is."""
    if isinstance(date, int):
        return float(date)
    return (datetime.datetime.fromisoformat(date) - datetime.datetime(1970, 1, 1)) / datetime.timedelta(days=1)


def date_label(date: str | int) -> str:
    """Always with its year. Anything but an ISO date stays as it is."""
    if not re.match(r"\d{4}-\d\d-\d\d", text := str(date)):
        return text
    moment = datetime.datetime.fromisoformat(text)
    return f"{moment.day} {moment:%b %Y}" + (f" {moment:%H:%M}" if ":" in text else "")


def date_axis(dates: Iterable[str | int], most: int) -> Axis:
    labels = {position(date): date_label(date) for date in set(dates)}
    has_times = any(":" in label for label in labels.values())
    return labelled_axis(labels, 2 if has_times else most)


def _lines(points: Iterable[tuple[str, float, float]], colours: dict[str, str]) -> dict[str, list[tuple[float, float]]]:
    lines: dict[str, list[tuple[float, float]]] = {model: [] for model in colours}
    for model, x, y in points:
        lines[model].append((x, y))
    return {model: points for model, points in lines.items() if any(math.isfinite(y) for _, y in points)}


def trend_chart(
    title: str, rows: Sequence[tuple[str, str | int, float]], metric: Metric, colours: dict[str, str], *, ticks: int = 3
) -> Chart | None:
    """A line for each model, from rows of a model, a date or horizon, and a value. None where nothing can be drawn."""
    lines = _lines(((model, position(step), value) for model, step, value in rows), colours)
    if not lines:
        return None
    values = [y for points in lines.values() for _, y in points]
    unit = metric.unit
    if unit == "signed_share":
        values.append(0.0)
    y = linear_axis(values, plain_tick if unit in ("amount", "count") else percent_tick)
    steps = [step for _, step, _ in rows]
    chart = Chart(title, date_axis(steps, ticks), y)
    if unit == "signed_share":
        chart.line([(chart.x.low, 0), (chart.x.high, 0)], "zero")
    chart.models({model: _broken_at_gaps(points) for model, points in lines.items()}, colours)
    return chart


def _broken_at_gaps(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """A line across missing dates would show scores that do not exist."""
    steps = np.diff([x for x, _ in points])
    for index in np.flatnonzero(steps > _GAP_STEPS * np.median(steps))[::-1] if steps.size else ():
        points = [*points[: index + 1], (points[index][0], math.nan), *points[index + 1 :]]
    return points


def _by_rate_sold(rows: Sequence[ByRate], metric: Metric) -> list[tuple[str, float, float]]:
    """Each model's relative score by what was sold, so that the curve applies to it.

    The bins were made by past sales. Those that went on to sell alike are pooled.
    """
    known = [row for row in rows if row["relative_mrps"] > 0 and row[metric.name] > 0]
    # All models' bins hold the same sales, which only rounding could tell apart.
    rates = {row.rate: row["mrps"] / row["relative_mrps"] for row in known}
    bins = dict(zip(rates, rate_bin(np.array(list(rates.values()))).tolist(), strict=True))
    sums: dict[tuple[int, str], Floats] = {}
    for row in known:
        key, sold = (bins[row.rate], row.model), row.n * rates[row.rate]
        sums[key] = sums.get(key, 0) + np.array([row.n, sold, sold * row[metric.name]])
    return [
        (model, sold / n, loss / sold)
        for (_, model), (n, sold, loss) in sorted(sums.items(), key=lambda item: item[0])
        if n >= _MIN_ROWS_IN_BIN
    ]


def rate_chart(rows: list[ByRate], metric: Metric, colours: dict[str, str], x_title: str) -> Chart | None:
    """A metric against sales rate, with the best attainable curve behind. None without two rates to compare."""
    points = _by_rate_sold(rows, metric)
    if len(sold := {rate for _, rate, _ in points}) < 2:
        return None
    lines, x = _lines(points, colours), log_axis(list(sold))
    rates = np.geomspace(x.low, x.high, _CURVE_POINTS)
    best = getattr(best_attainable(np.minimum(rates, MAX_VALUE)), metric.name).tolist()
    y = log_axis([y for points in lines.values() for _, y in points] + best, percent_tick)
    chart = Chart(metric.label, x, y, x_title)
    curve = list(zip(rates.tolist(), best, strict=True))
    chart.area([(x.low, y.low), *curve, (x.high, y.low)], "best")
    chart.line(curve, "best", "Best attainable, if demand were Poisson")
    chart.models(lines, colours)
    return chart


def pit_chart(model: str, shares: list[float], tallest: float, colour: str) -> Chart:
    """Heights are relative to a flat histogram. `tallest` puts a row of them on one scale."""
    bins = len(shares)
    y = linear_axis([0, max(tallest * bins, 1.5)], lambda value: f"{value:g}×", steps=3)
    chart = Chart(model, Axis(0, bins, [(0, "sold less"), (bins, "sold more")]), y)
    corners = [(0.06, 0), (0.06, 1), (0.94, 1), (0.94, 0)]
    bars = [(index + side, up * share * bins) for index, share in enumerate(shares) for side, up in corners]
    chart.area(bars, colour)
    chart.line([(0, 1), (bins, 1)], "zero")
    return chart
