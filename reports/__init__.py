"""View models, charts and templates: a summary in, text out."""

from .page import render_report
from .text.exports import leaderboard_markdown, scores_csv

__all__ = ["leaderboard_markdown", "render_report", "scores_csv"]
