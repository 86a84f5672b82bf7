"""The list of published reports."""

import math
from typing import Any

from ..metrics.catalog import built_in
from .charts import geometry as charts
from .rendering import render
from .summary.verdicts import Verdict
from .text import notes, wording

Record = dict[str, Any]


def index_entry(summary: Record) -> Record:
    """What the index needs of a report. It is kept beside the report, so later releases must read it."""
    overall = [row for row in summary["scores"] if row["segment"] == "all"]
    return {
        "window": summary["window"],
        "verdict": {key: summary["verdicts"][0][key] for key in ("leader", "decided", "runner_up", "basis")},
        "relative_mrps": {row["model"]: row["relative_mrps"] for row in overall},
        "bias": {row["model"]: row["bias"] for row in overall},
        "warnings": notes.warnings(summary),
        "failed_gates": sum(gate["status"] == "failed" for gate in summary["gates"]),
    }


def render_index(entries: list[Record], latest: Record | None, title: str) -> str:
    """`entries` come newest first."""
    # Windows of other lengths, or other sets of models, would make the lines jump.
    usual = [entry for entry in entries if entry["usual"]]
    # For each model and end of a window, the newest report speaks.
    points: dict[tuple[str, str | int], Record] = {}
    for entry in usual or entries:
        end = entry["window"]["to"]
        if latest and end is not None and entry["window"]["period"] == latest["window"]["period"]:
            for model, score in entry["relative_mrps"].items():
                point = {"model": model, "date": end, "relative_mrps": score, "bias": entry["bias"][model]}
                points.setdefault((model, end), point)
    rows = sorted(points.values(), key=lambda row: charts.position(row["date"]))
    ranking = list(dict.fromkeys([*(latest["relative_mrps"] if latest else ()), *(row["model"] for row in rows)]))
    colours = charts.colour_classes(ranking)
    trends = [
        charts.trend_chart(
            title,
            [(row["model"], row["date"], math.nan if row[metric] is None else float(row[metric])) for row in rows],
            built_in()[metric],
            colours,
        )
        for title, metric in (("Relative MRPS", "relative_mrps"), ("Bias", "bias"))
    ]
    return render(
        "index.html",
        title=title,
        entries=entries,
        latest=latest,
        colours=colours,
        trends=[chart for chart in trends if chart],
        headline=lambda verdict: wording.headline(Verdict.model_construct(**verdict)),
    )
