"""The `scorecast` command. Each command imports its libraries itself, so that `--help` is instant."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, CycloptsError, Parameter

from . import exits

app = App(
    name="scorecast",
    help="Find out which demand forecast is best, on which products, and how sure that is.",
    default_parameter=Parameter(negative=()),
    help_format="plaintext",
    suppress_keyboard_interrupt=False,
    result_action="return_value",
)
SETTINGS = Path("scorecast.toml")
Config = Annotated[Path, Parameter(help="The settings file.")]
Json = Annotated[bool, Parameter(name="--json", help="Print the summary as JSON, and nothing else.")]
Copy = Annotated[Path | None, Parameter(help="Also save the report in this folder.")]


@app.command(sort_key=1)
def demo(*, out: Path = Path("scorecast-demo"), as_json: Json = False) -> int:
    """Make a sample warehouse, run the flow on it, and show the report.

    Args:
        out: The folder for the warehouse, its settings and the report.
    """
    from . import commands

    return commands.demo(out, as_json)


@app.command(sort_key=2)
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
    options = {name: value or None for name, value in locals().items() if name not in ("out", "as_json")}
    from . import commands

    if not forecasts and config is None and SETTINGS.exists():
        options["config"] = SETTINGS
    return commands.compare(options, out, as_json)


@app.command(sort_key=3)
def init(source: str, /, *, actuals: str | None = None, out: Path = SETTINGS) -> int:
    """Look at the data and write a settings file.

    Args:
        source: The forecasts: a file, folder or glob.
        actuals: The actuals, unless they are beside the forecasts.
        out: The file to write.
    """
    from . import commands

    return commands.init(source, actuals, out)


@app.command(sort_key=4)
def run(*, as_of: str | None = None, config: Config = SETTINGS, out: Copy = None, as_json: Json = False) -> int:
    """Score what is new or changed, and publish a report.

    Args:
        as_of: Score only the periods that were over by the end of this date.
    """
    from . import commands

    return commands.run_flow("run_flow", config, out, as_json, as_of=as_of)


@app.command(sort_key=5)
def backfill(
    *,
    start: Annotated[str, Parameter(name="--from")],
    end: Annotated[str, Parameter(name="--to")],
    every: Literal["day", "week", "month"] | None = None,
    dask: str | None = None,
    config: Config = SETTINGS,
    out: Copy = None,
    as_json: Json = False,
) -> int:
    """Score a range of target dates, and publish its report.

    Args:
        start: The first target date.
        end: The last target date.
        every: Also publish the report as it stood at the end of each of these.
        dask: Score on Dask: "local", or a scheduler's address.
    """
    from . import commands

    return commands.run_flow("backfill_flow", config, out, as_json, start=start, end=end, every=every, dask=dask)


@app.command(sort_key=6)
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
    from . import commands

    return commands.report(config, start, end, models, out, as_json)


@app.command(sort_key=7)
def serve(*, port: int = 8000, host: str = "127.0.0.1", config: Config = SETTINGS) -> int:
    """Run the schedule, the Prefect UI and the report index, until Ctrl-C.

    Args:
        port: The port of the reports.
        host: The address of the reports, which need no login.
    """
    from . import commands

    return commands.serve(config, host, port)


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return int(app(arguments, exit_on_error=False) or exits.DONE)
    except CycloptsError:
        return exits.BAD_INPUT
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return exits.INTERRUPTED
    except Exception as error:
        if os.environ.get("SCORECAST_DEBUG"):
            raise
        from .terminal import show_failure

        return show_failure(error)


class _WithoutPandas:
    """pyarrow imports pandas wherever it is installed, only to ask whether a value is a data frame."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("The scorecast command does not use pandas", name=name)


def start() -> None:
    """The console script: `main`, without the costs that only a longer-lived process should pay."""
    # Imports make many objects and no garbage.
    gc.set_threshold(200_000)
    if not any(argument.startswith("--dask") for argument in sys.argv):
        sys.meta_path.insert(0, _WithoutPandas)
    # Ending by an exception removes the scratch files and stops any server.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = main()
    # Otherwise Python spends a tenth of a second collecting what the system is about to free.
    gc.freeze()
    sys.exit(status)
