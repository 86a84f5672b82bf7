"""Sales lines, stock, the baseline, slices, money and the service level."""

import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import optimize, stats
from scorecast.flows import InputError, compare
from scorecast.metrics.history.look_back import History
from support import assert_same, day, find, frame, note_count, score, shop


def at(number, hour, zone=None):
    return datetime.datetime.combine(day(number), datetime.time(hour, 30), zone)


def zero_forecasts(*days):
    """MAE against these is the mean of the sales."""
    return frame("series_id date point", *(("a", day(number), 0.0) for number in days))


def test_every_sales_line_counts_and_returns_do_not():
    lines = frame(
        "series_id date actual", ("a", at(0, 9), 2), ("a", at(0, 9), 2), ("a", at(0, 17), -3), ("a", at(2, 9), 5)
    )
    result = compare(zero_forecasts(0, 1, 2), lines, transactions=True)
    assert (score(result, "model")["n"], score(result, "model")["actual"]) == (3, 9)
    assert note_count(result, "return_line") == 1


def test_a_shut_day_stays_unknown():
    lines = frame("series_id date actual", *((name, at(d, 9), 1) for d in (0, 1, 3) for name in "a" * 2 + "b" * 30))
    result = compare(zero_forecasts(0, 1, 2, 3), lines, transactions=True)
    assert result.summary["rows"][0]["excluded"] == {"no_trading": 1}
    assert score(result, "model")["mae"] == 2


@pytest.mark.parametrize(("zone", "first_day"), [("UTC", 7), ("Europe/Paris", 3), ("Asia/Kolkata", 1)])
def test_days_are_those_of_the_business(tmp_path, zone, first_day):
    hours = [(0, 9, 1), (0, 18, 2), (0, 23, 4), (1, 9, 0)]
    lines = frame("series_id date actual", *(("a", at(d, hour, datetime.UTC), sold) for d, hour, sold in hours))
    lines.to_csv(tmp_path / "lines.csv", index=False)
    lines.to_parquet(tmp_path / "lines.parquet")
    for source in (tmp_path / "lines.csv", tmp_path / "lines.parquet"):
        summary = compare(zero_forecasts(0, 1), source, transactions=True, timezone=zone).summary
        assert find(summary["by_date"], segment="all", date="2024-01-01")["mae"] == first_day
        with pytest.raises(InputError, match="timezone"):
            compare(zero_forecasts(0, 1), source, transactions=True)


def test_no_hour_is_lost_when_the_clocks_go_back():
    hours = pd.date_range("2024-10-27", periods=6, freq="h", tz="Europe/Paris")
    result = compare(pd.DataFrame({"series_id": "a", "date": hours, "point": 0.0, "actual": range(6)}))
    assert (result.summary["window"]["period"], score(result, "model")["mae"]) == ("hour", 2.5)


@pytest.mark.parametrize(
    ("label", "weeks", "unscored"), [("start", [sum(range(7, 14))], 2), ("end", [sum(range(8, 15))], 2)]
)
def test_days_add_up_to_whole_weeks_only(label, weeks, unscored):
    daily = frame("series_id date actual", *(("a", day(d), d) for d in range(2, 18)))
    summary = compare(zero_forecasts(0, 7, 14), daily, period_label=label).summary
    assert [row["mae"] for row in summary["by_date"] if row["segment"] == "all"] == weeks
    assert sum(summary["rows"][0]["excluded"].values()) == unscored


def test_a_month_with_a_day_missing_needs_the_setting():
    daily = frame("series_id date actual", *(("a", day(d), 1) for d in range(60) if d != 40))
    months = zero_forecasts(30, 59)
    with pytest.raises(InputError, match="missing"):
        compare(months, daily)
    assert score(compare(months, daily, missing="skip"), "model")["actual"] == 31
    assert score(compare(months, daily, missing="zero"), "model")["actual"] == 59


def test_an_origin_within_a_week_sees_only_whole_weeks():
    weekly = frame("series_id date actual", *(("a", day(7 * week), 900 * (week >= 3)) for week in range(5)))
    for origin, segment in ((day(23), "slow"), (day(27), "fast")):
        summary = compare(frame("series_id origin date mean", ("a", origin, day(28), 1.0)), weekly).summary
        assert [(row["segment"], row["horizon"]) for row in summary["by_horizon"] if row["segment"] != "all"] == [
            (segment, 1)
        ]


@pytest.fixture(scope="module")
def sold_out():
    demand = np.random.default_rng(0).poisson(5, 40_000)
    actuals = pd.DataFrame({"series_id": range(demand.size), "actual": np.minimum(demand, 6), "stock": 6})
    means = {"perfect": 5.0, "tuned to sales": actuals["actual"].mean()}
    forecasts = pd.concat(actuals[["series_id"]].assign(model=name, mean=mean) for name, mean in means.items())
    return forecasts, actuals


