"""`scorecast report`."""

from typing import Annotated

from cyclopts import Parameter

from ..options import SETTINGS, Champion, Config, Copy, Export, Horizons, Json, Models, Only


def report(
    *,
    start: Annotated[str | None, Parameter(name="--from")] = None,
    end: Annotated[str | None, Parameter(name="--to")] = None,
    models: Models = None,
    horizons: Horizons = None,
    only: Only = None,
    champion: Champion = None,
    config: Config = SETTINGS,
    out: Copy = None,
    export: Export = None,
    as_json: Json = False,
) -> int:
    """Publish a report from the store, without reading the sources.

    Args:
        start: The first target date. By default, the window has its usual length.
        end: The last target date. By default, the newest one scored.
    """
    from ...flows.record.stored_reports import reporting
    from ...flows.record.windows import Window
    from ...flows.settings import load_settings
    from ...flows.watching.assessment import as_of_today
    from ...sql.selection import parse_only
    from ..finish import finish

    settings = load_settings(config)
    choices = {"models": models, "horizons": horizons, "only": only and parse_only(only), "champion": champion}
    with reporting(settings, Window.parse(start, end), **choices) as published:
        judged = published if end else as_of_today(settings, published)
        return finish(judged.result, judged.page, out=out, as_json=as_json, export=export)
