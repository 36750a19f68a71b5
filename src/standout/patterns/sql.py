"""Conditions as an SQL expression that selects the same rows."""

import math
from collections.abc import Iterable, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from standout.errors import InputError, unknown
from standout.patterns.conditions import Condition, Differs, Equals, Missing, Range, named_values
from standout.table.column import Kind, Value

DIALECTS = ("standard", "duckdb", "postgres", "sqlite", "mysql")

_ALIASES = {"ansi": "standard", "postgresql": "postgres", "sqlite3": "sqlite"}
# These engines store NaN and sort it above every number. To us it is a missing cell.
_WITH_NAN = ("duckdb", "postgres")
_NAN = "CAST('NaN' AS DOUBLE PRECISION)"


def to_sql(conditions: Iterable[Condition], kinds: Mapping[str, Kind], dialect: str | None = None) -> str:
    """A WHERE expression. `kinds` says which columns hold numbers, and so perhaps NaN."""
    name = "standard" if dialect is None else str(dialect).lower()
    name = _ALIASES.get(name, name)
    if name not in DIALECTS:
        raise unknown("SQL dialect", dialect, DIALECTS)
    tests = [test for each in conditions for test in _tests(each, kinds.get(each.column), name)]
    return " AND ".join(tests) or "1 = 1"


def _tests(condition: Condition, kind: Kind | None, dialect: str) -> list[str]:
    quote = "`" if dialect == "mysql" else '"'
    name = quote + condition.column.replace(quote, 2 * quote) + quote
    may_be_nan = kind == "number" and dialect in _WITH_NAN
    not_nan = [f"{name} <> {_NAN}"] if may_be_nan else []
    if isinstance(condition, Missing):
        return [f"({name} IS NULL OR {name} = {_NAN})" if may_be_nan else f"{name} IS NULL"]
    values = named_values(condition)
    if isinstance(condition, Range) and not values:
        return [f"{name} IS NOT NULL", *not_nan]
    if isinstance(condition, Range) and condition.order:
        values = condition.levels()
    if not values:
        return ["1 = 0"]
    if dialect == "sqlite" and isinstance(values[0], date | time):
        name = f"julianday({name})"  # Dates are text there, in several spellings.
    literals = [_literal(value, dialect) for value in values]
    if isinstance(condition, Equals):
        return [f"{name} = {literals[0]}"]
    if isinstance(condition, Differs):
        return [f"{name} <> {literals[0]}", *not_nan]
    if not isinstance(condition, Range) or condition.order:
        return [f"{name} IN ({', '.join(literals)})"]
    lower = (
        [] if condition.low is None else [f"{name} {'>=' if condition.includes_low else '>'} {literals[0]}"]
    )
    if condition.high is None:
        return lower + not_nan
    return [*lower, f"{name} {'<=' if condition.includes_high else '<'} {literals[-1]}"]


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
