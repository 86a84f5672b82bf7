"""A shut shop, a late feed and a launch are told from chance."""

import numpy as np
import pytest
from scorecast.metrics.history.look_back import History
from scorecast.sql.calendar.quiet_periods import CYCLES_REMEMBERED, missing_rows, shut

WEEK = np.array([0.8, 0.8, 0.9, 1, 1.3, 1.5, 0])


def daily_rows(usual, weeks, seed=0):
    return np.random.default_rng(seed).poisson(usual * np.tile(WEEK, weeks))


@pytest.mark.parametrize(("usual", "is_shut"), [(30, True), (2, False)])
def test_an_empty_period_is_shut_only_where_rows_are_many(usual, is_shut):
    rows = np.append(np.random.default_rng(0).poisson(usual, 50), 0)
    assert shut(rows, 91)[-1] == is_shut


@pytest.mark.parametrize("usual", [3, 100, 10_000])
@pytest.mark.parametrize("trend", [1, 0.8, 2])
def test_chance_weekdays_and_a_slow_trend_lose_no_rows(usual, trend):
    rates = usual * np.tile(WEEK, 104) * np.geomspace(1, trend, 728)
    assert np.mean(missing_rows(np.random.default_rng(1).poisson(rates), 7)[7:] > 0) < 0.02


@pytest.mark.parametrize(("usual", "kept", "days"), [(100, 0.25, 1), (300, 0.6, 3), (300, 0.85, 13)])
def test_a_shortfall_is_found_with_its_size(usual, kept, days):
    rows = daily_rows(usual, 12)
    whole = rows[70 : 70 + days].sum()
    rows[70 : 70 + days] = rows[70 : 70 + days] * kept
    missing = missing_rows(rows, 7)
    assert missing[70 : 70 + days].sum() == pytest.approx((1 - kept) * whole, rel=0.3)
    assert not missing[7:63].any()


def test_a_lasting_change_becomes_the_usual():
    rows = np.array([100] * 20 + [50] * 30)
    assert np.flatnonzero(missing_rows(rows, 1)).tolist() == list(range(20, 20 + CYCLES_REMEMBERED))


@pytest.mark.parametrize(
    ("sales", "length", "rate"),
    [
        pytest.param([30] * 7, 91, 30, id="daily since last week"),
        pytest.param([200, 190, 210], 12, 200, id="weekly for three weeks"),
        pytest.param([1, 0, 2, 1, 0, 0, 1, 1, 0, 2] * 3, 91, 0.8, id="slowly for a month"),
        pytest.param([300], 91, 300 / 91, id="one bulk order"),
        pytest.param([24, 24], 12, 4, id="two bulk orders"),
        pytest.param([1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0], 91, 2 / 91, id="a rare seller"),
    ],
)
@pytest.mark.parametrize("absent_is_zero", [True, False])
def test_the_periods_before_a_launch_are_no_zeros(sales, length, rate, absent_is_zero):
    sold = np.flatnonzero(sales)
    history = History(
        offsets=np.array([0, sold.size]),
        periods=(100 - len(sales) + sold).astype(np.int32),
        values=np.array(sales, np.float64)[sold],
        first_period=0,
        trading=np.ones(101, np.bool_),
        absent_is_zero=absent_is_zero,
    )
    first = np.zeros(1, np.int64)
    seen = history.look_back(first, first + 100, first, first + 99, length, fit=True, weekdays=length == 91)
    assert seen.rate == pytest.approx([rate if absent_is_zero else sum(sales) / sold.size])
