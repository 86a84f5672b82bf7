"""Python ends a crash with status 1, which here says that a gate failed."""

import contextlib
import traceback
from collections.abc import Callable

from . import exits


def status_of(command: Callable[[], int]) -> int:
    """The last resort, for what fails while a failure is shown, and for libraries that exit, as on a closed pipe."""
    try:
        return command()
    except SystemExit as stop:
        return exits.FAILURE if stop.code else exits.DONE
    except KeyboardInterrupt:
        return exits.INTERRUPTED
    except BaseException:
        with contextlib.suppress(OSError):
            traceback.print_exc()
        return exits.FAILURE
