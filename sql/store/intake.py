"""Takes a source into the archive. The files are written here, but count only once a run commits them."""

import datetime
from dataclasses import dataclass, replace

from ..calendar.periods import Moment
from ..reading.inputs import Reading
from ..specs import Inputs
from ..survey.chronology import holds_nothing
from ..survey.series_ids import number_series
from .archive import Archive, Feed, KeptTable, Side
from .day_files import DayWriter
from .kept import KeptFiles, days_in
from .meanings import Match, Sent, find_table, meaning_of, settings_digest
from .merging import Merged, merge, unlike
from .remarks import cut_short, kept_beyond, kept_of_series, set_aside
from .ticks import as_dates
from .trimming import trimmed
from .versions import dated_version

_ALL_OVER = '{} has only periods that are over, and with origin = "seen" those are not forecasts.'


@dataclass(frozen=True, kw_only=True)
class Terms:
    """What a run says about its intake, beyond the inputs."""

    keep: str | None = None
    as_of: Moment | None = None
    shows_all_dates: bool = True


@dataclass(frozen=True, kw_only=True)
class Intake:
    archive: Archive
    has_news: bool = False
    empty: str | None = None
    """Which side of the source had no rows."""
    remarks: tuple[str, ...] = ()
    keeps_more: bool = False
    """Whether the archive has forecasts that the source lacks."""


def take_in(writer: DayWriter, archive: Archive, reading: Reading, inputs: Inputs, terms: Terms) -> Intake | None:
    """None if the source was read in part, and what was read does more than add to what is kept."""
    files, overwritten = writer.files, inputs.forecasts.origin == "seen"
    sides = _sides(files, reading, inputs)
    tables = archive.tables
    if terms.keep != archive.keep:
        tables = [table.model_copy(update={"floor": None}) for table in tables]
    matches = {
        side: find_table(files, tables, sent, overwritten=overwritten and side == "forecasts")
        for side, sent in sides.items()
    }
    has_new_lines = archive.feeds and not reading.sources.signatures.get("actuals", set()) <= {*archive.feeds[0].taken}
    if any(
        sent.is_partial and not _only_adds(matches[side], may_repeat=not (sent.are_lines and has_new_lines))
        for side, sent in sides.items()
    ):
        return None
    wanted: tuple[Side, ...] = ("actuals", "forecasts") if terms.shows_all_dates else ("actuals",)
    empty = [side for side in wanted if not len(matches[side].shown) and not sides[side].is_partial]

    merged: dict[Side, Merged] = {}
    remarks: list[str] = []
    for side, sent in sides.items():
        match = matches[side]
        if side == "forecasts" and overwritten:
            actuals = as_dates(merged["actuals"].census, merged["actuals"].table.relation.types)
            version = dated_version(files, match, reading, inputs, actuals, terms.as_of)
            match = version or replace(match, shown=match.shown[:0])
            remarks += [] if version else [_ALL_OVER.format(sent.rows.label)]
        elif side == "series" and _restates_series(files, match):
            match = replace(match, table=match.table.model_copy(update={"restated": writer.revision}))
        merged[side] = merge(writer, sent, _above_floor(match))
    has_news = any(each.has_news for side, each in merged.items() if side != "series")
    if has_news and archive.feeds and not any(sent.is_partial for sent in sides.values()):
        # Among the kept rows, an export that spells its ids otherwise would pass for new series.
        number_series(files.session, replace(reading, series=None))
    reading.sources.check_unchanged()

    used = {side: each.table for side, each in merged.items()}
    feed = _feed(reading, inputs, used, archive, sides["forecasts"].is_partial)
    ids = {table.id for table in used.values()}
    changed = Archive(
        revision=archive.revision,
        tables=[*used.values(), *(table for table in tables if table.id not in ids)],
        feeds=[feed, *(other for other in archive.feeds if other.settings != feed.settings)],
        keep=terms.keep,
    )
    if terms.keep:
        changed = trimmed(changed, terms.keep, merged, datetime.date.today())
    remarks += [*set_aside(archive, used), *(line for side in used for line in cut_short(used[side], matches[side]))]
    if not (sides["actuals"].is_partial or sides["actuals"].in_forecasts):
        remarks += kept_of_series(merged["actuals"], matches["actuals"].shown)
    beyond = kept_beyond(merged["forecasts"], _above_floor(matches["forecasts"]).shown)
    shows_all = terms.shows_all_dates and not sides["forecasts"].is_partial
    remarks += beyond if shows_all and not overwritten else []
    return Intake(
        archive=archive if changed == archive else changed.model_copy(update={"revision": writer.revision}),
        has_news=has_news,
        empty=" ".join(holds_nothing(sides[side].rows.label, side) for side in empty) or None,
        remarks=tuple(remarks),
        keeps_more=shows_all and bool(beyond),
    )


