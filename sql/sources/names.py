"""What a file's path says: its model, its date, and the columns that its folders stand for."""

import datetime
import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import PurePath
from urllib.parse import unquote

FILE_MODEL = "__model"
"""The column that holds the model's name as the file or table gives it."""
FILE_ORIGIN = "__origin"
"""The column that holds the date in a file's name as ISO text, where it has one."""
HUB_FORECASTS = "model-output"

_A_PIECE = re.compile(r"((part|data|chunk)?[-_.\d]+|part-.*|[0-9a-f-]{32,})?", re.IGNORECASE)
_ENDING = re.compile(r"(\.(gz|gzip|snappy|zstd|lz4|brotli))?\.[a-z]+(\.(gz|bz2|zst))?$", re.IGNORECASE)
_MOMENT = re.compile(
    r"(?<![\da-z])(?P<year>(19|20)\d\d)(?P<mark>[-_.]?)(?P<month>\d\d)(?P=mark)(?P<day>\d\d)"
    r"(?:[T_ -](?P<hour>[01]\d|2[0-3])[-_.:]?(?P<minute>[0-5]\d)(?:[-_.:]?[0-5]\d)?Z?(?![-_.]\d))?"
    r"(?![\da-z])",
    re.IGNORECASE,
)
_NO_VALUE = ("", "__HIVE_DEFAULT_PARTITION__")


def plain(name: str) -> str:
    """A column's name without letter case, spaces or separators: `Series ID` is `series_id`."""
    return re.sub(r"[\s_-]", "", name).casefold()


def partitions(path: PurePath) -> dict[str, str | None]:
    """The columns that folders such as `model=a` stand for."""
    pairs = (re.fullmatch(r"(\w+)=(.*)", folder) for folder in path.parent.parts)
    return {pair[1]: None if pair[2] in _NO_VALUE else unquote(pair[2]) for pair in pairs if pair}


def _moment(match: re.Match[str]) -> datetime.date | None:
    try:
        date = datetime.date(int(match["year"]), int(match["month"]), int(match["day"]))
    except ValueError:
        return None
    if match["hour"] is None:
        return date
    return datetime.datetime.combine(date, datetime.time(int(match["hour"]), int(match["minute"])))


def date_in_name(path: PurePath) -> datetime.date | None:
    """Two dates are a range of some kind, and say nothing about when the file was made."""
    dates = [date for match in _MOMENT.finditer(path.name) if (date := _moment(match))]
    return dates[0] if len(dates) == 1 else None


def _undated_stem(path: PurePath) -> str:
    stem = _ENDING.sub("", path.name)
    for match in reversed([*filter(_moment, _MOMENT.finditer(stem))]):
        before, after = stem[: match.start()].rstrip("-_. "), stem[match.end() :]
        stem = before + after if before else after.lstrip("-_. ")
    return stem


def model_names(paths: Collection[PurePath]) -> dict[PurePath, str]:
    """A file's name less its date, or its folder's where the file is only one piece of a model's output."""
    stems = {path: _undated_stem(path) for path in paths}
    folders = {path: [part for part in path.parent.parts[1:] if "=" not in part] or [path.stem] for path in paths}
    homes = defaultdict(set)
    for path, stem in stems.items():
        if not _A_PIECE.fullmatch(folders[path][-1]):
            homes[stem].add(folders[path][-1])

    def name(path: PurePath, stem: str) -> str:
        *above, folder = folders[path]
        if HUB_FORECASTS in above:
            return folders[path][above.index(HUB_FORECASTS) + 1]
        return folder if len(homes[stem]) > 1 or _A_PIECE.fullmatch(stem) else stem

    return {path: name(path, stem) for path, stem in stems.items()}
