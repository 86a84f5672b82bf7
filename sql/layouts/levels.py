"""The quantile levels that one model's columns stand for."""

from ...metrics.arguments import LEVEL_DECIMALS
from .names import BOUNDS, ForecastPart, Role


def _value(number: str) -> float:
    return float(number.rstrip("% ").replace(",", "."))


def _shares(parts: list[ForecastPart]) -> list[float]:
    """Numbers that stand together are all fractions, or all percentages. q025 and q975 are thousandths."""
    numbers = [part.number or "" for part in parts]
    values = list(map(_value, numbers))
    if max(values, default=0) <= 1 and min(values, default=0) < 1 and not any("%" in number for number in numbers):
        return values
    three_digits = [len(number) == 3 and number.isdigit() for number in numbers]
    per_mille = any(three and number != "100" for three, number in zip(three_digits, numbers, strict=True))
    return [value / (1000 if three and per_mille else 100) for value, three in zip(values, three_digits, strict=True)]


def only_count(parts: list[ForecastPart]) -> bool:
    """Whether they are numbered as q1, q2, q3 are, which may be quartiles, quarters or anything else."""
    if not parts or not all(part.number and part.number.isdigit() for part in parts):
        return False
    numbers = sorted(int(part.number or 0) for part in parts)
    return numbers == list(range(numbers[0], numbers[0] + len(numbers))) and numbers[0] < 5 and numbers[-1] < 99


def levels_of(parts: list[ForecastPart]) -> list[tuple[float, str]]:
    """Each level with its column, rising. A bound without a number has none."""
    quantiles = [part for part in parts if part.role is Role.LEVEL]
    bounds = [part for part in parts if part.role in BOUNDS and part.number]
    found = [(0.5, part) for part in parts if part.role is Role.MEDIAN]
    found += zip(_shares(quantiles), quantiles, strict=True)
    shares = list(zip(_shares(bounds), bounds, strict=True))
    # lower_10 with upper_90 gives levels, and lo-80 with hi-80 the coverage between them.
    sides = {(part.role is Role.UPPER, share > 0.5) for share, part in shares}
    are_levels = sides == {(False, False), (True, True)}
    for share, part in shares:
        found.append((share if are_levels else 0.5 + share / (2 if part.role is Role.UPPER else -2), part))
    return sorted((round(level, LEVEL_DECIMALS), part.column) for level, part in found)


def level_named(part: ForecastPart) -> float | None:
    """For a key of `columns`, such as `q10` or `q2.5`."""
    levels = [] if part.model or part.role is Role.DRAW else levels_of([part])
    return levels[0][0] if levels and 0 <= levels[0][0] <= 1 else None
