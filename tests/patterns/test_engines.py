"""SQL selects the rows of the mask in real engines, and parses for those that we cannot run."""

import json
import math
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, time
from decimal import Decimal

import duckdb
import polars as pl
import pytest
import sqlglot
from hypothesis import given, settings
from patterns import derived_samples, samples

import standout
from standout import InputError
from standout.patterns.conditions import Differs, Equals, OneOf, Range
from standout.patterns.conditions.calendar import Calendar
from standout.patterns.conditions.has import HasTag
from standout.patterns.dialects import DIALECTS
from standout.patterns.mask import mask
from standout.patterns.sql import to_sql
from standout.patterns.values import to_value
from standout.table.read import as_table

NUMBERS = pl.DataFrame(
    {
        "big": [2**53 + 1, 1234567890123456789, -(2**62) - 1, 7],
        "exact": pl.Series(
            map(Decimal, ["0.699999999999999956", "0.333333333333333333", "0.1", "5"]),
            dtype=pl.Decimal(38, 18),
        ),
        "single": pl.Series([0.7, 0.1, 16777216, 2.5], dtype=pl.Float32),
    }
)
READING = as_table(NUMBERS).reading_of(NUMBERS.columns)
# The type of each column in PostgreSQL and in MariaDB.
TYPES = {
    pl.String: ("TEXT", "TEXT"),
    pl.Enum: ("TEXT", "TEXT CHARACTER SET latin1"),
    pl.Boolean: ("BOOLEAN", "BOOLEAN"),
    pl.Float32: ("REAL", "FLOAT"),
    pl.Float64: ("DOUBLE PRECISION", "DOUBLE"),
    pl.Int64: ("BIGINT", "BIGINT"),
    pl.Decimal: ("DECIMAL(38, 18)", "DECIMAL(38, 18)"),
    pl.Date: ("DATE", "DATE"),
    pl.Datetime: ("TIMESTAMP", "DATETIME(6)"),
    "zoned": ("TIMESTAMPTZ", "TIMESTAMP(6) NULL"),
    pl.Time: ("TIME", "TIME(6)"),
    pl.Duration: ("INTERVAL", "TEXT"),
    pl.List: ("TEXT[]", "JSON"),
}
NAMED_ZONES = [zone for zone in derived_samples.CHANGES if zone != "UTC"]
LACKING = {"sqlite": ["took", *NAMED_ZONES], "mariadb": ["took", *NAMED_ZONES]}


class Engine:
    def __init__(self, dialect, connection):
        self.dialect, self.cursor = dialect, connection.cursor()

    def fill(self, table, data):
        data = data.with_row_index("n").cast({"n": pl.Int64})
        if self.dialect == "duckdb":
            self.cursor.from_arrow(data.to_arrow()).create(table)
            return
        name, mark = DIALECTS[self.dialect].name, "?" if self.dialect == "sqlite" else "%s"
        columns = ", ".join(f"{name(column)} {self._type(dtype)}" for column, dtype in data.schema.items())
        self.cursor.execute(f"CREATE TABLE {table} ({columns})")
        rows = [list(map(self._cell, row)) for row in data.rows()]
        self.cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join([mark] * data.width)})", rows)

    def _type(self, dtype):
        types = TYPES["zoned" if getattr(dtype, "time_zone", None) else type(dtype)]
        return "" if self.dialect == "sqlite" else types[self.dialect == "mariadb"]

    def _cell(self, cell):
        if self.dialect == "postgres":
            return cell
        if isinstance(cell, datetime) and cell.tzinfo and self.dialect == "mariadb":
            return cell.astimezone(UTC).replace(tzinfo=None)
        if isinstance(cell, date | time):
            return cell.isoformat()
        if isinstance(cell, float) and not math.isfinite(cell):
            return (
                None
                if math.isnan(cell)
                else math.copysign(1.7976931348623157e308, cell)
                if self.dialect == "mariadb"
                else cell
            )
        if isinstance(cell, Decimal) and self.dialect == "sqlite":
            return float(cell)
        return json.dumps(cell, ensure_ascii=False) if isinstance(cell, list) else cell

    def selected(self, table, conditions, height, dialect=None):
        kinds = dict.fromkeys(["crl.tot", "50", *NUMBERS.columns], "number")
        self.cursor.execute(
            f"SELECT n FROM {table} WHERE {to_sql(conditions, kinds, dialect or self.dialect, READING)}"
        )
        rows = {row for (row,) in self.cursor.fetchall()}
        return [row in rows for row in range(height)]


