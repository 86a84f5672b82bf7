"""The `scorecast` command."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Sequence

from cyclopts import App, CycloptsError, Parameter

from . import exits
from .commands import compare, explain, flows, forget, init, report, serve
from .crashes import status_of
from .process import tune_process

app = App(
    name="scorecast",
    help="Find out which demand forecast is best, on which products, and how sure that is.",
    default_parameter=Parameter(negative=()),
    help_format="plaintext",
    suppress_keyboard_interrupt=False,
    result_action="return_value",
)
COMMANDS: tuple[Callable[..., int], ...] = (
    flows.demo,
    compare.compare,
    init.init,
    flows.run,
    flows.backfill,
    report.report,
    explain.explain,
    forget.forget,
    serve.serve,
)
for place, command in enumerate(COMMANDS):
    app.command(command, sort_key=place)


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return int(app(arguments, exit_on_error=False) or exits.DONE)
    except CycloptsError:
        return exits.BAD_INPUT
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return exits.INTERRUPTED
    except Exception as error:
        if os.environ.get("SCORECAST_DEBUG"):
            raise
        from .terminal import show_failure

        return show_failure(error)


def start() -> None:
    """The console script: `main`, without the costs that only a longer-lived process should pay."""
    tune_process()
    # Ending by an exception removes the scratch files and stops any server.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = status_of(main)
    # Otherwise Python spends a tenth of a second collecting what the system is about to free.
    gc.freeze()
    sys.exit(status)
