"""Opens a source as the tables that layouts work on."""

from ..layouts import VOCABULARY
from ..layouts.columns import ALIASES
from ..layouts.spec import TableSpec
from ..layouts.table import UserTable
from ..session import as_input_errors
from ..sources.names import plain
from ..sources.protocol import Hints
from ..sources.reader import SourceReader
from ..specs import Inputs


def open_tables(sources: SourceReader, inputs: Inputs, spec: TableSpec, section: str) -> list[UserTable]:
    hints = Hints(
        header={*VOCABULARY, *map(plain, spec.theirs(*spec.columns))},
        date={*map(plain, spec.theirs("date") or ("date", *ALIASES["date"]))},
    )
    tables = []
    for opened in sources.read(spec, section, hints):
        with as_input_errors(opened.label):
            types = sources.session.types(opened.relation)
        tables.append(
            UserTable(
                relation=opened.relation,
                label=opened.label,
                section=section,
                spec=spec,
                types=types,
                separator=opened.separator,
                slices=tuple(inputs.evaluation.slices),
                zones=dict(opened.zones),
                cells=opened.cells,
                period=inputs.evaluation.period,
            )
        )
    return tables
