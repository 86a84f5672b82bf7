"""Progress, tables and messages. Users' text is never read as markup or control codes."""

import itertools
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..flows import InputError
from ..flows.progress import listening
from ..metrics.findings import ALL
from ..reports.summary import Summary
from ..reports.text import notes, verdicts, wording
from ..reports.text.figures import score_text, shown_metrics
from ..sql.errors import without_logins
from . import exits

_QUIET_UP_TO = 20
"""A log gets progress lines only for work with more steps than this."""
_MODELS_SHOWN = 20
"""In each segment, as many as a screen holds. The page has all."""
_PIPED_WIDTH = 160


def _plain(text: object, style: str = "") -> Text:
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "�", str(text)), style)


def say(text: object, style: str = "", aside: bool = False) -> None:
    Console(stderr=aside, soft_wrap=True).print(_plain(text, style))


@contextmanager
def progress() -> Iterator[None]:
    """A bar on a terminal, and a line for each tenth of long work elsewhere. Both go to standard error."""
    if not sys.stderr.isatty():

        def log(step: str, done: int, total: int) -> None:
            if total > _QUIET_UP_TO and 10 * done // total > 10 * (done - 1) // total:
                print(f"{step}: {done} of {total}", file=sys.stderr)

        with listening(log):
            yield
        return
    from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TimeElapsedColumn

    columns = SpinnerColumn(), "{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:

        def draw(step: str, done: int, total: int) -> None:
            if not bar.tasks or bar.tasks[0].description != step:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(step, total=total or None)
            bar.update(bar.task_ids[0], completed=done)

        with listening(draw):
            yield


def show_result(summary: Summary, page: Path) -> None:
    """The scores first, so that the conclusions are the last thing on the screen."""
    console = Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH)
    console.print()
    console.print(_leaderboard(summary))
    console.print()
    if selection := wording.selection(summary):
        say(selection)
    for verdict in summary.verdicts:
        say(f"{verdict.segment}: {verdicts.verdict_sentence(verdict, summary)}")
    for total in summary.totals:
        found = (
            verdicts.verdict_sentence(total.verdicts[0], wording.seen_from(total, summary))
            if total.verdicts
            else total.reason
        )
        say(f"Total {total.name}: {found}")
    if steps := [step for step in summary.value_added if step.segment == ALL]:
        say(f"Value added: {wording.value_added_sentence(steps, summary)}")
    for decision in summary.decisions:
        say(f"Champion, {decision.segment}: {verdicts.decision_sentence(decision, summary)}", "bold")
    for sentence in verdicts.remarks(summary.verdicts[0], summary) + notes.warnings(summary):
        say(sentence, "yellow")
    for sentence in verdicts.doubts_to_mend(summary):
        say(sentence, "red")
    for gate in summary.gates:
        if style := {"failed": "bold red", "skipped": "yellow"}.get(gate.status):
            say(f"Gate {gate.status}: {verdicts.gate_sentence(gate, summary)}", style)
    say(f"\nReport: {page.absolute()}")


def _leaderboard(summary: Summary) -> Table:
    metrics = shown_metrics(summary)
    table = Table(box=None, header_style="bold", pad_edge=False)
    table.add_column("Segment")
    table.add_column("Model", overflow="fold")
    for metric in metrics:
        table.add_column(_plain(metric.label), justify="right", overflow="fold")
    for segment, group in itertools.groupby(summary.scores, lambda row: row.segment):
        rows = list(group)
        for place, row in enumerate(rows[:_MODELS_SHOWN]):
            cells = ("" if place else segment, row.model, *(score_text(row, metric) for metric in metrics))
            table.add_row(*map(_plain, cells), style=None if place else "bold")
        if more := len(rows[_MODELS_SHOWN:]):
            table.add_row("", f"and {more:,} more")
    return table


def show_findings(facts: dict[str, str], remarks: list[str], problem: str | None, config: Path) -> None:
    for name, value in facts.items():
        say(f"{name + ':':<11}" + value.replace("\n", "\n" + " " * 11))
    for remark in remarks:
        say(f"Note:      {remark}")
    if problem:
        say(f"Problem:   {problem}", "yellow")
    say(f"\nWrote {config}. {'Put that right in it, then run' if problem else 'Next'}: scorecast run")


def show_failure(error: Exception) -> int:
    if isinstance(error, InputError):
        say(f"Error: {error}", "red", aside=True)
        return exits.BAD_INPUT
    hint = "" if isinstance(error, OSError) else " (SCORECAST_DEBUG=1 shows the traceback)"
    say(f"Failed: {without_logins(str(error)) or type(error).__name__}{hint}", "red", aside=True)
    return exits.FAILURE
