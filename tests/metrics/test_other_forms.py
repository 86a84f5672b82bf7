import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from scipy import stats
from scorecast.metrics import NegativeBinomial, Pmf, Point, Poisson, Quantiles, Samples, pinball_loss

HUB_LEVELS = np.r_[0.01, 0.025, np.arange(1, 20) / 20, 0.975, 0.99]


def test_few_samples():
    assert Samples([[0, 0, 1, 3]]).score([1]).rps == approx([1 / 6])
    assert Samples([[0, 0, 1, 3]], exact=True).score([1]).rps == approx([3 / 8])


def test_exact_samples_are_not_smoothed():
    assert Samples([0] * 7 + [1, 1, 2], exact=True).score(0).cross_entropy == approx(0.3566749439)


@pytest.mark.parametrize("form", [Samples, Pmf, lambda row: Quantiles([0.1, 0.2, 0.3, 0.4], row)])
def test_one_row_is_never_broadcast_over_actuals(form):
    with pytest.raises(ValueError, match="Shapes differ"):
        form([0.1, 0.2, 0.3, 0.4]).score([1, 2, 3, 4])


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf, 1e300])
@pytest.mark.parametrize("place", [0, 2])
def test_bad_draws_and_quantiles_are_refused(bad, place):
    row = [1.0, 2.0, 3.0]
    row[place] = bad
    with pytest.raises(ValueError, match="draws must be"):
        Samples([row]).score([1])
    with pytest.raises(ValueError, match="values must be"):
        Quantiles([0.1, 0.5, 0.9], [row])


@pytest.mark.parametrize("scale", [1, 0.37, 100_000])
@pytest.mark.parametrize("stock", [math.inf, 4])
def test_sample_scores_match_all_pairs(scale, stock):
    rng = np.random.default_rng(3)
    draws = rng.poisson(3, (200, 11)) * scale
    sold, actual = np.minimum(draws, stock * scale), np.minimum(rng.poisson(3, 200), stock) * scale
    error = np.abs(sold - actual[:, None]).mean(axis=1)
    pairs = np.abs(sold[:, :, None] - sold[:, None, :]).sum(axis=(1, 2))
    fair, exact = (Samples(draws, exact).score(actual, stock * scale) for exact in (False, True))
    assert fair.rps == approx(error - pairs / (2 * 11 * 10), abs=1e-9)
    assert exact.rps == approx(error - pairs / (2 * 11 * 11))
    assert fair.median == approx(np.median(sold, axis=1))
    assert fair.mean == approx(sold.mean(axis=1))
    levels = [0, 0.1, 0.5, 1]
    assert Samples(draws).quantile(levels) == approx(np.quantile(draws, levels, 1, method="inverted_cdf").T)


@pytest.mark.parametrize("mean", [0.3, 1, 5, 30, 200, 1000])
@pytest.mark.parametrize(("size", "zero_prob"), [(1e12, 0), (5, 0), (0.5, 0), (0.1, 0), (20, 0.4)])
def test_cross_entropy_of_200_draws_is_within_4_percent(mean, size, zero_prob):
    rng = np.random.default_rng(4)
    shape = (4000 if mean > 1 else 20_000, 201)
    counts = rng.poisson(rng.gamma(size, mean / size, shape)) * (rng.random(shape) >= zero_prob)
    estimate = Samples(counts[:, 1:]).score(counts[:, 0]).cross_entropy.mean()
    source = NegativeBinomial(mean, size, zero_prob).score(counts[:, 0]).cross_entropy.mean()
    assert estimate == approx(source, rel=0.04)


@pytest.mark.parametrize("draws", [[0, 0, 0], [7], [0, 3, 90, 91.5, -2], list(range(100, 400))])
def test_smoothed_probabilities_add_up_to_one(draws):
    counts = np.arange(5000)
    scores = Samples(np.tile(draws, (counts.size, 1))).score(counts)
    chance = np.exp(-scores.cross_entropy)
    assert np.isfinite(scores.cross_entropy).all()
    assert chance.sum() == approx(1)
    assert np.exp(-Samples(draws).score(95, stock=95).cross_entropy) == approx(chance[95:].sum())


def test_table_with_gaps_in_any_order():
    table = Pmf({10: 0.1, 0: 0.5, 2: 0.2, 1: 0.2})
    assert table.score(2).rps == approx(0.82)
    assert table.score(2).median == 0
    assert table.score(5).cross_entropy == math.inf


def test_cross_entropy_punishes_what_rps_forgives():
    scores = Pmf(dict.fromkeys(range(990, 1011), 1 / 21)).score(1011)
    assert scores.rps < 0.01 * 1011
    assert scores.cross_entropy == math.inf


