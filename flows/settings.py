"""The settings file."""

import difflib
import os
import tomllib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, ValidationError, model_validator

from ..metrics.findings import ALL
from ..sql.calendar.spec import Zone
from ..sql.derive.spec import Total
from ..sql.errors import InputError
from ..sql.layouts.spec import ActualsSource, ForecastSource, SeriesSource, TableSpec
from ..sql.section import Section
from ..sql.sources.addresses import located
from ..sql.specs import Evaluation, Inputs
from ..sql.store.retention import Keep
from ..sql.user_metrics import MetricReference
from .gate_settings import Gate
from .watching.notifications import Notify

_USUAL_WORKSPACE = "evaluations"
_SOURCES = ("forecasts", "actuals", "stock", "series")


class ReportSettings(Section):
    title: str = "Forecast comparison"
    window: PositiveInt | Literal["all"] | None = None
    """In periods."""
    lags: list[int] = []
    """The horizons in the table of models by lag. By default, a few that span them all."""
    url: str | None = Field(default=None, pattern=r"^https?://\S+$")
    """Where the folder of reports is hosted, for the links in messages and in Prefect."""


class Schedule(Section):
    cron: str = "0 6 * * *"
    overdue_after_days: float | None = Field(default=None, gt=0)
    timezone: Zone | None = None


class Settings(Inputs):
    workspace: Path = Path(_USUAL_WORKSPACE)
    keep: Keep = None
    keep_superseded_minutes: float = Field(default=60, ge=0)
    report: ReportSettings = ReportSettings()
    schedule: Schedule = Schedule()
    notify: Notify = Notify()
    gates: list[Gate] = Field(default_factory=list)

    @property
    def schedule_zone(self) -> str:
        return self.schedule.timezone or self.evaluation.zone_or_utc

    @model_validator(mode="after")
    def _gates_name_what_exists(self) -> Self:
        segments, catalog = [ALL, *self.evaluation.segments], self.evaluation.catalog
        for gate in self.gates:
            if gate.segment not in segments:
                raise ValueError(f"a gate names the segment {gate.segment!r}, but there are {', '.join(segments)}")
            if gate.is_bound and gate.metric not in catalog:
                raise ValueError(f"a bound needs a metric, one of {', '.join(catalog)}")
            if gate.metric and catalog[gate.metric].unit == "frequency" and max(gate.min or 0, gate.max or 0) > 1:
                raise ValueError(f"{gate.metric} runs from 0 to 1, so write 90% as 0.9")
        return self


SECTIONS: dict[str, type[Section]] = {
    "": Settings,
    "forecasts": ForecastSource,
    "actuals": ActualsSource,
    "stock": TableSpec,
    "series": SeriesSource,
    "evaluation": Evaluation,
    "report": ReportSettings,
    "schedule": Schedule,
    "notify": Notify,
    "gates": Gate,
    "totals": Total,
}


def home_of(key: str) -> str | None:
    """The first section that takes a key; the empty text is the top level."""
    return next((name for name, section in SECTIONS.items() if key in section.model_fields), None)


def _explain_unknown(section: str, key: str) -> str:
    home = home_of(key)
    if home is not None:
        return f"belongs in [{home}]" if home else "belongs at the top, before any [section]"
    close = difflib.get_close_matches(key, SECTIONS[section].model_fields, 1)
    return "is not a setting" + (f"; did you mean {close[0]}?" if close else "")


def settings_from(values: dict[str, Any], origin: str = "The settings") -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        lines = []
        for problem in error.errors():
            # The rest of a location names the members of a union.
            place = [str(part) for part in problem["loc"] if isinstance(part, str)][:2]
            message = problem["msg"].removeprefix("Value error, ")
            if problem["type"] == "extra_forbidden":
                message = _explain_unknown(place[0] if len(place) > 1 else "", place[-1])
            lines.append(f"\n  {'.'.join(place)}: {message}" if place else f"\n  {message}")
        raise InputError(f"{origin} cannot be used:{''.join(lines)}") from None


def workspace_in(values: dict[str, Any], folder: Path) -> Path | None:
    """The one that a settings file in `folder` means. None if its `workspace` is no text."""
    given = values.get("workspace", _USUAL_WORKSPACE)
    return folder / Path(given).expanduser() if isinstance(given, str) else None


def read_values(path: Path) -> dict[str, Any]:
    """The file's content, with its paths made absolute."""
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror}. Pass --config, or write one with `scorecast init SOURCE`."
        ) from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}") from None

    folder = path.absolute().parent
    if workspace := workspace_in(values, folder):
        values["workspace"] = workspace
    for name in _SOURCES:
        if isinstance(section := values.get(name), dict) and "source" in section and "driver" not in section:
            section["source"] = located(section["source"], folder)
    if isinstance(section := values.get("evaluation"), dict) and isinstance(metrics := section.get("metrics"), dict):
        section["metrics"] = {name: MetricReference(str(given), folder) for name, given in metrics.items()}
    return values


def load_settings(path: str | os.PathLike[str]) -> Settings:
    return settings_from(read_values(Path(path)), str(path))
