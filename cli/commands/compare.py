"""`scorecast compare`."""

from pathlib import Path
from typing import Literal

from ..options import SETTINGS, Json


def compare(
    *forecasts: str,
    actuals: str | None = None,
    out: Path = Path("scorecast-report"),
    config: Path | None = None,
    missing: Literal["zero", "skip"] | None = None,
    transactions: bool = False,
    rank_by: Literal["mrps", "cross_entropy"] | None = None,
    samples: Literal["draws", "exact"] | None = None,
    where: str | None = None,
    origin: str | None = None,
    period: Literal["hour", "day", "week", "month", "integer"] | None = None,
    period_label: Literal["start", "end"] | None = None,
    timezone: str | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    as_json: Json = False,
) -> int:
    """Make one report now, with no Prefect and no store.

    Args:
        forecasts: A DuckDB file, or Parquet, CSV or Excel files, folders or globs.
        actuals: The same for the actuals, unless they are beside the forecasts.
        out: The folder for index.html, summary.json and scores.csv.
        config: A settings file. Flags take precedence over it.
        missing: What an absent row of actuals means.
        transactions: The actuals are sales lines, to be added up.
        rank_by: The score that ranks the models. The default is mrps.
        samples: Whether samples are draws from a distribution (the default), or all of it.
        where: An SQL filter on the forecasts' own columns.
        origin: The last period that the models could see, if no column gives it.
        period: What one forecast covers, if the dates do not show it.
        period_label: The day that dates a week.
        timezone: Whose days count, for timestamps with a zone.
        date_order: For dates such as 01/02/2025.
        decimal: For numbers such as 1,234.
        encoding: Of CSV files that are not UTF-8.
    """
    from ... import flows
    from .. import terminal
    from ..finish import finish

    if not forecasts and config is None and SETTINGS.exists():
        config = SETTINGS
    with terminal.progress():
        result = flows.compare(
            forecasts or None,
            actuals or None,
            config=config,
            transactions=transactions or None,
            missing=missing,
            rank_by=rank_by,
            samples=samples,
            where=where or None,
            origin=origin or None,
            period=period,
            period_label=period_label,
            timezone=timezone or None,
            date_order=date_order,
            decimal=decimal,
            encoding=encoding or None,
        )
    return finish(result, out, out=out, as_json=as_json)
