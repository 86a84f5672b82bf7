"""The leaderboard as CSV and as Markdown."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

from ..summary import Summary
from . import verdicts
from .figures import score_text, shown_metrics

FORMULA_START = r"\s*[-=+@＝＋－＠]|[\t\r]"
"""What a spreadsheet would run rather than show."""


def _cell(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, list):
        return " ".join(value)
    return f"'{value}" if isinstance(value, str) and re.match(FORMULA_START, value) else value


def scores_csv(scores: Sequence[Mapping[str, object]]) -> str:
    """From the rows as summary.json has them, so that the two files agree."""
    text = io.StringIO()
    # Quoting all text also keeps it whole where a spreadsheet splits at semicolons.
    csv.writer(text, lineterminator="\n").writerow(scores[0])
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_cell(value) for value in row.values()] for row in scores)
    return text.getvalue()


def markdown_text(text: str) -> str:
    return re.sub(r"[][\\`*_<>|#!~&:@]", lambda mark: f"&#{ord(mark[0])};", " ".join(text.split()))


def leaderboard_markdown(summary: Summary, link: str | None = None) -> str:
    metrics = shown_metrics(summary)
    lines = [markdown_text(verdicts.verdict_sentence(summary.verdicts[0], summary)), ""]
    if link:
        lines += [f"[Open the report]({link})", ""]
    for gate in summary.gates:
        if gate.status == "failed":
            lines += [f"**Gate failed:** {markdown_text(verdicts.gate_sentence(gate, summary))}", ""]
    table = [
        ["Segment", "Model", *(markdown_text(metric.label) for metric in metrics)],
        ["---", "---", *["--:"] * len(metrics)],
    ]
    for row in summary.scores:
        table.append(
            [markdown_text(row.segment), markdown_text(row.model), *(score_text(row, metric) for metric in metrics)]
        )
    return "\n".join([*lines, *("| " + " | ".join(row) + " |" for row in table)])
