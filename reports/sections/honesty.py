"""Whether the stated uncertainty held, and whether orders made from it would have."""

import math
from dataclasses import dataclass

from ...metrics.catalog.coverage import INTERVALS
from ...metrics.findings import Form
from ..charts.geometry import Chart, pit_chart
from ..summary.scores import Score
from ..tables import Table, given, models_table
from ..text.figures import share
from ..text.wording import names, sentences
from .base import Absent, PageSection, Report, Segment

_UNFOLDED, _HISTOGRAMS = 6, 30
"""Two rows are in view, and the others fold away. Beyond those, the table of coverage says it in less room."""
_CENTRAL = ("coverage_50", "coverage_80", "coverage_90")
_AS_SENT = tuple(f"interval_coverage_{percent}" for percent in INTERVALS)
_ON_STOCK = (
    "Demand beyond the stock is unseen, so a sold-out period counts as covered if the order reaches what was "
    "sold. The next column counts none of those, and the truth lies between the two."
)
_SERVICE = ("service_level", "sure_service_level", "expected_service_level", "pinball")


@dataclass(frozen=True, kw_only=True)
class HonestyView:
    histograms: list[Chart]
    more_histograms: list[Chart]
    note: str
    tables: list[Table]
    gaps: list[str]


def section(report: Report) -> PageSection | Absent:
    if not _with_spread(report, report.overall):
        return Absent("Uncertainty", "Every forecast is certain of one number, so there is no uncertainty to check.")
    views = {segment.name: _view(report, segment) for segment in report.segments}
    return PageSection(
        name="honesty", label="Uncertainty", question="Is the uncertainty honest?", answer=_answer(report), view=views
    )


def _with_spread(report: Report, segment: Segment) -> list[Score]:
    return [row for row in segment.scores if report.forms[row.model] != {Form.POINT}]


def _answer(report: Report) -> str:
    scores = _with_spread(report, report.overall)
    if not (stating := [row for row in scores if report.states_spread(row.model)]):
        return "No model states its uncertainty. This checks the Poisson spread that is assumed for a bare number."
    best, level = stating[0], report.summary.provenance.settings.service_level
    orders = (
        f"Ordering for a {100 * level:g}% service level would have covered demand in {share(best['service_level'])}."
    )
    held = f"The 80% range of {best.model} held in {share(best['coverage_80'])} of its forecasts."
    has_range = Form.QUANTILES not in report.forms[best.model] or not math.isnan(best["interval_coverage_80"])
    answer = sentences(held if has_range else None, None if math.isnan(best["service_level"]) else orders)
    return answer or "Where sales fell among each model's quantiles."


def _view(report: Report, segment: Segment) -> HonestyView:
    scores, settings = _with_spread(report, segment), report.summary.provenance.settings
    shown = {row.model for row in scores[:_HISTOGRAMS]}
    pits = [row for row in segment.own(report.summary.calibration) if row.model in shown]
    tallest = max((max(row.pit) for row in pits), default=0)
    charts = [pit_chart(row.model, row.pit, tallest, report.colours[row.model]) for row in pits]
    certain = [row.model for row in segment.scores if report.forms[row.model] == {Form.POINT}]
    service = _service(report, scores)
    gaps = [f"Left out, as certain of one number: {names(certain)}."] if certain else []
    if service is None:
        gaps.append(f"There is no service level, as no model sent the quantile at {settings.service_level:g}.")
    return HonestyView(
        histograms=charts[:_UNFOLDED],
        more_histograms=charts[_UNFOLDED:],
        note=_on_histograms(report, scores),
        tables=list(filter(None, [_coverage(report, scores), service])),
        gaps=gaps,
    )


def _on_histograms(report: Report, scores: list[Score]) -> str:
    said = [
        "Where sales fell within each forecast. Flat is honest. High ends mean too sure, a hump means too unsure, "
        "and a slope means bias."
    ]
    if any(Form.QUANTILES in report.forms[row.model] for row in scores[:_HISTOGRAMS]):
        said.append("For quantiles it is only as fine as their levels.")
    if assumed := [row.model for row in scores if row.model in report.assumptions]:
        said.append(f"{names(assumed)} sent no spread: these figures test the assumed Poisson, not the model.")
    if len(scores) > _HISTOGRAMS:
        said.append(f"These are the best {_HISTOGRAMS} models.")
    return sentences(*said)


def _coverage(report: Report, scores: list[Score]) -> Table | None:
    as_sent = given(scores, report.metrics(*_AS_SENT))
    note = "How often sales fell in the middle of the forecast. Each share should be near the one in its heading."
    if as_sent:
        note += " An interval as sent includes both of its ends, which overstates coverage for small counts."
    metrics = report.metrics(*_CENTRAL) + as_sent
    return models_table("Did the ranges hold?", scores, metrics, note=note, remarks=report.assumptions)


def _service(report: Report, scores: list[Score]) -> Table | None:
    settings = report.summary.provenance.settings
    note = sentences(
        "How often that order would have covered demand, beside how often its distribution promised to. Units are "
        "whole, so the promise is often above the level.",
        _ON_STOCK if settings.stock else None,
        f"The cost is in units: each one short counts {settings.service_level:g}, and each one over "
        f"{1 - settings.service_level:g}.",
    )
    title = f"Would ordering for a {100 * settings.service_level:g}% service level have covered demand?"
    return models_table(title, scores, report.metrics(*_SERVICE), note=note, remarks=report.assumptions)
