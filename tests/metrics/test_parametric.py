import csv
import math
import runpy
from pathlib import Path

import mpmath
import numpy as np
import pytest
from scipy import stats
from scorecast.metrics import NegativeBinomial, Point, Poisson, best_attainable


def close(expected, rel=1e-9):
    return pytest.approx(expected, rel=rel, abs=0)


def test_scores_summed_at_fifty_digits():
    with (Path(__file__).parents[1] / "data/count_scores.csv").open() as file:
        rows = list(csv.DictReader(file))
    given = {name: np.array([float(row[name] or "nan") for row in rows]) for name in rows[0]}
    given["size"] = np.nan_to_num(given["size"], nan=np.inf)
    scores = NegativeBinomial(given["mean"], given["size"], given["zero_prob"]).score(given["actual"])
    assert len(rows) == 448
    np.testing.assert_array_equal(scores.median, given["median"])
    np.testing.assert_allclose(scores.rps, given["rps"], rtol=1e-9)
    np.testing.assert_allclose(scores.cross_entropy, given["cross_entropy"], rtol=1e-9)


def test_the_reference_scores_come_from_their_generator():
    generator = runpy.run_path(str(Path(__file__).parents[1] / "data/make_count_scores.py"))
    for row in generator["read"]()[:60:3]:
        made = generator["scores"](*(row[name] for name in generator["GIVEN"]))
        assert {name: float(value) for name, value in made.items()} == {name: close(float(row[name])) for name in made}


@pytest.mark.parametrize(
    ("forecast", "actual", "field", "expected"),
    [
        (Poisson(300), 310, "rps", 6.352448448),
        (Poisson(150), 150, "cross_entropy", 3.424811735),
        (Poisson(2), 200, "cross_entropy", 726.6025511),
        (NegativeBinomial(5, 1e6), 4, "rps", 0.6282075126),
        (NegativeBinomial(5, 1e15), 4, "cross_entropy", 1.740302181),
        (NegativeBinomial(6, 1.5), 2, "rps", 1.734443843),
        (NegativeBinomial(8, 2), 7, "rps", 1.357202686),
        (Poisson(2), 2.4, "rps", 0.4525178774),
        (Poisson(0), 3, "rps", 3),
        (Poisson(0), 3, "cross_entropy", math.inf),
        (Poisson(0), 0, "rps", 0),
        (Poisson(0), 0, "cross_entropy", 0),
        (Poisson(1000, zero_prob=1), 2, "rps", 2),
        (Poisson(1000, zero_prob=1), 2, "cross_entropy", math.inf),
        (Poisson(2), 1e12, "rps", 1e12 - 2.77),
        (NegativeBinomial(1, 1), 0, "median", 0),
        (NegativeBinomial(900, 900), 0, "median", 899),
        (Point(4), 6.5, "rps", 2.5),
    ],
)
def test_cases_that_tools_get_wrong(forecast, actual, field, expected):
    assert getattr(forecast.score(actual), field) == close(expected)


def test_no_cross_entropy_for_fractions_or_points():
    assert np.isnan(Poisson(2).score(2.4).cross_entropy)
    assert np.isnan(Point(2).score(2).cross_entropy)


def by_definition(mean, size, zero_prob, actual, stock):
    """Every score from the table of probabilities, in extended precision."""
    top = int(max(mean + 40 * math.sqrt(mean + mean**2 / size) + 45 * mean / size + 50, actual + 2))
    count = np.arange(top, dtype=np.longdouble)
    steps = np.log((size + count[:-1]) / (size + mean) * mean / count[1:])
    mass = np.exp(-size * np.log1p(np.longdouble(mean) / size) + np.r_[0, np.cumsum(steps)]) * (1 - zero_prob)
    mass[0] += zero_prob
    cdf, above = np.cumsum(mass), np.r_[np.cumsum(mass[::-1])[-2::-1], 0]
    before = np.clip(actual - count, 0, 1)
    sold = np.minimum(count, stock)
    return {
        "median": min(np.argmax(cdf >= 0.5), stock),
        "rps": (before * cdf**2 + (np.clip(stock - count, 0, 1) - before) * above**2).sum(),
        "mean": (sold * mass).sum(),
        "cdf_below": mass[sold < actual].sum(),
        "cdf_at": mass[sold <= actual].sum(),
        "mass": mass[sold == actual].sum(),
    }, cdf


