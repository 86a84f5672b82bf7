"""Turns a user's table into our names and types, refusing what cannot be read."""

import pyarrow as pa

from ..calendar.spec import Grain
from ..errors import InputError, described
from ..layouts.columns import FORECAST_NUMBERS, KEYS, LISTS
from ..layouts.mapping import Mapping
from ..layouts.stacking import HEADER, IS_TOTAL
from ..layouts.table import FRACTIONAL, is_number, is_text
from ..session import Session, as_input_errors
from .dates import parse_dates
from .spelled_periods import decoded, spelled_grain

_NUMBERS = (*FORECAST_NUMBERS, "value_to", "horizon", "actual", "stock", "weight")
_FIRST_PACKED_DATE = 19_000_101
"""From here on, a number is a date such as 20250131."""
_NAMES_OF_KINDS = {
    "spelled_list": "a list of numbers such as [0.5, 0.5]",
    "flag": "true or false",
    "opposite_flag": "true or false",
}


def _described(column: str) -> str:
    return "the header" if column == HEADER else f"column {column.strip('_')!r}"


class TableParser:
    """Works out how one table writes its numbers and dates, once for all the mappings from it."""

    def __init__(self, session: Session, mappings: list[Mapping]) -> None:
        self.session, self.table = session, mappings[0].table
        self._keys = [key for key in dict.fromkeys(mappings[0].of(*KEYS)) if not key.startswith("__")]
        self._dates: str | None = None
        self.grain: Grain | None = None
        self.spans = False
        self.zone = next((self.table.zones.get(column) for column in mappings[0].of("date")), None)

        def columns(*ours: str) -> list[str]:
            return list(dict.fromkeys(column for mapping in mappings for column in mapping.of(*ours)))

        numbers = columns(*_NUMBERS) + [
            column for each in mappings for column in (*each.quantiles.values(), *each.draws)
        ]
        with as_input_errors(self.table.label):
            self._number_kinds = self._read_numbers(list(dict.fromkeys(numbers)))
            self._date_kinds = self._read_dates(columns("origin", "date"))
            for ours in ("model", "series_id"):
                self._check_ids(mappings[0].of(ours))

    def select(self, mappings: list[Mapping], level_set: int | None = None, *, is_echo: bool = False) -> str:
        """The name of a relation with the rows of all these mappings, which must be alike in all but their columns."""
        first = mappings[0]

        def fields(ours: str) -> list[list[tuple[str, str]]]:
            is_shared = all(each.of(ours) == first.of(ours) for each in mappings)
            return [[(c, self._kind(ours, c)) for c in each.of(ours)] for each in ([first] if is_shared else mappings)]

        lists = {
            "quantiles": [[column for _, column in sorted(each.quantiles.items())] for each in mappings],
            "samples": [each.draws for each in mappings],
        }
        constants = {"model": [each.model for each in mappings], "series_id": [each.series for each in mappings]}
        with as_input_errors(self.table.label):
            return self.session.define(
                "reading/typed",
                stored=self.table.separator is not None,
                relation=self.table.relation,
                fields={ours: fields(ours) for ours, theirs in first.columns.items() if theirs},
                lists={
                    ours: [[(column, self._number_kinds[column]) for column in columns] for columns in each]
                    for ours, each in lists.items()
                    if each[0]
                },
                constants={ours: each for ours, each in constants.items() if each[0] is not None},
                is_echo=is_echo,
                has_totals=IS_TOTAL in self.table.types,
                level_set=level_set,
                sparse=first.sparse,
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
        if ours == "in_stock" and column in self.table.out_of_stock:
            return self._checked(column, "opposite_flag")
        if ours == "in_stock":
            return "as_is" if given == "BOOLEAN" else self._checked(column, "flag")
        return "numeric_id" if given.startswith(FRACTIONAL) else "id"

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
        spelled = [column for column in columns if not is_number(self.table.types[column])]
        mark: str | None = self.table.spec.decimal
        # Where commas cannot be decimals, or none occurs, a plain cast reads every number.
        suspect = mark == "," or self.table.separator == ";"
        if spelled and (
            suspect or self.session.rows("reading/any_unreadable", relation=self.table.relation, columns=spelled)
        ):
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
            found = self.session.table("reading/date_texts", relation=table.relation, columns=spelled, main=columns[-1])
            texts, is_main = found["text"].combine_chunks(), found["is_main"].combine_chunks()
            place = f"{table.label}, " + " and ".join(_described(name) for name in spelled)
            parsed = parse_dates(texts, table.spec.date_order, place, table.section, table.period)
            if pa.types.is_date(parsed.type):
                plain = [decoded(text, table.period) for text in texts.filter(is_main).to_pylist()]
                self.grain, self.spans = spelled_grain(plain, parsed.filter(is_main).to_pylist())
            self._dates = self.session.register(pa.table({"__text": texts, "__parsed": parsed}))
        return kinds

    def _date_kind(self, column: str) -> str:
        given = self.table.types[column]
        if given in ("DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE"):
            return "as_is"
        if given.startswith("TIMESTAMP") and not given.endswith("]"):
            return "as_is" if "TZ" in given else "timestamp"
        if is_number(given) and given != "BOOLEAN":
            (seen,) = self.session.rows("reading/range", relation=self.table.relation, column=column)
            counts_on = self.table.period in (None, "integer")
            if counts_on and seen["whole"] and max(-seen["low"], seen["high"]) < _FIRST_PACKED_DATE:
                return "integer"
        return "spelled_date"

    def _check_ids(self, columns: list[str]) -> None:
        texts = sum(is_text(self.table.types[column]) for column in columns)
        if texts > 1:
            parts = [(column, self._kind("series_id", column)) for column in columns]
            for clash in self.session.rows("reading/id_clashes", relation=self.table.relation, parts=parts):
                raise InputError(
                    f"{self.table.label}: the ids {clash['one']} and {clash['other']} become the same when "
                    "joined by '_'. List the columns in another order, or add one id column."
                )
