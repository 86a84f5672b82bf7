"""The schedule, the Prefect UI and the reports, from one process."""

import hashlib
import re
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import filelock
from prefect import serve as serve_deployments
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from ...sql.errors import InputError
from ..orchestration import backfill_flow, run_flow
from ..settings import Settings, load_settings
from ..steps.publish import ensure_index
from ..stored_reports import store_of
from .prefect_server import Connection, claim_for_serving, connected, share
from .report_server import serving_reports


def _schedule(settings: Settings) -> object:
    cron = settings.schedule.cron
    try:
        return Cron(cron, timezone=settings.schedule_zone)
    except ValueError:
        raise InputError(f'schedule.cron: {cron!r} is not a cron line, such as "0 6 * * *".') from None


def _deployment_name(config: Path) -> str:
    """Several workspaces may share a team's server, so the name is unique to this one."""
    digest = hashlib.blake2b(f"{socket.gethostname()}:{config}".encode(), digest_size=3).hexdigest()
    return re.sub(r"\W", "-", f"{config.parent.name}-{digest}")


@contextmanager
def _ctrl_c_as_sigterm() -> Iterator[None]:
    """Only on SIGTERM does Prefect cancel its runs, wait for them, and record how they ended."""
    with ExitStack() as stack:
        before = signal.signal(signal.SIGINT, lambda *_: signal.raise_signal(signal.SIGTERM))
        stack.callback(signal.signal, signal.SIGINT, before)
        if sys.platform != "win32":
            # Runs inherit the mask, so they get no second signal. The reports' thread still takes this one.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield


def serve(config: Path, host: str, port: int, on_ready: Callable[[Settings, Connection], None]) -> None:
    """Returns after Ctrl-C or SIGTERM."""
    settings = load_settings(config)
    workspace, schedule = settings.workspace, _schedule(settings)
    store_of(settings).manifest()
    with ExitStack() as stack:
        try:
            stack.enter_context(claim_for_serving(workspace))
        except filelock.Timeout:
            raise InputError(f"Another `scorecast serve` is running for {workspace}.") from None
        ensure_index(workspace / "reports", settings.report.title)
        reports_url = stack.enter_context(serving_reports(workspace / "reports", host, port))
        connection = replace(stack.enter_context(connected(workspace, serving=True)), reports_url=reports_url)
        share(workspace, connection)
        config = config.absolute()
        deployments = [
            each.to_deployment(
                _deployment_name(config),
                schedule=when,  # type: ignore[arg-type]
                parameters={"config": str(config)},
                entrypoint_type=EntrypointType.MODULE_PATH,
            )
            for each, when in ((run_flow, schedule), (backfill_flow, None))
        ]
        on_ready(settings, connection)
        stack.enter_context(_ctrl_c_as_sigterm())
        serve_deployments(*deployments, limit=2, print_starting_message=False, query_seconds=3)  # type: ignore[arg-type]
