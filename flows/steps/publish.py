"""The folder of published reports. A report appears whole or not at all, and never changes."""

import datetime
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import filelock

from ...reports import index_entry, render_index
from ...sql.durable import flush, replace_text
from ..result import Result


@dataclass(frozen=True)
class Published:
    result: Result
    page: Path


def publish(result: Result, shelf: Path, usual: bool, newest: bool) -> Published:
    """A `usual` report has all models and the usual length. If it holds the `newest` scores, it becomes the latest."""
    shelf.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(shelf.with_name("reports.lock")):
        now = datetime.datetime.now(datetime.UTC)
        name, published = f"{now:%Y%m%d-%H%M%S-%f}", f"{now:%Y-%m-%d %H:%M} UTC"
        files = result.files(published)
        entry = index_entry(result.summary) | {"name": name, "published": published}
        entry |= {"usual": usual, "current": usual and newest}
        draft = shelf.with_name("report.draft")
        shutil.rmtree(draft, ignore_errors=True)
        try:
            draft.mkdir()
            for file, text in (files | {"entry.json": json.dumps(entry)}).items():
                replace_text(draft / file, text)
            draft.rename(shelf / name)
            flush(shelf)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        _write_index(shelf, result.title)
    return Published(result, shelf / name / "index.html")


def ensure_index(shelf: Path, title: str) -> None:
    shelf.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(shelf.with_name("reports.lock")):
        _write_index(shelf, title)


def _write_index(shelf: Path, title: str) -> None:
    entries = [json.loads(path.read_bytes()) for path in sorted(shelf.glob("[0-9]*/entry.json"), reverse=True)]
    latest = next((entry for entry in entries if entry["current"]), entries[0] if entries else None)
    if latest:
        (shelf / "latest").mkdir(exist_ok=True)
        for file in ("summary.json", "scores.csv", "index.html"):
            replace_text(shelf / "latest" / file, (shelf / latest["name"] / file).read_bytes().decode())
    replace_text(shelf / "index.html", render_index(entries, latest, title))
