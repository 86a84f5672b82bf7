"""`scorecast serve`."""

import os
import threading

from .. import exits
from ..options import SETTINGS, Config

_SECONDS_TO_WIND_UP = 45
"""Prefect gives a run 30 seconds to stop before it kills it."""


def _end_soon(message: str) -> None:
    """Without its server, Prefect can wait for ever to send its last records."""
    from .. import terminal

    def end() -> None:
        terminal.show_failure(ConnectionError(message))
        os._exit(exits.FAILURE)

    timer = threading.Timer(_SECONDS_TO_WIND_UP, end)
    timer.daemon = True
    timer.start()


def serve(*, port: int = 8000, host: str = "127.0.0.1", config: Config = SETTINGS) -> int:
    """Run the schedule, the Prefect UI and the report index, until Ctrl-C.

    Args:
        port: The port of the reports.
        host: The address of the reports, which need no login.
    """
    from ...flows.serving.prefect_server import Connection, prepare_for_prefect
    from ...flows.settings import Settings, load_settings
    from .. import terminal

    def on_ready(settings: Settings, connection: Connection) -> None:
        terminal.say(f"Reports:    {connection.reports_url}\nPrefect UI: {connection.ui_url}")
        if connection.password_file:
            terminal.say(f"            Its password is the whole line in {connection.password_file}")
        terminal.say(f"Schedule:   {settings.schedule.cron} ({settings.schedule_zone}). Ctrl-C stops everything.")

    prepare_for_prefect(load_settings(config).workspace)
    try:
        from ...flows.serving import schedule

        schedule.serve(config, host, port, on_ready=on_ready, on_lost=_end_soon)
    except KeyboardInterrupt:
        terminal.say("Stopped.")
    return exits.DONE
