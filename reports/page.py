"""The report, and the page of one series."""

from collections.abc import Callable
from dataclasses import replace

from .charts.traces import newest_forecasts, window_chart
from .explorer.data import Explorer
from .explorer.packing import pack, pack_within
from .rendering import render
from .sections import (
    costliest,
    data,
    errors,
    explorer,
    glossary,
    honesty,
    leaderboard,
    rates,
    stability,
    surprises,
    totals,
    value_added,
)
from .sections.base import Absent, PageSection, Report
from .sections.decision import decision
from .summary import Summary

PAGE_BYTES = 4_900_000
"""Under 5 MB, which mail servers and chats let through."""
_SECTIONS: tuple[Callable[[Report], PageSection | Absent | None], ...] = tuple(
    module.section
    for module in (
        leaderboard,
        totals,
        value_added,
        explorer,
        data,
        errors,
        costliest,
        surprises,
        honesty,
        stability,
        rates,
        glossary,
    )
)
"""In the page's order. A section gives None where the settings did not ask for it."""


def render_report(summary: Summary, series: Explorer, title: str, published: str | None) -> str:
    """The explorer takes the room that the rest of the page leaves."""
    report, packed = Report(summary, series), pack(series)
    page = _report(report, packed, title, published)
    if (size := len(page.encode())) <= PAGE_BYTES:
        return page
    fewer, packed = pack_within(series, PAGE_BYTES - (size - len(packed)))
    return _report(replace(report, explorer=fewer), packed, title, published)


def _report(report: Report, packed: str, title: str, published: str | None) -> str:
    built = [build(report) for build in _SECTIONS]
    return render(
        "report.html",
        title=title,
        published=published,
        report=report,
        colours=report.colours,
        decision=decision(report),
        sections=[each for each in built if isinstance(each, PageSection)],
        absent=[each for each in built if isinstance(each, Absent)],
        packed=packed,
    )


def render_series(summary: Summary, series: Explorer, title: str) -> str:
    """For an explorer that holds one series."""
    report, series_id = Report(summary, series), series.series["series_id"][0].as_py()
    traces = {model: trace for model in series.models if (trace := newest_forecasts(series, series_id, model))}
    return render(
        "series.html",
        title=f"{series_id} · {title}",
        series_id=series_id,
        report_title=title,
        report=report,
        colours=report.colours,
        settings=explorer.script_settings(report),
        table=explorer.series_table(report),
        charts={
            model: window_chart(trace, report.colours[model], with_history=True) for model, trace in traces.items()
        },
        packed=pack(series),
    )
