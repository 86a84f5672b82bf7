"""`scorecast explain`."""

import hashlib
import re
from pathlib import Path

from .. import exits
from ..options import SETTINGS, Config

_NAME_LENGTH = 60


def explain(series_id: str, /, *, out: Path | None = None, config: Config = SETTINGS) -> int:
    """Write a page of one series: its sales, and each model's forecasts. It reads the store, or else the sources.

    Args:
        series_id: As the report shows it.
        out: The folder for the page. By default, one that is named after the series.
    """
    from ...flows import InputError
    from ...flows.explaining import series_page
    from ...flows.result import save_files
    from ...flows.settings import load_settings
    from ..terminal import progress, say

    folder = out or Path(_folder_name(series_id))
    if (folder / "summary.json").exists():
        raise InputError(f"{folder} holds a report, whose page this would replace. Pass another --out.")
    with progress():
        page = series_page(load_settings(config), series_id)
    save_files(folder, {"index.html": page})
    say(f"Page: {(folder / 'index.html').absolute()}")
    return exits.DONE


def _folder_name(series_id: str) -> str:
    """An id may hold anything, such as `../`. Where it is changed, a digest keeps different ids apart."""
    plain = re.sub(r"[^a-z0-9_-]+", "-", series_id.lower()).strip("-")[:_NAME_LENGTH]
    digest = hashlib.blake2b(series_id.encode(errors="replace"), digest_size=3).hexdigest()
    return f"series-{plain}" if plain == series_id else f"series-{plain}-{digest}"
