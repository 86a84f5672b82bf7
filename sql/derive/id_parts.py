"""Ids as rows of parts, of which a total leaves some open: `total/9`, `north___total`, `north_` or `North Total_`."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.kernels.compiled import Flags, Ints
from .groups import ID_JOIN

_SEPARATORS = "/|_-:"
_MAX_PARTS = 6
"""Every subset of them may be a level."""
_SURE, _WORD = "subtotal|grand total", "totals?|sum"
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, kw_only=True)
class IdParts:
    """Series × parts, without the parts that all ids share."""

    codes: Ints
    is_open: Flags
    """Absent, blank, or just a word for a total."""
    says_total: Flags
    """For each series, whether a word for a total is in its id."""
    is_surely_total: Flags
    """Whether no product would be called so."""
    places: list[int] | None
    """Those of the id's columns, where each part is one."""

    def keys(self, among: Flags) -> Ints:
        """A number for each id's sequence of the parts `among`, wherever in the id they stand."""
        keys = np.zeros(len(self.codes), np.uint64)
        for codes, counts in zip(self.codes.T, np.broadcast_to(among, self.codes.shape).T, strict=True):
            keys = np.where(counts, (keys ^ keys >> np.uint64(29)) * _MIXER + codes.astype(np.uint64) + 1, keys)
        return keys.view(np.int64)


def _holds(texts: pa.Array, pattern: str) -> Flags:
    found: Flags = pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
    return found


def split_ids(ids: pa.Array, columns: int) -> IdParts:
    texts = pc.utf8_lower(ids)
    if pc.any(pc.match_substring(texts, "__total")).as_py():
        texts = pc.replace_substring(texts, "__total", "subtotal")
    usual = (mark for mark in _SEPARATORS if 2 * pc.sum(pc.match_substring(texts, mark)).as_py() >= len(ids))
    separator = ID_JOIN if columns > 1 else next(usual, _SEPARATORS[0])
    counts = np.bincount(pc.count_substring(texts, separator).to_numpy())
    depth = min(counts.size - int(counts[::-1].argmax()), _MAX_PARTS)
    lists = pc.split_pattern(texts, separator, max_splits=depth - 1)
    given = pc.list_slice(lists, 0, depth, return_fixed_size_list=True).flatten()
    coded = pc.dictionary_encode(pc.utf8_trim_whitespace(pc.fill_null(given, "")))
    words, index = coded.dictionary, coded.indices.to_numpy().reshape(-1, depth)
    varies = np.flatnonzero((index != index[0]).any(axis=0))
    rest = pc.replace_substring_regex(words, f"(^| +)({_SURE}|{_WORD})($| +)", "")
    is_open, says_total = _holds(rest, "^$")[index], pc.not_equal(rest, words).to_numpy(zero_copy_only=False)[index]
    is_only_words = is_open.all(axis=1) & says_total.any(axis=1)
    # Under a root called "total", a shorter path is no product.
    is_branch = (is_open & says_total).all(axis=0).any() & is_open[:, varies].any(axis=1)
    return IdParts(
        codes=pc.dictionary_encode(rest).indices.to_numpy().astype(np.int64)[index[:, varies]],
        is_open=is_open[:, varies],
        says_total=says_total[:, varies].any(axis=1) | is_only_words,
        is_surely_total=_holds(words, _SURE)[index[:, varies]].any(axis=1) | is_only_words | is_branch,
        places=varies.tolist() if depth == columns > 1 else None,
    )
