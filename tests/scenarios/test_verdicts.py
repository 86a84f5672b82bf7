"""A winner is named only when the evidence holds."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scorecast.flows import compare
from scorecast.metrics import Poisson
from scorecast.metrics.ranking.contest import Contest
from scorecast.metrics.ranking.evidence import Clusters, Evidence
from support import day, find


def log_errors(kind, rng, series, days, horizons):
    """Standard normal errors, series × days × horizons, that rows share in one way."""
    date, horizon = np.arange(days)[:, None], np.arange(horizons)[None, :]
    drift = np.zeros(days + 30)
    for index, step in enumerate(rng.normal(size=drift.size)):
        drift[index] = 0.7 * drift[index - 1] + step * np.sqrt(1 - 0.7**2)
    shared = {
        "none": lambda: rng.normal(size=(series, days, horizons)),
        "day": lambda: rng.normal(size=(days, 1)),
        "week": lambda: rng.normal(size=days)[(date + 3) // 7],
        "drift": lambda: drift[30:, None],
        "series": lambda: rng.normal(size=(series, 1, 1)),
        "series and day": lambda: (rng.normal(size=(series, 1, 1)) + rng.normal(size=(days, 1))) / np.sqrt(2),
        "origin": lambda: rng.normal(size=days + horizons)[date - horizon + horizons],
        "weekly origin": lambda: rng.normal(size=days + horizons)[date // 7 - horizon // 7 + horizons],
    }[kind]()
    return 0.8 * shared + 0.6 * rng.normal(size=(series, days, horizons))


def simulate(rng, kind, spreads, series=60, days=84, horizons=1, rates=(2.7, 0.6)):
    rates = rng.lognormal(np.log(rates[0]), rates[1], (series, 1, 1))
    sales = np.broadcast_to(rng.poisson(rates, (series, days, 1)), (series, days, horizons))
    means = [rates * np.exp(spread * log_errors(kind, rng, series, days, horizons)) for spread in spreads]
    return means, sales


def judge(means, sales):
    losses = np.stack([Poisson(mean).score(sales).rps.sum(axis=2) for mean in means], axis=-1)
    order = np.argsort(losses.sum(axis=(0, 1)))
    losses, (series, days, horizons) = losses[..., order], sales.shape
    scores = losses.sum(axis=(0, 1)) / sales.size
    by_series = Clusters(np.arange(series), np.full(series, float(days * horizons)), losses.sum(axis=1))
    by_day = Clusters(np.arange(days), np.full(days, float(series * horizons)), losses.sum(axis=0))
    return Contest(models=order.tolist(), scores=scores, evidence=Evidence(by_series, by_day, max(7, horizons)))


@pytest.mark.parametrize(
    ("kind", "models", "shape"),
    [
        *((kind, 2, {}) for kind in ("none", "day", "week", "drift", "series", "series and day")),
        ("week", 2, {"days": 28}),
        ("day", 2, {"days": 5}),
        ("series", 2, {"series": 10}),
        ("series", 2, {"days": 1}),
        ("series", 2, {"rates": (20, 1.8), "days": 28}),
        ("week", 2, {"rates": (20, 1.8), "series": 30}),
        ("day", 6, {"series": 20}),
        ("origin", 2, {"series": 12, "horizons": 14}),
        ("weekly origin", 2, {"series": 8, "horizons": 28}),
    ],
)
def test_equal_models_rarely_get_a_winner(kind, models, shape):
    rng, trials = np.random.default_rng(11), 400
    winners = sum(judge(*simulate(rng, kind, [0.3] * models, **shape)).standing == "best" for _ in range(trials))
    assert winners / trials <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / trials)


def test_a_small_real_gap_is_found():
    rng = np.random.default_rng(12)
    verdicts = [judge(*simulate(rng, "none", [0.25, 0.31], series=150)) for _ in range(200)]
    assert sum(found.standing == "best" and found.models[0] == 0 for found in verdicts) >= 0.9 * 200


def test_one_large_series_does_not_hide_a_gap_that_all_share():
    rng = np.random.default_rng(16)
    rates = np.append(np.full(39, 50.0), 50_000)[:, None, None] * np.ones((1, 84, 1))
    found = judge([rates * rng.lognormal(0, spread, rates.shape) for spread in (0.3, 0.9)], rng.poisson(rates))
    gaps = found.lead
    assert (found.models[0], found.standing) == (0, "best")
    assert 0 < gaps.low[1] < 1 - found.scores[0] / found.scores[1] < gaps.high[1] < 1


@pytest.mark.parametrize("other", [{"high": 0.26}, {"wide": 0.2, "wide-lo-95": 0, "wide-hi-95": 1}])
def test_a_rough_mrps_alone_names_no_winner(other):
    # Nothing exact tells these apart: Poisson(0.26) has the same 10% and 90% quantiles, and the other shares no level.
    series, date = np.indices((100, 28)).reshape(2, -1)
    sales = np.random.default_rng(17).poisson(0.2, series.size)
    models = {"true": 0.2, "true-lo-80": 0, "true-hi-80": 1, **other}
    found = compare(pd.DataFrame({"unique_id": series, "ds": date, "y": sales, **models})).summary["verdicts"][0]
    assert (found["metric"], found["decided"]) == ("mrps", False)


def as_frame(means, sales):
    series, date, _ = np.indices(sales.shape).reshape(3, -1)
    dates = np.array([day(number) for number in range(sales.shape[1])])[date]
    keys = {"series_id": series, "date": dates, "actual": sales.ravel()}
    return pd.concat(
        pd.DataFrame({"model": str(index), "mean": mean.ravel(), **keys}) for index, mean in enumerate(means)
    )


def interval_by_the_manual(losses):
    """The skill's bounds for two models, from losses in shape series × days × models, with a week's shared errors."""
    series, days, _ = losses.shape
    own, other = losses.mean(axis=(0, 1))

    def margin(gap, tail):
        whole = gap(losses.mean(axis=(0, 1)))
        by_series, by_day = (
            np.array([whole - gap(np.delete(losses, i, axis).mean(axis=(0, 1))) for i in range(losses.shape[axis])])
            for axis in (0, 1)
        )
        waves = days // 14
        swings = [by_day @ np.cos(np.pi * k * (np.arange(days) + 0.5) / days) for k in range(1, waves + 1)]
        over_series = (series - 1) / series * np.sum(by_series**2) * stats.t.isf(tail, series - 1) ** 2
        over_time = 2 * np.mean(np.square(swings)) * ((days - 1) / days * stats.t.isf(tail, waves)) ** 2
        return np.sqrt(over_series + over_time)

    plain, logged = margin(lambda m: m[1] - m[0], 0.05 / 2), margin(lambda m: np.log(m[1] / m[0]), 0.01 / 2)
    low = max((other - own - plain) / other, 1 - own / other * np.exp(logged))
    return [low, min((other - own + plain) / other, 1 - own / other * np.exp(-logged))]


def test_the_interval_follows_the_manual():
    means, sales = simulate(np.random.default_rng(13), "week", [0.1, 0.6], series=30)
    counts = np.arange(400)
    rps = [((stats.poisson.cdf(counts, mean) - (sales <= counts)) ** 2).sum(axis=2) for mean in means]
    found = find(compare(as_frame(means, sales)).summary["verdicts"], segment="all")
    assert (found["leader"], found["decided"], found["basis"]) == ("0", True, "series_and_time")
    assert found["interval"] == pytest.approx(interval_by_the_manual(np.stack(rps, axis=-1)), rel=1e-6)


@pytest.mark.parametrize(("series", "days", "basis"), [(200, 1, "series"), (2, 84, "time"), (3, 3, "none")])
def test_a_verdict_says_what_it_rests_on(series, days, basis):
    result = compare(as_frame(*simulate(np.random.default_rng(14), "none", [0.01, 0.9], series, days)))
    found = result.summary["verdicts"][0]
    assert (found["basis"], found["decided"]) == (basis, basis != "none")
    assert ("too little data" if basis == "none" else "so this rests") in result.to_html()


def test_identical_models_tie():
    (mean,), sales = simulate(np.random.default_rng(15), "none", [0.3])
    found = compare(as_frame([mean, mean], sales)).summary["verdicts"][0]
    assert (found["decided"], found["gap"], found["other_leaders"]) == (False, 0, {})
