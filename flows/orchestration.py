"""The Prefect flows. Prefect stores parameters in clear, so they take the settings file's path."""

import os

os.environ.setdefault("DO_NOT_TRACK", "1")

import datetime
import logging
from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import Any
from uuid import UUID

from prefect import Task, flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.futures import as_completed
from prefect.runtime import flow_run
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner
from prefect.utilities.annotations import quote

from ..sql.errors import InputError
from ..sql.store.manifest import StoredPart
from . import runs
from .pipeline import Pipeline
from .record.stored_reports import Draft, publish_draft
from .record.windows import Every, Request, Window
from .runs import Finished
from .scoring.workers import CHUNKS_AT_ONCE
from .serving.lost_runs import end_lost_runs
from .serving.prefect_records import record_in_prefect
from .settings import Settings
from .steps.plan import Plan, plan_scoring
from .steps.publish import Published
from .steps.score import score_batch
from .watching.watch import Watch, log_to_stderr

Moment = datetime.date | datetime.datetime | int | str
"""Prefect's form offers the first of these, as a date picker."""


def _worth_retrying(task: object, run: object, state: State[Any]) -> bool:
    return not isinstance(state.data, InputError)


_STEP: dict[str, Any] = {
    "retries": 2,
    "retry_delay_seconds": [1, 5],
    "retry_condition_fn": _worth_retrying,
    "cache_policy": NO_CACHE,
    "persist_result": False,
}
plan_task: Task[..., Plan] = task(name="plan", **_STEP)(plan_scoring)
score_task = task(name="score", **_STEP)(score_batch)
publish_task: Task[..., Published] = task(name="publish", **_STEP)(publish_draft)


def _task_runner(dask: str | None) -> TaskRunner[Any]:
    if dask is None:
        return ThreadPoolTaskRunner(max_workers=CHUNKS_AT_ONCE)
    try:
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise InputError("--dask needs the `dask` extra. In the checkout, run: pip install '.[dask]'") from None
    if dask != "local":
        return DaskTaskRunner(address=dask)
    loopback = "127.0.0.1:0"
    return DaskTaskRunner(
        cluster_kwargs={
            "n_workers": CHUNKS_AT_ONCE,
            "threads_per_worker": 1,
            "host": "127.0.0.1",
            "dashboard_address": loopback,
            "worker_dashboard_address": loopback,
            "scheduler_kwargs": {"dashboard": False},
            # Ctrl-C reaches the workers too, but it is for the flow to close them.
            "preload": ["import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"],
            # Closing workers log lost heartbeats as errors. A task's failure arrives by its future.
            "silence_logs": logging.CRITICAL,
        }
    )


class _TaskPipeline(Pipeline):
    def __init__(self, settings: Settings, dask: str | None = None) -> None:
        super().__init__(settings)
        self._runner = _task_runner(dask)

    def plan(self, request: Request, scratch: Path) -> Plan:
        return plan_task(quote(self.settings), quote(request), scratch)

    def score(self, scratch: Path, batches: int) -> Generator[list[StoredPart], None, None]:
        """One failed batch does not cost the others' work."""
        failures = []
        if batches:
            with self._runner as runner:
                paths = {"scratch": scratch, "store_folder": self.store.folder}
                futures = [runner.submit(score_task, paths | {"index": index}) for index in range(batches)]
                for future in as_completed(futures):
                    try:
                        parts = future.result()
                    except Exception as error:
                        failures.append(error)
                    else:
                        yield parts
        if failures:
            raise failures[0]

    def publish(self, draft: Draft) -> Published:
        return publish_task(quote(self.settings), quote(draft))


def _log(line: str) -> None:
    get_run_logger().warning(line)
    log_to_stderr(line)


def _text(moment: Moment) -> str:
    return moment.isoformat() if isinstance(moment, datetime.date) else str(moment)


@flow(name="scorecast-run", persist_result=False)
def run_flow(config: str, as_of: Moment | None = None) -> Finished:
    """Score what is new or changed, and publish a report.

    Args:
        config: The path of the settings file.
        as_of: Score only the periods that were over by the end of this date.
    """
    finished = runs.run(
        Watch(Path(config), _log),
        Request.of_run(None if as_of is None else _text(as_of)),
        _TaskPipeline,
        flow_run=flow_run.id,
        on_killed=lambda killed: end_lost_runs(ids=[UUID(killed)]),
    )
    return record_in_prefect(finished)


@flow(name="scorecast-backfill", persist_result=False)
def backfill_flow(
    config: str, start: Moment, end: Moment, every: Every | None = None, dask: str | None = None
) -> Finished:
    """Score a range of target dates, and publish its report.

    Args:
        config: The path of the settings file.
        start: The first target date.
        end: The last target date.
        every: Also publish the report as it stood at the end of each of these.
        dask: Score on Dask: "local", or a scheduler's address.
    """
    request = Request(Window.parse(_text(start), _text(end)), every=every)
    return record_in_prefect(runs.backfill(Path(config), request, partial(_TaskPipeline, dask=dask)))
