"""Local files by their paths."""

import os
from pathlib import Path

from .disks import LocalDisk
from .finding import find
from .formats import table_file


def kind_of(path: Path) -> str | None:
    kind = table_file.kind_of(path)
    return kind.name.lower() if kind else None


def find_files(source: str | os.PathLike[str]) -> list[Path]:
    return [Path(entry.path) for entry in find(LocalDisk(), Path(source).expanduser().absolute()).files]