@pytest.mark.parametrize("seed", range(4))
def test_random_forecasts_match_the_definition(seed):
    rng = np.random.default_rng(seed)
    for _ in range(150):
        mean = 10 ** rng.uniform(-4, 4)
        size = max(10 ** rng.uniform(-2, rng.choice([2, 15])), mean / 500)
        zero_prob = rng.choice([0, rng.random()])
        spread = math.sqrt(mean + mean**2 / size)
        actual = max(round(mean + 2 * spread * rng.normal()), 0) + rng.choice([0, 0, 0, 0.3])
        stock = actual + rng.choice([math.inf, math.inf, 0, 1, 2.5, round(spread)])
        expected, cdf = by_definition(mean, size, zero_prob, actual, stock)
        forecast = NegativeBinomial(mean, size, zero_prob)
        scores, case = forecast.score(actual, stock), (mean, size, zero_prob, actual, stock)
        assert scores.median == expected["median"], case
        assert scores.rps == close(float(expected["rps"])), case
        for name in ("mean", "cdf_below", "cdf_at"):
            assert getattr(scores, name) == pytest.approx(float(expected[name]), rel=1e-9, abs=1e-11), case
        if actual == int(actual):
            assert scores.cross_entropy == pytest.approx(-float(np.log(expected["mass"])), rel=1e-9), case
        levels = np.array([0.9, 0.001, 0.25, 0.999])
        values, reached = forecast.quantile_and_cdf(levels)
        np.testing.assert_array_equal(values, np.searchsorted(cdf, levels), err_msg=str(case))
        np.testing.assert_allclose(reached, cdf[values.astype(int)].astype(float), rtol=1e-9)


@pytest.mark.parametrize("mean", [1e4, 1e7])
@pytest.mark.parametrize("size", [0.01, 0.5, 1, 2.5, 3, 40])
def test_very_wide_forecasts_match_the_closed_form(mean, size):
    with mpmath.workdps(40):
        m, r = mpmath.mpf(mean), mpmath.mpf(size)
        variance, p = m + m * m / r, r / (r + m)
        spread = variance * mpmath.hyp2f1(r + 1, 0.5, 2, -4 * variance / r)
        for y in (0, 17, int(mean), int(mean * 9)):
            cdf = mpmath.betainc(r, y + 1, 0, p, regularized=True)
            shifted = mpmath.betainc(r + 1, y, 0, p, regularized=True) if y else 0
            rps = y * (2 * cdf - 1) - m * (2 * shifted - 1) - spread
            assert NegativeBinomial(mean, size).score(y).rps == close(float(rps))
    levels = [0.01, 0.5, 0.95]
    expected = stats.nbinom.ppf(levels, size, size / (size + mean))
    np.testing.assert_array_equal(NegativeBinomial(mean, size).quantile(levels), expected)


def test_poisson_medians_over_all_means():
    means = 10 ** np.random.default_rng(0).uniform(-9, 7, 20_000)
    np.testing.assert_array_equal(Poisson(means).score(0).median, stats.poisson.median(means))


def test_extreme_arguments_give_finite_scores():
    grid = np.meshgrid([1e-300, 1e-9, 1, 1e7, 1e15], [1e-12, 0.01, 1, 1e15, 1e300], [0, 0.5], [0, 1, 1e15])
    forecast = NegativeBinomial(*grid[:3])
    scores = forecast.score(grid[3])
    assert scores.rps.shape == grid[0].shape
    assert np.isfinite([scores.rps, scores.cross_entropy, scores.median]).all()
    assert np.isfinite(forecast.quantile([0, 0.05, 0.95])).all()


def test_stock_cuts_off_an_endless_tail():
    survival = stats.nbinom.sf(np.arange(5), 1e-10, 1e-10 / (1e-10 + 2))
    assert NegativeBinomial(2, 1e-10).score(0, stock=5).rps == close(survival @ survival, rel=1e-5)


