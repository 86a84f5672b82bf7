"""The schedule, the Prefect UI and the reports, from one process."""

import asyncio
import hashlib
import re
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast
from uuid import UUID

import filelock
from prefect import get_client
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from ...sql.errors import InputError
from ..explaining import series_page
from ..orchestration import backfill_flow, run_flow
from ..settings import Settings, load_settings
from ..steps.keep import store_of
from ..watching.audience import Audience
from ..watching.watch import Watch
from .keeper import ROUND_SECONDS, Keeper
from .lost_runs import end_lost_runs
from .prefect_server import Connection, claim_for_serving, connected, share
from .report_server import serving_reports

_RUNS_AT_ONCE = 2
"""A scheduled run and a backfill. Two runs wait for each other."""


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


def _explain(config: Path, series_id: str) -> str:
    """Like each run, it follows the settings file as it is now."""
    return series_page(load_settings(config), series_id)


def _register(runner: Runner, config: Path, schedule: object) -> list[UUID]:
    """The deployments of the scheduled run and of the backfill."""
    deployments = [
        each.to_deployment(
            _deployment_name(config),
            schedule=when,  # type: ignore[arg-type]
            parameters={"config": str(config)},
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        for each, when in ((run_flow, schedule), (backfill_flow, None))
    ]
    return [cast(UUID, runner.add_deployment(deployment)) for deployment in deployments]  # type: ignore[arg-type]


def _pause(deployments: list[UUID]) -> None:
    """So that no runs pile up. The runner would do this too, but then fails to stop its runs if the server is lost."""
    with get_client(sync_client=True) as client:
        for deployment in deployments:
            client.pause_deployment(deployment)


def serve(
    config: Path,
    host: str,
    port: int,
    *,
    on_ready: Callable[[Settings, Connection], None],
    on_lost: Callable[[str], None],
) -> None:
    """Returns after Ctrl-C or SIGTERM, and raises ConnectionError if the Prefect server is lost."""
    config = config.absolute()
    settings = load_settings(config)
    workspace, schedule, audience = settings.workspace, _schedule(settings), Audience.of(settings)
    store_of(settings).manifest()
    with ExitStack() as stack:
        try:
            stack.enter_context(claim_for_serving(workspace))
        except filelock.Timeout:
            raise InputError(f"Another `scorecast serve` is running for {workspace}.") from None
        audience.shelf.refresh()
        reports_url = stack.enter_context(serving_reports(audience.shelf.folder, host, port, partial(_explain, config)))
        connection = replace(stack.enter_context(connected(workspace, serving=True)), reports_url=reports_url)
        share(workspace, connection)
        runner = Runner(limit=_RUNS_AT_ONCE, query_seconds=ROUND_SECONDS, pause_on_shutdown=False)
        deployments = _register(runner, config, schedule)
        # No other `serve` has these deployments, so any run of theirs that seems under way was left by a killed one.
        end_lost_runs(deployments=deployments)
        on_ready(settings, connection)
        stack.enter_context(_ctrl_c_as_sigterm())
        keeper = Keeper(Watch(config, last_known=audience), connection, deployments[0])
        asyncio.run(keeper.run(runner, on_lost))
        _pause(deployments)
