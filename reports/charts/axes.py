"""Scales and ticks. A position is a share of the plot, from 0 to 1."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

_EDGE = 0.1
"""About half a date's label, as a share of a narrow plot."""


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: list[tuple[float, str]]
    logarithmic: bool = False

    def place(self, value: float) -> float:
        """NaN for a value that cannot be drawn."""
        if not math.isfinite(value) or (self.logarithmic and value <= 0):
            return math.nan
        if self.logarithmic:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5

    def anchor(self, value: float) -> str:
        """Which part of a tick's label stands at the tick, so that it stays inside the plot."""
        place = self.place(value)
        return "start" if place < _EDGE else "end" if place > 1 - _EDGE else "middle"


def plain_tick(value: float) -> str:
    for size, suffix in ((1e9, "bn"), (1e6, "m"), (1e4, "k")):
        if abs(value) >= size:
            return f"{value / (1e3 if suffix == 'k' else size):.4g}{suffix}".replace("-", "−")
    return f"{value:z,.4g}".replace("-", "−")


def percent_tick(value: float) -> str:
    return plain_tick(100 * value) + "%"


def linear_axis(values: Sequence[float], write: Callable[[float], str] = plain_tick, steps: int = 4) -> Axis:
    """Round ticks around the finite values."""
    finite = [value for value in values if math.isfinite(value)] or [0.0]
    low, high = min(finite), max(finite)
    if high - low <= 1e-3 * max(abs(low), abs(high), 1e-6):
        margin = 0.1 * abs(high) or 1.0
        low, high = low - margin * (low != 0), high + margin
    unit = 10 ** math.floor(math.log10((high - low) / steps))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * steps >= high - low)
    ticks = [index * step for index in range(math.floor(low / step), math.ceil(high / step) + 1)]
    return Axis(ticks[0], ticks[-1], [(tick, write(tick)) for tick in ticks])


def log_axis(values: Sequence[float], write: Callable[[float], str] = plain_tick) -> Axis:
    positive = [value for value in values if 0 < value < math.inf] or [1.0]
    low, high = min(positive) / 1.15, max(positive) * 1.15
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    factors = (1, 2, 5) if high / low < 200 else (1,)
    marks = [factor * 10.0**decade for decade in decades for factor in factors]
    if high / low < 5:
        low, high = max(mark for mark in marks if mark <= low), min(mark for mark in marks if mark >= high)
    marks = [mark for mark in marks if low <= mark <= high]
    return Axis(low, high, [(mark, write(mark)) for mark in marks[:: 1 + len(marks) // 8]], logarithmic=True)


def labelled_axis(labels: dict[float, str], most: int) -> Axis:
    """Ticks at a few of the given positions, evenly spread."""
    places = sorted(labels)
    ticks = places
    if len(places) > most:
        step = (places[-1] - places[0]) / (most - 1)
        ticks = sorted({min(places, key=lambda place: abs(place - places[0] - step * i)) for i in range(most)})
    return Axis(places[0], places[-1], [(tick, labels[tick]) for tick in ticks])