@pytest.mark.parametrize("seed", range(40))
def test_a_wide_forecast_under_stock_equals_its_sum_of_squares(seed):
    rng = np.random.default_rng(seed)
    mean, size = 10 ** rng.uniform(2.5, 5.5), 10 ** rng.uniform(-1.5, 4) if seed % 4 else math.inf
    demand = stats.poisson(mean) if size == math.inf else stats.nbinom(size, size / (size + mean))
    zero_prob, fraction = rng.choice([0, 0.3]), rng.choice([0, 0.4])
    stock = min(demand.ppf(rng.choice([1e-6, 0.2, 0.6, 0.99, 0.9999])), 5e5) + fraction
    counts = np.arange(math.ceil(stock))
    cdf, above = zero_prob + (1 - zero_prob) * demand.cdf(counts), (1 - zero_prob) * demand.sf(counts)
    for actual in (0, min(demand.ppf(0.1) + fraction, stock), max(stock - 300, 0), stock):
        before, width = np.clip(actual - counts, 0, 1), np.clip(stock - counts, 0, 1)
        expected = before @ cdf**2 + (width - before) @ above**2
        assert NegativeBinomial(mean, size, zero_prob).score(actual, stock).rps == close(expected)


def test_stock_on_a_vast_geometric_forecast():
    mean, stock = 1e12, 2e12
    log_ratio = -math.log1p(1 / mean)
    expected = math.exp(2 * log_ratio) * math.expm1(2 * stock * log_ratio) / math.expm1(2 * log_ratio)
    assert NegativeBinomial(mean, 1).score(0, stock).rps == close(expected)


def test_mae_is_coarse_where_rps_is_not():
    scores = Poisson([8.7, 9.3, 9.6]).score(9)
    assert scores.median.tolist() == [9, 9, 9]
    assert len(set(scores.rps)) == 3


def test_mae_cannot_tell_a_slow_mover_from_nothing():
    sales = np.random.default_rng(1).poisson(0.6, 50_000)
    good, zero = Poisson(0.6).score(sales), Point(0).score(sales)
    assert good.absolute_error.mean() == zero.absolute_error.mean()
    assert good.rps.mean() < 0.7 * zero.rps.mean()
    assert Poisson([math.log(2) - 1e-9, math.log(2) + 1e-9]).score(0).median.tolist() == [0, 1]


def test_rps_is_lowest_at_the_true_mean():
    counts = np.arange(40)
    chance = stats.poisson.pmf(counts, 0.8)
    expected = {mean: Poisson(mean).score(counts).rps @ chance for mean in (0.4, 0.75, 0.8, 0.85)}
    assert min(expected, key=expected.get) == 0.8


def test_best_attainable_relative_mrps_falls_with_the_rate():
    assert best_attainable([0.1, 1, 10, 100]).relative_mrps == close([0.91, 0.52, 0.18, 0.056], rel=0.02)
    assert np.isnan(best_attainable(0).relative_mae)


@pytest.mark.parametrize("rate", [1e-6, 0.3, 2, 77.7, 299, 301, 5000])
def test_best_attainable_is_the_expected_score(rate):
    counts = np.arange(7000)
    truth, best = stats.poisson(rate), best_attainable(rate)
    assert best.mae == close(np.abs(counts - truth.median()) @ truth.pmf(counts))
    assert best.mrps == close(truth.cdf(counts) @ truth.sf(counts))
    assert best.cross_entropy == close(-truth.logpmf(counts) @ truth.pmf(counts))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Poisson([1, -1]), "mean must be .* entry 1"),
        (lambda: Poisson(math.nan), "mean"),
        (lambda: Poisson("many"), "mean must be numbers"),
        (lambda: Poisson(1, zero_prob=1.5), "zero_prob"),
        (lambda: NegativeBinomial(1, 0), "size"),
        (lambda: Poisson(1).score(-1), "actual"),
        (lambda: Poisson(1).score(3, stock=2), "at most the stock"),
        (lambda: Poisson([1, 2]).score([[1], [2]]), "Shapes differ"),
        (lambda: Poisson([1]).score([1, 2]), "Shapes differ"),
        (lambda: Poisson(1).quantile(50), "levels"),
    ],
)
def test_invalid_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
