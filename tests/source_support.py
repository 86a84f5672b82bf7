"""What the tests of sources share."""

import tempfile
from contextlib import closing
from pathlib import Path

from scorecast.sql.session import Session
from scorecast.sql.sources.protocol import Hints
from scorecast.sql.sources.reader import SourceReader
from scorecast.sql.sources.spec import Location
from support import assert_same


def rows_read(folder, source, needs=None, **settings):
    """The rows of a source of forecasts as it gives them, and the reader."""
    with closing(Session(Path(tempfile.mkdtemp(dir=folder, prefix=".scratch")), "200MB")) as session:
        reader = SourceReader(session, needs)
        tables = reader.read(Location(source=source, **settings), "forecasts", Hints(date={"date"}))
        return [row for table in tables for row in session.rows("select", relation=table.relation, where=None)], reader


def same_summary(result, expected):
    """But for where the rows came from."""
    assert_same(result.summary | {"provenance": None}, expected.summary | {"provenance": None})
