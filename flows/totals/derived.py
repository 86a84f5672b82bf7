"""A total that is ready to be scored, with what only its derivation knows."""

from dataclasses import dataclass, field

import numpy as np

from ...metrics.forms.adding import Method
from ...metrics.kernels.compiled import Flags, Ints
from ...sql.calendar.timeline import Reason
from ...sql.snapshot.snapshot import Snapshot


@dataclass(kw_only=True)
class Derived:
    left_out: Ints
    """Reasons × models: the totals that are not in the snapshot."""
    methods: Ints
    """Methods × models: those that are."""
    used: Flags
    """For each series of the parts, whether it is in some sum."""
    parts_left_out: int = 0
    snapshot: Snapshot | None = field(default=None, repr=False)

    @classmethod
    def empty(cls, parts: Snapshot) -> "Derived":
        return cls(
            left_out=np.zeros((max(Reason) + 1, len(parts.models)), np.int64),
            methods=np.zeros((len(Method), len(parts.models)), np.int64),
            used=np.zeros(len(parts.series), np.bool_),
        )

    def leave_out(self, reason: Ints, lost: Flags) -> None:
        """`lost` is totals × models. A total with no `reason` of its own lacks that model's forecast."""
        total, model = np.nonzero(lost)
        np.add.at(self.left_out, (np.where(reason == Reason.SCORED, Reason.INVALID, reason)[total], model), 1)
