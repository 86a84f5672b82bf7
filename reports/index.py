"""The list of published reports."""

from .charts import geometry as charts
from .rendering import render
from .text import notes, wording
from .text.figures import Record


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
        charts.trend_chart(title, rows, "date", metric, colours)
        for title, metric in (("Relative MRPS", "relative_mrps"), ("Bias", "bias"))
    ]
    return render(
        "index.html",
        title=title,
        entries=entries,
        latest=latest,
        colours=colours,
        trends=[chart for chart in trends if chart],
        headline=wording.headline,
    )
