"""A small chart of one series, which leads to its full one."""

from dataclasses import dataclass
from urllib.parse import urlencode

from ..charts.geometry import Chart
from .base import Report


@dataclass(frozen=True, kw_only=True)
class Card:
    series_id: str
    link: str
    headline: str
    detail: str
    chart: Chart | None


def series_link(report: Report, series_id: str, **view: str) -> str:
    """Its address in the explorer, or nothing if it has no chart there."""
    return "" if report.explorer.place_of(series_id) is None else "#" + urlencode({"series": series_id, **view})


def band_name(report: Report, model: str) -> str:
    """For a chart's key. Empty for a model that has no range."""
    if report.states_spread(model):
        return "Its 80% range"
    return "80% range of the assumed Poisson" if model in report.assumptions else ""
