"""Where a workspace's news goes. That must be known also when the rest of its settings are broken."""

import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import ValidationError

from ...sql.section import Section
from ..serving.prefect_server import shared_connection
from ..settings import ReportSettings, Settings, workspace_in
from ..shelf import Shelf
from .notifications import Notify

AnySection = TypeVar("AnySection", bound=Section)


@dataclass(frozen=True, kw_only=True)
class Audience:
    workspace: Path
    report: ReportSettings
    notify: Notify

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(workspace=settings.workspace, report=settings.report, notify=settings.notify)

    @property
    def shelf(self) -> Shelf:
        return Shelf(self.workspace / "reports", self.report.title)

    def link(self, page: Path) -> str | None:
        """The address of a page of the shelf, if `url` or a running `serve` gives it one."""
        served = shared_connection(self.workspace)
        root = self.report.url or (served.reports_url if served else None)
        return root and f"{root.rstrip('/')}/{page.relative_to(self.shelf.folder).as_posix()}"


def audience_of(config: Path) -> Audience | None:
    """None where the file does not say which workspace it means."""
    try:
        values = _sound_parts(config.read_text(encoding="utf-8-sig", errors="replace"))
    except OSError:
        return None
    if not (workspace := workspace_in(values, config.absolute().parent)):
        return None
    return Audience(
        workspace=workspace,
        report=_section(ReportSettings, values.get("report")),
        notify=_section(Notify, values.get("notify")),
    )


def _sound_parts(text: str) -> dict[str, Any]:
    """All of a TOML file, or else those of its sections that can be read by themselves."""
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(text)
    top, *sections = re.split(r"(?m)^(?=[ \t]*\[)", text)
    values: dict[str, Any] = {"workspace": None} if "workspace" in top else {}
    for part in (*top.splitlines(), *sections):
        with suppress(tomllib.TOMLDecodeError):
            values |= tomllib.loads(part)
    return values


def _section(kind: type[AnySection], values: object) -> AnySection:
    """With the defaults in place of what is wrong."""
    sound: dict[str, object] = {}
    for key, value in values.items() if isinstance(values, dict) else ():
        with suppress(ValidationError):
            kind.model_validate({key: value})
            sound[key] = value
    return kind.model_validate(sound)