def _sides(files: KeptFiles, reading: Reading, inputs: Inputs) -> dict[Side, Sent]:
    """The forecasts come last, as the actuals may be needed to date them."""
    passed_over, sides = reading.sources.passed_over, []
    target = {"target": reading.target} if reading.target else {}
    if series := reading.series:
        types = {name: kind for name, kind in series.types.items() if name != "unmade"}
        name = files.session.define("store/undated", relation=series.name, columns=types)
        rows = replace(series, name=name, types=types | {"date": "BIGINT"}, dated=False)
        sides.append(Sent(side="series", rows=rows, meaning=meaning_of(inputs, "series")))
    outcomes: tuple[Side, ...] = ("actuals", "stock")
    for side in outcomes:
        if side in reading.outcomes:
            in_forecasts = reading.actuals_are_embedded if side == "actuals" else not inputs.stock
            sent = Sent(
                side=side,
                rows=reading.outcomes[side],
                meaning=meaning_of(inputs, side, in_forecasts) | target,
                in_forecasts=in_forecasts,
                are_lines=side == "actuals" and inputs.actuals.transactions,
                may_hold_stock=side == "stock" or not reading.stock,
                is_partial=bool(passed_over.get("forecasts" if in_forecasts else side)),
            )
            sides.append(sent)
    forecasts = Sent(
        side="forecasts",
        rows=reading.forecasts,
        meaning=meaning_of(inputs, "forecasts") | target,
        level_sets=reading.level_sets,
        is_partial=bool(passed_over.get("forecasts")),
    )
    return {sent.side: sent for sent in (*sides, forecasts)}


def _above_floor(match: Match) -> Match:
    if match.table.floor is None:
        return match
    return replace(match, shown=match.shown.filter(days_in(match.table, match.shown) >= match.table.floor))


def _only_adds(match: Match, *, may_repeat: bool) -> bool:
    """Rows on a kept date may share it with a file that was not read. Only sales lines count again if they repeat."""
    news = unlike(match.shown, match.kept) if may_repeat else match.shown
    return bool(match.table.days) and len(news) == len(unlike(match.shown, match.kept, ()))


def _restates_series(files: KeptFiles, match: Match) -> bool:
    if not match.table.days or not len(unlike(match.shown, match.kept)) or files.damaged_days(match.table):
        return False
    parts = {"source": match.rows.name, "kept": files.rows(match.table).name, "columns": match.rows.types}
    return bool(files.session.rows("store/differs", key="series_id", **parts)[0]["differs"])


def _feed(reading: Reading, inputs: Inputs, tables: dict[Side, KeptTable], archive: Archive, partial: bool) -> Feed:
    notes, signatures = list(reading.notes), reading.sources.signatures
    if partial:
        known = {(note.kind, note.model, note.what) for note in archive.feeds[0].notes}
        notes = archive.feeds[0].notes + [note for note in notes if (note.kind, note.model, note.what) not in known]
    ids, last = {side: table.id for side, table in tables.items()}, archive.feed(settings_digest(inputs))
    # One export without its column of stock does not take the stock from all other dates.
    if last and last.stock_is_embedded and last.settings == settings_digest(inputs) and "stock" not in ids:
        ids |= {} if {"stock", "in_stock"} & {*reading.actuals.types} else {"stock": last.tables["stock"]}
    return Feed(
        settings=settings_digest(inputs),
        tables=ids,
        stock_is_embedded="stock" in ids and not inputs.stock,
        actuals_are_embedded=reading.actuals_are_embedded,
        dated_by_end=reading.dated_by_end,
        id_columns=[list(each) for each in reading.id_columns],
        unused_columns=list(reading.unused_columns),
        notes=notes,
        taken=sorted(each for side in ("forecasts", "actuals", "stock") for each in signatures.get(side, ())),
    )
