"""Removes data from the store, and brings its scores and reports into line."""

from contextlib import closing

from ...sql.errors import InputError
from ...sql.session import Session
from ...sql.store.changes import Overtaken
from ...sql.store.day_files import DayWriter
from ...sql.store.forgetting import Choice, Forgotten, forget_in
from ...sql.store.kept import KeptFiles
from ...sql.store.manifest import Manifest
from ..pipeline import Pipeline
from ..settings import Settings
from ..steps.keep import store_of
from .stored_reports import require_store
from .trend import refresh_trend
from .windows import Request

_ROWS = {"forecasts": "forecast rows", "actuals": "actuals", "stock": "rows of stock", "series": "rows of attributes"}


def forget(settings: Settings, choice: Choice, *, really: bool) -> list[str]:
    """Returns what to tell the user. Unless `really`, nothing changes."""
    if not (choice.models or choice.series or choice.has_dates or choice.side):
        raise InputError("Say what to forget, with --model, --series, --from or --to.")
    require_store(settings)
    gone = _remove(settings, choice, really)
    lines = []
    if gone.inseparable:
        lines.append(
            f"{gone.inseparable:,} dates were scored by an earlier release that kept no inputs. A series cannot be "
            "taken out of those; they go by --model, or whole by --from and --to."
        )
    if not (what := _described(gone)):
        return ["Nothing in the store matches.", *lines]
    returns = "Rows that the source still holds return with the next run: remove them there, or with `where`."
    if not really:
        return [f"This would remove {what}.", *lines, returns, "Nothing was removed. To do it, add --yes."]
    lines = [f"Removed {what}.", *lines, returns, "Reports that were published before stay as they are."]
    # Scores of forgotten rows are not left for readers of the store.
    at_once = settings.model_copy(update={"keep_superseded_minutes": 0})
    try:
        if published := Pipeline(at_once).execute(Request(reads_sources=False)).published:
            lines.append(f"Report: {published.page}")
    except InputError as error:
        lines.append(f"What remains gives no report: {error}")
    refresh_trend(settings)
    return lines


def _remove(settings: Settings, choice: Choice, really: bool) -> Forgotten:
    store = store_of(settings)
    with (
        store.lease(settings.keep_superseded_minutes) as scratch,
        closing(Session(scratch, settings.memory_limit, settings.evaluation.timezone)) as session,
    ):
        base = store.manifest()
        writer = DayWriter(KeptFiles(session, store.folder, store.damaged(base)), scratch, base.archive.revision + 1)
        after, gone = forget_in(writer, base, choice, really=really)

        def replacing(now: Manifest) -> Manifest:
            if (now.archive, now.inherited) != (base.archive, base.inherited):
                raise Overtaken("A run changed the store meanwhile, so nothing was removed. Try again.")
            return after

        if really and _described(gone):
            store.update(replacing)
    return gone


def _described(gone: Forgotten) -> str:
    parts = [
        f"{gone.rows[side]:,} {_ROWS[side]}" + ("" if side == "series" else f" on {len(days):,} dates")
        for side, days in sorted(gone.days.items(), key=lambda item: list(_ROWS).index(item[0]))
    ]
    if gone.inherited:
        parts.append(f"{gone.inherited:,} scores from an earlier release")
    return ", ".join(parts)
