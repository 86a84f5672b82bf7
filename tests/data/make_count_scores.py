"""Works out the scores in count_scores.csv from their definitions, at 50 digits, for the forecasts that it lists.

To add a forecast, add its first four cells and run: python tests/data/make_count_scores.py
"""

import csv
from pathlib import Path

import mpmath

PATH = Path(__file__).with_name("count_scores.csv")
GIVEN = ("mean", "size", "zero_prob", "actual")


@mpmath.workdps(50)
def scores(mean, size, zero_prob, actual):
    """The median, RPS and cross-entropy, from the cells' text. An empty `size` is Poisson."""
    mean, zero_prob, actual = map(mpmath.mpf, (mean, zero_prob, actual))
    size = mpmath.mpf(size) if size else None

    def count_part(k):
        if size is None:
            return (1 - zero_prob) * mpmath.exp(-mean) * mean**k / mpmath.factorial(k)
        ways = mpmath.binomial(size + k - 1, k)
        return (1 - zero_prob) * ways * (size / (size + mean)) ** size * (mean / (size + mean)) ** k

    # Fifteen standard deviations below the mean, F is under 1e-48.
    count = max(int(mean - 15 * mpmath.sqrt(mean + (mean**2 / size if size else 0))), 0)
    mass, cdf, median = count_part(count), zero_prob, 0 if zero_prob >= 0.5 else None
    rps = min(actual, count) * cdf**2 + max(count - actual, 0) * (1 - cdf) ** 2
    while 1 - cdf > 1e-25:
        cdf += mass
        median = count if median is None and cdf >= 0.5 else median
        below = min(max(actual - count, 0), 1)
        rps += below * cdf**2 + (1 - below) * (1 - cdf) ** 2
        mass *= (mean if size is None else (size + count) * mean / (size + mean)) / (count + 1)
        count += 1
    rps += max(actual - count, 0)
    chance = count_part(actual) + zero_prob * (actual == 0)
    cross_entropy = mpmath.nstr(-mpmath.log(chance), 17) if mpmath.isint(actual) else ""
    return {"median": str(median), "rps": mpmath.nstr(rps, 17), "cross_entropy": cross_entropy}


def read():
    with PATH.open() as file:
        return list(csv.DictReader(file))


if __name__ == "__main__":
    rows = [row | scores(*(row[name] for name in GIVEN)) for row in read()]
    with PATH.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
