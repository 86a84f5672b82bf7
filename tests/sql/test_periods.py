"""A forecast meets the sales of its own period, or the run asks."""

import re

import numpy as np
import pandas as pd
import pytest
from scorecast.flows import InputError, compare
from store_support import EVERYTHING, run
from support import assert_same, day, frame, score, write_warehouse

DAILY = pd.DataFrame({"series_id": "a", "date": pd.date_range("2024-01-01", "2024-12-31"), "actual": 2})


def points(value, **columns):
    return pd.DataFrame({"series_id": "a", "point": float(value), **columns})


def mae(*sources, **options):
    return score(compare(*sources, **options), "model")["mae"]


@pytest.mark.parametrize(
    ("dates", "sold"),
    [
        (["2024-03"], 62),
        (["Mar 2024"], 62),
        (["2024M03"], 62),
        (["2024-W10"], 14),
        (pd.period_range("2024-07", periods=2, freq="M"), 62),
    ],
)
def test_a_spelled_month_or_week_is_that_period(dates, sold):
    assert mae(points(sold, date=dates), DAILY) == 0


FISCAL = pd.Timestamp("2024-01-01") + pd.to_timedelta(7 * np.cumsum([0, *[4, 4, 5] * 4]), "D")
MONTHLY = DAILY.resample("MS", on="date")["actual"].sum().reset_index().assign(series_id="a")
WEEKLY = DAILY[:364].resample("7D", on="date")["actual"].sum().reset_index().assign(series_id="a")


@pytest.mark.parametrize(
    ("bounds", "actuals"),
    [
        (pd.date_range("2024-01-01", periods=5, freq="QS"), DAILY),
        (pd.date_range("2024-01-01", periods=5, freq="QS"), MONTHLY),
        (pd.date_range("2024-01-01", periods=5, freq="2D"), DAILY),
        (pd.date_range("2024-01-01", periods=14, freq="28D"), WEEKLY),
        (FISCAL, WEEKLY),
    ],
)
def test_longer_periods_are_asked_about_and_then_added_up(bounds, actuals):
    forecasts = points(0, date=bounds[:-1]).assign(point=2 * np.diff(bounds) / np.timedelta64(1, "D"))
    with pytest.raises(InputError, match="apart, and the actuals are finer") as error:
        compare(forecasts, actuals)
    period = re.search('period = "(.*?)"', str(error.value))[1]
    found = score(compare(forecasts, actuals, period=period, period_label="start"), "model")
    assert (found["n"], found["mae"]) == (len(forecasts), 0)


@pytest.mark.parametrize(
    ("dates", "period"),
    [
        (pd.date_range("2020-01-01", periods=13, freq="QS"), "quarter"),
        (pd.date_range("2010-12-31", periods=13, freq="YE"), "year"),
        (pd.date_range("2024-01-01", periods=13, freq="14D"), "fortnight"),
        (pd.date_range("2024-01-01", periods=13, freq="SMS"), "fiscal period"),
        (FISCAL, "fiscal period"),
    ],
)
def test_nothing_between_two_periods_is_a_zero(dates, period):
    actuals = pd.DataFrame({"series_id": "a", "date": dates, "actual": 30})
    for when in ({"date": dates[-4:]}, {"horizon": [1, 2, 3, 4]}):
        summary = compare(points(32, origin=dates[-5], **when), actuals, missing="zero").summary
        assert (summary["window"]["period"], score(summary, "model", "fast")["mae"]) == (period, 2)
        assert {row["horizon"] for row in summary["by_horizon"]} == {1, 2, 3, 4}


@pytest.mark.parametrize(
    ("file", "period"), [("quarter", None), ("halfhour", None), ("yyyymm", "month"), ("yearweek", "week")]
)
def test_other_periods_and_their_codes(cases, file, period):
    found = score(compare(cases / f"periods/{file}.csv", period=period), file)
    assert (found["n"], found["mae"]) == (3, 1)


@pytest.mark.parametrize(
    ("forecast", "sold"),
    [(MONTHLY["date"], MONTHLY["date"][::3]), (WEEKLY["date"], WEEKLY["date"][::2]), (WEEKLY["date"], FISCAL)],
)
def test_coarser_actuals_leave_no_zeros_between_them(forecast, sold):
    with pytest.raises(InputError, match="The periods differ"):
        compare(points(1, date=forecast), pd.DataFrame({"series_id": "a", "date": sold, "actual": 1}), missing="zero")


@pytest.mark.parametrize(
    "dates",
    [
        FISCAL,
        pd.date_range("2020-02-01", periods=13, freq="3MS"),
        pd.date_range("2024-01-01 21:00", periods=13, freq="30min"),
    ],
)
def test_the_store_follows_a_source_that_moves_on(dates, tmp_path):
    table = points(3, origin=dates[:-1], date=dates[1:], actual=np.arange(12) % 5, model="m")
    for rows in (table[:8], table[5:]):
        stored = run(write_warehouse(tmp_path, EVERYTHING, forecasts=rows)).published.result.summary
    fresh = compare(table, window="all").summary
    for key in ("window", "scores", "by_horizon"):
        assert_same(stored[key], fresh[key])


