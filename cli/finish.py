"""How every command that makes a report ends."""

import json
from pathlib import Path

from ..flows import InputError, Result
from . import exits
from .options import Export
from .results import show_result


def finish(result: Result, page: Path, *, out: Path | None, as_json: bool, export: Export = None) -> int:
    """Save a copy where asked, show the result, and give the exit status."""
    if export and not out:
        raise InputError("--export needs --out, the folder to write to.")
    page = result.save(out, export=export) if out else page
    if as_json:
        print(json.dumps(result.summary, allow_nan=False))
    else:
        show_result(result.record, page)
    return exits.DONE if result.passed else exits.GATE_FAILED
