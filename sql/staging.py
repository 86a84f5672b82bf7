"""Writes a snapshot: one pass over the forecasts to score, and one over the actuals behind them."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..metrics.arguments import MAX_VALUE
from ..metrics.compiled import Floats, Ints
from .errors import InputError, SourceUnavailable, described
from .session import Session, Sql, blame
from .snapshot import Batch, KeyCodec, Snapshot, State, history_file
from .survey import Part, Survey, content_columns

CHUNK_WORK = 600_000
"""Rows that are scored at once. It bounds the memory of each scoring thread."""
_MAX_PARTS_IN_BATCH = 400
_HISTORY_BATCH_ROWS = 1 << 20


def plan_batches(parts: list[Part]) -> list[Batch]:
    groups: list[list[Part]] = []
    work = 0.0
    for part in parts:
        if not groups or work + part.work > CHUNK_WORK or len(groups[-1]) == _MAX_PARTS_IN_BATCH:
            groups.append([])
            work = 0.0
        groups[-1].append(part)
        work += part.work
    batches: list[Batch] = []
    for group in groups:
        start = batches[-1].chunks.stop if batches else 0
        batches.append(Batch(group, range(start, start + int(np.ceil(group[0].work / CHUNK_WORK)))))
    return batches


def take_snapshot(session: Session, survey: Survey, parts: list[Part], folder: Path) -> Snapshot:
    folder.mkdir(parents=True, exist_ok=True)
    series = session.table("snapshot/series", codes=survey.series_codes)
    _write_series(series, folder)
    codec = KeyCodec(len(series).bit_length(), len(survey.models).bit_length())
    batches = plan_batches(parts)
    session.run("snapshot/keep_join_order")
    pieces = _write_forecasts(session, survey, batches, codec, folder)
    slots = np.concatenate([batch.slots for batch in batches])
    types, labels, sales = _write_history(session, survey, slots, series["series_id"], folder)
    reading = survey.reading
    reading.sources.check_unchanged()
    snapshot = Snapshot(
        folder,
        survey.rules,
        reading.forecasts.label,
        reading.unused_columns,
        survey.models,
        reading.level_sets,
        survey.slots,
        survey.timeline,
        codec,
        batches,
        pieces,
        types,
        labels,
        sales,
    )
    snapshot.save()
    return snapshot


def _write_series(series: pa.Table, folder: Path) -> None:
    with pa.ipc.new_file(str(folder / "series.arrow"), series.schema) as writer:
        writer.write_table(series.combine_chunks())


def _write_forecasts(
    session: Session, survey: Survey, batches: list[Batch], codec: KeyCodec, folder: Path
) -> list[list[int]]:
    chunk, shards = np.full((2, survey.slots.period.size), -1, np.int32)
    for batch in batches:
        chunk[batch.slots], shards[batch.slots] = batch.chunks.start, len(batch.chunks)
    groups = survey.groups.filter(chunk[survey.groups["slot"].to_numpy()] >= 0)
    slot = groups["slot"].to_numpy()
    model = pc.index_in(groups["model"], pa.array(survey.models)).to_numpy().astype(np.int64)
    routes = {"key": codec.pack(slot, model), "chunk": chunk[slot], "shards": shards[slot]}
    expected = pc.sum(groups["n"]).as_py()
    work = sum(part.work for batch in batches for part in batch.parts)
    span = pc.min_max(groups["date"])
    span = {end: span[end].cast(pa.string()).as_py() for end in ("min", "max")}

    forecasts = survey.reading.forecasts
    pieces: list[list[int]] = [[] for _ in range(batches[-1].chunks.stop)]
    written = rows = 0
    with blame(forecasts.label):
        reader = session.stream(
            "snapshot/forecasts",
            max(int(CHUNK_WORK * expected / work), 1),
            relation=forecasts.name,
            groups=session.register(pa.table({key: groups[key] for key in ("model", "origin", "date")} | routes)),
            codes=survey.series_codes,
            content=content_columns(forecasts),
            model_bits=codec.model_bits,
            sharded=shards.max() > 1,
            first=span["min"],
            last=span["max"],
            date_type=Sql(forecasts.types["date"]),
        )
        schema = reader.schema.remove(reader.schema.get_field_index("chunk"))
        with pa.ipc.new_file(str(folder / "forecasts.arrow"), schema) as writer:
            for batch in reader:
                rows += len(batch)
                for target, piece in _split(batch):
                    writer.write_batch(piece)
                    pieces[target].append(written)
                    written += 1
    if rows != expected:
        raise SourceUnavailable(f"{forecasts.label} changed while it was being read. Try again.")
    return pieces


def _split(batch: pa.RecordBatch) -> list[tuple[int, pa.RecordBatch]]:
    """A batch's rows by chunk. Sources in order of date need no shuffling."""
    chunk, batch = batch["chunk"].to_numpy(), batch.drop_columns(["chunk"])
    if np.count_nonzero(chunk[1:] != chunk[:-1]) > 32:
        order = np.argsort(chunk.astype(np.min_scalar_type(chunk.max())), kind="stable")
        chunk, batch = chunk[order], batch.take(order)
    starts = [0, *(np.flatnonzero(chunk[1:] != chunk[:-1]) + 1).tolist()]
    stops = [*starts[1:], chunk.size]
    return [(int(chunk[a]), batch.slice(a, b - a)) for a, b in zip(starts, stops, strict=True) if a < b]


