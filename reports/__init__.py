"""View models, charts and templates: a summary in, text out."""

from .index import index_entry, render_index
from .page import render_report
from .text.exports import leaderboard_markdown, scores_csv

__all__ = ["index_entry", "leaderboard_markdown", "render_index", "render_report", "scores_csv"]
