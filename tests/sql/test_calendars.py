"""Calendars and dates, apart from any table."""

import datetime
from dataclasses import asdict

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scorecast.sql.calendar.fitting import calendar_shown
from scorecast.sql.calendar.periods import Calendar
from scorecast.sql.calendar.spec import TimeSpec
from scorecast.sql.errors import InputError
from scorecast.sql.parsing.dates import parse_dates

GRAINS = {
    "15min": "15 minutes",
    "90min": "90 minutes",
    "h": "hour",
    "6h": "6 hours",
    "D": "day",
    "3D": "3 days",
    "W-TUE": "week",
    "14D": "fortnight",
    "28D": "4 weeks",
    "MS": "month",
    "ME": "month",
    "QS-FEB": "quarter",
    "QE": "quarter",
    "6MS": "6 months",
    "YE": "year",
}
RETAIL = np.datetime64("2022-01-30") + 7 * np.cumsum([0, *[4, 5, 4] * 7, 4, 5, 5, *[4, 5, 4] * 4])
"""Three years of 4-5-4 months, of which the second has 53 weeks."""


def stamps(dates):
    return np.asarray(dates, "datetime64[s]").astype(np.int64)


@pytest.mark.parametrize(("frequency", "grain"), GRAINS.items())
@settings(max_examples=5)
@given(st.dates(datetime.date(1960, 1, 1), datetime.date(2100, 1, 1)), st.sampled_from([None, "start", "end"]))
def test_regular_dates_are_consecutive_periods(frequency, grain, first, label):
    dates = stamps(pd.date_range(first, periods=9, freq=frequency))
    calendar = calendar_shown(dates, label=label)
    periods = calendar.index(dates)
    assert (calendar.grain, set(np.diff(periods))) == (grain, {1})
    assert (calendar.stamp(periods) == dates).all()
    assert (calendar.index(calendar.start(periods)) == periods).all()
    assert (calendar.index(calendar.start(periods) - 1) == periods - 1).all()
    assert calendar_shown(np.delete(dates[2:], 3), label=label) == calendar


@pytest.mark.parametrize("label", ["start", "end"])
def test_a_fiscal_period_keeps_its_index(label):
    dates = stamps(RETAIL)
    whole = calendar_shown(dates, label=label)
    assert (whole.grain, set(np.diff(whole.index(dates)))) == ("fiscal period", {1})
    for first in range(len(dates) - 6):
        part = calendar_shown(dates[first : first + 6], label=label)
        assert (part.index(dates) == whole.index(dates))[first : first + 6].all()
        assert part.same_periods(whole)


@pytest.mark.parametrize(("frequency", "label"), [("BME", "end"), ("SME", "end"), ("BMS", "start"), ("SMS", "start")])
def test_working_days_date_the_month_that_they_are_in(frequency, label):
    dates = stamps(pd.date_range("2022-01-01", periods=30, freq=frequency))
    assert {calendar_shown(dates[first : first + 12]).label for first in range(18)} == {label}


def test_fiscal_periods_go_on_in_their_pattern():
    dates = stamps(RETAIL[:20])
    calendar = calendar_shown(dates[7:12])
    assert (calendar.stamp(calendar.index(dates[7:8]) + np.arange(-7, 13)) == dates).all()
    assert np.diff(calendar_shown(np.delete(dates, 4)).index(dates[[3, 5]])) == 2


@pytest.mark.parametrize(
    ("fields", "moment", "index"),
    [
        ({"grain": "hour", "anchor": 1800, "label": "start"}, "1970-01-02T00:30", 24),
        ({"grain": "day", "anchor": 0, "label": "end"}, "1970-01-11", 10),
        ({"grain": "week", "anchor": 4, "label": "start"}, "1970-01-12", 1),
        ({"grain": "week", "anchor": 3, "label": "end"}, "1970-01-11", 1),
        ({"grain": "month", "anchor": 0, "label": "start"}, "1971-02-28", 13),
    ],
)
def test_a_stored_calendar_means_the_same(fields, moment, index):
    calendar = Calendar(**fields)
    assert (calendar.index(stamps([moment]))[0], calendar.name(index)) == (index, moment)
    assert hash(Calendar(**asdict(calendar))) == hash(calendar)


@pytest.mark.parametrize(
    ("grain", "anchor", "origin", "counted_from", "last_over"),
    [
        ("week", 4, "2024-01-08", "2024-01-08", "2024-01-08"),
        ("week", 4, "2024-01-10", "2024-01-08", "2024-01-01"),
        ("quarter", 1, "2024-02-15", "2024-01-01", "2023-10-01"),
        ("quarter", 1, "2024-03-31", "2024-01-01", "2024-01-01"),
        ("30 minutes", 0, "2024-01-01T09:40", "2024-01-01T09:30", "2024-01-01T09:00"),
    ],
)
def test_history_ends_with_the_last_period_that_was_over(grain, anchor, origin, counted_from, last_over):
    calendar = Calendar(grain, anchor)
    assert [calendar.name(int(each[0])) for each in calendar.origins(stamps([origin]))] == [counted_from, last_over]


@pytest.mark.parametrize(
    ("given_as", "name"),
    [("2 weeks", "fortnight"), ("3 Months", "quarter"), ("24 hours", "day"), ("fiscal", "fiscal period")],
)
def test_a_period_has_one_name(given_as, name):
    assert TimeSpec(period=given_as).period == name


@pytest.mark.parametrize("period", ["", "0 days", "1.5 hours", "weekly", "999 years"])
def test_what_is_no_period(period):
    with pytest.raises(ValueError, match="is not a period"):
        TimeSpec(period=period)


def parsed(*texts, order=None, period=None):
    return [str(each) for each in parse_dates(pa.array(texts), order, "here", "forecasts", period).to_pylist()]


@pytest.mark.parametrize(
    ("text", "period"),
    [
        *((text, None) for text in ("1 Apr 2024", "April 1st, 2024", "01APR2024", "20240401", "Mon, 2024/4/1")),
        *((text, None) for text in ("Apr-24", "2024M04", "2024-W14", "2024 Q2", "Q2 2024", "2024-04-01/2024-04-07")),
        ("202404", "month"),
        ("202414", "week"),
        ("2024-14", "fortnight"),
        ("20242", "quarter"),
    ],
)
def test_spellings_of_one_day(text, period):
    assert parsed(text, period=period) == ["2024-04-01"]


def test_the_order_of_day_and_month_is_settled_or_asked():
    assert parsed("01/02/2024", "13/02/2024")[0] == parsed("02/01/2024", order="mdy")[0] == "2024-02-01"
    with pytest.raises(InputError, match="date_order"):
        parsed("01/02/2024", "02/02/2024")
    with pytest.raises(InputError, match='period = "week"'):
        parsed("2024-51", "2025-01")
