"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

SETTINGS = Path("scorecast.toml")
Config = Annotated[Path, Parameter(help="The settings file.")]
Json = Annotated[bool, Parameter(name="--json", help="Print the summary as JSON, and nothing else.")]
Copy = Annotated[Path | None, Parameter(help="Also save the report in this folder.")]
