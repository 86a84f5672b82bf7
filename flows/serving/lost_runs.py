"""Prefect's records after a kill: runs that will never end, and runs that were missed."""

import datetime
from typing import Any
from uuid import UUID

from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.client.schemas.sorting import FlowRunSort
from prefect.states import Cancelled, Crashed

UNDER_WAY = [StateType.PENDING, StateType.RUNNING, StateType.CANCELLING]


def _in_states(states: list[StateType], **fields: list[UUID] | None) -> dict[str, Any]:
    return {"state": {"type": {"any_": states}}} | {name: {"any_": ids} for name, ids in fields.items() if ids}


def runs_of(
    client: SyncPrefectClient, deployment: UUID, states: list[StateType], sort: FlowRunSort, limit: int | None = None
) -> list[FlowRun]:
    wanted = FlowRunFilter(**_in_states(states, deployment_id=[deployment]))
    return client.read_flow_runs(flow_run_filter=wanted, sort=sort, limit=limit)


def end_lost_runs(*, ids: list[UUID] | None = None, deployments: list[UUID] | None = None) -> None:
    """Mark as crashed those of these runs that seem under way. The caller knows that their processes are gone."""
    reason = "Its process was killed."
    with get_client(sync_client=True) as client:
        wanted = FlowRunFilter(**_in_states(UNDER_WAY, id=ids, deployment_id=deployments))
        for run in client.read_flow_runs(flow_run_filter=wanted):
            client.set_flow_run_state(run.id, Crashed(message=reason), force=True)
            tasks = TaskRunFilter(**_in_states(UNDER_WAY, flow_run_id=[run.id]))
            for task in client.read_task_runs(task_run_filter=tasks):
                client.set_task_run_state(task.id, Crashed(message=reason), force=True)


def skip_missed_runs(client: SyncPrefectClient, deployment: UUID, now: datetime.datetime) -> None:
    """Of the scheduled runs that are due, the newest does the work of all."""
    waiting = runs_of(client, deployment, [StateType.SCHEDULED], FlowRunSort.EXPECTED_START_TIME_ASC)
    due = [run for run in waiting if run.auto_scheduled and (run.expected_start_time or now) <= now]
    for run in due[:-1]:
        client.set_flow_run_state(run.id, Cancelled(name="Skipped", message="A later run catches up."))
