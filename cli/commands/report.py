"""`scorecast report`."""

from typing import Annotated

from cyclopts import Parameter

from ..options import SETTINGS, Config, Copy, Json


def report(
    *,
    start: Annotated[str | None, Parameter(name="--from")] = None,
    end: Annotated[str | None, Parameter(name="--to")] = None,
    models: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    config: Config = SETTINGS,
    out: Copy = None,
    as_json: Json = False,
) -> int:
    """Publish a report from stored scores.

    Args:
        start: The first target date. By default, the window has its usual length.
        end: The last target date. By default, the newest one scored.
        models: The models to compare. By default, all.
    """
    from ...flows import stored_reports
    from ...flows.assessment import as_of_today
    from ...flows.settings import load_settings
    from ..finish import finish

    settings = load_settings(config)
    published = stored_reports.report(settings, stored_reports.Window.parse(start, end), models)
    published = published if end else as_of_today(settings, published)
    return finish(published.result, published.page, out=out, as_json=as_json)
