"""Chunks are scored side by side."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scorecast.metrics import Poisson
from scorecast.metrics.catalog import Trial


def test_two_trials_can_be_in_their_kernels_at_once():
    both_inside = threading.Barrier(2, timeout=30)

    class Meeting(Poisson):
        def score(self, actual, stock):
            both_inside.wait()
            return super().score(actual, stock)

    def cross_entropy(mean):
        given = {"actual": np.zeros(1), "stock": np.array(np.inf), "sold_out": None}
        return Trial(forecast=Meeting([mean]), levels=[], service_level=0.9, **given).scores.cross_entropy[0]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(cross_entropy, [1.0, 2.0])) == [1.0, 2.0]
