import sqlite3
from datetime import date, time, timedelta

import duckdb
import polars as pl
import pytest
from hypothesis import given, settings
from patterns.samples import descriptions, expected_rows, frame

from standout import InputError
from standout.patterns.conditions import Equals, Missing, Range
from standout.patterns.sql import to_sql

DATA = frame().with_row_index("row")
KINDS = {"crl.tot": "number", "50": "number"}


@pytest.fixture(scope="module")
def duck():
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        for name, data in {"with_nan": DATA, "without_nan": DATA.fill_nan(None)}.items():
            database.from_arrow(data.to_arrow()).create(name)
        yield database


@pytest.fixture(scope="module")
def lite():
    data = DATA.drop("took")
    database = sqlite3.connect(":memory:")
    names = ", ".join(f"[{name}]" for name in data.columns)
    database.execute(f"CREATE TABLE t ({names})")
    rows = [
        [cell.isoformat() if isinstance(cell, date | time) else cell for cell in row] for row in data.rows()
    ]
    database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * data.width)})", rows)
    yield database
    database.close()


def selected(database, table, where):
    rows = {row for (row,) in database.execute(f'SELECT "row" FROM {table} WHERE {where}').fetchall()}
    return [row in rows for row in range(DATA.height)]


@settings(max_examples=300)
@given(descriptions())
def test_duckdb_selects_the_same_rows(duck, conditions):
    expected = expected_rows(conditions, DATA)
    assert selected(duck, "with_nan", to_sql(conditions, KINDS, "duckdb")) == expected
    assert selected(duck, "without_nan", to_sql(conditions, KINDS)) == expected


@settings(max_examples=300)
@given(descriptions(without=["took"]))
def test_sqlite_selects_the_same_rows(lite, conditions):
    assert selected(lite, "t", to_sql(conditions, KINDS, "sqlite")) == expected_rows(conditions, DATA)


def test_a_float32_cell_equals_itself(duck):
    cells = pl.Series("x", [0.1, 0.7], pl.Float32)
    where = to_sql([Equals("x", cells[0])], {})
    assert duck.from_arrow(cells.to_frame().to_arrow()).filter(where).fetchall() == [(cells[0],)]


def test_standard_sql_is_plain():
    conditions = [Equals("smoker", True), Range("age", 50, 70), Missing("job")]
    assert to_sql(conditions, {}) == '"smoker" = TRUE AND "age" >= 50 AND "age" < 70 AND "job" IS NULL'


def test_mysql_text_is_safe_in_any_mode():
    where = to_sql([Equals("a`b", "\\'")], {}, "mysql")
    assert where == "CAST(CONVERT(`a``b` USING utf8mb4) AS BINARY) = _utf8mb4 X'5c27'"


def test_refusals():
    with pytest.raises(InputError, match="Did you mean 'postgres'"):
        to_sql([], {}, "postgre")
    with pytest.raises(InputError, match="no type for durations"):
        to_sql([Range("x", timedelta(1))], {}, "sqlite")
