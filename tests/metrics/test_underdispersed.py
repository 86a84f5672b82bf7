import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scorecast.metrics import Pmf, Poisson
from scorecast.metrics.forms.underdispersed import Underdispersed


@given(st.floats(0.01, 300), st.floats(0, 0.999), st.integers(0, 320))
def test_it_is_a_distribution_with_the_given_moments(mean, share, actual):
    forecast, counts = Underdispersed(mean, share * mean), np.arange(600)
    chances = np.exp(-forecast.score(counts).cross_entropy)
    least = (mean % 1) * (1 - mean % 1)
    moments = [chances.sum(), chances @ counts, chances @ (counts - mean) ** 2]
    assert moments == pytest.approx([1, mean, max(share * mean, least)], rel=1e-6, abs=2e-6)
    assert forecast.score(actual).rps == pytest.approx(((chances.cumsum() - (counts >= actual)) ** 2).sum(), abs=1e-8)
    assert forecast.quantile([0.1, 0.95]).tolist() == Pmf(chances).quantile([0.1, 0.95]).tolist()
    assert np.isfinite(forecast.score(actual).cross_entropy)


def test_it_meets_poisson():
    means, sales = np.array([0.2, 3, 900]), [1, 5, 850]
    near, exact = Underdispersed(means, means * (1 - 1e-6)).score(sales, 900), Poisson(means).score(sales, 900)
    assert near.rps == pytest.approx(exact.rps, rel=1e-4)
    assert near.cross_entropy == pytest.approx(exact.cross_entropy, rel=1e-4)
