"""The keep step: the source's new and changed rows go into the store."""

import datetime
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from ...sql.errors import InputError, NothingToScore
from ...sql.reading.inputs import read
from ...sql.session import Session
from ...sql.sources.needs import Dates, Needs
from ...sql.store.archive import Archive
from ...sql.store.day_files import DayWriter
from ...sql.store.intake import Intake, Terms, take_in
from ...sql.store.kept import KeptFiles
from ...sql.store.meanings import settings_digest
from ...sql.store.store import Store
from ..record.windows import Request
from ..settings import Settings


def store_of(settings: Settings) -> Store:
    return Store(settings.workspace / "store")


def keep_source(
    settings: Settings, request: Request, archive: Archive, damaged: Collection[str], scratch: Path
) -> Intake:
    """Files that were taken in before are passed over, as long as the rest only add to them."""
    dates = _dates_wanted(settings, request)
    needs = Needs(dates={"forecasts": dates} if dates else {}, cache=settings.workspace / "cache")
    terms = Terms(keep=settings.keep, as_of=request.as_of, shows_all_dates=not dates)

    def attempt(needs: Needs) -> Intake | None:
        with closing(Session(scratch, settings.memory_limit, settings.evaluation.timezone)) as session:
            reading = read(session, settings, needs)
            if dates and dates[0] and reading.actuals_are_embedded:
                # The forecasts' earlier rows hold the history.
                needs = replace(needs, dates={"forecasts": (None, dates[1])})
                reading = read(session, settings, needs)
            if not needs.taken <= {each for found in reading.sources.signatures.values() for each in found}:
                return None
            files = KeptFiles(session, store_of(settings).folder, damaged)
            return take_in(DayWriter(files, scratch, archive.revision + 1), archive, reading, settings, terms)

    if taken := _files_taken(settings, archive, damaged):
        # A few files alone may not show how their dates or numbers are spelled.
        with suppress(InputError):
            if intake := attempt(replace(needs, taken=taken)):
                return intake
    intake = attempt(needs)
    assert intake
    return intake


@contextmanager
def minding_kept_rows(intake: Intake) -> Iterator[None]:
    """A refusal may be about rows that the user has already deleted from the source."""
    try:
        yield
    except InputError as error:
        if isinstance(error, NothingToScore) or not intake.keeps_more:
            raise
        raise InputError(
            f"{error}\nThe store also keeps forecasts that the source no longer has. If the fault is in those, remove "
            "them with `scorecast forget`."
        ) from None


def _files_taken(settings: Settings, archive: Archive, damaged: Collection[str]) -> frozenset[str]:
    is_as_before = archive.feeds and archive.feeds[0].settings == settings_digest(settings)
    is_whole = not any(file.name in damaged for file in archive.files)
    if is_as_before and is_whole and archive.keep == settings.keep and settings.forecasts.origin != "seen":
        return frozenset(archive.feeds[0].taken)
    return frozenset()


def _dates_wanted(settings: Settings, request: Request) -> Dates | None:
    """A backfill needs only its own forecasts, but all the actuals before them."""
    start, end = request.window.start, request.window.end
    if not isinstance(start, datetime.date) or not isinstance(end, datetime.date):
        return None
    if settings.forecasts.origin == "seen":
        return None
    first, last = (datetime.date(each.year, each.month, each.day) for each in (start, end))
    looks_back = settings.totals or any(gate.not_worse_than_before for gate in settings.gates)
    return None if looks_back else first, last
