"""How each database spells names, values and tests."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from standout.errors import InputError
from standout.table.column import Kind, Value

_NAN = "CAST('NaN' AS DOUBLE PRECISION)"


@dataclass(frozen=True)
class Dialect:
    key: str

    def name(self, column: str) -> str:
        quote = "`" if self.key == "mysql" else '"'
        return quote + column.replace(quote, 2 * quote) + quote

    def compare(self, column: str, sign: str, value: Value) -> str:
        return f"{self._cell(column, value)} {sign} {_literal(value, self.key)}"

    def among(self, column: str, values: Sequence[Value]) -> str:
        literals = ", ".join(_literal(value, self.key) for value in values)
        return f"{self._cell(column, values[0])} IN ({literals})" if values else "1 = 0"

    def is_missing(self, column: str, kind: Kind | None) -> str:
        name = self.name(column)
        return f"({name} IS NULL OR {name} = {_NAN})" if self.not_nan(column, kind) else f"{name} IS NULL"

    def not_nan(self, column: str, kind: Kind | None) -> list[str]:
        return [f"{self.name(column)} <> {_NAN}"] * (kind == "number" and self.key in ("duckdb", "postgres"))

    def _cell(self, column: str, value: Value) -> str:
        name = self.name(column)
        return f"julianday({name})" if self.key == "sqlite" and isinstance(value, date | time) else name


def _literal(value: Value, dialect: str) -> str:
    match value:
        case str():
            return _string(value, dialect)
        case bool():
            return "TRUE" if value else "FALSE"
        case timedelta():
            return _interval(value, dialect)
        case date() | time() if dialect == "sqlite":
            return f"julianday('{value}')"
        case datetime():
            zoned = value.tzinfo and dialect != "mysql"
            return f"TIMESTAMP {'WITH TIME ZONE ' if zoned else ''}'{value}'"
        case date():
            return f"DATE '{value}'"
        case time():
            return f"'{value}'"  # Untyped, since DuckDB will not compare its two types of time.
    if math.isinf(value):
        sign = "-" if value < 0 else ""
        stand_ins = {"sqlite": f"{sign}9e999", "mysql": f"{sign}1.7976931348623157e308"}
        return stand_ins.get(dialect, f"CAST('{sign}Infinity' AS DOUBLE PRECISION)")
    text = str(value)
    # Without an exponent it is a decimal, and a long one may not convert to the same float.
    return f"{text}e0" if "." in text and "e" not in text and len(text) > 15 else text


def _string(text: str, dialect: str) -> str:
    literal = "'" + text.replace("'", "''") + "'"
    if dialect != "mysql":
        return literal
    # What a backslash means depends on the server's mode, and text compares without case by default.
    if "\\" in text:
        literal = f"X'{text.encode().hex()}'"
    return f"_utf8mb4 {literal} COLLATE utf8mb4_bin"


def _interval(value: timedelta, dialect: str) -> str:
    if dialect in ("sqlite", "mysql"):
        raise InputError(f"{dialect} has no type for durations. Turn the column into a number of seconds.")
    seconds = (Decimal(value // timedelta(microseconds=1)) / 10**6).normalize()
    return f"INTERVAL '{seconds:f}' SECOND" if dialect == "standard" else f"INTERVAL '{seconds:f} seconds'"
