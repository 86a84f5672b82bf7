"""Progress, tables and messages. Users' text is never read as markup or control codes."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.text import Text

from ..flows import InputError
from ..flows.progress import listening
from ..sql.errors import without_logins
from . import exits

_QUIET_UP_TO = 20
"""A log gets progress lines only for work with more steps than this."""


def plain(text: object, style: str = "") -> Text:
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "�", str(text)), style)


def say(text: object, style: str = "", aside: bool = False) -> None:
    Console(stderr=aside, soft_wrap=True).print(plain(text, style))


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