def test_month_ends_do_not_meet_month_starts(cases):
    sources = cases / "month-end/forecasts.csv", cases / "month-end/actuals.csv"
    with pytest.raises(InputError, match=r'anchor day differs.*period_label = "end"'):
        compare(*sources)
    assert score(compare(*sources, period_label="end"), "exact")["mae"] == 10


def test_a_span_is_its_period():
    assert mae(points(182, date=["2024-01-01/2024-03-31", "2024-04-01/2024-06-30"]), MONTHLY) == 0
    weeks = ["2024-01-02/2024-01-08", "2024-01-09/2024-01-15"]
    by_end = frame("series_id date actual", ("a", "2024-01-08", 1), ("a", "2024-01-15", 5))
    assert mae(points(0, date=weeks).assign(point=[1, 5]), by_end) == 0
    assert mae(by_end.rename(columns={"actual": "point"}), by_end.assign(date=weeks)) == 0


def test_half_hours_add_up_to_hours_and_lines_to_minutes():
    times = pd.date_range("2024-01-01 09:00", periods=6, freq="30min")
    assert mae(points(2, date=times[::2]), pd.DataFrame({"series_id": "a", "date": times, "actual": 1})) == 0
    times = pd.date_range("2024-01-01 09:00", periods=3, freq="10min")
    lines = pd.DataFrame({"series_id": "a", "date": times + pd.Timedelta("7min"), "actual": 2})
    assert mae(points(2, date=times), lines, transactions=True, period="10 minutes") == 0


def horizons(result):
    return {row["horizon"]: row["n"] for row in result.summary["by_horizon"] if row["segment"] == "all"}


def test_the_date_in_a_file_s_name_is_its_origin(cases):
    result = compare(str(cases / "snapshots/consensus_*.csv"), cases / "snapshots/sales.csv")
    assert (horizons(result), score(result, "consensus")["mae"]) == ({1: 2, 2: 2}, 0.5)


def test_the_day_of_an_export_is_no_origin(tmp_path):
    for name in ("a_2024-01-02", "b_2024-01-03", "c_2024-06-01"):
        points(2, date=[day(5), day(6)]).to_csv(tmp_path / f"{name}.csv", index=False)
    assert [row["compared"] for row in compare(tmp_path, DAILY).summary["rows"]] == [2, 2, 2]


def test_the_origin_in_the_settings_serves_tables_without_one():
    dated = points(2, date=[day(5), day(6)])
    result = compare({"a": dated.assign(origin=day(4)), "b": dated}, DAILY, origin=day(4))
    assert ([row["compared"] for row in result.summary["rows"]], set(horizons(result))) == ([2, 2], {1, 2})


def test_a_sheet_s_origin_is_the_period_before_its_first_column():
    assert horizons(compare(frame("sku 2024-03-31 2024-04-30", ("a", 62, 60)), DAILY)) == {1: 1, 2: 1}


def test_with_no_origin_segments_do_not_see_the_scored_periods():
    sales = DAILY[:8].assign(actual=[0, 0, 0, 0, 900, 900, 900, 900])
    assert score(compare(points(1, date=sales["date"][4:]), sales), "model", "medium")["n"] == 4


def test_a_hub_keeps_its_horizons(cases):
    result = compare(cases / "hub-horizons/model-output", cases / "hub-horizons/actuals.csv")
    assert horizons(result) == {1: 2, 2: 2}


def test_a_hub_s_horizons_are_not_taken_for_days():
    hub = pd.DataFrame({"location": "a", "origin_date": day(6), "horizon": [1, 2], "output_type": "median"})
    sources = hub.assign(output_type_id=None, value=14), DAILY
    with pytest.raises(InputError, match="time_unit"):
        compare(*sources)
    assert mae(*sources, period="week", period_label="end") == 0


@pytest.mark.parametrize(("dates", "sold"), [(["2024-03-01"], 620), (["2024-05-01", "2024-06-03", "2024-07-01"], 610)])
def test_a_month_is_not_scored_against_its_first_day(dates, sold):
    forecasts = pd.concat(points(sold, date=pd.to_datetime(dates)).assign(series_id=name) for name in "abc")
    sales = pd.concat(DAILY.assign(series_id=name, actual=20) for name in "abc")
    with pytest.raises(InputError, match=r"read as one day, but every model then forecasts at least 3\d\.\d times"):
        compare(forecasts, sales)
    assert mae(forecasts, sales, period="day") == sold - 20
    assert mae(forecasts.assign(point=25), sales) == 5
    with pytest.raises(InputError, match="read as one day"):
        compare(forecasts.rename(columns={"point": "value"}).assign(quantile_level=0.5), sales)