def test_stock_caps_the_forecast(sold_out):
    forecasts, actuals = sold_out
    result = compare(forecasts, actuals)
    perfect, tuned = score(result, "perfect"), score(result, "tuned to sales")
    assert abs(perfect["bias"]) < 0.01
    assert perfect["mrps"] < tuned["mrps"]
    assert perfect["cross_entropy"] < tuned["cross_entropy"]
    assert perfect["coverage_80"] == approx(0.8, abs=0.01)
    assert score(compare(forecasts, actuals.drop(columns="stock")), "perfect")["bias"] == approx(0.11, abs=0.01)


def test_closing_stock(sold_out):
    forecasts, actuals = sold_out
    closing = actuals.assign(stock=actuals["stock"] - actuals["actual"])
    with pytest.raises(InputError, match="stock_at"):
        compare(forecasts, closing)
    assert_same(
        compare(forecasts, closing, stock_at="close").summary["scores"], compare(forecasts, actuals).summary["scores"]
    )


def test_flags_show_sold_out_periods_apart(sold_out):
    forecasts, actuals = sold_out
    flags = actuals[["series_id"]].assign(in_stock=actuals["actual"] < 6)
    result = compare(forecasts, actuals.drop(columns="stock"), stock=flags)
    assert score(result, "perfect")["n"] == len(actuals)
    assert find(result.summary["by_stock"], model="perfect", segment="all", value="in stock")["bias"] == approx(
        0.4, abs=0.02
    )
    assert "cannot tell" in result.to_html()


@pytest.mark.parametrize("column", [{"stock": [50, 0, 0, 50, 0]}, {"in_stock": [True, False, False, False, False]}])
def test_nothing_to_sell_leaves_scores_and_rates(column):
    actuals = pd.DataFrame({"series_id": "a", "date": range(5), "actual": [30, 0, 0, 30, 0], **column})
    summary = compare(frame("series_id origin date mean", ("a", 2, 3, 1.0), ("a", 2, 4, 1.0)), actuals).summary
    assert summary["rows"][0]["excluded"] == {"nothing_to_sell": 1}
    assert summary["scores"][1]["segment"] == "fast"


def test_stock_of_its_own_covers_days_without_sales():
    sales = frame("series_id date actual", ("a", day(0), 2), ("a", day(3), 1))
    stock = frame("series_id date stock", *(("a", day(d), units) for d, units in enumerate([2, 0, 4, 4])))
    summary = compare(zero_forecasts(0, 1, 2, 3).assign(point=3.0), sales, stock=stock, missing="zero").summary
    assert (summary["rows"][0]["excluded"], score(summary, "model")["mae"]) == ({"nothing_to_sell": 1}, approx(5 / 3))


def look_back(values, origin, targets):
    history = History(
        offsets=np.array([0, values.size]),
        periods=np.arange(values.size, dtype=np.int32),
        values=values,
        first_period=0,
        trading=np.ones(values.size, bool),
        absent_is_zero=False,
    )
    zeros = np.zeros(len(targets), np.int64)
    return history.look_back(zeros, np.array(targets), zeros, np.array([origin]), 91, fit=True, weekdays=True)


@pytest.mark.parametrize(("mean", "size"), [(0.3, 0.2), (2, 1), (8, 3), (60, 0.5), (3000, 20), (5, 1e9)])
def test_the_baseline_minimises_cross_entropy_on_its_history(mean, size):
    rng = np.random.default_rng(2)
    values = rng.poisson(rng.gamma(size, mean / size, 91) * np.tile([1, 1, 1, 1, 1, 2, 0.5], 13)).astype(float)
    fitted = look_back(values, 90, range(91, 98))
    means = np.tile(fitted.baseline_mean, 13)

    def cross_entropy(r):
        return -stats.nbinom.logpmf(values, r, r / (r + means)).mean()

    best = optimize.minimize_scalar(lambda log: cross_entropy(np.exp(log)), bounds=np.log([0.01, values.sum() + 0.5]))
    assert cross_entropy(fitted.baseline_size[0]) == approx(best.fun, abs=1e-5)
    assert means.sum() == approx(values.sum() + 0.5)
    assert size < 3 or fitted.baseline_mean.argmax() == 5


@settings(max_examples=8)
@given(st.integers(0, 10_000), st.sampled_from(["skip", "zero"]))
def test_nothing_after_an_origin_moves_its_baseline_or_segments(seed, missing):
    rng = np.random.default_rng(seed)
    forecasts, actuals = shop(series=20, days=10, horizons=3, seed=seed)
    forecasts = forecasts[(forecasts["origin"] == day(22)) & (forecasts["date"] == day(25))]
    actuals = actuals[(rng.random(len(actuals)) > 0.2) & (actuals["date"] != day(21)) | (actuals["date"] == day(25))]
    free = (actuals["date"] > day(22)) & (actuals["date"] != day(25))
    changed = actuals.assign(actual=np.where(free, rng.poisson(300, len(actuals)), actuals["actual"]))
    changed = changed[~free | (rng.random(len(actuals)) > 0.5)]
    before, after = (compare(forecasts, table, missing=missing).summary for table in (actuals, changed))
    assert before["baseline"]
    for table in ("baseline", "best_attainable", "scores"):
        assert_same(after[table], before[table])


