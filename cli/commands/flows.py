"""The commands that run a Prefect flow: `demo`, `run` and `backfill`."""

import json
import os
import sys
import webbrowser
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from .. import exits
from ..options import SETTINGS, Config, Copy, Json

if TYPE_CHECKING:
    from ...flows.runs import Finished


def demo(*, out: Path = Path("scorecast-demo"), as_json: Json = False) -> int:
    """Make a sample warehouse, run the flow on it, and show the report.

    Args:
        out: The folder for the warehouse, its settings and the report.
    """
    from ...flows.progress import announce
    from .. import terminal
    from ..demo import make_demo

    with terminal.progress():
        announce("Making a sample warehouse")
        config = make_demo(out)
    status = _show(_call_flow("run_flow", config, meanwhile=lambda: _rehearse(config)), out, as_json)
    if not as_json and sys.stdout.isatty() and (sys.platform != "linux" or "DISPLAY" in os.environ):
        webbrowser.open((out / "index.html").absolute().as_uri())
    return status


def _rehearse(config: Path) -> None:
    """Compiles the kernels that the demo needs on one core, while Prefect's server starts on another."""
    from ...flows import compare
    from ...flows.progress import announce, listening

    announce("Starting Prefect (the first start also compiles the kernels)")
    with listening(lambda *_: None):
        compare(config=config)


def run(*, as_of: str | None = None, config: Config = SETTINGS, out: Copy = None, as_json: Json = False) -> int:
    """Score what is new or changed, and publish a report.

    Args:
        as_of: Score only the periods that were over by the end of this date.
    """
    return _show(_call_flow("run_flow", config, as_of=as_of), out, as_json)


def backfill(
    *,
    start: Annotated[str, Parameter(name="--from")],
    end: Annotated[str, Parameter(name="--to")],
    every: Literal["day", "week", "month"] | None = None,
    dask: str | None = None,
    config: Config = SETTINGS,
    out: Copy = None,
    as_json: Json = False,
) -> int:
    """Score a range of target dates, and publish its report.

    Args:
        start: The first target date.
        end: The last target date.
        every: Also publish the report as it stood at the end of each of these.
        dask: Score on Dask: "local", or a scheduler's address.
    """
    return _show(_call_flow("backfill_flow", config, start=start, end=end, every=every, dask=dask), out, as_json)


def _call_flow(name: str, config: Path, meanwhile: Callable[[], None] = lambda: None, **parameters: Any) -> "Finished":
    from ...flows.progress import announce
    from ...flows.record.windows import Request, Window
    from ...flows.serving.prefect_server import connected
    from ...flows.settings import load_settings
    from ...flows.steps.keep import store_of
    from ...flows.watching.watch import Watch
    from .. import terminal

    # Mistakes that need no data are reported before a server starts.
    Window.parse(parameters.get("start"), parameters.get("end"))
    Request.of_run(parameters.get("as_of"))
    # Prefect still records every log line; the terminal shows progress instead.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    os.environ.setdefault("PREFECT_INTERNAL_LOGGING_LEVEL", "CRITICAL")
    with Watch(config).failures() if name == "run_flow" else nullcontext(), terminal.progress():
        settings = load_settings(config)
        store_of(settings).manifest()
        announce("Starting Prefect")
        with connected(settings.workspace, meanwhile=meanwhile):
            from ...flows import orchestration

            finished: Finished = getattr(orchestration, name)(str(config.absolute()), **parameters)
    return finished


def _show(finished: "Finished", out: Path | None, as_json: bool) -> int:
    from ...flows.watching.assessment import untested_line
    from ...reports.summary import FORMAT
    from .. import terminal
    from ..finish import finish

    terminal.say(finished.message, aside=as_json)
    if published := finished.found.published:
        return finish(published.result, published.page, out=out, as_json=as_json)
    gates = finished.found.failed_gates
    for gate in gates:
        terminal.say(untested_line(gate), "bold red", aside=as_json)
    if as_json:
        failed = {"gates": [gate.model_dump(mode="json") for gate in gates]} if gates else {}
        print(json.dumps({"format": FORMAT, "scores": [], "verdicts": [], "rows": []} | failed))
    return exits.GATE_FAILED if gates else exits.DONE
