"""Holes in the forecasts or the sales never pass in silence."""

import numpy as np
import pandas as pd
import pytest
from scorecast.flows import InputError, compare
from scorecast.reports.text.notes import warnings
from support import assert_same, day, find, frame, note_count, score, shop


@pytest.fixture
def slow_movers():
    series, date = np.indices((30, 40)).reshape(2, -1)
    forecasts = pd.DataFrame({"series_id": series, "date": list(map(day, date)), "mean": 0.3})
    sold = forecasts.drop(columns="mean").assign(actual=np.random.default_rng(0).poisson(0.3, series.size))
    return forecasts, sold[sold["actual"] > 0]


def test_a_pivot_table_s_empty_cells_are_its_absent_rows(slow_movers, tmp_path):
    forecasts, sold = slow_movers
    sold.pivot(index="series_id", columns="date", values="actual").to_csv(tmp_path / "pivot.csv")
    with pytest.raises(InputError, match='wide sheet set missing = "zero"'):
        compare(forecasts, tmp_path / "pivot.csv")
    wide, long = (compare(forecasts, actuals, missing="zero") for actuals in (tmp_path / "pivot.csv", sold))
    assert_same(wide.summary["scores"], long.summary["scores"])


@pytest.mark.parametrize("cells", [(0, None, 0), (90, None, 95), ("9", "NA", "9")])
def test_a_sheet_s_stray_gap_stays_unknown(cells):
    sheet = frame("series_id 1 2 3", ("a", *cells), ("b", *[cells[0]] * 3))
    sheet[[str(period) for period in range(4, 20)]] = None
    summary = compare(pd.DataFrame({"series_id": "a", "date": [1, 2, 3], "mean": 1}), sheet, missing="zero").summary
    assert summary["rows"][0]["excluded"] == {"no_actual": 1}


def test_a_left_join_that_lost_the_zeros_is_asked_about(slow_movers):
    forecasts, sold = slow_movers
    with pytest.raises(InputError, match="empty may mean that nothing sold"):
        compare(forecasts.merge(sold, how="left"))
    assert score(compare(forecasts.merge(sold, how="left"), missing="skip"), "model")["n"] == len(sold)


def test_a_few_empty_actuals_do_not_add_up_over_models_and_horizons():
    forecasts, actuals = shop(series=1, days=3, history=60, horizons=60)
    actuals["actual"] = [50] * 60 + [1, None, None]
    assert (
        score(compare(forecasts, pd.concat([actuals, actuals.assign(series_id="other", actual=5)])), "good")["n"] == 60
    )


def steady_sales(series, absent):
    rows = ((s, day(d), 30) for s in range(series) for d in range(70) if not absent(s, d))
    return frame("series_id date actual", *rows)


def points(series, days):
    return frame("series_id date point", *((s, day(d), 30.0) for s in range(series) for d in days))


@pytest.mark.parametrize(("series", "excluded"), [(8, {"no_trading": 8}), (1, {})])
def test_a_few_series_that_always_sell_show_a_shut_day(series, excluded):
    sales = steady_sales(series, lambda s, d: d % 7 == 6)
    assert compare(points(series, range(50, 57)), sales, missing="zero").summary["rows"][0]["excluded"] == excluded


def test_a_half_loaded_day_is_a_warning():
    sales = steady_sales(20, lambda s, d: s > 0 and d in (10, 60, 61))
    result = compare(points(20, range(50, 70)), sales, missing="zero")
    assert find(result.summary["notes"], kind="thin_sales") == {"kind": "thin_sales", "what": "2024-03-02", "n": 2}
    assert "late feed" in warnings(result.record)[0]


def test_an_empty_day_within_a_week_is_a_warning_unless_it_is_usual():
    sales = steady_sales(20, lambda s, d: d % 7 == 6 or d == 51)
    assert note_count(compare(points(20, [42, 49, 56]), sales, missing="zero", period_label="start"), "thin_sales") == 1


def test_dates_that_nobody_forecast():
    forecasts, actuals = shop()
    result = compare(forecasts[~forecasts["date"].between(day(25), day(34))], actuals)
    assert warnings(result.record) == [
        "No forecast was scored for 10 of the window's periods, with the longest gap after 2024-01-25. "
        "Their sales are in no figure."
    ]
    weekdays = forecasts[pd.to_datetime(forecasts["date"]).dt.day_of_week < 5]
    assert warnings(compare(weekdays, actuals).record) == []


def test_a_replaced_model_stands_apart():
    forecasts, actuals = shop(models=["new", "old"])
    summary = compare(forecasts[(forecasts["model"] == "new") == (forecasts["origin"] >= day(30))], actuals).summary
    assert summary["verdicts"][0]["leader"] == "new"
    assert find(summary["rows"], model="old")["excluded"] == {"not_shared": (11 + 12) * 12}