def _needed_periods(survey: Survey, slots: Ints) -> Ints:
    """The known periods that these slots are scored against or look back on."""
    timeline, ends = survey.timeline, np.unique(survey.slots.history_end[slots])
    targets = np.unique(survey.slots.period[slots])
    edges = np.zeros(timeline.reasons.size + 1, np.int64)
    for first, last in ((ends - survey.rules.calendar.window + 1, ends), (targets, targets)):
        np.add.at(edges, np.clip(first - timeline.first, 0, edges.size - 1), 1)
        np.add.at(edges, np.clip(last + 1 - timeline.first, 0, edges.size - 1), -1)
    return np.flatnonzero((np.cumsum(edges)[:-1] > 0) & timeline.known) + timeline.first


def _history_stream(session: Session, survey: Survey, periods: Ints) -> pa.RecordBatchReader:
    reading, rules, calendar = survey.reading, survey.rules, survey.rules.calendar
    relations = {"actuals": reading.actuals} | ({"stock": reading.stock} if reading.stock else {})
    sides = []
    for side, relation in relations.items():
        dates = survey.outcome_dates[side]
        sides.append((side, relation.name, session.register(dates.filter(np.isin(dates["period"], periods)))))
    rows = (calendar.start(periods + 1) - calendar.start(periods)) // (rules.finer_step or 1)
    return session.stream(
        "snapshot/history",
        _HISTORY_BATCH_ROWS,
        sides=sides,
        codes=survey.series_codes,
        periods=session.register(pa.table({"period": periods, "rows": rows})),
        columns=[name for relation in relations.values() for name in relation.types],
        slices=list(dict.fromkeys(name for relation in relations.values() for name in relation.slices)),
        rules=rules,
        embedded=reading.actuals_are_embedded,
        adds_up=rules.transactions or rules.finer_step or reading.stock,
    )


def _write_history(
    session: Session, survey: Survey, slots: Ints, ids: pa.ChunkedArray, folder: Path
) -> tuple[dict[str, np.dtype[Any]], dict[str, list[str]], Floats]:
    timeline = survey.timeline
    rows_by_series, sales = np.zeros(len(ids), np.int64), np.zeros(timeline.reasons.size)
    with blame(survey.reading.actuals.label), ExitStack() as stack:
        reader = _history_stream(session, survey, _needed_periods(survey, slots))
        labels: dict[str, dict[str | None, int]] = {name: {} for name in reader.schema.names if ":" in name}
        kinds = {"period": np.int32, "value": np.float64, "state": np.int8, "stock": np.float64}
        types = {name: np.dtype(kinds.get(name, np.int32)) for name in reader.schema.names[1:]}
        files = [stack.enter_context(history_file(folder, index).open("wb")) for index in range(len(types))]
        for batch in reader:
            columns = {name: _coded(batch[name], labels.get(name)) for name in batch.schema.names}
            _refuse_bad_actuals(survey, columns, ids)
            rows_by_series += np.bincount(columns["series"], minlength=len(ids))
            sales += np.bincount(columns["period"] - timeline.first, np.fmax(columns["value"], 0), sales.size)
            for name, file in zip(types, files, strict=True):
                file.write(columns[name].data)
    np.save(folder / "offsets.npy", np.concatenate([[0], np.cumsum(rows_by_series)]))
    return types, {name: [text or "" for text in texts] for name, texts in labels.items()}, sales


def _coded(column: pa.Array, labels: dict[str | None, int] | None) -> Any:
    if labels is None:
        return column.to_numpy()
    encoded = pc.dictionary_encode(column, null_encoding="encode")
    codes = [labels.setdefault(text, len(labels)) for text in encoded.dictionary.to_pylist()]
    return np.array(codes, np.int32)[encoded.indices.to_numpy()]


def _refuse_bad_actuals(survey: Survey, columns: dict[str, Any], ids: pa.ChunkedArray) -> None:
    faults = {
        "has rows for the same series and date that disagree": (
            columns["state"] >= State.CONFLICT,
            "If they are sales lines, set transactions = true in [actuals] (or pass --transactions). If more "
            'columns make up the id, list them all, as in columns = { series_id = ["store", "sku"] }.',
        ),
        f"has an `actual` above the limit of {MAX_VALUE:g}": (columns["value"] > MAX_VALUE, "Correct those rows."),
    }
    for fault, (flags, remedy) in faults.items():
        if flags.any():
            rows = [
                {
                    "series_id": ids[int(columns["series"][row])].as_py(),
                    "date": survey.rules.calendar.name(int(columns["period"][row])),
                }
                for row in np.flatnonzero(flags)[:3]
            ]
            reading = survey.reading
            label = reading.actuals.label + (f" or {reading.stock.label}" if reading.stock else "")
            raise InputError(f"{label} {fault}:{described(rows)}{remedy}")
