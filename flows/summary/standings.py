"""The leaderboards, and how models stand against the leader and the baseline."""

import math

from ...metrics.catalog import BEST_ATTAINABLE, METRICS, ratio
from ...metrics.findings import ALL
from ...metrics.kernels.sums import PIT_SUMS
from ...sql.scores.tally import BASELINE
from .field import Field
from .records import Record, records, skill, sums_of, without_noise

KEYS = ("model", "segment")


def ranked(field: Field, rows: list[Record]) -> list[Record]:
    """By segment, then from best to worst. Infinite scores go by their impossible outcomes."""
    segments = [ALL, *field.rules.segments]

    def place(row: Record) -> tuple[int, float, int, str]:
        score = math.inf if math.isnan(row[field.metric]) else without_noise(row[field.metric])
        return (segments.index(row["segment"]), score, row["impossible"] if score == math.inf else 0, row["model"])

    return sorted(rows, key=place)


def leaderboards(field: Field) -> dict[str, list[Record]]:
    """The summary's `scores`, `best_attainable` and `calibration`."""
    table = field.tally.sums("totals", field.common, field.core)
    sums = sums_of(table)
    scores = records(table, KEYS, METRICS)
    finite = ratio(sums["finite_cross_entropy"], sums["finite_n"]).tolist()
    best = {name: formula(sums).tolist() for name, formula in BEST_ATTAINABLE.items()}
    attainable, calibration = {}, {}
    for index, row in enumerate(scores):
        row["finite_cross_entropy"] = finite[index]
        row["actual"] = sums["actual"][index]
        attainable[row["segment"]] = {"segment": row["segment"], **{name: best[name][index] for name in best}}
        pit = [round(sums[name][index] / row["n"], 9) for name in PIT_SUMS]
        calibration[row["model"], row["segment"]] = {key: row[key] for key in KEYS} | {"pit": pit}
    scores = ranked(field, scores)
    return {
        "scores": scores,
        "best_attainable": [attainable[segment] for segment in dict.fromkeys(row["segment"] for row in scores)],
        "calibration": [calibration[row["model"], row["segment"]] for row in scores],
    }


def _against(field: Field, patterns: list[int], models: list[str], reference: str) -> list[Record]:
    if not patterns:
        return []
    rows = records(field.tally.sums("totals", patterns, [*models, reference]), KEYS, METRICS)
    theirs = {row["segment"]: row[field.metric] for row in rows if row["model"] == reference}
    return [
        row | {"reference_score": theirs[row["segment"]], "skill": skill(row[field.metric], theirs[row["segment"]])}
        for row in ranked(field, rows)
        if row["model"] != reference
    ]


def apart_from_leader(field: Field, leader: str) -> list[Record]:
    return [
        row | {"against": leader}
        for model in field.apart
        for row in _against(field, field.made_by(model, leader), [model], leader)
    ]


def over_baseline(field: Field) -> list[Record]:
    """On the common rows for which there is history."""
    return [
        {key: row[key] for key in (*KEYS, "n")}
        | {"score": row[field.metric], "baseline_score": row["reference_score"], "skill": row["skill"]}
        for row in _against(field, field.made_by(*field.core, BASELINE), field.core, BASELINE)
    ]
