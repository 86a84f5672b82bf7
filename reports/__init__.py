"""View models, charts and templates: a summary in, text out."""

from .page import render_report, render_series
from .text.exports import scores_csv

__all__ = ["render_report", "render_series", "scores_csv"]
