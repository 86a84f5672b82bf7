"""What reports/status.json holds. Programs and later releases read it, so a field is never removed or made required."""

import datetime
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict

State = Literal["ok", "failed", "gate_failed", "stale"]
HEADLINES: dict[State, str] = {
    "ok": "The last run succeeded",
    "failed": "Scoring has failed",
    "gate_failed": "A gate has failed",
    "stale": "The data is stale",
}


class Status(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    state: State = "ok"
    last_run: AwareDatetime | None = None
    """When the last run ended, well or not."""
    last_new_data: AwareDatetime | None = None
    message: str = "There has been no run yet."
    remarks: tuple[str, ...] = ()
    """What else the last run had to say."""
    overdue_from: datetime.date | None = None
    next_run: AwareDatetime | None = None
    """When the oldest run of `serve` that has not ended is due."""
    running_since: AwareDatetime | None = None
    flow_run: str | None = None
    """Prefect's id of the run under way."""
    state_set: AwareDatetime | None = None
    notified: State = "ok"
    """The state that people last heard of."""
