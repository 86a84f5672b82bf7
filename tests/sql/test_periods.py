"""A forecast meets the sales of its own period, or the run asks."""

import pandas as pd
import pytest
from scorecast.flows import InputError, compare
from support import day, frame, score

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


@pytest.mark.parametrize("frequency", ["QS", "28D", "2D"])
def test_longer_periods_are_asked_about(frequency):
    with pytest.raises(InputError, match="apart, and the actuals are finer"):
        compare(points(2, date=pd.date_range("2024-01-01", periods=3, freq=frequency)), DAILY)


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
