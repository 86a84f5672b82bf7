"""What each command does, once its arguments are parsed."""

import json
import os
import sys
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import flows
from ..flows.settings import Settings, load_settings
from ..flows.summary import FORMAT
from . import exits, terminal

if TYPE_CHECKING:
    from ..flows.pipeline import Outcome


def _finish(result: flows.Result, page: Path, out: Path | None, as_json: bool) -> int:
    page = result.save(out) if out else page
    if as_json:
        print(json.dumps(result.summary, allow_nan=False))
    else:
        terminal.show_result(result.summary, page)
    return exits.DONE if result.passed else exits.GATE_FAILED


def compare(options: dict[str, Any], out: Path, as_json: bool) -> int:
    with terminal.progress():
        result = flows.compare(**options)
    return _finish(result, out, out, as_json)


def _call_flow(name: str, config: Path, **parameters: Any) -> "Outcome":
    from ..flows.pipeline import Request
    from ..flows.progress import announce
    from ..flows.serving.prefect_server import connected
    from ..flows.stored_reports import Window, store_of

    # Mistakes that need no data are reported before a server starts.
    settings = load_settings(config)
    store_of(settings).manifest()
    Window.parse(parameters.get("start"), parameters.get("end"))
    Request.of_run(parameters.get("as_of"))
    # Prefect still records every log line; the terminal shows progress instead.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    os.environ.setdefault("PREFECT_INTERNAL_LOGGING_LEVEL", "CRITICAL")
    with terminal.progress():
        announce("Starting Prefect")
        with connected(settings.workspace):
            from ..flows import orchestration

            outcome: Outcome = getattr(orchestration, name)(str(config.absolute()), **parameters)
    return outcome


def run_flow(name: str, config: Path, out: Path | None, as_json: bool, **parameters: Any) -> int:
    outcome = _call_flow(name, config, **parameters)
    terminal.say(outcome.message, aside=as_json)
    if outcome.published:
        return _finish(outcome.published.result, outcome.published.page, out, as_json)
    if as_json:
        print(json.dumps({"format": FORMAT, "scores": [], "verdicts": [], "rows": []}))
    return exits.DONE


def demo(out: Path, as_json: bool) -> int:
    from ..flows.progress import announce
    from .demo import make_demo

    with terminal.progress():
        announce("Making a sample warehouse (the first start compiles the kernels)")
        config = make_demo(out)
    status = run_flow("run_flow", config, out, as_json)
    if not as_json and sys.stdout.isatty() and (sys.platform != "linux" or "DISPLAY" in os.environ):
        webbrowser.open((out / "index.html").absolute().as_uri())
    return status


def init(source: str, actuals: str | None, config: Path) -> int:
    from .inspection import initialise

    with terminal.progress():
        found = initialise(source, actuals, config)
    terminal.show_findings(found.facts, found.remarks, found.problem, config)
    return exits.DONE


def report(
    config: Path, start: str | None, end: str | None, models: list[str] | None, out: Path | None, as_json: bool
) -> int:
    from ..flows import stored_reports

    published = stored_reports.report(load_settings(config), stored_reports.Window.parse(start, end), models)
    return _finish(published.result, published.page, out, as_json)


def serve(config: Path, host: str, port: int) -> int:
    from ..flows.serving.prefect_server import Connection

    def on_ready(settings: Settings, connection: Connection) -> None:
        terminal.say(f"Reports:    {connection.reports_url}\nPrefect UI: {connection.ui_url}")
        if connection.password_file:
            terminal.say(f"            Its password is the whole line in {connection.password_file}")
        terminal.say(f"Schedule:   {settings.schedule.cron} ({settings.schedule_zone}). Ctrl-C stops everything.")

    os.environ.setdefault("DO_NOT_TRACK", "1")
    try:
        from ..flows.serving import schedule as serving

        serving.serve(config, host, port, on_ready)
    except KeyboardInterrupt:
        terminal.say("Stopped.")
    return exits.DONE