PLAIN, DERIVED = samples.frame(), derived_samples.frame()


@pytest.fixture(scope="module", params=["duckdb", "sqlite", "postgres", "mariadb"])
def engine(request):
    dialect = request.param
    if dialect in ("postgres", "mariadb"):
        connection = request.getfixturevalue(dialect).connect()
    elif dialect == "sqlite":
        connection = sqlite3.connect(":memory:")
    else:
        connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    with closing(connection):
        engine = Engine(dialect, connection)
        set_zone = {"mariadb": "SET time_zone = '{}'", "postgres": "SET TIME ZONE '{}'"}.get(dialect)
        if set_zone:
            engine.cursor.execute(set_zone.format("+00:00"))
        engine.fill("plain_cells", PLAIN.drop(LACKING.get(dialect, []), strict=False))
        engine.fill("derived_cells", DERIVED)
        engine.fill("number_cells", NUMBERS)
        if set_zone:  # No answer may depend on it.
            engine.cursor.execute(set_zone.format("+05:30"))
        yield engine


def test_comparisons(engine):
    @settings(max_examples=150)
    @given(samples.descriptions(without=LACKING.get(engine.dialect, ())))
    def check(conditions):
        expected = samples.expected_rows(conditions, PLAIN)
        assert engine.selected("plain_cells", conditions, PLAIN.height) == expected

    check()


def test_calendar_parts_tags_and_words(engine):
    @settings(max_examples=150)
    @given(derived_samples.conditions(without=LACKING.get(engine.dialect, ())))
    def check(condition):
        expected = derived_samples.expected_rows(condition, DERIVED)
        assert engine.selected("derived_cells", [condition], DERIVED.height) == expected
        if engine.dialect in ("duckdb", "postgres"):
            assert engine.selected("derived_cells", [condition], DERIVED.height, "standard") == expected

    check()


@pytest.mark.parametrize("name", NUMBERS.columns)
def test_numbers_of_other_types_than_double(engine, name):
    table = as_table(NUMBERS)
    column = table.column(name)
    for value in [*(to_value(column, number) for number in column.values), 0.7, 16777217]:
        for each in (Equals(name, value), Differs(name, value), OneOf(name, (value,)), Range(name, value)):
            assert engine.selected("number_cells", [each], 4) == mask([each], table).tolist(), each


@settings(max_examples=60)
@given(samples.conditions() | derived_samples.conditions())
def test_every_dialect_parses_and_names_only_the_column(condition):
    for dialect in DIALECTS:
        try:
            where = to_sql([condition], {"crl.tot": "number"}, dialect)
        except InputError:
            assert condition.column in ("took", "clock", "lists", *NAMED_ZONES)
            continue
        grammar = {"standard": "postgres", "mariadb": "mysql", "sqlserver": "tsql"}.get(dialect, dialect)
        (query,) = sqlglot.parse(f"SELECT 1 FROM t WHERE {where}", read=grammar)
        names = {each.name for each in query.find_all(sqlglot.exp.Identifier) if each.quoted}
        # sqlglot takes a dot in BigQuery's back quotes for a path.
        parts = condition.column.split(".") if dialect == "bigquery" else [condition.column]
        assert names == (set() if where == "1 = 0" else {*parts})


def test_what_an_engine_cannot_do_is_refused():
    with pytest.raises(InputError, match="cannot be relied on to read the clock of Europe/Paris"):
        to_sql([Calendar("at", "hour", (3,), "Europe/Paris")], {}, "mysql")
    with pytest.raises(InputError, match="oracle has no column of lists"):
        to_sql([HasTag("genres", "Drama")], {}, "oracle")


def test_a_result_remembers_its_single_floats():
    data = pl.DataFrame({"x": pl.Series([0.1, 0.7, 0.9] * 20, dtype=pl.Float32), "y": [0, 1, 0] * 20})
    found = standout.find_subgroups(data, "y", groups=False)
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        database.from_arrow(data.to_arrow()).create("data")
        assert found[0].description == "x = 0.7"
        assert database.sql(f"SELECT COUNT(*) FROM data WHERE {found[0].to_sql('duckdb')}").fetchall() == [
            (20,)
        ]
        assert database.sql(found.to_sql(dialect="duckdb")).fetchall() == [(1, 20, 1)]
