"""The totals that fit a survey, as settings for `init` to offer."""

import json
import re

import numpy as np
import pyarrow.compute as pc

from ..calendar.timeline import Reason
from ..session import Session
from ..survey.survey import Survey
from .spans import calendar_of, first_within, holding
from .spec import Total

_LEAD_TIME = re.compile(r"lead.?time", re.IGNORECASE)
_USUAL_LEAD_TIMES = {"day": 7, "hour": 24}
_USUAL_LEAD_TIME = 4
_LONGER = {"hour": ["day"], "day": ["month", "week"], "week": ["month"]}
_GROUPINGS_OFFERED = 2


def suggest_totals(session: Session, survey: Survey) -> str:
    """Commented-out TOML, or nothing."""
    series = session.table("snapshot/series", codes=survey.series_codes)
    values = {name[6:]: pc.count_distinct(series[name]).as_py() for name in series.column_names if name[:6] == "slice:"}
    lead_times = [name for name in values if _LEAD_TIME.search(name)]
    columns = sorted(
        (name for name in values if 1 < values[name] < len(series) and name not in lead_times), key=values.__getitem__
    )
    ids = next(iter(survey.reading.id_columns), [])
    groupings: list[list[str] | None] = [[name] for name in (columns + ids[:-1])[:_GROUPINGS_OFFERED]] or [[]] * (
        len(series) > 1
    )

    totals: list[dict[str, str]] = []
    if horizons := _horizons(survey):
        own = f"{{ up_to = {_quoted(lead_times[0])} }}" if lead_times else _quoted(horizons)
        totals.append({"name": _quoted("lead time"), "horizons": own})
    period = _covered_period(survey)
    for by in groupings or ([None] if period else []):
        name = Total.model_validate({"by": by, "period": period}).title
        given = {"name": name, "by": by, "period": period}
        totals.append({key: _quoted(value) for key, value in given.items() if value is not None})
    return "".join("\n# [[totals]]\n" + "".join(f"# {key} = {text}\n" for key, text in each.items()) for each in totals)


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _horizons(survey: Survey) -> str | None:
    """From the first horizon, as far as they follow one another, up to a usual lead time."""
    slots = survey.slots
    given = np.unique(slots.horizon[slots.has_origin & (slots.horizon >= 0)])
    count = int(np.count_nonzero(given - given[:1] == np.arange(given.size)))
    count = min(count, _USUAL_LEAD_TIMES.get(survey.rules.calendar.grain, _USUAL_LEAD_TIME))
    return f"{given[0]}-{given[count - 1]}" if count > 1 else None


def _covered_period(survey: Survey) -> str | None:
    """The longest period of which some origin covers one that is over."""
    slots, fine = survey.slots, survey.rules.calendar
    over = (slots.reason == Reason.SCORED) | (slots.reason == Reason.NO_TRADING)
    for period in _LONGER.get(fine.grain, []):
        coarse = calendar_of(Total.model_validate({"period": period}), fine)
        keys = np.column_stack([holding(coarse, fine, slots.period), slots.origin])[over]
        spans, counts = np.unique(keys, axis=0, return_counts=True)
        if (counts == first_within(coarse, fine, spans[:, 0] + 1) - first_within(coarse, fine, spans[:, 0])).any():
            return period
    return None
