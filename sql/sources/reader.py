"""Chooses the `Source` for what the settings name, and keeps each database open for the rest of the run."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePath, PurePosixPath

from ...metrics.findings import Note
from ..environment import VARIABLE
from ..errors import InputError, SourceUnavailable
from ..session import Session
from .adbc.database import Database
from .adbc.drivers import Driver, Postgres, Sqlite, is_sqlite
from .addresses import POSTGRES, filled_in, parse, scheme_of
from .delta import DeltaTable
from .disks import Disk, DiskEntry, LocalDisk, stamp_of
from .duckdb_files import DuckDbFile, NotDuckDb
from .files import Files, label_of, note_left_out
from .finding import Found, find
from .formats.table_file import Kind, kind_of
from .frames import TableInMemory
from .names import HUB_FORECASTS, model_names
from .narrowing import named
from .needs import Needs
from .object_stores import ObjectStore
from .protocol import Hints, Ledger, Opened, Source, SourceRequest
from .spec import Location

_HUB_ACTUALS = "target-data"


class SourceReader:
    def __init__(self, session: Session, needs: Needs | None = None) -> None:
        self.session = session
        self._needs, self._ledger = needs or Needs(), Ledger()
        self._local = LocalDisk()
        self._stores: dict[str, ObjectStore] = {}
        self._databases: dict[object, Source] = {}
        self._found: dict[tuple[Disk, PurePath], Found] = {}

    @property
    def signatures(self) -> dict[str, set[str]]:
        """Of each file that a section's source holds now, whether it was opened or passed over."""
        return dict(self._ledger.signatures)

    @property
    def passed_over(self) -> dict[str, int]:
        return dict(self._ledger.passed_over)

    @property
    def notes(self) -> list[Note]:
        return list(dict.fromkeys(self._ledger.notes))

    def read(self, spec: Location, section: str, hints: Hints) -> list[Opened]:
        """One table for each group of rows that are laid out alike. `section` is also the usual table name."""
        if isinstance(spec.source, Mapping):
            return [
                named(self.session, opened, str(model))
                for model, source in spec.source.items()
                for opened in self.read(spec.model_copy(update={"source": source}), section, hints)
            ]
        request = replace(self._request(spec, section), hints=hints)
        return [
            named(self.session, opened, model) if model else opened
            for source, model in self._sources(request)
            for opened in source.open(request)
        ]

    def tables_in(self, spec: Location) -> list[str] | None:
        """The tables or sheets of a lone database or workbook, and None for any other source."""
        source = self._lone(spec)
        return source.table_names(self._request(spec, "forecasts")) if source else None

    def is_database(self, spec: Location) -> bool:
        return isinstance(self._lone(spec), Database | DuckDbFile)

    def hub_actuals(self, spec: Location) -> str | None:
        """The source of the actuals that a hub keeps beside its forecasts."""
        request = self._request(spec, "forecasts")
        given = spec.sources[0] if len(spec.sources) == 1 else None
        if not isinstance(given, str | os.PathLike) or self._server(request, given):
            return None
        disk, path = self._place(request, given)
        hub = path.parent if path.name == HUB_FORECASTS else path
        folder = disk.entry(hub / _HUB_ACTUALS)
        listing = disk.children([folder.path])[0] if folder and folder.is_folder else []
        series = [entry for entry in listing if entry.path.name.partition(".")[0] == "time-series"]
        choices = series or [entry for entry in listing if kind_of(entry.path)]
        if len(choices) != 1:
            return None
        if disk is self._local:
            return str(choices[0].path)
        # From the text as it was given, which holds the login.
        home = os.fspath(given).rstrip("/") + ("/.." if path.name == HUB_FORECASTS else "")
        return f"{home}/{_HUB_ACTUALS}/{choices[0].path.name}"

    def check_unchanged(self) -> None:
        """Files are read more than once, so one that was rewritten meanwhile would mix two versions."""
        if changed := [path for path, stamp in self._ledger.stamps.items() if stamp_of(path) != stamp]:
            raise SourceUnavailable(f"{label_of(changed)} changed while it was being read. Try again.")

    def _request(self, spec: Location, section: str) -> SourceRequest:
        return SourceRequest(
            session=self.session, spec=spec, section=section, hints=Hints(), needs=self._needs, ledger=self._ledger
        )

    def _lone(self, spec: Location) -> Source | None:
        sources = [] if isinstance(spec.source, Mapping) else self._sources(self._request(spec, "forecasts"))
        return sources[0][0] if len(sources) == 1 else None

    def _sources(self, request: SourceRequest) -> list[tuple[Source, str | None]]:
        """Each with the model that it stands for, where its file's name must tell it from the others."""
        sources: list[tuple[Source, str | None]] = []
        entries: dict[DiskEntry, None] = {}
        for given in request.spec.sources:
            if not isinstance(given, str | os.PathLike):
                sources.append((TableInMemory(given), None))
            elif server := self._server(request, given):
                sources.append((server, None))
            else:
                place = self._place(request, given)
                found = self._found[place] = self._found.get(place) or find(*place)
                entries |= dict.fromkeys(found.files + found.delta_tables)
                note_left_out(request, [entry.path for entry in found.left_out])
        databases = [entry for entry in entries if not entry.is_folder and kind_of(entry.path) is Kind.DATABASE]
        models = model_names([entry.path for entry in databases]) if len(entries) > 1 else {}
        sources += [(self._database_file(request, entry), models.get(entry.path)) for entry in databases]
        sources += [(DeltaTable(entry), None) for entry in entries if entry.is_folder]
        if files := [entry for entry in entries if not entry.is_folder and entry not in databases]:
            sources.append((Files(files), None))
        return sources

    def _text(self, request: SourceRequest, given: str | os.PathLike[str]) -> str:
        return filled_in(given, f"{request.section}.source") if isinstance(given, str) else os.fspath(given)

    def _server(self, request: SourceRequest, given: str | os.PathLike[str]) -> Source | None:
        spec, text = request.spec, self._text(request, given)
        name = spec.driver and spec.driver.removeprefix("adbc_driver_").removeprefix("adbc-driver-")
        if not name and scheme_of(text) not in POSTGRES:
            return None
        options = spec.expanded_options(request.section)
        if (key := repr((name, text, options))) not in self._databases:
            if name == "sqlite":
                driver: Driver = Sqlite(Path(text.removeprefix("file:")).expanduser(), options)
            elif name and name not in POSTGRES:
                variables = VARIABLE.findall(" ".join(map(str, [given, *spec.options.values()])))
                driver = Driver(name, text, options, [os.environ.get(variable, "") for variable in variables])
            else:
                driver = Postgres(text or "postgresql://", options)
            self._databases[key] = Database(self.session, driver, spec.timeout)
        return self._databases[key]

    def _place(self, request: SourceRequest, given: str | os.PathLike[str]) -> tuple[Disk, PurePath]:
        text = self._text(request, given).removeprefix("file://")
        if not text:
            raise InputError(f"`{request.section}.source` is empty.")
        if not scheme_of(text):
            return self._local, Path(text).expanduser().absolute()
        address = parse(text)
        key = repr((vars(address) | {"path": ""}, request.spec.options, request.spec.endpoint))
        if key not in self._stores:
            self._stores[key] = ObjectStore(address, request)
        return self._stores[key], PurePosixPath(os.path.normpath(f"/{address.host}{address.path}".replace("//", "/")))

    def _database_file(self, request: SourceRequest, entry: DiskEntry) -> Source:
        entry.disk.fetch([entry])
        path = entry.disk.local(entry.path)
        if (key := path.resolve()) not in self._databases:
            try:
                self._databases[key] = DuckDbFile(self.session, path)
            except NotDuckDb as error:
                if not is_sqlite(path):
                    raise InputError(str(error)) from None
                self._databases[key] = Database(self.session, Sqlite(path, {}), request.spec.timeout)
        return self._databases[key]
