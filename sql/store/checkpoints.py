"""What the old actuals add up to, so that the cost of a run does not follow the length of the history."""

import secrets
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..reading.inputs import Reading
from ..reading.relations import Relation
from ..snapshot.past import CarriedScales, carry_scales
from ..survey.chronology import Chronology
from ..survey.survey import Survey
from .archive import digest_of
from .files import StoredFile
from .kept_inputs import KeptInputs
from .manifest import Checkpoint

_STEP = 16
"""A checkpoint moves on by this many periods at a time. Until then, each run reads that many more."""


class Past:
    """The history of a window, from a checkpoint on where one still holds."""

    def __init__(self, kept: KeptInputs, chronology: Chronology, checkpoint: Checkpoint | None) -> None:
        self._kept, self._chronology = kept, chronology
        holds = checkpoint and checkpoint.actuals == self._digest(checkpoint.through)
        is_whole = checkpoint and not any(file.name in kept.files.damaged for file in checkpoint.files)
        self.checkpoint = checkpoint if holds and is_whole else None

    def _digest(self, through: int) -> str:
        timeline = self._chronology.timeline
        total = timeline.total(timeline.digests, np.array([timeline.first]), np.array([through]))
        return digest_of(self._kept.tables["actuals"].id, timeline.first, total.tolist())

    def _write(self, table: pa.Table, what: str) -> StoredFile:
        folder, name = self._kept.files.folder, f"sums/{secrets.token_hex(8)}-{what}.parquet"
        (folder / name).parent.mkdir(exist_ok=True)
        pq.write_table(table, folder / name, compression="zstd")
        return StoredFile.seal(folder, name)

    def _ids(self, through: int | None = None) -> Relation:
        """The ids of the actuals up to that period, or of all."""
        kept, old = self._kept, self.checkpoint
        table, dates = kept.tables["actuals"], self._chronology.outcome_dates["actuals"]
        if old:
            dates = dates.filter(pc.field("period") > old.through)
        if through is not None:
            dates = dates.filter(pc.field("period") <= through)
        rows, session = kept.files.rows(table, kept.days(table, dates).tolist()), kept.files.session
        name = session.define(
            "store/ids",
            relation=rows.name,
            dates=None if through is None else session.register(dates),
            older=old and session.register(old.ids.read(kept.files.folder)),
        )
        return replace(rows, name=name)

    def naming(self, reading: Reading) -> Reading:
        """A reading that has the same series, and is quicker to list them from."""
        if not self.checkpoint:
            return reading
        stock = None
        if table := self._kept.tables.get("stock"):
            # Its ids serve only to find that they are spelled otherwise, which the newer ones show.
            dates = self._chronology.outcome_dates["stock"].filter(pc.field("period") > self.checkpoint.through)
            stock = self._kept.files.rows(table, self._kept.days(table, dates).tolist())
        return replace(reading, actuals=self._ids(), stock=stock)

    def scales(self, terms: str, history_end: int) -> CarriedScales | None:
        """For origins that see at least to `history_end`. `terms` stands for the rules."""
        old = self.checkpoint
        usable = old and old.terms == terms and old.through <= history_end
        return CarriedScales(old.through, old.scales.read(self._kept.files.folder)) if old and usable else None

    def advance(self, survey: Survey, terms: str, scratch: Path) -> None:
        """Move the checkpoint up to the start of the survey's window."""
        through, old = int(survey.slots.history_end.min()) // _STEP * _STEP, self.checkpoint
        is_short = through - survey.timeline.first < survey.rules.calendar.window
        if is_short or (old and old.terms == terms and old.through == through):
            return
        session = self._kept.files.session
        scales = carry_scales(session, survey, through, self.scales(terms, through), scratch)
        if old and old.through > through:
            self.checkpoint = None
        self.checkpoint = Checkpoint(
            through=through,
            actuals=self._digest(through),
            terms=terms,
            ids=self._write(session.table("survey/ids", relation=self._ids(through).name), "ids"),
            scales=self._write(scales.totals, "scales"),
        )
