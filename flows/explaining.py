"""The page of one series."""

from ..reports import render_series
from .comparison import scored
from .record.stored_reports import has_store, stored_scores
from .settings import Settings
from .steps.summarise import summary_of
from .summary.exploring import explore


def series_page(settings: Settings, series_id: str) -> str:
    """From the store if there is one, and else from the sources. Raises `InputError` for an unknown id."""
    plain = settings.model_copy(update={"gates": [], "totals": []})
    with stored_scores(plain) if has_store(plain) else scored(plain) as opened:
        summary, comparison = summary_of(opened[0], opened[1], plain)
        return render_series(summary, explore(comparison, summary, only=series_id), settings.report.title)
