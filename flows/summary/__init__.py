"""From sums to the summary. `compare`, `run`, `backfill` and `report` all end here."""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict
from importlib.metadata import version
from pathlib import PurePath

from ...metrics.findings import Note
from ...sql.layouts.spec import TableSpec
from ...sql.rules import Rules
from ...sql.scores.tally import Tally
from ..result import Result
from ..settings import Settings
from . import data_quality, refusals, standings, verdicts
from .breakdowns import breakdowns
from .field import Field, read_counts, settle_field
from .gates import check_gate
from .records import Record, jsonable
from .spotlight import TraceReader, spotlight

FORMAT = 1


def summarise(
    tally: Tally,
    rules: Rules,
    settings: Settings,
    *,
    notes: list[Note],
    fingerprints: Iterable[str],
    read_traces: TraceReader,
    window: int,
    models: list[str] | None = None,
) -> Result:
    """`window` is the length in periods that a gate compares with the one before."""
    counts = read_counts(tally, models)
    refusals.refuse_if_misleading(counts, rules, notes)
    field = settle_field(tally, rules, counts, settings.evaluation.rank_by)
    boards = standings.leaderboards(field)
    refusals.refuse_longer_periods(boards["scores"], notes)
    contests = verdicts.contests(field, boards["scores"])
    order = list(dict.fromkeys(row["model"] for row in boards["scores"]))
    apart = standings.apart_from_leader(field, order[0])
    described = data_quality.describe_models(field, boards["scores"] + apart)
    estimated = {model["model"]: model["estimated"] for model in described}
    for row in boards["scores"] + apart:
        row["estimated"] = estimated[row["model"]]
    compared = dict.fromkeys(field.core, field.size(field.common))
    compared |= {model: field.size(field.made_by(model, order[0])) for model in field.apart}
    lists, traces = spotlight(field, order + field.apart, read_traces)
    calendar = rules.calendar
    summary = {
        "format": FORMAT,
        "scores": boards.pop("scores"),
        "verdicts": [verdicts.verdict(segment, contest) for segment, contest in contests.items()],
        "rows": data_quality.row_counts(field, compared),
        "window": {"period": calendar.grain, "from": calendar.name(field.oldest), "to": calendar.name(field.newest)},
        "gates": [check_gate(gate, field, contests, window, bool(models)) for gate in settings.gates],
        "models": described,
        "notes": data_quality.data_notes(field, notes),
        "sales": data_quality.sales_coverage(field),
        "apart": apart,
        "baseline": standings.over_baseline(field),
        "pairwise": [row for segment, contest in contests.items() for row in verdicts.pairwise(segment, contest)],
        **boards,
        **breakdowns(field),
        **lists,
        "provenance": _provenance(field, settings, fingerprints),
    }
    return Result(jsonable(summary), jsonable(traces), settings.report.title)


def _source_name(spec: TableSpec) -> str | None:
    """Reports travel, so they hold no folder, query or filter."""
    if spec.source is None:
        return spec.table
    sources = spec.source if isinstance(spec.source, list | tuple) else [spec.source]
    names = [PurePath(source).name if isinstance(source, str | PurePath) else "in memory" for source in sources]
    extras = [spec.table, "a query" if spec.query else None, "filtered" if spec.where else None]
    return ", ".join(filter(None, [*names[:5], "…" if len(names) > 5 else None, *extras]))


def _provenance(field: Field, settings: Settings, fingerprints: Iterable[str]) -> Record:
    rules = asdict(field.rules)
    for internal in ("calendar", "finer_step", "scoring_version"):
        del rules[internal]
    return {
        "version": version("scorecast"),
        "fingerprint": hashlib.blake2b("".join(fingerprints).encode(), digest_size=8).hexdigest(),
        "forecasts": _source_name(settings.forecasts),
        "actuals": _source_name(settings.actuals),
        "settings": {"rank_by": settings.evaluation.rank_by, **rules},
    }
