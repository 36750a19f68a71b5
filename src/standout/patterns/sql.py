"""Conditions as an SQL expression that selects the same rows."""

from collections.abc import Iterable, Mapping

from standout.errors import unknown
from standout.patterns.conditions import Condition
from standout.patterns.dialects import Dialect
from standout.table.column import Kind

DIALECTS = ("standard", "duckdb", "postgres", "sqlite", "mysql")

_ALIASES = {"ansi": "standard", "postgresql": "postgres", "sqlite3": "sqlite"}


def find_dialect(dialect: str | None) -> Dialect:
    name = "standard" if dialect is None else str(dialect).lower()
    name = _ALIASES.get(name, name)
    if name not in DIALECTS:
        raise unknown("SQL dialect", dialect, DIALECTS)
    return Dialect(name)


def to_sql(conditions: Iterable[Condition], kinds: Mapping[str, Kind], dialect: str | None = None) -> str:
    """A WHERE expression. `kinds` says what the columns hold: numbers, for one, may be NaN."""
    writer = find_dialect(dialect)
    tests = [test for each in conditions for test in each.sql(writer, kinds.get(each.column))]
    return " AND ".join(tests) or "1 = 1"
