"""`scorecast serve`."""

import os

from .. import exits
from ..options import SETTINGS, Config


def serve(*, port: int = 8000, host: str = "127.0.0.1", config: Config = SETTINGS) -> int:
    """Run the schedule, the Prefect UI and the report index, until Ctrl-C.

    Args:
        port: The port of the reports.
        host: The address of the reports, which need no login.
    """
    from ...flows.serving.prefect_server import Connection
    from ...flows.settings import Settings
    from .. import terminal

    def on_ready(settings: Settings, connection: Connection) -> None:
        terminal.say(f"Reports:    {connection.reports_url}\nPrefect UI: {connection.ui_url}")
        if connection.password_file:
            terminal.say(f"            Its password is the whole line in {connection.password_file}")
        terminal.say(f"Schedule:   {settings.schedule.cron} ({settings.schedule_zone}). Ctrl-C stops everything.")

    os.environ.setdefault("DO_NOT_TRACK", "1")
    try:
        from ...flows.serving import schedule

        schedule.serve(config, host, port, on_ready)
    except KeyboardInterrupt:
        terminal.say("Stopped.")
    return exits.DONE
