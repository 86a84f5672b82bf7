"""View models, charts and templates: a summary in, text out."""

from .page import render_report, render_series
from .text.exports import leaderboard_markdown, scores_csv

__all__ = ["leaderboard_markdown", "render_report", "render_series", "scores_csv"]
