"""Sums of forecasts, against convolutions made with SciPy and NumPy."""

from functools import reduce

import numpy as np
import pytest
from scipy import stats
from scorecast.metrics import NegativeBinomial, Pmf, Poisson, Quantiles, Samples
from scorecast.metrics.forms.adding import Method, Parts, add_up
from scorecast.metrics.forms.underdispersed import Underdispersed

TOTALS, DAYS = 40, 5
RNG_SEED = 3


def added(forecast, stock=np.inf, actual=0.0, whole=True):
    """Each total's own forecast, where every DAYS parts make one."""
    rows = np.arange(forecast.shape[0])
    stock, actual = (np.broadcast_to(np.asarray(each, float), rows.shape).copy() for each in (stock, actual))
    whole = np.full(rows.size, whole)
    parts = Parts(built=[(rows, forecast)], total=rows // DAYS, period=rows, stock=stock, actual=actual, whole=whole)
    return list(add_up(parts))


def mean_rps(sums, outcomes):
    total = sum(each.forecast.score(column[each.totals]).rps.sum() for each in sums for column in outcomes.T)
    return total / outcomes.size


def exact(tables, stock=None):
    """The convolutions' MRPS on outcomes spread evenly over each, and those outcomes."""
    losses, outcomes = [], []
    for first in range(0, len(tables), DAYS):
        parts = tables[first : first + DAYS]
        if stock is not None:
            parts = [np.append(part[:cap], part[cap:].sum()) for part, cap in zip(parts, stock[first:], strict=False)]
        cdf = np.cumsum(reduce(np.convolve, [np.trim_zeros(np.where(p > 1e-14, p, 0), "b") for p in parts]))
        outcomes.append(np.searchsorted(cdf, (np.arange(25) + 0.5) / 25))
        losses.append([((cdf - (np.arange(cdf.size) >= y)) ** 2).sum() for y in outcomes[-1]])
    return np.mean(losses), np.array(outcomes, float)


def count_tables(mean, size, zero_prob=0.0, top=2500):
    tables = stats.nbinom.pmf(np.arange(top), size[:, None], (size / (size + mean))[:, None]) * (1 - zero_prob)
    tables[:, 0] += zero_prob
    return tables


def test_poisson_sums_are_poisson():
    mean = np.random.default_rng(RNG_SEED).lognormal(0, 2, TOTALS * DAYS)
    (found,) = added(Poisson(mean))
    assert found.forecast.mean == pytest.approx(mean.reshape(-1, DAYS).sum(axis=1), rel=1e-12)
    assert (found.forecast.size == np.inf).all()


@pytest.mark.parametrize("level", [0.3, 4, 150])
@pytest.mark.parametrize("kind", ["steady", "lumpy", "one lumpy day", "extra zeros", "short of stock"])
def test_counts_are_within_a_percent_of_the_convolution(kind, level):
    rng = np.random.default_rng(RNG_SEED)
    mean = level * rng.lognormal(0, 0.3, TOTALS * DAYS)
    lumpy = np.arange(mean.size) % DAYS == 0 if kind == "one lumpy day" else kind == "lumpy"
    size = np.where(lumpy, 1, 30) * rng.lognormal(0, 0.1, mean.size)
    zero_prob = 0.5 * (kind == "extra zeros")
    stock = np.ceil(mean).astype(int) if kind == "short of stock" else None
    expected, outcomes = exact(count_tables(mean, size, zero_prob), stock)
    sums = added(NegativeBinomial(mean, size, zero_prob), np.inf if stock is None else stock)
    assert mean_rps(sums, outcomes) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(("pack", "tolerance"), [(12, 1e-9), (500, 0.01)])
def test_tables_keep_their_gaps(pack, tolerance):
    chances = np.random.default_rng(RNG_SEED).dirichlet([4, 2, 1], TOTALS * DAYS)
    tables = np.zeros((len(chances), 2 * pack + 1))
    tables[:, ::pack] = chances
    expected, outcomes = exact(tables)
    sparse = Pmf([dict(zip((0, pack, 2 * pack), row, strict=True)) for row in chances])
    for forecast in (Pmf(tables), sparse):
        assert mean_rps(added(forecast), outcomes) == pytest.approx(expected, rel=tolerance)


def test_a_spread_below_poissons_stays_narrow():
    tables = np.tile(stats.binom.pmf(np.arange(41), 40, 0.5), (2 * DAYS, 1))
    expected, outcomes = exact(tables)
    sums = added(Underdispersed(np.full(2 * DAYS, 20.0), 10))
    assert mean_rps(sums, outcomes) == pytest.approx(expected, rel=0.01)


def test_a_surprise_under_stock_is_not_impossible():
    (found,) = added(Poisson(np.full(DAYS, 0.5)), stock=[1, 90, 90, 90, 90], actual=[0, 40, 0, 0, 0])
    chance = stats.poisson.pmf(40, 2) * np.exp(-0.5) + stats.poisson.pmf(39, 2) * (1 - np.exp(-0.5))
    assert found.forecast.score([40]).cross_entropy == pytest.approx(-np.log(chance), rel=0.02)


@pytest.mark.parametrize(("mean", "sd", "whole"), [(40, 9, True), (4000, 300, True), (0.5, 0.01, False)])
def test_quantiles_of_normals_add_up_to_a_normal(mean, sd, whole):
    levels = np.array([0.1, 0.5, 0.9])
    values = np.tile(stats.norm.ppf(levels, mean, sd), (TOTALS * DAYS, 1))
    (found,) = added(Quantiles(levels, values), whole=whole)
    spread = (found.forecast.quantile(0.95).mean() - DAYS * mean) / (sd * np.sqrt(DAYS))
    assert spread == pytest.approx(stats.norm.ppf(0.95), abs=0.04)


def test_a_mean_beside_quantiles_of_zero_is_kept():
    (found,) = added(Quantiles([0.1, 0.5, 0.9], np.zeros((DAYS, 3)), np.full(DAYS, 0.06)))
    assert found.forecast.expected_demand() == pytest.approx([0.3])


def test_paths_are_added_by_draw_within_the_stock_and_sorted_draws_are_not():
    rng = np.random.default_rng(RNG_SEED)
    draws = rng.poisson(rng.gamma(2, 5, 300), (DAYS, 300)).astype(float)
    (paths,) = added(Samples(draws), stock=15)
    assert paths.method == Method.PATHS
    assert np.array_equal(paths.forecast.draws[0], np.minimum(draws, 15).sum(axis=0))

    (shuffled,) = added(Samples(np.sort(draws)))
    assert shuffled.method == Method.SORTED_DRAWS
    assert shuffled.forecast.draws.mean() == pytest.approx(draws.mean() * DAYS)
    assert shuffled.forecast.draws.var() == pytest.approx(draws.var(axis=1).sum(), rel=0.25)
