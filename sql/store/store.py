"""The score store: immutable Parquet files, and a manifest that says which of them count."""

import json
import os
import secrets
import shutil
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import filelock

from ...metrics.findings import Note
from ..calendar.periods import Calendar
from ..durable import replace_text
from ..errors import InputError
from ..rules import Rules
from ..scores.stored import ScoreFiles
from ..scores.tables import SumTable

FORMAT = 1


@dataclass(frozen=True)
class StoredPart:
    key: int
    fingerprint: str
    rules: str
    """The digest of the rules that it was scored under."""
    id: int
    """Marks its rows in the files of sums, which several parts share."""
    scores: list[str]
    sums: str
    sizes: list[int]
    """The bytes in each of its `files`."""
    forecasts: int
    newest: int | None
    """Its last period with a score."""

    @property
    def files(self) -> list[str]:
        return part_files(self.scores, self.sums)


def sums_file(stem: str, table: str) -> str:
    return f"sums/{stem}-{table}.parquet"


def part_files(scores: list[str], sums: str) -> list[str]:
    return [*scores, *(sums_file(sums, table) for table in SumTable)]


@dataclass
class Manifest:
    parts: dict[int, StoredPart] = field(default_factory=dict)
    rules: dict[str, Rules] = field(default_factory=dict)
    current: str | None = None
    """The digest of the rules of the last run."""
    notes: list[Note] = field(default_factory=list)

    @property
    def files(self) -> set[str]:
        return {file for part in self.parts.values() for file in part.files}

    def under(self, calendar: Calendar) -> "Manifest":
        """Without the parts of another calendar, whose keys mean other dates."""
        return replace(self, parts={k: p for k, p in self.parts.items() if self.rules[p.rules].calendar == calendar})


@dataclass(frozen=True)
class Store:
    folder: Path

    @property
    def _manifest_path(self) -> Path:
        return self.folder / "manifest.json"

    def _lock(self) -> filelock.BaseFileLock:
        return filelock.FileLock(self.folder / "manifest.lock")

    def manifest(self) -> Manifest:
        try:
            saved = json.loads(self._manifest_path.read_bytes())
            if saved["format"] <= FORMAT:
                rules = {digest: Rules.model_validate(fields) for digest, fields in saved["rules"].items()}
                # Digests are worked out anew, so that they do not depend on the release that saved them.
                digests = {old: each.digest for old, each in rules.items()}
                parts = {part["key"]: StoredPart(**part | {"rules": digests[part["rules"]]}) for part in saved["parts"]}
                notes = [Note(**note) for note in saved["notes"]]
                return Manifest(parts, {each.digest: each for each in rules.values()}, digests[saved["current"]], notes)
        except FileNotFoundError:
            return Manifest()
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{self._manifest_path} is damaged ({error}). Restore it, or move the store away and run again."
            ) from None
        raise InputError(
            f"The store in {self.folder} has format {saved['format']}, and this release reads up to {FORMAT}. "
            "Upgrade Scorecast. The store was not touched."
        )

    def is_whole(self, part: StoredPart) -> bool:
        try:
            return [(self.folder / file).stat().st_size for file in part.files] == part.sizes
        except FileNotFoundError:
            return False

    def commit(
        self, rules: Rules, notes: list[Note], added: Iterable[StoredPart] = (), dropped: Collection[int] = ()
    ) -> None:
        with self._lock():
            manifest = self.manifest()
            before = manifest.files
            kept = {key: part for key, part in manifest.under(rules.calendar).parts.items() if key not in dropped}
            manifest.parts = kept | {part.key: part for part in added}
            # A file's time says since when no new reader can have found it.
            for file in before - manifest.files:
                with suppress(FileNotFoundError):
                    os.utime(self.folder / file)
            parts = [manifest.parts[key] for key in sorted(manifest.parts)]
            known = manifest.rules | {rules.digest: rules}
            saved = {
                "format": FORMAT,
                "scores": [file for part in parts for file in part.scores],
                "current": rules.digest,
                "rules": {digest: known[digest].model_dump() for digest in {rules.digest, *(p.rules for p in parts)}},
                "notes": [asdict(note) for note in notes],
                "parts": [vars(part) for part in parts],
            }
            replace_text(self._manifest_path, json.dumps(saved))

    @contextmanager
    def lease(self, keep_superseded_seconds: float) -> Iterator[Path]:
        """A scratch folder. While any process holds one, no file of the store is removed."""
        self.manifest()
        scratch = self.folder / "scratch" / secrets.token_hex(8)
        scratch.parent.mkdir(parents=True, exist_ok=True)
        held = filelock.FileLock(scratch.with_suffix(".lock"))
        with self._lock():
            self._clean(keep_superseded_seconds)
            held.acquire()
        try:
            scratch.mkdir()
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
            with self._lock():
                held.release()
                self._clean(keep_superseded_seconds)

    def _clean(self, keep_seconds: float) -> None:
        """Remove what finished or killed processes left behind."""
        busy = False
        for lock in (self.folder / "scratch").glob("*.lock"):
            try:
                with filelock.FileLock(lock, blocking=False):
                    shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
                lock.unlink(missing_ok=True)
            except filelock.Timeout:
                busy = True
        if busy:
            return
        live = {self.folder / file for file in self.manifest().files}
        for pattern in ("scores/*.parquet", "sums/*.parquet", ".*.draft"):
            for path in set(self.folder.glob(pattern)) - live:
                with suppress(FileNotFoundError, PermissionError):
                    if path.stat().st_mtime <= time.time() - keep_seconds:
                        path.unlink()

    def score_files(self, shown: list[StoredPart], earlier: list[StoredPart]) -> ScoreFiles:
        """Of the `earlier` parts, only the sums are read."""
        stems = dict.fromkeys(part.sums for part in shown + earlier)
        return ScoreFiles(
            scores=[self.folder / file for part in shown for file in part.scores],
            sums={table: [self.folder / sums_file(stem, table) for stem in stems] for table in SumTable},
            parts=[part.id for part in shown + earlier],
        )
