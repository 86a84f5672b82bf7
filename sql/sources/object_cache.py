"""The newest version of each object that was fetched. Runs may share it, and it may be deleted at any time."""

import hashlib
import os
import shutil
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_UNUSED_SECONDS = 35 * 24 * 3600
"""A monthly run still finds its objects."""


def _digest(text: str | None) -> str:
    return hashlib.blake2b(repr(text).encode(), digest_size=16).hexdigest()


def _share(file: Path, twin: Path) -> None:
    """A link outlives the file, so no run loses an object that another removes from the cache."""
    try:
        twin.hardlink_to(file)
    except OSError:
        shutil.copyfile(file, twin)


@dataclass(frozen=True)
class ObjectCache:
    folder: Path

    def restore(self, name: str, stamp: str | None, target: Path) -> bool:
        kept = self.folder / _digest(name) / _digest(stamp)
        target.unlink(missing_ok=True)
        try:
            os.utime(kept.parent)
            _share(kept, target)
        except FileNotFoundError:
            return False
        return True

    def keep(self, name: str, stamp: str | None, file: Path) -> None:
        home = self.folder / _digest(name)
        shutil.rmtree(home, ignore_errors=True)
        with file.open("r+b") as written:
            os.fsync(written.fileno())
        # Another run may be doing the same. Whoever loses only fetches once more.
        with suppress(FileNotFoundError):
            home.mkdir(parents=True, exist_ok=True)
            _share(file, whole := home / uuid.uuid4().hex)
            whole.replace(home / _digest(stamp))

    def prune(self) -> None:
        for home in self.folder.glob("*"):
            with suppress(FileNotFoundError):
                if home.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                    shutil.rmtree(home, ignore_errors=True)
