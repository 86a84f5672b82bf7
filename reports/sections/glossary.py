"""The words on the page, and what produced it."""

from dataclasses import dataclass

from ...metrics.catalog import Metric
from ...metrics.ranking.evidence import FALSE_WINNER_RATE
from ..summary.data import Provenance
from ..tables import given
from ..text.figures import shown_metrics
from .base import PageSection, Report


@dataclass(frozen=True, kw_only=True)
class GlossaryView:
    metrics: list[Metric]
    false_winners: float
    provenance: Provenance
    settings: dict[str, str]


def section(report: Report) -> PageSection:
    summary = report.summary
    shown = {each.name for each in (*shown_metrics(summary), *given(summary.scores, list(summary.catalog.values())))}
    settings = {"period": summary.window.period} | {
        name: _setting(value) for name, value in summary.provenance.settings if value not in (None, [], {})
    }
    return PageSection(
        name="glossary",
        label="Glossary",
        question="What do the terms mean?",
        answer="Each score, the method, and what produced this report.",
        view=GlossaryView(
            metrics=[metric for name, metric in summary.catalog.items() if metric.meaning and name in shown],
            false_winners=FALSE_WINNER_RATE,
            provenance=summary.provenance,
            settings=settings,
        ),
    )


def _setting(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_setting(each)}" for key, each in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_setting, value))
    if isinstance(value, float):
        return f"{value:.4g}"
    return str(value).lower() if isinstance(value, bool) else str(value)
