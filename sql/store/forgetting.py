"""Removes what the user chooses from the store. The files are written here, but count only once committed."""

import secrets
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...metrics.kernels.compiled import Flags, Ints
from ..calendar.periods import Calendar, Moment
from ..calendar.stamps import stamps_of, zone_of_labels
from ..calendar.steps import DAY, HOUR
from ..errors import InputError
from .archive import KeptTable, Side, digest_of
from .changes import days_of_part, without
from .day_files import DayWriter
from .files import StoredFile
from .kept import days_in
from .manifest import Manifest, StoredPart
from .ticks import as_dates


@dataclass(frozen=True, kw_only=True)
class Choice:
    """What is to be forgotten: the rows that meet all that is given."""

    models: Sequence[str] = ()
    series: Sequence[str] = ()
    start: Moment | None = None
    end: Moment | None = None
    side: Side | None = None
    zone: str = "UTC"

    @property
    def has_dates(self) -> bool:
        return self.start is not None or self.end is not None

    def fits(self, dated: bool, integers: bool) -> bool:
        return all(dated and isinstance(end, int) == integers for end in (self.start, self.end) if end is not None)

    def covers(self, side: Side) -> bool:
        return self.side in (None, side) and (side == "forecasts" or not self.models)

    def holds(self, stamps: Ints, integers: bool) -> Flags:
        """For stamps as `stamps_of` gives them."""
        calendar, held = Calendar("integer"), np.ones(stamps.size, np.bool_)
        if not integers:
            calendar, stamps = Calendar("hour"), stamps // HOUR
        if self.start is not None:
            held &= stamps >= calendar.first_dated_from(self.start)
        if self.end is not None:
            held &= stamps <= calendar.last_dated_until(self.end)
        return held


@dataclass
class Forgotten:
    rows: Counter[Side] = field(default_factory=Counter)
    days: dict[Side, set[int]] = field(default_factory=dict)
    inherited: int = 0
    """Scores from format 1."""
    inseparable: int = 0
    """Dates from format 1 that hold a chosen series, which cannot be taken out of their sums."""


def forget_in(writer: DayWriter, manifest: Manifest, choice: Choice, *, really: bool) -> tuple[Manifest, Forgotten]:
    """Unless `really`, it only counts, and the manifest that it gives is not to be committed."""
    gone, archive = Forgotten(), manifest.archive
    kinds = [(table.relation.dated, table.relation.has_integer_periods) for table in archive.tables]
    kinds += [(rules.calendar.grain != "single", not rules.calendar.has_dates) for rules in manifest.rules.values()]
    if not any(choice.fits(*kind) for kind in kinds):
        raise InputError("--from and --to do not fit the store's periods. Give dates, or integers.")
    tables = [_forget_rows(writer, table, choice, gone, really) for table in archive.tables]
    touched = {day for side, days in gone.days.items() if side != "series" for day in days}

    def is_touched(part: StoredPart) -> bool:
        return not touched.isdisjoint(days_of_part(part, manifest.rules[part.rules].calendar))

    feeds = [feed.model_copy(update={"taken": []}) for feed in archive.feeds]
    changes = {
        "archive": archive.model_copy(update={"revision": writer.revision, "tables": tables, "feeds": feeds}),
        "pending": [],
        "checkpoint": None,
        "inherited": {
            part.key: part for part in _forget_inherited(writer.files.folder, manifest, choice, gone, really)
        },
    }
    return without(manifest, is_touched, inherited=False).model_copy(update=changes), gone


