"""How the models compare, score by score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...metrics.catalog import Metric
from ..charts.geometry import COLOURS
from ..summary.scores import BaselineGain, Score
from ..tables import (
    MODEL,
    MODELS_IN_LEADERBOARD,
    Cell,
    Column,
    Table,
    first_models,
    gain_cell,
    metric_column,
    model_cell,
    models_table,
    score_cells,
    value_cell,
)
from ..text.figures import UNDEFINED, amount, score_text, shown_metrics, units
from ..text.periods import counted
from ..text.wording import label, lacking_scores, names, sentences
from .base import PageSection, Report, Segment
from .head_to_head import head_to_head
from .lags import lag_tables

_IN_MONEY = ("weighted_mrps", "weighted_relative_mrps", "weighted_bias")
_SHOWN_ELSEWHERE = (*_IN_MONEY, "impossible", "pinball", "instability", "revision_gain")


@dataclass(frozen=True, kw_only=True)
class Board:
    main: Table
    apart: Table | None
    folded: list[Table]


def section(report: Report) -> PageSection:
    scores = report.overall.scores
    models, is_doubtful = counted(len(scores), "model"), report.overall.verdict.standing == "doubtful"
    doubt = " The data is in doubt, so this order may be wrong." if is_doubtful else ""
    return PageSection(
        name="leaderboard",
        label="Leaderboard",
        question="How do the models compare?" if len(scores) > 1 else "How good is the model?",
        answer=f"{models}, on {'the same ' if len(scores) > 1 else ''}{counted(scores[0].n, 'forecast')}.{doubt}",
        view={segment.name: _board(report, segment) for segment in report.segments},
        is_open=True,
        warns=is_doubtful,
    )


def _board(report: Report, segment: Segment) -> Board:
    folded = [
        *lag_tables(report, segment),
        _more_scores(report, segment),
        head_to_head(segment.models, segment.own(report.summary.pairwise), report.metric),
        _in_money(report, segment),
    ]
    main = first_models(_main(report, segment), MODELS_IN_LEADERBOARD)
    return Board(main=main, apart=_apart(report, segment), folded=list(filter(None, folded)))


def ranking_table(
    scores: Sequence[Score], metrics: Sequence[Metric], baseline: Sequence[BaselineGain], remarks: dict[str, str]
) -> Table:
    """The first metric is the one that ranks."""
    columns = [MODEL, *(metric_column(metric, ranks=metric is metrics[0]) for metric in metrics)]
    cells = [[model_cell(row.model, remarks.get(row.model, "")) for row in scores]]
    cells += [score_cells(scores, metric) for metric in metrics]
    notes = ["The best of each score is bold."] if len(scores) > 1 else []
    if any(metric.name in row.estimated for row in scores for metric in metrics):
        notes.append("≈ marks an estimate.")
    if not scores[0].actual:
        notes.append("Nothing sold here, so there is no score relative to sales, and no gain to be had.")
    elif baseline:
        # Gains on two different baselines must not pass for a ranking.
        is_mixed = len({row.bare for row in baseline}) > 1
        gains = {
            row.model: gain_cell(row.skill, "without its spread" if is_mixed and row.bare else "") for row in baseline
        }
        columns.append(Column("Gain on baseline", "higher is better"))
        cells.append([gains.get(row.model, Cell(UNDEFINED)) for row in scores])
        notes.append(f"The gain is the share of a trailing average's {label(metrics[0])} that a model saves.")
        if is_mixed:
            notes.append("A model that sent one number meets that baseline without its spread.")
    rows = list(map(list, zip(*cells, strict=True)))
    return Table(title="Leaderboard", columns=columns, rows=rows, note=sentences(*notes))


def _main(report: Report, segment: Segment) -> Table:
    summary, scores = report.summary, segment.scores
    metrics = shown_metrics(summary)
    table = ranking_table(scores, metrics, segment.own(summary.baseline), report.assumptions)
    floor, on_floor = _best_attainable(report, segment, metrics)
    lacking = lacking_scores(summary, [each for each in summary.catalog.values() if each.in_leaderboard])
    no_gain = None
    if not segment.own(summary.baseline) and summary.provenance.settings.baseline:
        no_gain = "There is no gain on a baseline, as that needs each forecast's origin and the sales up to it."
    return replace(
        table,
        footer=[floor + [Cell("")] * (len(table.columns) - len(floor))] if floor else [],
        note=sentences(table.note, no_gain, on_floor, *lacking, _diagnostic(scores)),
    )


def _best_attainable(report: Report, segment: Segment, metrics: Sequence[Metric]) -> tuple[list[Cell], str | None]:
    """Only as far as it is true: a score that some model beats is no floor."""
    (best,) = segment.own(report.summary.best_attainable)
    lowest = {each.name: min(row[each.name] for row in segment.scores) for each in metrics}
    if not segment.sales:
        return [], None
    if min(row["mrps"] for row in segment.scores) < best["mrps"]:
        return [], "No best attainable score is given, as a model did better than Poisson chance around a flat rate."
    cells = [
        value_cell(each, best[each.name], lowest[each.name]) if best[each.name] <= lowest[each.name] else Cell("")
        for each in metrics
    ]
    note = "Best attainable is what chance alone would cost, if each series sold as Poisson at its mean of these dates."
    return [Cell("Best attainable"), *cells], note


def _diagnostic(scores: Sequence[Score]) -> str | None:
    finite = [row for row in scores if not math.isnan(row.finite_cross_entropy)]
    if not (finite and any(row["cross_entropy"] == math.inf for row in scores)):
        return None
    values = names([f"{row.model} {amount(row.finite_cross_entropy)}" for row in finite], COLOURS)
    return (
        f"As a diagnostic only, cross-entropy without any outcome that some model called impossible: {values}. "
        "It flatters those models, and ranks nothing."
    )


def _more_scores(report: Report, segment: Segment) -> Table | None:
    taken = {*_SHOWN_ELSEWHERE, *(metric.name for metric in shown_metrics(report.summary))}
    metrics = [
        each
        for name, each in report.summary.catalog.items()
        if name not in taken and each.better in ("lower", "higher") and not each.in_leaderboard
    ]
    note = sentences("The glossary says what each one means.", *lacking_scores(report.summary, metrics))
    return models_table("More scores", segment.scores, metrics, note=note)


def _in_money(report: Report, segment: Segment) -> Table | None:
    weight = report.summary.provenance.settings.weight
    note = (
        f"Each forecast's error and sales are multiplied by its series' {weight}. The first column is then what the "
        f"error of one forecast is worth, in the unit of {weight}."
    )
    return models_table(f"In money, by {weight}", segment.scores, report.metrics(*_IN_MONEY), note=note)


def _apart(report: Report, segment: Segment) -> Table | None:
    if not (rows := segment.own(report.summary.apart)):
        return None
    metric, leader = report.metric, rows[0].against
    columns = [Column("Shared forecasts"), metric_column(metric), Column(f"{metric.label} of {leader}")]
    table = Table(
        title="Not ranked",
        columns=[MODEL, *columns, Column("Gain", "higher is better")],
        rows=[
            [
                model_cell(row.model),
                Cell(units(row.n)),
                Cell(score_text(row, metric)),
                value_cell(metric, row.reference_score),
                gain_cell(row.skill) if segment.sales else Cell(UNDEFINED),
            ]
            for row in rows
        ],
        note=f"These made too few of the usual forecasts. Each is set against {leader} on those that the two share.",
    )
    return first_models(table)
