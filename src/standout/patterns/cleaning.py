"""SQL that reads a stored cell as the reader did: "NA" as missing, "25%" as 25, " a" as "a".

Each expression also works if the database has already given the column its proper type.
"""

import math
from collections.abc import Sequence
from contextlib import suppress

from standout.patterns.dialects import Dialect
from standout.table.column import TEXT_KINDS, Kind
from standout.table.reading import Notation, Reading

_TEXT_TYPES = dict.fromkeys(("mysql", "mariadb"), "CHAR") | dict.fromkeys(("bigquery", "spark"), "STRING")
_TEXT_TYPES |= {"sqlite": "TEXT", "clickhouse": "Nullable(String)", "redshift": "VARCHAR(MAX)"}
_TEXT_TYPES |= {"sqlserver": "NVARCHAR(MAX)", "oracle": "VARCHAR2(4000)"}
_ZONED_TYPES = dict.fromkeys(("mysql", "mariadb"), "DATETIME") | dict.fromkeys(
    ("bigquery", "spark"), "TIMESTAMP"
)
_ZONED_TYPES |= {"sqlserver": "DATETIMEOFFSET", "clickhouse": "Nullable(DateTime64)"}


def cell_sql(
    name: str, kind: Kind | None, reading: Reading, dialect: Dialect, markers: Sequence[float] = ()
) -> str:
    """A column's cells as they were read. `markers` are further numbers that count as missing."""
    notation, cell = reading.notation(name), dialect.name(name)
    text = f"TRIM(CAST({cell} AS {_TEXT_TYPES.get(dialect.key, 'VARCHAR')}))"
    blanks = dict.fromkeys([*notation.blanks, *reading.missing_in(name)])
    numbers = {each: number for each in blanks if kind == "number" and (number := _number(each)) is not None}
    words = [each for each in blanks if each not in numbers]
    if kind == "number" and (notation.is_text or notation.unit or notation.decimal == ","):
        cell = f"CAST({_digits(text, notation, dialect)} AS {dialect.double_type})"
    elif kind == "boolean" and notation.is_text and (words or dialect.key in ("sqlite", "mysql", "mariadb")):
        from standout.table.typing.spellings import TRUE_WORDS

        yes, (false, true) = ", ".join(map(dialect.string, sorted(TRUE_WORDS))), dialect.booleans
        cell = f"CASE WHEN LOWER({text}) IN ({yes}) THEN {true} WHEN {cell} IS NOT NULL THEN {false} END"
    elif kind in ("date", "datetime") and notation.is_text and dialect.key != "sqlite":
        stamp = "DATETIME" if dialect.key in ("mysql", "mariadb", "bigquery", "sqlserver") else "TIMESTAMP"
        stamp = _ZONED_TYPES.get(dialect.key, "TIMESTAMP WITH TIME ZONE") if notation.has_offsets else stamp
        cell = (
            f"CAST({cell} AS {'DATE' if kind == 'date' else stamp})" if words or not reading.tidied else cell
        )
    elif kind in TEXT_KINDS and notation.is_text:
        cell = text
    if notation.aliases:
        cases = (f"WHEN {dialect.string(old)} THEN {dialect.string(new)}" for old, new in notation.aliases)
        cell = f"CASE {cell} {' '.join(cases)} ELSE {cell} END"
    if words:
        listed = ", ".join(map(dialect.literal, words))
        cell = f"CASE WHEN {dialect.text_cell.format(text)} IN ({listed}) THEN NULL ELSE {cell} END"
    for number in dict.fromkeys([*numbers.values(), *markers]):
        cell = f"NULLIF({cell}, {dialect.literal(int(number) if number % 1 == 0 else number)})"
    return cell


def _digits(text: str, notation: Notation, dialect: Dialect) -> str:
    def replaced(cells: str, mark: str, by: str = "") -> str:
        return f"REPLACE({cells}, {dialect.string(mark)}, {dialect.string(by)})"

    unit = [notation.unit, " "] if notation.unit else []
    for mark in dict.fromkeys([*unit, *notation.marks.replace(".", "").replace(",", "")]):
        text = replaced(text, mark, "-" if mark in "(−" else "")
    if notation.decimal != ",":
        return replaced(text, ",")
    digits = replaced(replaced(text, "."), ",", ".")
    # Without a unit, a database may have read the column as numbers, whose text has a decimal point.
    return digits if unit else f"CASE WHEN {text} LIKE '%,%' THEN {digits} ELSE {text} END"


def _number(spelling: str) -> float | None:
    with suppress(ValueError):
        if math.isfinite(number := float(spelling)):
            return number
    return None
