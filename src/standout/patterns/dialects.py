"""How each database spells names, values and comparisons, so that SQL selects the rows that a mask does."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np

from standout.errors import InputError, unknown
from standout.patterns.values import HOLDS, kind_of
from standout.table.column import Kind, Value
from standout.table.reading import Reading

# A double holds every whole number up to here, and every decimal of up to 15 digits.
_EXACT_INTEGERS, _EXACT_DIGITS = 2**53, 15
_LARGEST = "{sign}1.7976931348623157e308"
_SAME = "{}"


def _doubling(opening: str, closing: str) -> Callable[[str], str]:
    return lambda text: opening + text.replace(closing, 2 * closing) + closing


def _backslashing(quote: str) -> Callable[[str], str]:
    escapes = str.maketrans({"\\": "\\\\", quote: "\\" + quote, "\n": "\\n", "\r": "\\r"})
    return lambda text: quote + text.translate(escapes) + quote


_plain_name, _plain_string = _doubling('"', '"'), _doubling("'", "'")


def _postgres_string(text: str) -> str:
    # What a backslash means in a plain string depends on the server's settings, here and in MySQL.
    return "E" + _plain_string(text.replace("\\", "\\\\")) if "\\" in text else _plain_string(text)


def _mysql_string(text: str) -> str:
    return "_utf8mb4 " + (f"X'{text.encode().hex()}'" if "\\" in text else _plain_string(text))


def _spark_string(text: str) -> str:
    return _backslashing("'")(text).replace("${", "$\\u007B")  # Spark would fill in a ${variable}.


@dataclass(frozen=True)
class Dialect:
    """The defaults are standard SQL. Most fields are templates, and None is a type that the engine lacks.

    A `..._cell` is what must be done to a column before it is compared with such a value.
    """

    key: str
    name: Callable[[str], str] = _plain_name
    string: Callable[[str], str] = _plain_string
    text: str = _SAME
    text_cell: str = _SAME
    booleans: tuple[str, str] = ("FALSE", "TRUE")
    double_type: str = "DOUBLE PRECISION"
    # A number that is to be compared as a double, whatever the column's type.
    double: str = "{decimal}"
    infinity: str = "CAST('{sign}Infinity' AS {double_type})"
    nan_tests: tuple[str, str] | None = None  # That a cell is NaN, and that it is not.
    date: str = "DATE '{}'"
    datetime: str = "TIMESTAMP '{}'"
    zoned: str = "TIMESTAMP WITH TIME ZONE '{}'"
    time: str | None = "TIME '{}'"
    duration: str | None = None
    date_cell: str = _SAME
    zoned_cell: str = _SAME
    time_cell: str = _SAME
    singles: frozenset[str] = frozenset()  # The columns of 32-bit floats.
    padded: frozenset[str] = frozenset()  # The columns whose text may have spaces around it.

    def after(self, reading: Reading) -> "Dialect":
        """For the columns of a table that was read in this way."""
        singles = frozenset(name for name, own in reading.columns.items() if own.is_single)
        padded = frozenset(name for name, own in reading.columns.items() if own.is_text)
        return replace(self, singles=singles, padded=padded)

    def compare(self, column: str, sign: str, value: Value) -> str:
        value = self._stored(column, value)
        return f"{self._cell(column, [value])} {sign} {self.literal(value)}"

    def among(self, column: str, values: Sequence[Value]) -> str:
        if not values:
            return "1 = 0"
        values = [self._stored(column, value) for value in values]
        return f"{self._cell(column, values)} IN ({', '.join(map(self.literal, values))})"

    def is_missing(self, column: str, kind: Kind | None) -> str:
        name = self.name(column)
        if kind == "number" and self.nan_tests:
            return f"({name} IS NULL OR {self.nan_tests[0].format(name)})"
        return f"{name} IS NULL"

    def not_nan(self, column: str, kind: Kind | None) -> list[str]:
        """NaN is a missing cell to us, but it differs from every number, and most engines sort it last."""
        return [self.nan_tests[1].format(self.name(column))] if kind == "number" and self.nan_tests else []

    def literal(self, value: Value) -> str:
        match value:
            case str():
                return self.text.format(self.string(value))
            case bool():
                return self.booleans[value]
            case int() | float():
                return self._number(value)
            case datetime() if value.tzinfo:
                utc = value.astimezone(UTC)
                return self.zoned.format(value, utc=utc.replace(tzinfo=None), seconds=f"{utc.timestamp():f}")
            case date():
                return (self.datetime if isinstance(value, datetime) else self.date).format(value)
            case time() if self.time:
                return self.time.format(value)
            case timedelta() if self.duration:
                count = value // timedelta(microseconds=1)
                return self.duration.format(f"{(Decimal(count) / 10**6).normalize():f}", microseconds=count)
        holds = HOLDS[kind_of(value)]
        raise InputError(f"{self.key} has no type for {holds}. Turn the column into a number of seconds.")

    def _stored(self, column: str, value: Value) -> Value:
        """The 32-bit float that prints as 0.7 is 0.7 to us, but 0.699999988 to a database."""
        if column not in self.singles or not isinstance(value, float) or abs(value) >= _EXACT_INTEGERS:
            return value
        single = np.float32(value)
        return float(single) if float(str(single)) == value else value

    def _number(self, value: float) -> str:
        if math.isinf(value):
            return self.infinity.format(sign="-" if value < 0 else "", double_type=self.double_type)
        text = str(value)
        exponent = text if "e" in text else f"{text}e0"
        if _is_rounded(value):
            return self.double.format(decimal=exponent, exponent=exponent)
        # 0.5 is the same number in every type. 0.7 is not: a FLOAT or DECIMAL column would have its own.
        return (
            text if float(np.float32(value)) == value else self.double.format(decimal=text, exponent=exponent)
        )

    def _cell(self, column: str, values: Sequence[Value]) -> str:
        name = self.name(column)
        match values[0]:
            case str():
                return self.text_cell.format(f"TRIM({name})" if column in self.padded else name)
            case datetime(tzinfo=zone) if zone:
                return self.zoned_cell.format(name)
            case date():
                return self.date_cell.format(name)
            case time():
                return self.time_cell.format(name)
        rounded = any(isinstance(value, int | float) and _is_rounded(value) for value in values)
        return f"CAST({name} AS {self.double_type})" if rounded else name


def _is_rounded(value: float) -> bool:
    """Whether a BIGINT or DECIMAL cell that we read as this double may have had other last digits."""
    if abs(value) >= _EXACT_INTEGERS:
        return math.isfinite(value)
    return value % 1 != 0 and len(Decimal(str(value)).as_tuple().digits) >= _EXACT_DIGITS


_EQUALS_NAN = ("{} = CAST('NaN' AS DOUBLE PRECISION)", "{} <> CAST('NaN' AS DOUBLE PRECISION)")
_MYSQL = Dialect(
    "mysql",
    name=_doubling("`", "`"),
    string=_mysql_string,
    # Collations ignore letter case, and even the binary one ignores spaces at the end.
    text_cell="CAST(CONVERT({} USING utf8mb4) AS BINARY)",
    double_type="DOUBLE",
    double="{exponent}",
    infinity=_LARGEST,
    # A literal would be read in the session's zone, and MariaDB takes none with an offset.
    zoned="{seconds}",
    zoned_cell="UNIX_TIMESTAMP({})",
)
_DIALECTS = (
    Dialect(
        "standard",
        time_cell="CAST({} AS TIME)",  # DuckDB, where this form is often run, has two types of time.
        duration="INTERVAL '1' SECOND * {}",  # An interval's own digits are limited to two.
    ),
    Dialect(
        "duckdb", double="{exponent}", nan_tests=_EQUALS_NAN, time="'{}'", duration="INTERVAL '{} seconds'"
    ),
    Dialect(
        "postgres",
        string=_postgres_string,
        double="{decimal}::float8",
        nan_tests=_EQUALS_NAN,
        duration="INTERVAL '{} seconds'",
    ),
    Dialect(
        "sqlite",
        double_type="REAL",
        infinity="{sign}9e999",
        # Dates are text there, in several spellings.
        date="julianday('{}')",
        datetime="julianday('{}')",
        zoned="julianday('{}')",
        time="julianday('{}')",
        date_cell="julianday({})",
        zoned_cell="julianday({})",
        time_cell="julianday({})",
    ),
    _MYSQL,
    replace(_MYSQL, key="mariadb"),
    Dialect(
        "bigquery",
        name=_backslashing("`"),
        string=_backslashing("'"),
        double_type="FLOAT64",
        nan_tests=("IS_NAN({})", "NOT IS_NAN({})"),
        datetime="DATETIME '{}'",
        zoned="TIMESTAMP '{}'",
        duration="INTERVAL {microseconds} MICROSECOND",
    ),
    Dialect(
        "snowflake",
        string=_backslashing("'"),
        double="{decimal}::FLOAT",
        infinity="'{sign}inf'::FLOAT",
        nan_tests=("{}::FLOAT = 'NaN'::FLOAT", "{}::FLOAT <> 'NaN'::FLOAT"),
        datetime="'{}'::TIMESTAMP_NTZ",
        zoned="'{utc} +00:00'::TIMESTAMP_TZ",
    ),
    Dialect(
        "redshift",
        string=lambda text: _plain_string(text.replace("\\", "\\\\")),
        text="{} || '.'",  # Spaces at the very end would not count.
        text_cell="{} || '.'",
        double="{decimal}::float8",
        nan_tests=_EQUALS_NAN,
        duration="INTERVAL '{} seconds'",
    ),
    Dialect(
        "spark",
        name=_doubling("`", "`"),
        string=_spark_string,
        double_type="DOUBLE",
        double="{exponent}",
        nan_tests=("isnan({})", "NOT isnan({})"),
        datetime="TIMESTAMP_NTZ '{}'",
        zoned="TIMESTAMP '{}'",
        duration="INTERVAL '{}' SECOND",
    ),
    Dialect(
        "trino",
        double_type="DOUBLE",
        double="{exponent}",
        infinity="{sign}infinity()",
        nan_tests=("is_nan(CAST({} AS DOUBLE))", "NOT is_nan(CAST({} AS DOUBLE))"),
        zoned="TIMESTAMP '{utc} UTC'",
        duration="INTERVAL '1' SECOND * {}",
    ),
    Dialect(
        "clickhouse",
        name=_backslashing("`"),
        string=_backslashing("'"),
        double_type="Nullable(Float64)",
        infinity="{sign}inf",
        nan_tests=("isNaN(toFloat64({}))", "NOT isNaN(toFloat64({}))"),
        date="toDate32('{}')",
        datetime="toDateTime64('{}', 6)",
        zoned="toDateTime64('{utc}', 6, 'UTC')",
        time=None,
    ),
    Dialect(
        "sqlserver",
        name=_doubling("[", "]"),
        string=_doubling("N'", "'"),
        # As in MySQL, only bytes compare exactly.
        text="CAST({} AS VARBINARY(MAX))",
        text_cell="CAST(CAST({} AS NVARCHAR(MAX)) AS VARBINARY(MAX))",
        booleans=("0", "1"),
        double_type="FLOAT",
        double="{exponent}",
        infinity=_LARGEST,
        date="CAST('{}' AS DATE)",
        datetime="CAST('{}' AS DATETIME2)",
        zoned="CAST('{}' AS DATETIMEOFFSET)",
        time="CAST('{}' AS TIME)",
    ),
    Dialect(
        "oracle",
        booleans=("0", "1"),
        double_type="BINARY_DOUBLE",
        double="TO_BINARY_DOUBLE('{decimal}')",
        infinity="{sign}BINARY_DOUBLE_INFINITY",
        nan_tests=("{} = BINARY_DOUBLE_NAN", "{} <> BINARY_DOUBLE_NAN"),
        zoned="TIMESTAMP '{utc} +00:00'",
        time=None,
        duration="NUMTODSINTERVAL({}, 'SECOND')",
    ),
)
DIALECTS = {dialect.key: dialect for dialect in _DIALECTS}
_ALIASES = {
    "ansi": "standard",
    "postgresql": "postgres",
    "sqlite3": "sqlite",
    "databricks": "spark",
    "mssql": "sqlserver",
    "tsql": "sqlserver",
}


def find_dialect(name: str | None) -> Dialect:
    key = "standard" if name is None else str(name).lower()
    if (key := _ALIASES.get(key, key)) not in DIALECTS:
        raise unknown("SQL dialect", name, DIALECTS)
    return DIALECTS[key]
