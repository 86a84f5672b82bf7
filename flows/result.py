"""A finished evaluation."""

import html
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

from ..metrics.caching import cached_property
from ..reports import render_report, scores_csv
from ..reports.explorer.data import Explorer
from ..reports.summary import Summary
from ..sql.durable import replace_text
from ..sql.errors import InputError
from ..sql.scores.frames import ScoreFrames


@dataclass(frozen=True, repr=False)
class Result:
    record: Summary
    traces: Explorer
    """The single series that the page lists and charts."""
    title: str
    frames: ScoreFrames | None = None

    @cached_property
    def summary(self) -> dict[str, Any]:
        """As summary.json has it."""
        return self.record.as_dict()

    @property
    def passed(self) -> bool:
        """Whether no gate failed."""
        return self.record.passed

    def to_json(self) -> str:
        return json.dumps(self.summary, ensure_ascii=False, allow_nan=False)

    def to_html(self, published: str | None = None) -> str:
        return render_report(self.record, self.traces, self.title, published)

    def files(self, published: str | None = None) -> dict[str, str]:
        return {
            "summary.json": self.to_json() + "\n",
            "scores.csv": scores_csv(self.summary["scores"]),
            "index.html": self.to_html(published),
        }

    def save(self, folder: str | os.PathLike[str], *, export: Literal["parquet", "csv"] | None = None) -> Path:
        """Write index.html, summary.json and scores.csv, and return the page's path.

        `export` adds the scores by series and by forecast, as files of that kind.
        """
        target = Path(folder)
        save_files(target, self.files())
        if export:
            from .exporting import export_scores

            export_scores(self._frames(), target, export)
        return target / "index.html"

    def _frames(self) -> ScoreFrames:
        if self.frames is None:
            raise InputError("This result holds only its summary. Make the report again to get single scores.")
        return self.frames

    def to_arrow(self, table: str = "scores") -> pa.Table:
        """The scores by "series" or of all "forecasts", or one of the summary's lists. Infinity is a number."""
        if table == "series":
            return self._frames().series()
        if table == "forecasts":
            keys = [(name, "ascending") for name in ("model", "series_id", "date", "origin")]
            return pa.concat_tables(self._frames().forecasts()).sort_by(keys)
        tables = [name for name, value in self.record if isinstance(value, list)]
        if table not in tables:
            raise KeyError(f"There is no table {table!r}. There are: series, forecasts, {', '.join(tables)}.")
        rows = [_flat(row) for row in self.record.model_dump(include={table})[table]]
        names = dict.fromkeys(name for row in rows for name in row)
        return pa.table({name: pa.array([row.get(name) for row in rows], from_pandas=True) for name in names})

    def to_pandas(self, table: str = "scores") -> Any:
        return self.to_arrow(table).to_pandas()

    def to_polars(self, table: str = "scores") -> Any:
        import polars

        return polars.from_arrow(self.to_arrow(table))

    def __repr__(self) -> str:
        verdict = self.record.verdicts[0]
        state = "decided" if verdict.decided else "not decided"
        return f"<Result: {verdict.leader!r} leads on {verdict.metric}, {state}>"

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="{html.escape(self.title)}" sandbox="allow-scripts" '
            f'style="width:100%;height:720px;border:0" srcdoc="{html.escape(self.to_html())}"></iframe>'
        )


def save_files(folder: Path, files: Mapping[str, str]) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{folder} cannot be the report's folder: {error.strerror}.") from None
    for name, text in files.items():
        replace_text(folder / name, text)


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    """Mappings become columns, as in `excluded.no_actual`."""
    flat: dict[str, Any] = {}
    for name, value in row.items():
        flat |= {f"{name}.{key}": item for key, item in value.items()} if isinstance(value, dict) else {name: value}
    return flat
