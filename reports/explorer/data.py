"""The series that a page lists, and the forecasts and sales of those that it charts."""

from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.caching import cached_property
from ...metrics.kernels.compiled import Floats


@dataclass(frozen=True, kw_only=True)
class Explorer:
    """`series` and `model` columns are places in `series` and `models`. Both tables are in order of their keys."""

    metric: str
    """The loss, in units, by which series are judged."""
    models: list[str]
    """The leader first."""
    total: int
    """How many series were scored, listed or not."""
    series: pa.Table
    """`series_id`, `segment`, and the `n`, `actual` and `share` of all error of the compared forecasts.

    Those that matter most come first.
    """
    attributes: dict[str, list[str]]
    losses: Floats
    means: Floats
    """Both are sums, in shape series × models."""
    charted: int
    """How many of the first series have a chart."""
    forecasts: pa.Table
    """`series`, `model`, `period`, `horizon`, `point`, `low`, `high`."""
    sales: pa.Table
    """`series`, `period`, `actual`, `sold_out`."""
    dates: dict[int, str]
    """The name of each period and origin in those."""
    first: int
    """The first period whose forecasts are charted."""
    is_cut: bool
    """Whether one series had more forecasts than a page holds, so that the oldest are left out."""

    def with_fewer(self, *, listed: int, charted: int) -> "Explorer":
        return replace(
            self,
            series=self.series[:listed],
            attributes={name: values[:listed] for name, values in self.attributes.items()},
            losses=self.losses[:listed],
            means=self.means[:listed],
            charted=charted,
            forecasts=self.forecasts.filter(pc.field("series") < charted),
            sales=self.sales.filter(pc.field("series") < charted),
        )

    def place_of(self, series_id: str) -> int | None:
        """None for a series that has no chart."""
        return self._places.get(series_id)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.series["series_id"][: self.charted].to_pylist())}
