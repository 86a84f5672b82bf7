"""Which files a path means. Each one that is met is read, counted as left out, or refused by name."""

import glob
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from ..errors import InputError, listed, without_logins
from .disks import Disk, DiskEntry, LocalDisk
from .formats.table_file import Kind, kind_of
from .names import HUB_FORECASTS

DELTA_LOG = "_delta_log"
_HIDDEN = (".", "_", "~$")
_NO_TABLE = re.compile(r"(readme|licen[cs]e)(\..*)?|.*\.(md|toml|ya?ml|html|py|r|ipynb|sql|pdf|png|crc)", re.IGNORECASE)
_UNREADABLE_DATA = (".zip", ".gz", ".xz", ".7z", ".rar", ".tar", ".tgz", ".jsonl", ".ndjson", ".orc", ".avro", ".rds")


@dataclass
class Found:
    files: list[DiskEntry] = field(default_factory=list)
    delta_tables: list[DiskEntry] = field(default_factory=list)
    left_out: list[DiskEntry] = field(default_factory=list)


def below(disk: Disk, folder: PurePath) -> Iterator[DiskEntry]:
    """All that is in a folder, at any depth, but for what is hidden."""
    folders = [folder]
    while folders:
        entries = [entry for listing in disk.children(folders) for entry in listing if not _is_hidden(entry)]
        yield from entries
        folders = [entry.path for entry in entries if entry.is_folder]


def _is_hidden(entry: DiskEntry) -> bool:
    # A partition is data whatever its column is called.
    return entry.path.name.startswith(_HIDDEN) and not (entry.is_folder and "=" in entry.path.name)


def _matches(disk: Disk, pattern: PurePath) -> list[DiskEntry]:
    literal = next(path for path in (pattern, *pattern.parents) if not glob.has_magic(path.name) and _is(disk, path))
    found = [entry for entry in [disk.entry(literal)] if entry]
    for part in pattern.relative_to(literal).parts:
        folders = [entry for entry in found if entry.is_folder]
        if part == "**":
            found = folders + [entry for top in folders for entry in below(disk, top.path) if entry.is_folder]
        else:
            found = [
                entry
                for listing in disk.children([folder.path for folder in folders])
                for entry in listing
                if entry.path.name == part
                or (fnmatchcase(entry.path.name, part) and (not _is_hidden(entry) or part.startswith(_HIDDEN)))
            ]
    return found


def _is(disk: Disk, path: PurePath) -> bool:
    return path == path.parent or disk.entry(path) is not None


def _table_format(disk: Disk, listing: list[DiskEntry]) -> str | None:
    """Such a folder also holds files that are no longer part of its table."""
    folders = {entry.path.name: entry.path for entry in listing if entry.is_folder}
    if DELTA_LOG in folders or ".hoodie" in folders:
        return "Delta" if DELTA_LOG in folders else "Hudi"
    described = disk.children([folders["metadata"]])[0] if "metadata" in folders else []
    return "Iceberg" if any(".metadata.json" in entry.path.name for entry in described) else None


def _refuse_table(disk: Disk, folder: PurePath, form: str) -> InputError:
    advice = "Name that folder itself." if form == "Delta" else "Export the table, or query it through a `driver`."
    return InputError(
        f"{disk.shown(folder)} is a table in the {form} format, whose files include rows that were removed. {advice}"
    )


def _refuse_pieces_of_tables(disk: Disk, entries: list[DiskEntry]) -> None:
    homes = set()
    for entry in entries:
        pieces = [entry.path, *entry.path.parents] if entry.is_folder else entry.path.parents
        home = next(path for path in pieces if "=" not in path.name)
        homes |= {home, home.parent} if home.name == "data" else {home}
    for home in sorted(homes - {entry.path for entry in entries}):
        form = None
        # One may be allowed to see a folder and not its parent.
        with suppress(InputError):
            form = _table_format(disk, disk.children([home])[0])
        if form:
            raise _refuse_table(disk, home, form)


def _sort(found: Found, entry: DiskEntry, is_named: bool) -> None:
    """A database or a .txt file is data only where a pattern names it."""
    name, kind = entry.path.name, kind_of(entry.path)
    if entry.stamp is None and (kind or not entry.path.suffix):
        raise InputError(f"{entry.disk.shown(entry.path)} is a link to something that is not there. Mend or remove it.")
    if _NO_TABLE.fullmatch(name):
        return
    if kind and (is_named or not (kind is Kind.DATABASE or name.lower().endswith(".txt"))):
        found.files.append(entry)
    elif name.lower().endswith(_UNREADABLE_DATA):
        raise InputError(
            f"{entry.disk.shown(entry.path)} may hold data, in a form that Scorecast does not read. "
            "Convert or move it, or name the other files with a pattern such as *.csv."
        )
    else:
        found.left_out.append(entry)


def _search(disk: Disk, found: Found, folders: list[DiskEntry]) -> None:
    while folders:
        inner = []
        for folder, listing in zip(folders, disk.children([folder.path for folder in folders]), strict=True):
            if (form := _table_format(disk, listing)) == "Delta":
                found.delta_tables.append(folder)
            elif form:
                raise _refuse_table(disk, folder.path, form)
            else:
                for entry in listing:
                    if entry.is_folder and not _is_hidden(entry):
                        inner.append(entry)
                    elif not _is_hidden(entry):
                        _sort(found, entry, is_named=False)
        folders = inner


def find(disk: Disk, path: PurePath) -> Found:
    """The file, the data files below a folder, or those that a pattern matches."""
    entry, shown = disk.entry(path), without_logins(disk.shown(path))
    if entry and entry.stamp and not entry.is_folder:
        if kind_of(path):
            return Found(files=[entry])
        endings = ", ".join(ending for kind in Kind for ending in kind.value if ending.count(".") == 1)
        raise InputError(f"{path.name} is not a kind of file that Scorecast reads. Those end in {endings}.")
    if entry:
        matches = [disk.entry(path / HUB_FORECASTS) or entry]
    elif not (matches := _matches(disk, path) if glob.has_magic(str(path)) else []):
        raise InputError(f"{shown} does not exist.")
    _refuse_pieces_of_tables(disk, matches)
    found = Found()
    for match in matches:
        if not match.is_folder:
            _sort(found, match, is_named=True)
    _search(disk, found, [match for match in matches if match.is_folder])
    if not (found.files or found.delta_tables):
        others = f" It has {listed(entry.path.name for entry in found.left_out)}." if found.left_out else ""
        raise InputError(f"{shown} holds no data files.{others}")
    found.files.sort(key=lambda file: file.path)
    return found


def require_local(source: str) -> None:
    """Refuses a path that leads to no data."""
    find(LocalDisk(), Path(source).expanduser().absolute())
