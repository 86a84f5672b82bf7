"""The leaderboard as CSV and as Markdown."""

import csv
import io
import re

from ...metrics.catalog import METRICS
from . import wording
from .figures import Record, score_text, shown_metrics


def _cell(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, list):
        return " ".join(value)
    return f"'{value}" if isinstance(value, str) and re.match(r"\s*[-=+@＝＋－＠]|[\t\r]", value) else value


def scores_csv(scores: list[Record]) -> str:
    text = io.StringIO()
    # Quoting all text also keeps it whole where a spreadsheet splits at semicolons.
    csv.writer(text, lineterminator="\n").writerow(scores[0])
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_cell(value) for value in row.values()] for row in scores)
    return text.getvalue()


def _as_text(text: str) -> str:
    return re.sub(r"[][\\`*_<>|#!~&:@]", lambda mark: f"&#{ord(mark[0])};", " ".join(text.split()))


def leaderboard_markdown(summary: Record, link: str) -> str:
    metrics = shown_metrics(summary)
    lines = [_as_text(wording.verdict_sentence(summary["verdicts"][0])), "", f"[Open the report]({link})", ""]
    for gate in summary["gates"]:
        if gate["status"] == "failed":
            lines += [f"**Gate failed:** {_as_text(wording.gate_sentence(gate))}", ""]
    table = [["Segment", "Model", *(METRICS[name].label for name in metrics)], ["---", "---", *["--:"] * len(metrics)]]
    for row in summary["scores"]:
        table.append([_as_text(row["segment"]), _as_text(row["model"]), *(score_text(row, name) for name in metrics)])
    return "\n".join([*lines, *("| " + " | ".join(row) + " |" for row in table)])
