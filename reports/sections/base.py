"""What all sections are built from, and what each gives back."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from ...metrics.caching import cached_property
from ...metrics.catalog import Metric
from ...metrics.findings import ALL, WITHOUT_SPREAD, Form
from ..charts.geometry import Chart, colour_classes
from ..explorer.data import Explorer
from ..summary import Summary
from ..summary.records import Measured
from ..summary.scores import Score
from ..summary.verdicts import Verdict
from ..text.periods import period_word, rate_range

_MOVERS = ("slow", "medium", "fast")


class _InSegment(Protocol):
    @property
    def segment(self) -> str: ...


Row = TypeVar("Row", bound=_InSegment)


@dataclass(frozen=True, kw_only=True)
class PageSection:
    """A question, its answer in a line, and the detail that folds away under them."""

    name: str
    """Of its template, and its anchor."""
    label: str
    question: str
    answer: str
    view: object
    is_open: bool = False
    warns: bool = False


@dataclass(frozen=True)
class Absent:
    """A question that this data cannot answer."""

    topic: str
    reason: str


@dataclass(frozen=True)
class Figure:
    chart: Chart
    caption: str


@dataclass(frozen=True, kw_only=True)
class Segment:
    name: str
    scores: list[Score]
    """From best to worst."""
    verdict: Verdict
    title: str
    span: str
    """Its range of sales rates, in words."""

    @property
    def models(self) -> list[str]:
        return [row.model for row in self.scores]

    @property
    def sales(self) -> float:
        return self.scores[0].actual

    def own(self, rows: Iterable[Row]) -> list[Row]:
        return [row for row in rows if row.segment == self.name]


@dataclass(frozen=True)
class Report:
    summary: Summary
    explorer: Explorer

    @cached_property
    def names(self) -> dict[str, tuple[str, str]]:
        """The title and the span of every segment of the settings, with or without forecasts."""
        limits, period = self.summary.provenance.settings.segments, self.summary.window.period
        highs = [*list(limits.values())[1:], None]
        return {ALL: ("All series", "")} | {
            name: (f"{name.capitalize()} movers" if name in _MOVERS else name, rate_range(low, high, period))
            for (name, low), high in zip(limits.items(), highs, strict=True)
        }

    @cached_property
    def filled(self) -> list[Segment]:
        """All series, and then each segment that has forecasts."""
        return [
            Segment(
                name=verdict.segment,
                scores=[row for row in self.summary.scores if row.segment == verdict.segment],
                verdict=verdict,
                title=self.names[verdict.segment][0],
                span=self.names[verdict.segment][1],
            )
            for verdict in self.summary.verdicts
        ]

    @property
    def overall(self) -> Segment:
        return self.filled[0]

    @property
    def segments(self) -> list[Segment]:
        """Those to show. A lone segment would only repeat all series."""
        return self.filled if len(self.filled) > 2 else self.filled[:1]

    @property
    def leader(self) -> str:
        return self.overall.scores[0].model

    @property
    def metric(self) -> Metric:
        return self.summary.catalog[self.overall.verdict.metric]

    @property
    def period(self) -> str:
        return period_word(self.summary.window.period)

    def metrics(self, *names: str) -> list[Metric]:
        return [self.summary.catalog[name] for name in dict.fromkeys(names)]

    def comparable(self, rows: Iterable[Measured]) -> Metric:
        """The ranking metric, relative to sales if it can be, so that a large category does not look bad."""
        relative = self.summary.catalog.get(f"relative_{self.metric.name}")
        return relative if relative and any(row[relative.name] > 0 for row in rows) else self.metric

    @cached_property
    def colours(self) -> dict[str, str]:
        """Every leader and the champion have a colour before the next best do."""
        champions = [decision.champion for decision in self.summary.decisions[:1]]
        leaders = [segment.models[0] for segment in self.filled]
        ranking = list(dict.fromkeys([*self.overall.models, *(row.model for row in self.summary.rows)]))
        classes = colour_classes(list(dict.fromkeys([*leaders, *champions, *ranking])))
        return {model: classes[model] for model in ranking}

    @cached_property
    def forms(self) -> dict[str, set[Form]]:
        return {facts.model: set(facts.forms) for facts in self.summary.models}

    def states_spread(self, model: str) -> bool:
        """If not, any spread that its scores rest on is our assumption, and none of its doing."""
        return bool(self.forms[model] - WITHOUT_SPREAD)

    @cached_property
    def assumptions(self) -> dict[str, str]:
        """A remark for each model whose spread is assumed."""
        return {
            model: "one number, read as Poisson"
            for model, forms in self.forms.items()
            if Form.POISSON in forms and not self.states_spread(model)
        }
