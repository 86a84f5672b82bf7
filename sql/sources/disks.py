"""Where files lie: this machine's disk, and what an object store must offer to stand in for it."""

import os
import stat
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Protocol

from ..errors import InputError


@dataclass(frozen=True, kw_only=True)
class DiskEntry:
    path: PurePath
    is_folder: bool
    stamp: str | None
    """What changes when the file is written or replaced. None for a link that leads nowhere."""
    disk: "Disk" = field(compare=False, repr=False)


class Disk(Protocol):
    def entry(self, path: PurePath) -> DiskEntry | None: ...

    def children(self, folders: Sequence[PurePath]) -> list[list[DiskEntry]]: ...

    def local(self, path: PurePath) -> Path:
        """Where a file can be read once it has been fetched."""

    def fetch(self, files: Iterable[DiskEntry]) -> None: ...

    def shown(self, path: PurePath) -> str: ...


def stamp_of(path: PurePath) -> str | None:
    entry = LocalDisk().entry(path)
    return entry.stamp if entry else None


class LocalDisk:
    def entry(self, path: PurePath) -> DiskEntry | None:
        try:
            status = Path(path).stat()
        except PermissionError:
            raise InputError(f"{path} cannot be read: permission denied.") from None
        except (OSError, ValueError):
            return DiskEntry(path=path, is_folder=False, stamp=None, disk=self) if os.path.lexists(path) else None
        stamp = f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"
        return DiskEntry(path=path, is_folder=stat.S_ISDIR(status.st_mode), stamp=stamp, disk=self)

    def children(self, folders: Sequence[PurePath]) -> list[list[DiskEntry]]:
        return [self._children(Path(folder)) for folder in folders]

    def _children(self, folder: Path) -> list[DiskEntry]:
        if folder.is_symlink() and folder.resolve() in (parent.resolve() for parent in folder.parents):
            return []
        try:
            return [entry for path in sorted(folder.iterdir()) if (entry := self.entry(path))]
        except PermissionError:
            raise InputError(f"{folder} cannot be read: permission denied.") from None

    def local(self, path: PurePath) -> Path:
        return Path(path)

    def fetch(self, files: Iterable[DiskEntry]) -> None:
        pass

    def shown(self, path: PurePath) -> str:
        return str(path)
