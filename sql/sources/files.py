"""Which files a source means, and which model each file names."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from ..errors import InputError

_KINDS = {
    "database": (".duckdb", ".ddb", ".db"),
    "parquet": (".parquet", ".pq"),
    "text": (".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".txt.gz"),
    "sheet": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
}
_A_PIECE = re.compile(r"(part|data|chunk)?[-_.\d]+|part-.*|[0-9a-f-]{32,}", re.IGNORECASE)
Signature = tuple[int, int, int] | None


def kind_of(path: Path) -> str | None:
    # By name alone: opening a database to look inside would drop this process's lock on it.
    return next((kind for kind, endings in _KINDS.items() if path.name.lower().endswith(endings)), None)


def _data_files(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if kind_of(path) not in (None, "database")
        and path.suffix.lower() != ".txt"
        and path.is_file()
        and not any(part.startswith((".", "_", "~$")) for part in path.relative_to(folder).parts)
    ]


def find_files(source: str | os.PathLike[str]) -> list[Path]:
    """The file, the data files below a folder, or the matches of a glob."""
    if re.search(r"[a-z0-9]{2,}:/", os.fspath(source), re.IGNORECASE) and not Path(source).exists():
        raise InputError("A source is an address, and nothing is downloaded. Give a local file, folder or glob.")
    path = Path(source).expanduser()
    if path.is_file():
        if not kind_of(path):
            endings = ", ".join(ending for endings in _KINDS.values() for ending in endings)
            raise InputError(f"{path.name} is not a kind of file that Scorecast reads. Those end in {endings}.")
        return [path.absolute()]
    if (path / "model-output").is_dir():
        path /= "model-output"
    matches = [path] if path.is_dir() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    found = [file for match in matches for file in (_data_files(match) if match.is_dir() else [match])]
    if files := [file.absolute() for file in found if kind_of(file) and not file.name.startswith("~$")]:
        return files
    raise InputError(f"{source} holds no data files." if matches else f"{source} does not exist.")


def partitions(path: Path) -> dict[str, str]:
    """The columns that folders such as `model=a` stand for."""
    pairs = (re.fullmatch(r"(\w+)=(.+)", folder) for folder in path.parent.parts)
    return {pair[1]: unquote(pair[2]) for pair in pairs if pair}


def model_names(paths: list[Path]) -> dict[Path, str]:
    """A file's name, or its folder's where the file is only one piece of a model's output."""
    stems = {path: re.sub(r"(\.(gz|snappy|zstd))?\.[a-z]+(\.gz)?$", "", path.name, flags=re.I) for path in paths}
    folders = {path: next((p for p in reversed(path.parent.parts) if "=" not in p), stems[path]) for path in paths}
    homes = defaultdict(set)
    for path, stem in stems.items():
        dated = re.fullmatch(r"\d{4}-\d\d-\d\d[-_](.+)|(.+)[-_]\d{4}-\d\d-\d\d", stem)
        if dated and (len(paths) > 1 or folders[path] in stem):
            stems[path] = dated[1] or dated[2]
        if not _A_PIECE.fullmatch(folders[path]):
            homes[stems[path]].add(folders[path])
    return {
        path: folders[path] if len(homes[stem]) > 1 or (len(paths) > 1 and _A_PIECE.fullmatch(stem)) else stem
        for path, stem in stems.items()
    }


def signatures(paths: Iterable[Path]) -> dict[Path, Signature]:
    """What changes when a file is written or replaced."""
    found: dict[Path, Signature] = {}
    for path in paths:
        try:
            status = path.stat()
            found[path] = status.st_ino, status.st_size, status.st_mtime_ns
        except FileNotFoundError:
            found[path] = None
    return found