@pytest.mark.parametrize("stock", [math.inf, 3])
def test_tables_of_any_length_equal_their_distribution(stock):
    means, lengths = [0, 0.2, 4, 9000], [1, 30, 60, 12_000]
    actual = np.minimum([0, 1, 7, 9100], [stock, stock, stock, math.inf])
    stocks = [stock, stock, stock, 9100]
    tables = Pmf([stats.poisson.pmf(np.arange(n), mean) for mean, n in zip(means, lengths, strict=True)])
    for name, expected in vars(Poisson(means).score(actual, stocks)).items():
        assert getattr(tables.score(actual, stocks), name) == approx(expected, rel=1e-8), name
    assert tables.wis(actual, HUB_LEVELS) == approx(Poisson(means).wis(actual, HUB_LEVELS))


def test_only_rounding_excuses_missing_mass():
    assert Pmf([0.33, 0.33, 0.33]).score(0).cross_entropy == approx(math.log(3))
    for table in ([0.5, 0.49], [0.5, 0.4], [1.2, -0.2], [math.nan, 1], [0.501234, 0.50345]):
        with pytest.raises(ValueError, match="add up to 1"):
            Pmf(table)


def test_quantile_cases():
    assert Quantiles([0, 0.5, 1], [1, 2, 6]).wis(3) == approx(1 / 3)
    crossed = Quantiles([0.25, 0.5, 0.75], [5, 4, 2])
    assert (crossed.wis(4), crossed.crossed, crossed.score(4).median) == (approx(1.5), True, 4)
    assert pinball_loss(level=0.9, value=6, actual=10) == approx(3.6)
    assert Quantiles([1 - 0.9, np.float32(0.975)], [1, 2]).levels.tolist() == [0.1, 0.975]
    assert np.isnan(crossed.score(4).cross_entropy)
    assert np.isnan(Quantiles([0.9], [6]).score(4).median)


def test_every_form_has_a_wis():
    assert Point(5).wis(2, [0.1, 0.5, 0.9]) == approx(3)
    # Poisson(2) has the quantiles 0, 2 and infinity, and only the median costs anything.
    assert Poisson(2).wis(5, [0, 0.5, 1]) == approx(2 * 1.5 / 3)


@pytest.mark.parametrize("mean", [1, 1.7, 3, 10, 100, 1000])
@pytest.mark.parametrize("size", [1e9, 5, 0.7])
def test_mrps_from_hub_levels_is_within_3_percent(mean, size):
    truth = stats.nbinom(size, size / (size + mean))
    counts = np.arange(truth.isf(1e-9))
    quantiles = Quantiles(HUB_LEVELS, np.tile(truth.ppf(HUB_LEVELS), (counts.size, 1)))
    expected = truth.cdf(counts) @ truth.sf(counts)
    assert quantiles.score(counts).rps @ truth.pmf(counts) == approx(expected, rel=0.03)


def test_the_mean_bends_a_lone_interval():
    # From 10% to 90%, with flat ends, the mean is 1 + 0.8 × the knot's value. So that is 2.5, at level 0.7.
    scores = Quantiles([0, 0.1, 0.9, 1], [0, 0, 10, 10], mean=3).score(0)
    assert scores.median == approx(2.5 * 0.4 / 0.6)
    assert scores.rps == approx(2.5 * (0.81 + 0.27 + 0.09) / 3 + 7.5 * (0.09 + 0.03 + 0.01) / 3)
    assert Quantiles([0.1, 0.9], [2, 6], mean=4).score(0).median == approx(4)
    assert Quantiles([0.25, 0.75], [5, 28], mean=20).score(0).median == approx(16.5)


def test_singles_beside_packs_are_not_taken_for_a_long_tail():
    draws = np.repeat([0, 1, 12], [120, 60, 20])
    assert np.exp(-Samples(draws).score(1).cross_entropy) == approx(0.3, rel=0.05)


@pytest.mark.parametrize("column", [pd.Series, pl.Series])
def test_a_frame_s_column_of_lists(column):
    assert Samples(column([[0, 0, 1, 3]] * 2)).score([1, 1]).rps == approx([1 / 6] * 2)


def test_stock_caps_quantiles():
    uniform = Quantiles([0, 0.5, 1], [0, 5, 10], mean=5)
    scores = uniform.score(4, stock=4)
    assert (scores.median, scores.mean, scores.rps) == approx((4, 4 - 4**2 / 20, 4**3 / 300))
    assert uniform.wis(4, stock=4) == 0


def test_float32_keeps_a_tie():
    assert Pmf(np.float32([0.35, 0.15, 0.2, 0.3])).score(0).median == 1
