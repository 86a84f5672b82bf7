"""Each of the best models against each other one."""

from collections.abc import Sequence

from ...metrics.catalog import Metric
from ..summary.verdicts import Pair
from ..tables import MODEL, Cell, Column, Table, model_cell
from ..text.figures import gain
from ..text.wording import label, sentences

MODELS_FACING = 12
"""As many columns as fit on paper."""
_NAMED_UP_TO = 4
"""More columns are headed by their models' places, as names would not fit."""


def head_to_head(ranking: Sequence[str], pairs: Sequence[Pair], metric: Metric) -> Table | None:
    if not pairs:
        return None
    models, found = ranking[:MODELS_FACING], {(pair.model, pair.against): pair for pair in pairs}
    places = {model: f"No. {place}" for place, model in enumerate(models, 1)} if len(models) > _NAMED_UP_TO else {}

    def cell(pair: Pair | None) -> Cell:
        if pair is None:
            return Cell("")
        return Cell(gain(pair.skill), classes=("ahead" if pair.skill > 0 else "behind") if pair.sure else "unsure")

    return Table(
        title="Head to head",
        columns=[MODEL, *(Column(places.get(model, model), is_model=not places) for model in models)],
        rows=[
            [model_cell(model, places.get(model, "")), *(cell(found.get((model, other))) for other in models)]
            for model in models
        ],
        note=sentences(
            f"The share of the column's {label(metric)} that the row saves: above zero, the row is better.",
            "Shaded and bold gaps are sure, by the same test as the verdict.",
            f"These are the best {len(models)} of {len(ranking):,} models." if len(ranking) > MODELS_FACING else None,
        ),
        is_matrix=True,
    )
