"""The Prefect flows. Prefect stores parameters in clear, so they take the settings file's path."""

import os

os.environ.setdefault("DO_NOT_TRACK", "1")

import logging
from collections.abc import Generator
from pathlib import Path
from typing import Any

from prefect import Task, flow, get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.events import emit_event
from prefect.futures import as_completed
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner
from prefect.utilities.annotations import quote

from ..reports import leaderboard_markdown
from ..sql.errors import InputError
from ..sql.store.store import StoredPart
from .pipeline import Outcome, Pipeline
from .scoring.workers import CHUNKS_AT_ONCE
from .serving.prefect_server import shared_connection
from .settings import Settings, load_settings
from .steps.plan import Plan, Request, plan_scoring
from .steps.publish import Published
from .steps.score import score_batch
from .stored_reports import Every, StoredScores, Window, publish_from

GATE_FAILED = "scorecast.gate.failed"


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
publish_task: Task[..., Published] = task(name="publish", **_STEP)(publish_from)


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

    def publish(self, stored: StoredScores, window: Window, scratch: Path) -> Published:
        return publish_task(quote(self.settings), quote(stored), quote(window), scratch)


def _execute(config: str, request: Request, dask: str | None = None) -> Outcome:
    settings = load_settings(config)
    outcome = _TaskPipeline(settings, dask).execute(request)
    get_run_logger().info(outcome.message)
    if outcome.published is None:
        create_markdown_artifact("Nothing to score yet.", key="scorecast-report")
        return outcome
    page, summary = outcome.published.page, outcome.published.result.summary
    served = shared_connection(settings.workspace)
    link = f"{served.reports_url}{page.parent.name}/index.html" if served else page.absolute().as_uri()
    create_markdown_artifact(leaderboard_markdown(outcome.published.result.record, link), key="scorecast-report")
    for gate in summary["gates"]:
        if gate["status"] == "failed":
            resource = {
                "prefect.resource.id": f"scorecast.model.{gate['model']}",
                "prefect.resource.name": gate["model"],
            }
            emit_event(GATE_FAILED, resource, payload=gate | {"report": link})
    return outcome


@flow(name="scorecast-run", persist_result=False)
def run_flow(config: str, as_of: str | None = None) -> Outcome:
    """Score what is new or changed, up to `as_of` if given, and publish a report."""
    return _execute(config, Request.of_run(as_of))


@flow(name="scorecast-backfill", persist_result=False)
def backfill_flow(config: str, start: str, end: str, every: Every | None = None, dask: str | None = None) -> Outcome:
    """Score the target dates from `start` to `end`, such as 2025-01-31, and publish their report."""
    return _execute(config, Request(Window.parse(start, end), every=every), dask)
