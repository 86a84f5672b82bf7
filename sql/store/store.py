"""The store's folder: immutable Parquet files, and a manifest that says which of them count."""

import functools
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import filelock

from ..durable import replace_text
from ..errors import InputError
from ..scores.stored import ScoreFiles
from ..scores.tables import SumTable
from . import format_1
from .day_files import KEPT
from .files import Saved
from .manifest import FORMAT, Manifest, StoredPart


class _Header(Saved):
    format: int


@functools.lru_cache(maxsize=1)
def _parsed(text: bytes) -> Manifest | int:
    """Or the format, if it is too new. A command looks at the same manifest many times."""
    found = _Header.model_validate_json(text).format
    if found > FORMAT:
        return found
    return format_1.migrate(text) if found == 1 else Manifest.model_validate_json(text)


@dataclass(frozen=True)
class Store:
    folder: Path

    @property
    def _manifest_path(self) -> Path:
        return self.folder / "manifest.json"

    @property
    def _spare_path(self) -> Path:
        """A copy of the manifest, without which the kept rows could not be told from leftovers."""
        return self.folder / "manifest.spare.json"

    def _lock(self) -> filelock.BaseFileLock:
        return filelock.FileLock(self.folder / "manifest.lock")

    def manifest(self) -> Manifest:
        # Looked for first, as it is written after the manifest.
        has_spare = self._spare_path.exists()
        try:
            text = self._manifest_path.read_bytes()
            if isinstance(found := _parsed(text), Manifest):
                return found
        except (FileNotFoundError, ValueError, KeyError) as error:
            if isinstance(error, FileNotFoundError) and not has_spare:
                return Manifest()
            remedy = f"Copy {self._spare_path.name} over it" if has_spare else "Restore it"
            raise InputError(
                f"{self._manifest_path} is damaged or gone. {remedy}, or move the store away to start anew."
            ) from None
        raise InputError(
            f"The store in {self.folder} has format {found}, and this release reads up to {FORMAT}. "
            "Upgrade Scorecast. The store was not touched."
        )

    def damaged(self, manifest: Manifest) -> frozenset[str]:
        """The names of the files that are gone or not as they were written."""
        files = manifest.files.values()
        return frozenset(file.name for file in files if not file.is_whole(self.folder, manifest.checked_ns))

    def update(self, change: Callable[[Manifest], Manifest]) -> tuple[Manifest, Manifest]:
        """Replace the manifest in one step. Returns it as it was and as it is."""
        with self._lock():
            before = self.manifest()
            after = change(before)
            used = {part.rules for part in after.parts}
            after = after.model_copy(update={"rules": {name: r for name, r in after.rules.items() if name in used}})
            # A file's time says since when no new reader can have found it.
            for file in before.files.keys() - after.files.keys():
                with suppress(FileNotFoundError):
                    os.utime(self.folder / file)
            text = after.model_dump_json()
            replace_text(self._manifest_path, text)
            if after.archive != before.archive:
                with suppress(OSError):
                    replace_text(self._spare_path, text)
        return before, after

    @contextmanager
    def lease(self, keep_superseded_minutes: float) -> Iterator[Path]:
        """A scratch folder. While any process holds one, no file of the store is removed."""
        if not (self.folder / "scratch").exists():
            self.manifest()
        scratch = self.folder / "scratch" / secrets.token_hex(8)
        scratch.parent.mkdir(parents=True, exist_ok=True)
        held = filelock.FileLock(scratch.with_suffix(".lock"))
        with self._lock():
            self._clean(60 * keep_superseded_minutes)
            held.acquire()
        try:
            scratch.mkdir()
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
            with self._lock():
                held.release()
                self._clean(60 * keep_superseded_minutes)

    def _clean(self, keep_seconds: float) -> None:
        """Remove what finished or killed processes left behind."""
        live, busy = self.manifest().files, False
        for lock in (self.folder / "scratch").glob("*.lock"):
            try:
                with filelock.FileLock(lock, blocking=False):
                    shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
                lock.unlink(missing_ok=True)
            except filelock.Timeout:
                busy = True
        if busy:
            return
        # Only scores have readers outside Scorecast, who hold no lease.
        waits = {
            "scores/*.parquet": keep_seconds,
            "sums/*.parquet": keep_seconds,
            f"{KEPT}/*/*.parquet": 0,
            ".*.draft": 0,
        }
        for pattern, seconds in waits.items():
            for path in self.folder.glob(pattern):
                with suppress(FileNotFoundError, PermissionError):
                    name = "/".join(path.parts[len(self.folder.parts) :])
                    if name not in live and (not seconds or path.stat().st_mtime <= time.time() - seconds):
                        path.unlink()

    def score_files(self, shown: Sequence[StoredPart], earlier: Sequence[StoredPart] = ()) -> ScoreFiles:
        """Of the `earlier` parts, only the sums are read."""
        parts = [*shown, *earlier]
        sums = {table: dict.fromkeys(part.sums[table].name for part in parts) for table in SumTable}
        return ScoreFiles(
            scores=[self.folder / file.name for part in shown for file in part.scores],
            sums={table: [self.folder / name for name in names] for table, names in sums.items()},
            parts=[part.id for part in parts],
        )
