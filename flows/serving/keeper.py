"""Looks after the schedule while `serve` runs."""

import asyncio
import datetime
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID

import httpx
from prefect import get_client
from prefect.client.schemas.objects import StateType
from prefect.client.schemas.sorting import FlowRunSort
from prefect.runner import Runner
from prefect.settings import temporary_settings

from ..watching.watch import Watch
from .lost_runs import UNDER_WAY, runs_of, skip_missed_runs
from .prefect_server import Connection

ROUND_SECONDS = 3
_SERVER_LOST = "The schedule has stopped, because its Prefect server failed. Start `scorecast serve` again."


@dataclass(frozen=True)
class Keeper:
    watch: Watch
    connection: Connection
    deployment: UUID
    """That of the scheduled runs."""

    def tend(self) -> None:
        """Skip missed runs, note when the next is due, and record a run that died before it could say so."""
        with get_client(sync_client=True) as client:
            skip_missed_runs(client, self.deployment, datetime.datetime.now(datetime.UTC))
            open_states = [StateType.SCHEDULED, *UNDER_WAY]
            coming = runs_of(client, self.deployment, open_states, FlowRunSort.EXPECTED_START_TIME_ASC, 1)
            ends = [StateType.COMPLETED, StateType.CRASHED, StateType.FAILED]
            newest = runs_of(client, self.deployment, ends, FlowRunSort.EXPECTED_START_TIME_DESC, 1)
        for run in newest:
            if run.state and not run.state.is_completed():
                cause = f"A scheduled run did not finish. {run.state.message or ''}"
                self.watch.run_failed(cause, unless_told_since=run.start_time or run.expected_start_time)
        self.watch.expect_run(coming[0].expected_start_time if coming else None)

    async def run(self, runner: Runner, on_lost: Callable[[str], None]) -> None:
        """Returns when the runner is told to stop, and raises ConnectionError when the server is lost."""
        await asyncio.to_thread(self.tend)
        running = asyncio.create_task(runner.start())
        tasks = [running, asyncio.create_task(self._keep_tending()), asyncio.create_task(self._watch_server())]
        done, waiting = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        error = next(filter(None, (task.exception() for task in done)), None)
        if error:
            on_lost(_SERVER_LOST)
            self.watch.schedule_failed(_SERVER_LOST)
        for task in waiting:
            task.cancel()
        await asyncio.gather(*waiting, return_exceptions=True)
        if error:
            raise ConnectionError(_SERVER_LOST) from error

    async def _keep_tending(self) -> None:
        while True:
            await asyncio.sleep(ROUND_SECONDS)
            # The runner decides when a failing server counts as lost, and a full disk must not end the schedule.
            with suppress(httpx.HTTPError, OSError), temporary_settings({"client.max_retries": 0}):
                await asyncio.to_thread(self.tend)

    async def _watch_server(self) -> None:
        """Prefect's client tries again for minutes, but a private server that has closed its port is gone."""
        address = httpx.URL(self.connection.api_url)
        while True:
            await asyncio.sleep(1)
            if self.connection.password_file:
                _, link = await asyncio.open_connection(address.host, address.port)
                link.close()
