"""Marks the cases whose actual may be too low, so that a verdict can be checked without them."""

from collections.abc import Callable

import numpy as np

from ...metrics.history.chance import SURE_VOLUME
from ...metrics.history.look_back import LookBack
from ...metrics.kernels.compiled import Flags, Floats
from ...metrics.ranking.doubts import DoubtKind
from ...sql.scores.suspects import suspect_label
from ...sql.snapshot.snapshot import Snapshot, State
from .cases import Cases, Labels


def suspect_labels(snapshot: Snapshot, cases: Cases, seen: LookBack, expected: Callable[[], Floats]) -> Labels | None:
    """`expected` gives each case's average forecast. There are no labels where all is sound."""
    timeline = snapshot.timeline
    found: dict[DoubtKind, tuple[Flags, Floats | float]] = {}
    """The cases, and the share of their rows of actuals that is in doubt."""

    def of_period(shares: Floats) -> Floats:
        return shares[snapshot.slots.period[cases.slot] - timeline.first]

    negative = cases.are(State.NEGATIVE)
    if (unsold := (seen.rate == 0) & (cases.actual == 0) & ~negative).any():
        ends = snapshot.slots.history_end
        silent = timeline.total(timeline.known.astype(np.int64), ends - snapshot.rules.calendar.window + 1, ends)
        found[DoubtKind.ABSENT_SERIES] = unsold & (silent[cases.slot] * expected() >= SURE_VOLUME), 1
    if negative.any():
        found[DoubtKind.NEGATIVE_ACTUALS] = negative, np.where(cases.actual > 0, of_period(timeline.negative_share), 1)
    if timeline.lost_share.any():
        lost = of_period(timeline.lost_share)
        found[DoubtKind.LOST_ROWS] = lost > 0, lost
    if snapshot.rules.stock:
        found[DoubtKind.SOLD_OUT] = cases.are(State.SOLD_OUT), 1
    flags = [each for each, _ in found.values()]
    if not any(each.any() for each in flags):
        return None
    # A case counts under its first doubt only.
    codes = np.select(flags, [100 * place + np.ceil(100 * share) for place, (_, share) in enumerate(found.values())])
    texts = [suspect_label(kind, percent) for kind in found for percent in range(1, 101)]
    return Labels(codes.astype(np.int64), ["", *texts])
