"""Checks on what callers pass in."""

import numpy as np
from numpy.typing import ArrayLike

from .kernels.compiled import Flags, Floats

MAX_VALUE = 1e15
"""Float64 holds every whole number up to here, with room to count on."""

LEVEL_DECIMALS = 6
"""Quantile levels that agree to this many decimals are one level: 1 − 0.9 is 0.1."""

Shape = tuple[int, ...]


def numbers(name: str, values: ArrayLike) -> Floats:
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be numbers in a regular shape: {error}") from None


def require(name: str, values: Floats, valid: Flags, rule: str) -> None:
    if not valid.all():
        first = int(np.argmin(valid))
        raise ValueError(f"{name} must be {rule}, but entry {first} is {values.flat[first]}")


def within(name: str, given: ArrayLike, low: float, high: float) -> Floats:
    values = numbers(name, given)
    if values.size and not low <= values.min() <= values.max() <= high:
        require(name, values, (values >= low) & (values <= high), f"from {low:g} to {high:g}")
    return values


def common_shape(**shapes: Shape) -> Shape:
    """The shape that all arguments share. Only a scalar is repeated: nothing else broadcasts."""
    distinct = {shape for shape in shapes.values() if shape}
    if len(distinct) > 1:
        found = ", ".join(f"{name} has shape {shape}" for name, shape in shapes.items() if shape)
        raise ValueError(f"Shapes differ: {found}. Give one value per forecast, or a scalar.")
    return distinct.pop() if distinct else ()


def one_row_per_forecast(name: str, given: ArrayLike) -> tuple[Floats, Shape]:
    """A matrix of forecasts × entries, and the shape of its scores. A plain list is one forecast."""
    # NumPy takes a data frame's column of lists for an array of objects.
    is_column = len(getattr(given, "shape", ())) == 1
    values = numbers(name, np.asarray(given).tolist() if is_column else given)
    if values.ndim not in (1, 2) or values.shape[-1] == 0:
        raise ValueError(f"{name} must have shape forecasts × {name}, not {values.shape}")
    return np.atleast_2d(values), values.shape[:-1]


def quantile_levels(given: ArrayLike) -> Floats:
    return within("levels", np.round(numbers("levels", given), 12), 0, 1)
