"""How every command that makes a report ends."""

import json
from pathlib import Path

from ..flows import Result
from . import exits, terminal


def finish(result: Result, page: Path, *, out: Path | None, as_json: bool) -> int:
    """Save a copy where asked, show the result, and give the exit status."""
    page = result.save(out) if out else page
    if as_json:
        print(json.dumps(result.summary, allow_nan=False))
    else:
        terminal.show_result(result.summary, page)
    return exits.DONE if result.passed else exits.GATE_FAILED
