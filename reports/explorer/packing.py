"""The explorer's data as JSON for the page's script, within a given size."""

import base64
import zlib
from typing import Any

import numpy as np
import pyarrow as pa
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup
from numpy.typing import DTypeLike

from .data import Explorer

NO_HORIZON = -(2**31)
"""Stands for a forecast without an origin."""
_FASTEST = 1
"""Higher levels of compression save a twentieth, in three times the time."""


def _packed(values: Any, kind: DTypeLike) -> dict[str, str]:
    """All first bytes, then all second bytes and so on, which compresses numbers far better."""
    numbers = np.ascontiguousarray(np.asarray(values).ravel(), np.dtype(kind).newbyteorder("<"))
    planes = numbers.view(np.uint8).reshape(-1, numbers.itemsize).T.tobytes()
    # Only keys repeat in longer patterns. Measurements pack smaller, in half the time, without a search for those.
    packer = zlib.compressobj(_FASTEST, strategy=zlib.Z_RLE if numbers.dtype.kind == "f" else zlib.Z_DEFAULT_STRATEGY)
    return {"type": numbers.dtype.name, "bytes": base64.b64encode(packer.compress(planes) + packer.flush()).decode()}


def _labels(texts: pa.ChunkedArray | list[str]) -> dict[str, object]:
    values = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else pa.array(texts, pa.string())
    coded = values.dictionary_encode()
    return {"texts": coded.dictionary.to_pylist(), "codes": _packed(coded.indices, np.int32)}


def _starts(table: pa.Table, explorer: Explorer) -> dict[str, str]:
    return _packed(np.searchsorted(table["series"].to_numpy(), np.arange(explorer.charted + 1)), np.int32)


def pack(explorer: Explorer) -> Markup:
    series, forecasts, sales, first = explorer.series, explorer.forecasts, explorer.sales, explorer.first
    data = {
        "ids": series["series_id"].to_pylist(),
        "segment": _labels(series["segment"]),
        "attributes": [{"name": name} | _labels(values) for name, values in explorer.attributes.items()],
        **{name: _packed(series[name], np.float64) for name in ("n", "actual")},
        "share": _packed(series["share"], np.float32),
        "losses": _packed(explorer.losses, np.float32),
        "means": _packed(explorer.means, np.float32),
        "charted": explorer.charted,
        # Periods count from the first that is forecast.
        "dates": {period - first: date for period, date in explorer.dates.items()},
        "noHorizon": NO_HORIZON,
        "forecasts": {
            "starts": _starts(forecasts, explorer),
            "model": _packed(forecasts["model"], np.uint8),
            "period": _packed(forecasts["period"].to_numpy() - first, np.int32),
            "horizon": _packed(forecasts["horizon"].fill_null(NO_HORIZON), np.int32),
            **{name: _packed(forecasts[name], np.float32) for name in ("point", "low", "high")},
        },
        "sales": {
            "starts": _starts(sales, explorer),
            "period": _packed(sales["period"].to_numpy() - first, np.int32),
            "actual": _packed(sales["actual"], np.float64),
            "soldOut": _packed(sales["sold_out"], np.uint8),
        },
    }
    return htmlsafe_json_dumps(data, separators=(",", ":"))


def pack_within(explorer: Explorer, size: int) -> tuple[Explorer, Markup]:
    """Halves the larger of the charts and the list until they fit in `size` bytes. Returns what is left, packed."""
    while len(packed := pack(explorer)) > size and (len(explorer.series) > 1 or explorer.charted):
        listed, charted = len(explorer.series), explorer.charted
        if listed == 1 or len(explorer.forecasts) > explorer.losses.size:
            charted //= 2
        else:
            listed //= 2
        explorer = explorer.with_fewer(listed=listed, charted=min(charted, listed))
    return explorer, packed
