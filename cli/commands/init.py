"""`scorecast init`."""

from pathlib import Path

from .. import exits
from ..options import SETTINGS


def init(source: str, /, *, actuals: str | None = None, out: Path = SETTINGS) -> int:
    """Look at the data and write a settings file.

    Args:
        source: The forecasts: a file, folder or glob.
        actuals: The actuals, unless they are beside the forecasts.
        out: The file to write.
    """
    from .. import terminal
    from ..inspection import initialise

    with terminal.progress():
        found = initialise(source, actuals, out)
    terminal.show_findings(found.facts, found.remarks, found.problem, out)
    return exits.DONE
