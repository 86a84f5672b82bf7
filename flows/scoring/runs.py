"""Runs of equal values in arrays."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...metrics.kernels.compiled import Flags, Ints


def starts_of_runs(*columns: NDArray[Any]) -> Flags:
    """Where any of the columns differs from the row before."""
    opens = np.zeros(columns[0].size, np.bool_)
    opens[:1] = True
    for column in columns:
        opens[1:] |= column[1:] != column[:-1]
    return opens


def numbers_of_runs(opens: Flags) -> Ints:
    """Each row's run, from `starts_of_runs`."""
    numbers = opens.astype(np.int64)
    numbers[:1] = 0
    return np.cumsum(numbers, out=numbers)


def some_of(values: NDArray[Any], rows: Ints) -> NDArray[Any]:
    """`values[rows]` for distinct, rising rows. They are mostly all, and then nothing is copied."""
    return values if rows.size == len(values) else values[rows]


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The ranges from each start, end to end."""
    ends = np.cumsum(lengths)
    return np.asarray(np.arange(ends[-1] if ends.size else 0) + np.repeat(starts - ends + lengths, lengths))


def by_value(labels: NDArray[Any]) -> Iterator[Ints]:
    """The places of each distinct label."""
    order = np.argsort(labels, kind="stable")
    yield from np.split(order, np.flatnonzero(starts_of_runs(labels[order]))[1:]) if labels.size else ()
