"""`scorecast.metrics` beside scoringrules, scipy.stats, NumPy and utilsforecast."""

import warnings
from functools import partial

import numpy as np
import polars as pl
import scoringrules as sr
from scipy import stats
from scorecast.metrics import NegativeBinomial, Pmf, Poisson, Quantiles, Samples
from timing import best_seconds, check_same, heading, row
from utilsforecast.evaluation import evaluate
from utilsforecast.losses import mqloss


def three(forecast, actual):
    scores = forecast.score(actual)
    return scores.median, scores.rps, scores.cross_entropy


def race(work, rows, ours, peer, repeats=3):
    for own, theirs in zip(ours(), peer(), strict=False):
        check_same(own, theirs)
    row(work, best_seconds(ours, repeats) / rows * 1e9, best_seconds(peer, repeats) / rows * 1e9)


def parametric(name, mean, rng, repeats=3):
    size = rng.lognormal(np.log(4), 0.8, mean.size)
    p = size / (size + mean)
    y, z = rng.poisson(mean).astype(float), rng.negative_binomial(size, p).astype(float)
    race(
        f"Poisson, {name}",
        mean.size,
        lambda: three(Poisson(mean), y),
        lambda: (stats.poisson.ppf(0.5, mean), sr.crps_poisson(y, mean), -stats.poisson.logpmf(y, mean)),
        repeats,
    )
    race(
        f"Negative binomial, {name}",
        mean.size,
        lambda: three(NegativeBinomial(mean, size), z),
        lambda: (stats.nbinom.ppf(0.5, size, p), sr.crps_negbinom(z, size, p), -stats.nbinom.logpmf(z, size, p)),
        repeats,
    )


def samples(name, mean, rng):
    draws = rng.poisson(mean[:, None], (mean.size, 200)).astype(float)
    y = rng.poisson(mean).astype(float)
    race(
        f"200 draws, {name}",
        mean.size,
        lambda: three(Samples(draws), y),
        lambda: (np.quantile(draws, 0.5, axis=1, method="lower"), sr.crps_ensemble(y, draws, estimator="pwm")),
    )


def tables(name, mean, rng, length):
    table = stats.poisson.pmf(np.arange(length), mean[:, None])
    y = rng.poisson(mean)

    def by_hand():
        cdf = table.cumsum(axis=1)
        rps = ((cdf - (np.arange(length) >= y[:, None])) ** 2).sum(axis=1)
        # As Scorecast does, so that float32 probabilities keep their ties.
        return (cdf < 0.5 * (1 - 1e-7)).sum(axis=1), rps, -np.log(table[np.arange(y.size), y])

    race(f"Tables of {length}, {name}", mean.size, lambda: three(Pmf(table), y), by_hand)


def nixtla_frame(rows, rng):
    mean = rng.lognormal(np.log(3), 1, rows)
    names = {0.05: "lo-90", 0.1: "lo-80", 0.25: "lo-50", 0.75: "hi-50", 0.9: "hi-80", 0.95: "hi-90"}
    columns = {f"m-{name}": mean + stats.norm.ppf(level) * np.sqrt(mean) for level, name in names.items()}
    index = np.arange(rows)
    frame = pl.DataFrame({"unique_id": index // 100, "ds": index % 100, "y": rng.poisson(mean), "m": mean, **columns})
    return frame, list(names), list(columns)


def peer_wis(frame):
    return 2 * evaluate(frame, [mqloss], models=["m"], level=[50, 80, 90], agg_fn="mean")["m"][0]


def quantiles(rows, rng):
    frame, levels, columns = nixtla_frame(rows, rng)
    race(
        f"`wis` of a polars frame, {rows:,} rows",
        rows,
        lambda: [Quantiles(levels, frame.select(columns).to_numpy()).wis(frame["y"].to_numpy()).mean()],
        lambda: [peer_wis(frame)],
    )


def main(scale=1.0):
    warnings.simplefilter("ignore", RuntimeWarning)
    rng = np.random.default_rng()
    retail = partial(rng.lognormal, np.log(0.6), 1.5)
    rows = int(1_000_000 * scale)
    heading("Kernels", "ns a forecast")
    parametric("retail means", retail(rows), rng)
    parametric("means 10 to 30,000", np.exp(rng.uniform(np.log(10), np.log(30_000), rows // 2)), rng)
    parametric("100 retail means", retail(100), rng, repeats=50)
    samples("retail means", retail(rows // 5), rng)
    samples("means 10 to 1,000", np.exp(rng.uniform(np.log(10), np.log(1000), rows // 5)), rng)
    tables("slow movers", rng.uniform(0.05, 2, rows), rng, 30)
    tables("fast movers", rng.uniform(100, 700, rows // 20), rng, 1000)
    quantiles(10 * rows, rng)
