"""Reads and writes the shelf's files. A report appears whole or not at all, and never changes."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import filelock
from pydantic import BaseModel, ValidationError

from ..reports.index.entry import Entry, latest_of
from ..reports.index.page import render_index
from ..reports.index.status import Status
from ..reports.index.trend import Trend
from ..sql.durable import flush, replace_text

Saved = TypeVar("Saved", bound=BaseModel)
PAGE, SUMMARY = "index.html", "summary.json"
_ENTRY, _STATUS, _TREND = "entry.json", "status.json", "trend.json"


def _read(path: Path, kind: type[Saved]) -> Saved | None:
    try:
        return kind.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return None


def _write_if_changed(path: Path, text: str) -> None:
    if not path.exists() or path.read_bytes() != text.encode():
        replace_text(path, text)


@dataclass(frozen=True)
class Shelf:
    folder: Path
    title: str

    @contextmanager
    def changing(self) -> Iterator[None]:
        """One process at a time may change the shelf. The index and `latest` then follow."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(self.folder.with_name("reports.lock")):
            yield
            entries, damaged = self.entries()
            if latest := latest_of(entries):
                self._copy_to_latest(latest)
            page = render_index(self.title, entries, damaged, self.status(), self.trend())
            _write_if_changed(self.folder / PAGE, page)

    def refresh(self) -> None:
        with self.changing():
            self.save_status(self.status())

    def entries(self) -> tuple[list[Entry], list[str]]:
        """The reports in the order of their publication, and the names of those that are damaged."""
        entries, damaged = [], []
        for report in sorted(self.folder.glob("[0-9]*-*-*/")):
            entry = _read(report / _ENTRY, Entry)
            if entry and entry.name == report.name:
                has_files = all((report / name).is_file() for name in (PAGE, SUMMARY))
                entries.append(entry if has_files else entry.model_copy(update={"has_files": False}))
            else:
                damaged.append(report.name)
        return entries, damaged

    def add(self, entry: Entry, files: dict[str, str]) -> None:
        draft = self.folder.with_name("report.draft")
        shutil.rmtree(draft, ignore_errors=True)
        try:
            draft.mkdir()
            for name, text in (files | {_ENTRY: entry.model_dump_json()}).items():
                replace_text(draft / name, text)
            draft.rename(self.folder / entry.name)
            flush(self.folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _copy_to_latest(self, entry: Entry) -> None:
        copy = self.folder / "latest"
        copy.mkdir(exist_ok=True)
        files = {path.name for path in (self.folder / entry.name).glob("[!.]*.*")} - {_ENTRY}
        for name in files:
            _write_if_changed(copy / name, (self.folder / entry.name / name).read_bytes().decode(errors="replace"))
        for path in copy.glob("[!.]*.*"):
            if path.name not in files:
                path.unlink()

    def status(self) -> Status:
        return _read(self.folder / _STATUS, Status) or Status()

    def save_status(self, status: Status) -> None:
        _write_if_changed(self.folder / _STATUS, status.model_dump_json(indent=2) + "\n")

    def trend(self) -> Trend | None:
        return _read(self.folder / _TREND, Trend)

    def save_trend(self, trend: Trend | None) -> None:
        if trend is None:
            (self.folder / _TREND).unlink(missing_ok=True)
        else:
            _write_if_changed(self.folder / _TREND, trend.model_dump_json())
