"""Nixtla's frames: a column per model, and more for its intervals or quantiles."""

import re
from collections import Counter, defaultdict

from ...metrics.arguments import LEVEL_DECIMALS
from ..session import Session
from ..sources.names import plain
from .base import Layout, keys, used
from .mapping import Mapping
from .native import VALUES
from .table import Table

_SUFFIX = re.compile(r"(.+?)[-_ .](?:(lo|hi|q)[-_ .](\d+(?:[.,]\d+)?)|ql(\d*[.,]?\d+)|median)", re.IGNORECASE)
_NOT_MODELS = ("h", "horizon", "step", "fold", "window")
_PARAMETER = re.compile(r"(.+)-(loc|scale|df|total_count|probs?|logits|log_mu|(mu|std|lambda|weight)-\d+)")
"""NeuralForecast adds these with `return_params`."""


def _level(suffix: re.Match[str]) -> float:
    number = float((suffix[3] or suffix[4] or "0.5").replace(",", "."))
    levels = {"lo": 0.5 - number / 200, "hi": 0.5 + number / 200, "q": number / 100, "": number}
    return round(levels[(suffix[2] or "").lower()], LEVEL_DECIMALS)


def _mappings(session: Session, table: Table) -> list[Mapping]:
    if not (table.find("unique_id") and table.find("ds")) or table.pick("model") or table.spec.theirs(*VALUES):
        return []
    columns = keys(table, series_id=("unique_id",), date=("ds",), origin=("cutoff",), actual=("y",))
    del columns["model"]
    names = table.others(used(columns), "index", "unique_id", "ds", "cutoff", "y", *table.slices)
    names = [name for name in names if name not in _NOT_MODELS]
    names = [name for name in names if not ((parameter := _PARAMETER.fullmatch(name)) and parameter[1] in names)]
    if all(plain(name) in map(plain, VALUES) for name in names):
        return []
    suffixes = {name: suffix for name in names if (suffix := _SUFFIX.fullmatch(name))}
    families = Counter(suffixes[name][1] if name in suffixes else name for name in names)
    means: dict[str, list[str]] = defaultdict(list)
    quantiles: dict[str, dict[float, str]] = defaultdict(dict)
    for name in names:
        # With no column of the same family, rolling_median is a model's whole name.
        if (suffix := suffixes.get(name)) and (families[suffix[1]] > 1 or name[len(suffix[1])] == "-"):
            quantiles[suffix[1]][_level(suffix)] = name
        elif session.rows("layouts/has_number", relation=table.relation, column=name):
            means[name] = [name]
    mappings = []
    for model in dict.fromkeys([*means, *quantiles]):
        if list(quantiles[model]) == [0.5] and means[model]:
            quantiles[model] = {}
        mappings.append(Mapping(table, columns | {"mean": means[model]}, model, quantiles[model], sparse=True))
    return mappings


LAYOUT = Layout("Nixtla", _mappings)
