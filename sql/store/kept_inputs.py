"""The kept inputs as a `Reading`, so that the store is scored exactly as a source is."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...metrics.caching import cached_property
from ...metrics.kernels.compiled import Ints
from ..calendar.periods import Calendar
from ..errors import InputError, listed
from ..reading.inputs import Reading
from ..session import Sql
from ..sources.reader import SourceReader
from ..specs import Inputs
from ..survey.census import Census
from ..survey.chronology import Chronology, date_census
from .archive import Archive, Feed, KeptTable
from .kept import KeptFiles
from .ticks import as_ticks, calendar_of_days, days_of


class KeptInputs:
    def __init__(self, files: KeptFiles, archive: Archive, feed: Feed, inputs: Inputs) -> None:
        self.files, self.feed, self.inputs = files, feed, inputs
        self.tables = archive.tables_of(feed)
        if not inputs.series:
            self.tables.pop("series", None)
        self.forecasts = self.tables["forecasts"]
        self._all_groups = self.groups = files.dated_census(self.forecasts)
        """Each model, origin and date."""
        if chosen := inputs.evaluation.models:
            # Inherited scores may have a model that the kept inputs lack, so a wrong name is found only later.
            self.groups = self.of_models({name for given in chosen for name in (given, *given.split(","))})
        self.by_date: dict[str, pa.Table] = {
            side: files.dated_census(self.tables[side]) for side in ("actuals", "stock") if side in self.tables
        }
        slices = [name for table in self.tables.values() for name in table.relation.slices]
        if absent := [name for name in inputs.evaluation.slices if f"slice:{name}" not in slices]:
            raise InputError(f"`slices` names {listed(absent)}, which is not in the store yet. Run `scorecast run`.")

    @property
    def models(self) -> list[str]:
        """Chosen or not."""
        models: list[str] = pc.unique(self._all_groups["model"]).to_pylist()
        return models

    @property
    def calendar_of_days(self) -> Calendar:
        return calendar_of_days(self.forecasts.relation.types["date"], self.forecasts.relation.dated)

    @staticmethod
    def days(table: KeptTable, census: pa.Table) -> Ints:
        return days_of(as_ticks(census.select(["date"]))["date"], table.relation.types["date"])

    @cached_property
    def outcomes(self) -> Reading:
        """A reading with all the actuals, and no forecasts."""
        tables, series = self.tables, self.tables.get("series")
        if series:
            types = {name: kind for name, kind in series.relation.types.items() if name != "date"}
            series = series.model_copy(update={"relation": replace(series.relation, types=types)})
        return Reading(
            sources=SourceReader(self.files.session),
            forecasts=self.files.rows(self.forecasts, ()),
            actuals=self.files.rows(tables["actuals"]),
            stock=self.files.rows(tables["stock"]) if "stock" in tables else None,
            series=self.files.rows(series) if series else None,
            actuals_are_embedded=self.feed.actuals_are_embedded,
            level_sets=self.forecasts.level_sets,
            dated_by_end=self.feed.dated_by_end,
            id_columns=self.feed.id_columns,
            unused_columns=self.feed.unused_columns,
            notes=self.feed.notes,
        )

    def reading(self, groups: pa.Table) -> Reading:
        """With the forecasts of these groups: all those of some models, over a range of dates."""
        rows = self.files.rows(self.forecasts, self.days(self.forecasts, groups).tolist())
        span = pc.min_max(groups["date"])
        models = pc.unique(groups["model"])
        name = self.files.session.define(
            "store/narrowed",
            relation=rows.name,
            first=span["min"].cast(pa.string()).as_py(),
            last=span["max"].cast(pa.string()).as_py(),
            date_type=Sql(rows.types["date"]),
            models=models.to_pylist() if len(self._others(groups, models)) else None,
        )
        return replace(self.outcomes, forecasts=replace(rows, name=name))

    def _others(self, groups: pa.Table, models: pa.Array) -> pa.Table:
        return self._all_groups.filter(pc.field("date").isin(groups["date"]) & ~pc.field("model").isin(models))

    def of_models(self, models: set[str]) -> pa.Table:
        return self.groups.filter(pc.is_in(self.groups["model"], pa.array(models, self.groups["model"].type)))

    def chronology(self, models: set[str]) -> Chronology:
        """As the dates of these models' forecasts, and of all the actuals, show it."""
        return date_census(self.outcomes, self.inputs, Census(self.of_models(models), self.by_date))

    def revisions(self, chronology: Chronology, keys: Ints) -> Ints:
        """For each of these parts, the last revision that changed its forecasts, or any actuals up to its end."""
        length = chronology.calendar.part_length
        found = np.full(keys.size, max(table.restated for table in self.tables.values()))
        for side, table in self.tables.items():
            if side == "series" or not table.days:
                continue
            census = self.groups if side == "forecasts" else chronology.outcome_dates[side]
            periods = chronology.periods_of(census) if side == "forecasts" else census["period"].to_numpy()
            days = np.array(sorted(table.days))
            revisions = np.array([table.days[day].revision for day in days.tolist()])
            places = np.searchsorted(keys, periods // length)
            latest = np.zeros(keys.size + 1, np.int64)
            np.maximum.at(latest, places, revisions[np.searchsorted(days, self.days(table, census))])
            found = np.maximum(found, (latest if side == "forecasts" else np.maximum.accumulate(latest))[:-1])
        return found
