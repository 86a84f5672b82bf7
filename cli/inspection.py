"""Looks at a source for `scorecast init`, and drafts its settings."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from ..flows.comparison import compare_with
from ..flows.settings import Settings, settings_from
from ..reports.text.notes import describe_exclusion, describe_note
from ..reports.text.wording import form_names
from ..sql.derive.suggestions import suggest_totals
from ..sql.errors import InputError
from ..sql.sources.addresses import is_local, with_password_variable
from ..sql.sources.finding import require_local
from ..sql.survey.survey import Survey

_DRAFT = """\
workspace = "evaluations"          # the store and the reports; paths are relative to this file

[forecasts]
source = {forecasts}
# table = "forecasts"              # in a DuckDB file or a workbook
# where = "region <> 'test'"       # a filter on the source's own columns
# columns = {{ series_id = ["store", "sku"], date = "week" }}   # ours = theirs, where names differ
{origin}
[actuals]
{actuals}
# table = "actuals"
# columns = {{ actual = "units" }}
# missing = "zero"                 # an absent row means that nothing sold; or "skip", if it is unknown
# transactions = true              # the rows are sales lines, to be added up

[evaluation]
rank_by = "mrps"                   # or "cross_entropy", where rare events cost the most
# period_label = "start"           # or "end": the day that dates a week
# timezone = "Europe/Paris"        # whose days count, for timestamps with a zone

[schedule]
cron = "0 6 * * *"
"""
_SEEN = '# origin = "seen"                  # the table is overwritten in place: date each version by the run\n'
_SEEN_REMARK = (
    "The forecasts reach into the future and have no origin. If each new version overwrites the last, set "
    'origin = "seen" in [forecasts], so that every version is kept and scored by its horizon.'
)


@dataclass
class Findings:
    facts: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    problem: str | None = None
    """What stops a run until it is put right."""
    may_be_overwritten: bool = False
    totals: str = ""
    """Settings for the totals that fit the data, as comments."""

    def look_at(self, survey: Survey) -> None:
        slots = survey.slots
        self.facts |= _facts(survey)
        self.totals = suggest_totals(survey.reading.sources.session, survey)
        is_ahead = survey.rules.calendar.grain != "single" and slots.period[-1] > survey.timeline.newest
        if is_ahead and not slots.has_origin.any():
            self.may_be_overwritten = True
            self.remarks.append(_SEEN_REMARK)


def _facts(survey: Survey) -> dict[str, str]:
    calendar, timeline, periods = survey.rules.calendar, survey.timeline, survey.slots.period
    facts = {"Layout": ", ".join(survey.reading.layouts), "Models": ", ".join(survey.models), "Period": calendar.grain}
    if calendar.grain != "single":
        facts["Forecasts"] = f"{calendar.name(int(periods[0]))} to {calendar.name(int(periods[-1]))}"
        if timeline.reasons.size:
            facts["Actuals"] = f"{calendar.name(timeline.first)} to {calendar.name(timeline.newest)}"
    return facts


def inspect(settings: Settings) -> Findings:
    found = Findings()
    try:
        summary = compare_with(settings, found.look_at).record
    except InputError as error:
        found.problem = str(error)
        return found
    found.facts["Models"] = "\n".join(f"{row.model}: {form_names(row.forms)}" for row in summary.models)
    found.remarks += [describe_note(note) for note in summary.notes]
    found.remarks += [
        describe_exclusion(kind, n, row.model) for row in summary.rows for kind, n in row.excluded.items()
    ]
    return found


def initialise(source: str, actuals: str | None, config: Path) -> Findings:
    if config.exists():
        raise InputError(f"{config} exists already. Edit it, remove it, or name another file with --out.")
    for given in filter(None, (source, actuals)):
        if is_local(given):
            require_local(given)
    found = inspect(settings_from({"forecasts": {"source": source}, "actuals": {"source": actuals}}))

    def quoted(path: str) -> str:
        if not is_local(path):
            return json.dumps(with_password_variable(path), ensure_ascii=False)
        near = path if Path(path).is_absolute() else os.path.relpath(os.path.expanduser(path), config.parent)  # noqa: PTH111
        return json.dumps(near, ensure_ascii=False)

    beside = '# source = "sales.csv"             # by default, the actuals beside the forecasts'
    draft = _DRAFT.format(
        forecasts=quoted(source),
        origin=_SEEN if found.may_be_overwritten else "",
        actuals=f"source = {quoted(actuals)}" if actuals else beside,
    )
    if any(with_password_variable(given) != given for given in filter(None, (source, actuals)) if not is_local(given)):
        found.remarks.append("The password is not in the settings. Put it in the variable SCORECAST_PASSWORD.")
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(draft + found.totals, encoding="utf-8")
    return found
