"""Any series: a table to search, and a full chart of each. Its script draws both."""

from dataclasses import dataclass

from ...metrics.catalog import ratio
from ...metrics.findings import Form
from ..explorer.data import Explorer
from ..tables import MODEL, Cell, Column, Table, model_cell
from ..text.figures import share, units
from ..text.periods import counted, rate_unit
from ..text.wording import sentences
from .base import PageSection, Report


@dataclass(frozen=True, kw_only=True)
class ExplorerView:
    settings: dict[str, object]
    """What the script needs beside the data, as JSON."""
    limits: str


def section(report: Report) -> PageSection:
    return PageSection(
        name="explorer",
        label="Any series",
        question="What happened with this product?",
        answer=f"Search {counted(len(report.explorer.series), 'series', 'series')}, and open one to see its forecasts.",
        view=ExplorerView(settings=script_settings(report), limits=_limits(report.explorer, len(report.colours))),
        is_open=True,
    )


def script_settings(report: Report) -> dict[str, object]:
    explorer, settings = report.explorer, report.summary.provenance.settings
    ranked = set(report.overall.models)

    def band(model: str) -> str:
        if model in report.assumptions:
            return "assumed"
        return "none" if report.forms[model] == {Form.POINT} else "own"

    return {
        "models": [
            {"name": model, "colour": report.colours[model], "band": band(model), "isRanked": model in ranked}
            for model in explorer.models
        ],
        "segments": [[segment.name, segment.title] for segment in report.filled[1:]],
        "metric": report.summary.catalog[explorer.metric].label,
        "period": report.period,
        "rateUnit": dict(zip(("word", "periods"), rate_unit(report.summary.window.period), strict=True)),
        "weight": settings.weight,
        "isCapped": settings.stock == "stock",
        "isCut": explorer.is_cut,
    }


def _limits(explorer: Explorer, models: int) -> str:
    """What the file had no room for."""
    listed, found = len(explorer.series), []
    if listed < explorer.total:
        found.append(f"lists {units(listed)} of the {units(explorer.total)} series")
    if explorer.charted < explorer.total:
        found.append(f"charts {counted(explorer.charted, 'series', 'series')}")
    said = []
    if found:
        said.append(f"To stay small, this file {' and '.join(found)}: those with the most error, and the surprises.")
    if len(explorer.models) < models:
        said.append(f"The explorer holds the best {len(explorer.models)} of {models:,} models.")
    return sentences(*said)


def series_table(report: Report) -> Table:
    """The first series' scores, for a reader without scripts."""
    explorer = report.explorer
    sold = explorer.series["actual"].to_numpy()[:1]
    errors, biases = ratio(explorer.losses[0], sold), ratio(explorer.means[0], sold) - 1
    metric = report.summary.catalog[explorer.metric].label
    return Table(
        title="Scores of this series",
        columns=[MODEL, Column("Error", f"{metric} ÷ sales"), Column("Bias", "best at 0")],
        rows=[
            [model_cell(model), Cell(share(error)), Cell(share(bias, signed=True))]
            for model, error, bias in zip(explorer.models, errors, biases, strict=True)
        ],
    )
