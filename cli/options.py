"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

SETTINGS = Path("scorecast.toml")
Config = Annotated[Path, Parameter(help="The settings file.")]
Json = Annotated[bool, Parameter(name="--json", help="Print the summary as JSON, and nothing else.")]
Copy = Annotated[Path | None, Parameter(help="Also save the report in this folder.")]
Export = Annotated[
    Literal["parquet", "csv"] | None,
    Parameter(help="Also write the scores by series and by forecast to --out, as files of this kind."),
]
Horizons = Annotated[str | None, Parameter(help="The horizons to score, such as 1-4. By default, all.")]
Models = Annotated[list[str] | None, Parameter(consume_multiple=True, help="The models to compare. By default, all.")]
Only = Annotated[
    list[str] | None,
    Parameter(consume_multiple=True, help="Keep a value of an attribute, a slice or series_id, as in store=61."),
]
Champion = Annotated[str | None, Parameter(help="The model in use. Each segment then says: switch, keep or wait.")]