def _forget_rows(writer: DayWriter, table: KeptTable, choice: Choice, gone: Forgotten, really: bool) -> KeptTable:
    files, types = writer.files, table.relation.types
    integers = table.relation.has_integer_periods
    if not choice.covers(table.side) or not choice.fits(table.relation.dated, integers):
        return table
    census = files.census(table)
    dated, days = as_dates(census, types), days_in(table, census)
    held = choice.holds(stamps_of(dated["date"], zone_of_labels(dated["date"], choice.zone)), integers)
    if choice.models:
        held &= np.isin(census["model"], choice.models)
    parts = {"dates": files.session.register(dated.filter(held)), "models": choice.models, "series": choice.series}

    def chosen(days: set[int], *, rest: bool) -> str:
        return files.session.define(
            "store/chosen", stored=False, relation=files.rows(table, days).name, rest=rest, **parts
        )

    found, whole = census.filter(held), {*days[held].tolist()} - {*days[~held].tolist()}
    if choice.series:
        rows = replace(table.relation, name=chosen({*days[held].tolist()}, rest=False))
        found, whole = files.count(table, rows), set()
    elif not choice.models:
        # A damaged day goes as a whole, since none of it can be read.
        broken = np.array(sorted(files.damaged_days(table)), np.int64)
        whole |= {*broken[choice.holds(broken * (1 if integers else DAY), integers)].tolist()}
    if not (touched := {*days_in(table, found).tolist(), *whole}):
        return table
    gone.rows[table.side] += int(np.sum(found["n"]))
    gone.days.setdefault(table.side, set()).update(touched)
    if not really:
        return table
    table, census = writer.replace_days(table, census, touched, [chosen(touched - whole, rest=True)])
    restated = table.restated if table.side == "forecasts" else writer.revision
    return writer.with_census(table, census).model_copy(update={"restated": restated})


def _forget_inherited(
    folder: Path, manifest: Manifest, choice: Choice, gone: Forgotten, really: bool
) -> list[StoredPart]:
    left, narrowed = [], []
    for part in manifest.inherited.values():
        calendar = manifest.rules[part.rules].calendar
        ends = calendar.stamp(np.array([part.key * calendar.part_length, (part.key + 1) * calendar.part_length - 1]))
        fits = choice.covers("forecasts") and choice.fits(calendar.grain != "single", not calendar.has_dates)
        if not fits or not choice.holds(ends, not calendar.has_dates).all():
            left.append(part)
        elif not choice.models and not choice.series:
            gone.inherited += part.forecasts
        elif choice.series or not (n := _scores_chosen(folder, part, choice)):
            gone.inseparable += bool(choice.series and _scores_chosen(folder, part, choice))
            left.append(part)
        else:
            gone.inherited += n
            if n < part.forecasts:
                narrowed.append(part.model_copy(update={"forecasts": part.forecasts - n}))
    return sorted(left + (_without_models(folder, narrowed, choice.models) if really else []), key=lambda p: p.key)


def _scores_chosen(folder: Path, part: StoredPart, choice: Choice) -> int:
    wanted = [
        (name, "in", list(values))
        for name, values in (("model", choice.models), ("series_id", choice.series))
        if values
    ]
    return sum(
        len(pq.read_table(folder / f.name, columns=["model"], filters=wanted, partitioning=None)) for f in part.scores
    )


def _without_models(folder: Path, parts: list[StoredPart], models: Sequence[str]) -> list[StoredPart]:
    """A model's scores and sums are rows of its own, so they can go without the others being made again."""
    copies: dict[str, StoredFile] = {}

    def copy(file: StoredFile) -> StoredFile:
        if file.name not in copies:
            rows = file.read(folder)
            name = f"{file.name.removesuffix('.parquet')}_{secrets.token_hex(2)}.parquet"
            kept = rows.filter(pc.invert(pc.is_in(rows["model"], pa.array(models))))
            pq.write_table(kept, folder / name, compression="zstd", store_schema=False)
            copies[file.name] = StoredFile.seal(folder, name)
        return copies[file.name]

    return [
        part.model_copy(
            update={
                "fingerprint": digest_of(part.fingerprint, models),
                "scores": list(map(copy, part.scores)),
                "sums": {table: copy(file) for table, file in part.sums.items()},
            }
        )
        for part in parts
    ]
