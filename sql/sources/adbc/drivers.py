"""What differs from one ADBC driver to the next. Any that is installed works by the plain `Driver`."""

import importlib
import importlib.util
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import pyarrow as pa

from ...errors import InputError
from ...session import Sql, identifier
from ..addresses import Secrets, parse
from ..patience import CONNECT_SECONDS

RunStep = Callable[[str], pa.Table]
COLUMN_AS_IS = "sources/column_as_is.sql"


def _dotted(*parts: str) -> Sql:
    return Sql(".".join(map(identifier, parts)))


class Driver:
    extra: str | None = None
    """Ours that installs it."""
    begin: str | None = None
    """The step that starts a read-only transaction."""
    gives_text = False

    def __init__(self, name: str, uri: str, options: Mapping[str, Any], variables: list[str]) -> None:
        self.name, self.label = name, f"The {Path(name).name} database"
        spelled = {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in options.items()}
        self.options = spelled | ({"uri": uri} if uri else {})
        self.secrets = Secrets([self.options.get("uri", ""), *variables], options)

    def connect(self) -> Any:
        """A DB-API connection, on which nothing is ever committed."""
        package = f"adbc_driver_{self.name}"
        is_package = package.isidentifier() and importlib.util.find_spec(package) is not None
        if not importlib.util.find_spec("adbc_driver_manager") or (self.extra and not is_package):
            raise self.not_installed()
        from adbc_driver_manager import dbapi

        # A driver from PyPI knows where its library is. The manager finds any other by its name or path.
        library = self.name
        if is_package:
            module = importlib.import_module(package)
            library = (getattr(module, "_driver_path", None) or module.driver_path)()
        return dbapi.connect(library, db_kwargs=self.options)

    def not_installed(self) -> InputError:
        if self.extra:
            return InputError(f'{self.label} needs a driver. Install the extra: pip install ".[{self.extra}]"')
        return InputError(
            f"The ADBC driver {self.name!r} is not installed. Install it and adbc-driver-manager, or correct `driver`."
        )

    def tables(self, connection: Any, run: RunStep) -> dict[str, Sql]:
        """Each table by the names that users may give it, and as a query spells it."""
        catalogs = connection.adbc_get_objects(depth="tables").read_all().to_pylist()
        return {
            table["table_name"]: self.spelled(table["table_name"])
            for catalog in catalogs
            for schema in catalog["catalog_db_schemas"] or ()
            for table in schema["db_schema_tables"] or ()
        }

    def spelled(self, name: str) -> Sql:
        """Dialects disagree about quotes and letter case, but all take a plain name."""
        return Sql(name) if re.fullmatch(r"[A-Za-z_]\w*", name) else identifier(name)

    def unlisted_table(self, name: str) -> Sql | None:
        """Listing a whole warehouse is slow, so the server is left to find a name."""
        return Sql(".".join(map(self.spelled, name.split("."))))

    def reading(self, column: pa.Field) -> str:
        """The step that selects a column."""
        return COLUMN_AS_IS


class _StandardDriver(Driver):
    """Its tables are listed, so that a name may have any letter case, and a wrong one gets a helpful error."""

    def spelled(self, name: str) -> Sql:
        return identifier(name)

    def unlisted_table(self, name: str) -> None:
        return None


class Postgres(_StandardDriver):
    extra = "postgres"
    begin = "sources/postgres_begin"

    def __init__(self, text: str, options: Mapping[str, Any]) -> None:
        address = parse(text)
        parameters = {"connect_timeout": CONNECT_SECONDS, "application_name": "scorecast"}
        parameters |= {name: value for name in ("user", "password") if (value := getattr(address, name))}
        parameters |= address.parameters | dict(options)
        uri = f"postgresql://{address.host}{address.path or '/'}?{urlencode(parameters, quote_via=quote)}"
        super().__init__("postgresql", uri, {}, [])
        self.label, self.secrets = str(address), Secrets([uri], parameters)

    def tables(self, connection: Any, run: RunStep) -> dict[str, Sql]:
        rows = run("sources/postgres_tables").to_pylist()
        visible = {row["name"]: _dotted(row["schema"], row["name"]) for row in rows if row["is_visible"]}
        return visible | {f"{row['schema']}.{row['name']}": _dotted(row["schema"], row["name"]) for row in rows}

    def reading(self, column: pa.Field) -> str:
        # The driver gives types that it does not know, such as uuid and citext, as the bytes on the wire.
        is_opaque = pa.types.is_binary(getattr(column.type, "storage_type", column.type))
        return "sources/column_as_text.sql" if is_opaque else super().reading(column)


class Sqlite(_StandardDriver):
    extra = "sqlite"
    gives_text = True

    def __init__(self, path: Path, options: Mapping[str, Any]) -> None:
        if not path.is_file():
            raise InputError(f"{path} does not exist.")
        super().__init__("sqlite", f"{path.absolute().as_uri()}?mode=ro", options, [])
        self.label = f"The SQLite file {path.name}"

    def reading(self, column: pa.Field) -> str:
        return "sources/sqlite_column.sql"


def is_sqlite(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError:
        return False
