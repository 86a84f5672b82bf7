"""Turns a user's table into our names and types, refusing what cannot be read."""

import pyarrow as pa

from ..calendar.spec import Grain
from ..errors import InputError, described
from ..layouts.columns import FORECAST_NUMBERS, KEYS, LISTS
from ..layouts.mapping import Mapping
from ..session import Session, as_input_errors
from .dates import parse_dates, spelled_grain

_NUMBERS = (*FORECAST_NUMBERS, "value_to", "horizon", "actual", "stock", "weight")
_FRACTIONAL = ("DOUBLE", "FLOAT", "DECIMAL")
_NAMES_OF_KINDS = {"spelled_list": "a list of numbers such as [0.5, 0.5]", "flag": "true or false"}


def _is_text(kind: str) -> bool:
    return kind == "VARCHAR" or kind.startswith("ENUM")


def _is_number(kind: str) -> bool:
    return not kind.endswith("]") and (
        kind.startswith((*_FRACTIONAL, "BOOLEAN", '"NULL"')) or kind.endswith(("INT", "INTEGER"))
    )


class TableParser:
    """Works out how one table writes its numbers and dates, once for all the mappings from it."""

    def __init__(self, session: Session, mappings: list[Mapping]) -> None:
        self.session, self.table = session, mappings[0].table
        self._keys = [key for key in dict.fromkeys(mappings[0].of(*KEYS)) if not key.startswith("__")]
        self._first = mappings[0]
        self._dates: str | None = None
        self.grain: Grain | None = None
        self.zone = next((self.table.zones.get(column) for column in mappings[0].of("date")), None)

        def columns(*ours: str) -> list[str]:
            return list(dict.fromkeys(column for mapping in mappings for column in mapping.of(*ours)))

        numbers = columns(*_NUMBERS) + [column for mapping in mappings for column in mapping.quantiles.values()]
        with as_input_errors(self.table.label):
            self._number_kinds = self._read_numbers(list(dict.fromkeys(numbers)))
            self._date_kinds = self._read_dates(columns("origin", "date"))
            for ours in ("model", "series_id"):
                self._check_ids(mappings[0].of(ours))

    def select(self, mapping: Mapping, level_set: int | None = None) -> str:
        """The name of a relation with the mapping's columns."""
        with as_input_errors(self.table.label):
            fields = {
                ours: [(column, self._kind(ours, column)) for column in theirs]
                for ours, theirs in mapping.columns.items()
                if theirs
            }
            quantiles = [(column, self._number_kinds[column]) for _, column in sorted(mapping.quantiles.items())]
            values = quantiles + fields.get("mean", []) + fields.get("value", [])
            return self.session.define(
                "reading/typed",
                stored=self.table.separator is not None,
                relation=self.table.relation,
                fields=fields,
                model=mapping.model,
                is_echo=mapping is not self._first,
                quantiles=quantiles,
                level_set=level_set,
                sparse=values if mapping.sparse else [],
                dates=self._dates,
                spelled_dates=[column for column, kind in self._date_kinds.items() if kind == "spelled_date"],
            )

    def _kind(self, ours: str, column: str) -> str:
        given = self.table.types[column]
        if ours == "stock" and given == "BOOLEAN":
            raise InputError(
                f"{self.table.label}: the stock in {column!r} is true or false, not units. "
                f'Set columns = {{ in_stock = "{column}" }} in [{self.table.section}].'
            )
        if ours in _NUMBERS:
            return self._number_kinds[column]
        if ours in ("origin", "date"):
            return self._date_kinds[column]
        if ours in LISTS:
            return "list" if given.endswith("]") else self._checked(column, "spelled_list")
        if ours == "in_stock":
            return "as_is" if given == "BOOLEAN" else self._checked(column, "flag")
        return "numeric_id" if given.startswith(_FRACTIONAL) else "id"

    def _unreadable(self, column: str, kind: str) -> list[dict[str, object]]:
        keys = [key for key in self._keys if key != column]
        relation = self.table.relation
        return self.session.rows("reading/unreadable", relation=relation, keys=keys, column=column, kind=kind)

    def _checked(self, column: str, kind: str) -> str:
        if rows := self._unreadable(column, kind):
            raise InputError(
                f"{self.table.label}: the column {column!r} must hold {_NAMES_OF_KINDS.get(kind, 'numbers')}, "
                f"but has:{described(rows)}Correct those cells, or leave them empty."
            )
        return kind

    def _read_numbers(self, columns: list[str]) -> dict[str, str]:
        kinds = dict.fromkeys(columns, "number")
        spelled = [column for column in columns if not _is_number(self.table.types[column])]
        mark: str | None = self.table.spec.decimal
        # Where commas cannot be decimals, or none occurs, a plain cast reads every number.
        suspect = mark == "," or self.table.separator == ";"
        if spelled and (suspect or any(self._unreadable(column, "number") for column in spelled)):
            kind = "number_with_comma" if (mark or self._decimal_mark(spelled)) == "," else "number_with_point"
            kinds |= {column: self._checked(column, kind) for column in spelled}
        return kinds

    def _decimal_mark(self, columns: list[str]) -> str:
        (seen,) = self.session.rows("reading/number_spellings", relation=self.table.relation, columns=columns)
        if seen["has_comma"] != seen["has_point"]:
            return "," if seen["has_comma"] else "."
        doubtful = seen["doubtful_comma"]
        if self.table.separator == ";" or seen["has_comma"]:
            doubtful = doubtful or seen["doubtful_point"]
        if doubtful:
            raise InputError(
                f"{self.table.label}: nothing shows whether {doubtful!r} has decimals or thousands. "
                f'Set decimal = "." or decimal = "," in [{self.table.section}].'
            )
        return "."

    def _read_dates(self, columns: list[str]) -> dict[str, str]:
        kinds = {column: self._date_kind(column) for column in columns}
        if spelled := [column for column, kind in kinds.items() if kind == "spelled_date"]:
            table = self.table
            texts = self.session.table("reading/date_texts", relation=table.relation, columns=spelled)["text"]
            place = f"{table.label}, " + " and ".join(f"column {name.strip('_')!r}" for name in spelled)
            parsed = parse_dates(texts.combine_chunks(), table.spec.date_order, place, table.section)
            self.grain = spelled_grain(texts)
            self._dates = self.session.register(pa.table({"__text": texts, "__parsed": parsed}))
        return kinds

    def _date_kind(self, column: str) -> str:
        given = self.table.types[column]
        if given in ("DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE"):
            return "as_is"
        if given.startswith("TIMESTAMP") and not given.endswith("]"):
            return "as_is" if "TZ" in given else "timestamp"
        if _is_number(given) and given != "BOOLEAN":
            (seen,) = self.session.rows("reading/range", relation=self.table.relation, column=column)
            if seen["whole"] and max(-seen["low"], seen["high"]) < 19_000_101:
                return "integer"
        return "spelled_date"

    def _check_ids(self, columns: list[str]) -> None:
        texts = sum(_is_text(self.table.types[column]) for column in columns)
        if texts > 1:
            parts = [(column, self._kind("series_id", column)) for column in columns]
            for clash in self.session.rows("reading/id_clashes", relation=self.table.relation, parts=parts):
                raise InputError(
                    f"{self.table.label}: the ids {clash['one']} and {clash['other']} become the same when "
                    "joined by '_'. List the columns in another order, or add one id column."
                )
