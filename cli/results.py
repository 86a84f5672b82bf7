"""A result in the terminal: the scores first, so that the conclusions are the last thing on the screen."""

import itertools
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table

from ..metrics.findings import ALL
from ..reports.summary import Summary
from ..reports.text import notes, verdicts, wording
from ..reports.text.figures import UNDEFINED, score_text, shown_metrics
from .terminal import plain, say

_MODELS_SHOWN = 20
"""In each segment, as many as a screen holds. The page has all."""
_PIPED_WIDTH = 160
_GATE_STYLES = {"failed": "bold red", "skipped": "yellow"}


def show_result(summary: Summary, page: Path) -> None:
    console = Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH)
    for table in (_leaderboard(summary), *([_by_lag(summary)] if summary.provenance.settings.lags else [])):
        console.print()
        console.print(table)
    overall = summary.verdicts[0]
    _paragraph([wording.selection(summary)])
    _paragraph(f"{verdict.segment}: {verdicts.verdict_sentence(verdict, summary)}" for verdict in summary.verdicts)
    _paragraph([verdicts.wins(overall), *verdicts.remarks(overall, summary)])
    _paragraph(_on_totals(summary))
    if steps := [step for step in summary.value_added if step.segment == ALL]:
        _paragraph([f"Value added: {wording.value_added_sentence(steps, summary)}"])
    advice = (f"Champion, {each.segment}: {verdicts.decision_sentence(each, summary)}" for each in summary.decisions)
    _paragraph(advice, "bold")
    _paragraph(notes.warnings(summary), "yellow")
    _paragraph(verdicts.doubts_to_mend(summary), "red")
    for status, style in _GATE_STYLES.items():
        gates = [gate for gate in summary.gates if gate.status == status]
        _paragraph((f"Gate {status}: {verdicts.gate_sentence(gate, summary)}" for gate in gates), style)
    _paragraph([f"Report: {page.absolute()}"])


def _paragraph(lines: Iterable[str | None], style: str = "") -> None:
    if text := "\n".join(filter(None, lines)):
        say(f"\n{text}", style)


def _on_totals(summary: Summary) -> Iterable[str]:
    for total in summary.totals:
        own = wording.seen_from(total, summary)
        yield f"Total {total.name}: {verdicts.verdict_sentence(own.verdicts[0], own) if own.verdicts else total.reason}"


def _table(names: Sequence[str], numbers: Iterable[str]) -> Table:
    table = Table(box=None, header_style="bold", pad_edge=False)
    for header in names:
        table.add_column(plain(header), overflow="fold")
    for header in numbers:
        table.add_column(plain(header), justify="right", overflow="fold")
    return table


def _leaderboard(summary: Summary) -> Table:
    metrics = shown_metrics(summary)
    table = _table(["Segment", "Model"], (metric.label for metric in metrics))
    for segment, group in itertools.groupby(summary.scores, lambda row: row.segment):
        rows = list(group)
        for place, row in enumerate(rows[:_MODELS_SHOWN]):
            cells = ("" if place else segment, row.model, *(score_text(row, metric) for metric in metrics))
            table.add_row(*map(plain, cells), style=None if place else "bold")
        if more := len(rows[_MODELS_SHOWN:]):
            table.add_row("", f"and {more:,} more")
    return table


def _by_lag(summary: Summary) -> Table:
    """WAPE, which is what teams report by lag."""
    lags, wape = summary.provenance.settings.lags, summary.catalog["wape"]
    texts = {(row.model, row.horizon): score_text(row, wape) for row in summary.by_lag if row.segment == ALL}
    table = _table([f"{wape.label} by lag"], map(str, lags))
    for model in [row.model for row in summary.scores if row.segment == ALL][:_MODELS_SHOWN]:
        table.add_row(*map(plain, (model, *(texts.get((model, lag), UNDEFINED) for lag in lags))))
    return table
