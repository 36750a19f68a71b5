"""Conditions as an SQL expression that selects the same rows."""

from collections.abc import Iterable, Mapping

from standout.patterns import dialects
from standout.patterns.conditions import Condition
from standout.patterns.dialects import find_dialect
from standout.table.column import Kind
from standout.table.reading import Reading

__all__ = ["DIALECTS", "find_dialect", "to_sql"]

DIALECTS = tuple(dialects.DIALECTS)


def to_sql(
    conditions: Iterable[Condition],
    kinds: Mapping[str, Kind],
    dialect: str | None = None,
    reading: Reading | None = None,
) -> str:
    """A WHERE expression. `kinds` says what the columns hold: numbers, for one, may be NaN."""
    writer = find_dialect(dialect).after(reading or Reading())
    tests = [test for each in conditions for test in each.sql(writer, kinds.get(each.column))]
    return " AND ".join(tests) or "1 = 1"
