"""Which series a total adds up, and over how many periods."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.kernels.compiled import Ints
from ..errors import InputError, listed
from ..shapes import MAX_PERIODS
from ..sources.names import plain
from .spec import Total, UpTo

GRAND_TOTAL, BLANK = "all", "(blank)"
ID_JOIN = "_"
"""Between the values of an id's columns."""
_GROUP_JOIN = "/"


@dataclass(frozen=True)
class Groups:
    series: pa.Table
    """The total's own: series_id, with any weight and attributes, by code."""
    of_series: Ints
    """For each series of the parts."""


def column_of(series: pa.Table, id_columns: Sequence[str], total: Total, name: str) -> pa.Array:
    """A text for each series, from [series] or from its id."""
    columns = {plain(each.partition(":")[2]): each for each in sorted(series.column_names)[::-1] if ":" in each}
    if plain(name) in columns:
        return series[columns[plain(name)]].combine_chunks().cast(pa.string())
    ids, places = series["series_id"].combine_chunks(), [plain(each) for each in id_columns]
    if plain(name) not in places:
        known = [*id_columns, *(each.partition(":")[2] for each in columns.values())]
        raise InputError(
            f"The total {total.title!r} names {name!r}, which is not a column of [series] or of the id. "
            f"There are {listed(known, 12)}."
        )
    if len(places) == 1:
        return ids
    values = pc.split_pattern(ids, ID_JOIN)
    if odd := ids.filter(pc.not_equal(pc.list_value_length(values), len(places)))[:3].to_pylist():
        raise InputError(
            f"The total {total.title!r} needs {name!r} of the ids {listed(odd)}, whose columns cannot be told "
            f"apart as one holds {ID_JOIN!r}. Give {name!r} in [series]."
        )
    return pc.list_element(values, places.index(plain(name)))


def group_series(series: pa.Table, id_columns: Sequence[str], total: Total) -> Groups:
    if total.by is None:
        return Groups(series, np.arange(len(series)))
    codes = np.zeros(len(series), np.int64)
    texts = [pc.fill_null(column_of(series, id_columns, total, name), "") for name in total.by]
    for column in texts:
        ranks = pc.rank(column, tiebreaker="dense").to_numpy().astype(np.int64)
        codes = np.unique(codes * (ranks.max() + 1) + ranks, return_inverse=True)[1]
    firsts = np.unique(codes, return_index=True)[1]
    values = [pc.if_else(pc.equal(each, ""), BLANK, each) for each in (column.take(firsts) for column in texts)]
    ids = pc.binary_join_element_wise(*values, _GROUP_JOIN) if values else pa.array([GRAND_TOTAL])
    return Groups(pa.table({"series_id": ids}), codes)


def lengths_of(series: pa.Table, id_columns: Sequence[str], total: Total) -> Ints:
    """For each series, the horizons that are added up: 1 if none are named, and 0 if it has no lead time."""
    if not isinstance(total.horizons, UpTo):
        return np.full(len(series), len(total.horizon_range or range(1)))
    name = total.horizons.up_to
    texts = pc.fill_null(pc.utf8_trim_whitespace(column_of(series, id_columns, total, name)), "")
    whole = pc.match_substring_regex(texts, r"^(\d{1,9}([.,]0*)?)?$")
    if odd := pc.unique(texts.filter(pc.invert(whole)))[:3].to_pylist():
        raise InputError(
            f"The total {total.title!r} runs up to {name!r}, which must be a whole number of periods, "
            f"but has {listed(odd)}. Round it."
        )
    digits = pc.utf8_lpad(pc.replace_substring_regex(texts, "[.,].*", ""), 1, "0")
    return np.asarray(np.minimum(digits.cast(pa.int64()).to_numpy(), MAX_PERIODS))


def lengths_by_group(groups: Groups, lengths: Ints, total: Total) -> Ints:
    longest = np.zeros(len(groups.series), np.int64)
    np.maximum.at(longest, groups.of_series, lengths)
    if (mixed := groups.of_series[(lengths > 0) & (lengths != longest[groups.of_series])]).size:
        raise InputError(
            f"The total {total.title!r} would add up series with different lead times, as in "
            f"{groups.series['series_id'][int(mixed[0])].as_py()!r}. Add that column to `by`, or name the horizons."
        )
    return longest
