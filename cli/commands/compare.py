"""`scorecast compare`."""

from pathlib import Path
from typing import Literal

from ..options import SETTINGS, Champion, Export, Horizons, Json, Models, Only


def compare(
    *forecasts: str,
    actuals: str | None = None,
    out: Path = Path("scorecast-report"),
    config: Path | None = None,
    missing: Literal["zero", "skip"] | None = None,
    transactions: bool = False,
    rank_by: str | None = None,
    champion: Champion = None,
    models: Models = None,
    horizons: Horizons = None,
    only: Only = None,
    season: int | None = None,
    total_over: str | None = None,
    total_by: list[str] | None = None,
    samples: Literal["draws", "exact"] | None = None,
    where: str | None = None,
    origin: str | None = None,
    period: str | None = None,
    period_label: Literal["start", "end"] | None = None,
    timezone: str | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    export: Export = None,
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
        rank_by: The loss that ranks the models, such as wape or cross_entropy. The default is mrps.
        season: How many periods back the naive forecast looks that scales MASE. The default is 1.
        total_over: Also score each origin's total over these horizons, such as 1-4.
        total_by: Also score the totals by these columns of the series, with commas between them.
        samples: Whether samples are draws from a distribution (the default), or all of it.
        where: An SQL filter on the forecasts' own columns.
        origin: The last period that the models could see, if no column gives it.
        period: What one forecast covers, if the dates do not show it: week, quarter, "30 minutes" and so on.
        period_label: The day that dates a week.
        timezone: Whose days count, for timestamps with a zone.
        date_order: For dates such as 01/02/2025.
        decimal: For numbers such as 1,234.
        encoding: Of CSV files that are not UTF-8.
    """
    from ... import flows
    from ...sql.derive.spec import totals_from_flags
    from ...sql.selection import parse_only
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
            champion=champion,
            models=models,
            horizons=horizons,
            only=parse_only(only) if only else None,
            season=season,
            totals=totals_from_flags(total_over, total_by or []) or None,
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
    return finish(result, out, out=out, as_json=as_json, export=export)