def test_the_baseline_is_only_a_reference():
    forecasts, actuals = shop(models=["good", "high", "wild"])
    forecasts = forecasts[forecasts["model"] != "good"]
    actuals.loc[(actuals["series_id"] == "s0"), "actual"] = [0] * 49 + [500]
    result = compare(forecasts, actuals, rank_by="cross_entropy")
    assert_same(
        result.summary["scores"], compare(forecasts, actuals, rank_by="cross_entropy", baseline=False).summary["scores"]
    )
    assert all(isinstance(row["baseline_score"], float) for row in result.summary["baseline"])
    assert result.summary["verdicts"][0]["leader"] == "high"
    assert "No model beats the built-in baseline" in result.to_html()


def test_slices_and_money():
    forecasts = frame("series_id point channel", ("cheap", 10, "web"), ("dear", 3, "shop"), ("new", 7, None))
    actuals = frame("series_id actual promotion", ("cheap", 4, True), ("dear", 2, False), ("new", 0, False))
    series = frame("series_id Category price", ("cheap", "food", 1.0), ("dear", "tools", 50.0))
    result = compare(forecasts, actuals, series=series, weight="price", slices=["channel", "promotion"])
    found = {(row["slice"], row["value"]): row["mae"] for row in result.summary["slices"] if row["segment"] == "all"}
    assert found == {
        ("channel", "web"): 6,
        ("channel", "shop"): 1,
        ("channel", ""): 7,
        ("promotion", "true"): 6,
        ("promotion", "false"): 4,
        ("Category", "food"): 6,
        ("Category", "tools"): 1,
        ("Category", ""): 7,
    }
    money = score(result, "model")
    assert (money["weighted_mrps"], money["weighted_bias"]) == approx((56 / 2, 160 / 104 - 1))
    assert [row["series_id"] for row in result.summary["costliest"]] == ["dear", "cheap"]
    assert note_count(result, "no_weight") == 1


def test_service_level():
    # Poisson(2) reaches 0.9 at 4, where F is 7 / e².
    found = score(
        compare(frame("series_id mean actual", ("a", 2, 4), ("b", 2, 6), ("c", 2, 0)), service_level=0.9), "model"
    )
    assert (found["service_level"], found["expected_service_level"]) == approx((2 / 3, 7 / np.e**2))
    assert found["pinball"] == approx((0.9 * 2 + 0.1 * 4) / 3)


def test_a_sell_out_is_not_sure_to_be_covered():
    # Poisson(2) orders 4. Demand was 1, at least 3, and at least 5.
    rows = frame("series_id mean actual stock", ("a", 2, 1, 9), ("b", 2, 3, 3), ("c", 2, 5, 5))
    found = score(compare(rows, service_level=0.9), "model")
    assert (found["sure_service_level"], found["service_level"]) == approx((1 / 3, 2 / 3))


def test_a_list_of_stock_outs_may_fall_on_one_weekday():
    sales = frame("series_id date actual", *(("a", day(d), int(d % 7 > 0)) for d in range(21)))
    outs = sales[sales["actual"] == 0].drop(columns="actual").assign(in_stock=False)
    summary = compare(zero_forecasts(*range(21)), sales, stock=outs).summary
    assert summary["rows"][0]["excluded"] == {"nothing_to_sell": 3}


def test_stock_that_is_not_given_is_named():
    forecasts, actuals = shop(days=10, horizons=1, models=["good"])
    stock = actuals[["series_id", "date"]].assign(stock=999)
    assert note_count(compare(forecasts, actuals, stock=stock[stock["date"] < day(27)]), "no_stock") == 3 * 12
    with pytest.raises(InputError, match=r"dates differ.*stock table runs from 2024-01-01 to 2024-01-20"):
        compare(forecasts, actuals, stock=stock[stock["date"] < day(20)])
    with pytest.raises(InputError, match='in_stock = "stock"'):
        compare(forecasts, actuals.assign(stock=True))


@pytest.mark.parametrize("columns", [{}, {"series_id": "SKU"}])
def test_a_table_of_products_serves_every_store(tmp_path, columns):
    rows = frame("store sku point actual", (1, "a", 1, 0), (2, "a", 2, 0), (1, "b", 4, 0))
    frame("SKU weight", ("a", 10), ("b", 1)).to_csv(tmp_path / "products.csv", index=False)
    (tmp_path / "s.toml").write_text(
        '[series]\nsource = "products.csv"\n' + "".join(f'columns.{k} = "{v}"' for k, v in columns.items())
    )
    result = compare(rows, config=tmp_path / "s.toml", columns={"series_id": ["store", "sku"]})
    assert score(result, "model")["weighted_mrps"] == approx((10 + 20 + 4) / 3)


def test_the_simple_case_has_no_empty_sections():
    page = compare(frame("series_id mean actual", ("a", 2, 4))).to_html()
    assert not [
        words
        for words in ("built-in baseline", "on baseline", "In money", "Sold-out", "Gate", "go wrong", "Head to head")
        if words in page
    ]
