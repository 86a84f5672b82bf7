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


class _WithoutPandas:
    """pyarrow imports pandas wherever it is installed, only to ask whether a value is a data frame."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("The scorecast command does not use pandas", name=name)


def start() -> None:
    """The console script: `main`, without the costs that only a longer-lived process should pay."""
    # With no home folder, numba would keep its kernels in a new folder named "~".
    if os.path.expanduser("~") == "~":  # noqa: PTH111
        os.environ["HOME"] = os.devnull
    # Imports make many objects and no garbage.
    gc.set_threshold(200_000)
    if not any(argument.startswith("--dask") for argument in sys.argv):
        sys.meta_path.insert(0, _WithoutPandas)
    # Ending by an exception removes the scratch files and stops any server.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = status_of(main)
    # Otherwise Python spends a tenth of a second collecting what the system is about to free.
    gc.freeze()
    sys.exit(status)