def test_a_high_model_on_some_weekdays_is_only_biased():
    assert mae(points(4, date=[day(number) for number in range(90) if number % 7 in (0, 2, 4)]), DAILY) == 2


def test_midnight_in_utc_is_a_date():
    dates = pd.date_range("2024-04-03", periods=3, tz="UTC")
    forecasts = points(2, date=dates, origin=dates[0] - pd.Timedelta(days=1))
    summary = compare(forecasts, DAILY, timezone="America/New_York").summary
    assert (summary["window"]["from"], summary["by_horizon"][0]["horizon"]) == ("2024-04-03", 1)


def test_horizons_count_from_anywhere_in_a_period():
    weekly, monthly = (
        DAILY.resample(rule, on="date")["actual"].sum().reset_index().assign(series_id="a") for rule in ("W", "ME")
    )
    assert mae(points(14, origin=day(7), horizon=[1, 2]), DAILY, period_label="start") == 0
    assert mae(points(14, origin=[day(7), day(9)], horizon=1), weekly) == 0
    assert mae(points(62, origin=pd.to_datetime(["2024-02-29", "2024-07-31"]), horizon=1), monthly) == 0
    with pytest.raises(InputError, match="both be dates, or both integers"):
        compare(points(2, horizon=[1]), DAILY, origin=5)


@pytest.mark.parametrize("zone", ["Europe/Paris", "Asia/Kolkata"])
def test_hours_are_the_business_s_own(zone):
    hours = pd.date_range("2024-05-01 09:00", periods=4, freq="h", tz=zone)
    lines = pd.DataFrame({"series_id": "a", "date": hours + pd.Timedelta("45min"), "actual": [1, 9, 1, 9]})
    found = score(compare(points(0, date=hours).assign(point=lines["actual"]), lines, transactions=True), "model")
    assert (found["n"], found["mae"]) == (4, 0)


def test_hours_add_up_to_the_business_s_days():
    hours = pd.date_range("2024-03-09", "2024-03-11 23:00", freq="h", tz="America/New_York")
    table = points(0, origin=hours[0] - pd.Timedelta("1h"), date=hours, actual=1)
    (total,) = compare(table, totals=[{"period": "day"}]).summary["totals"]
    found = score(total, "model")
    assert (found["n"], found["actual"]) == (3, 71)


def test_a_day_of_23_hours_is_complete():
    hours = pd.date_range("2024-03-30", "2024-04-01 23:00", freq="h", tz="Europe/Paris")
    sales = pd.DataFrame({"series_id": "a", "date": hours, "actual": 1})
    assert score(compare(points(24, date=[day(89), day(90), day(91)]), sales), "model")["actual"] == 71


def test_only_the_dates_own_zone_counts():
    late = pd.to_datetime(["2024-01-01 23:30", "2024-01-02 23:30"], utc=True)
    forecasts = points(1, date=[day(0), day(1)], created=late.tz_convert("Asia/Tokyo"))
    with pytest.raises(InputError, match="timezone"):
        compare(forecasts, pd.DataFrame({"series_id": "a", "date": late, "actual": 1}), transactions=True)


@pytest.mark.parametrize(
    ("forecasts", "options", "message"),
    [
        (
            points(2, date=[day(3)]),
            {"actuals": DAILY.rename(columns={"date": "sold_on"}), "transactions": True},
            "no `date`",
        ),
        (
            points(2, date=[day(3), day(4)]),
            {"actuals": frame("series_id date actual", ("a", "2024-01", 9))},
            "row per month",
        ),
        (points(2, date=["24/03/01", "24/03/02", "24/03/03"]), {}, "date_order"),
        (points(2, date=pd.date_range("2024-01-01", periods=4, freq="10s")), {}, "several dates within one minute"),
        (points(2, date=["06-Jan", "13-Jan"]), {}, "cannot be read as a date"),
        (pd.DataFrame({"series_id": ["a"], "Jan 2024": 1, "Mär 2024": 1}), {}, "'Mär 2024' cannot be read as periods"),
        (points(2, date=[day(3), day(4)]), {"stock": DAILY.assign(series_id="A", stock=1)}, "ids differ.*stock table"),
        (points(2, date=[day(3)]), {"stock": frame("series_id stock", ("a", 1))}, "stock table has no `date`"),
        (points(2, date=[day(3)]), {"stock": frame("series_id date stock", ("a", 1, 1))}, "differ in kind"),
    ],
)
def test_what_cannot_be_matched_is_named(forecasts, options, message):
    with pytest.raises(InputError, match=message):
        compare(forecasts, **{"actuals": DAILY} | options)


def test_stock_among_the_forecasts_counts():
    assert mae(points(9, date=[day(3)], stock=2), DAILY) == 0


def test_only_the_last_day_s_stock_closes_a_week():
    for counted, error in ((1, 16), (6, 0)):
        sales = DAILY.assign(stock=pd.Series({counted: 0}))
        assert mae(points(30, date=[day(0)]), sales, stock_at="close", period_label="start") == error
