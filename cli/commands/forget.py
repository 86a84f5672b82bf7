"""`scorecast forget`."""

from typing import Annotated, Literal

from cyclopts import Parameter

from .. import exits
from ..options import SETTINGS, Config


def forget(
    *,
    model: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    series: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    start: Annotated[str | None, Parameter(name="--from")] = None,
    end: Annotated[str | None, Parameter(name="--to")] = None,
    side: Literal["forecasts", "actuals", "stock", "series"] | None = None,
    yes: bool = False,
    config: Config = SETTINGS,
) -> int:
    """Remove rows from the store: those that meet all that is given.

    Args:
        model: The forecasts of these models.
        series: The rows of these series.
        start: The first target date.
        end: The last target date.
        side: Only the rows of this input.
        yes: Remove them. Without it, the command says what would go.
    """
    from ...flows.record import forgetting
    from ...flows.record.windows import Window
    from ...flows.settings import load_settings
    from ...sql.store.forgetting import Choice
    from .. import terminal

    settings, window = load_settings(config), Window.parse(start, end)
    choice = Choice(
        models=model or (),
        series=series or (),
        start=window.start,
        end=window.end,
        side=side,
        zone=settings.evaluation.zone_or_utc,
    )
    with terminal.progress():
        lines = forgetting.forget(settings, choice, really=yes)
    terminal.say("\n".join(lines))
    return exits.DONE
