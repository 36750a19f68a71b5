import sqlite3
import traceback
from contextlib import closing
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from urllib.parse import quote

import duckdb
import polars as pl
import pytest
import sqlalchemy
from polars.testing import assert_frame_equal

import standout
from standout import InputError, read_table
from standout.cli import main
from standout.table.addresses import as_url, without_password
from standout.table.databases import drivers

ORDERS = pl.DataFrame(
    {
        "id": [1, 2, 3, None],
        "price": [0.1, None, 1e300, -2.5],
        'the "shop\'s" `name`; --': ["a", "A", "a'; DROP TABLE x; -- 100% é", None],
        "day": [date(2024, 1, 31), None, date(1960, 2, 1), date(2024, 3, 1)],
        "seen": [datetime(2024, 1, 31, 8, 30), datetime(2024, 2, 1, 23, 59, 59), None, None],
    }
)


def cells(table):
    return {name: table.to_polars()[name].to_list() for name in table.columns}


def test_a_table_and_a_query_hold_what_was_stored(engine, monkeypatch):
    monkeypatch.setattr(drivers, "_PYTHON_CELLS", 1)  # So that a column is empty in some batches.
    name = engine.put(ORDERS)
    expected = ORDERS.to_dict(as_series=False)
    assert cells(read_table(engine.source, table=name)) == expected
    assert cells(read_table(engine.source, table=name.upper())) == expected
    query = f"-- All of it.\nSELECT * FROM {name} WHERE 'x%' <> ';' -- Really.\n; -- Done."
    assert cells(read_table(engine.source, query=query)) == expected
    with closing(engine.connect()) as connection:
        assert cells(read_table(connection, table=name)) == expected
        assert cells(read_table(connection, table=name)) == expected  # It is still open.


def test_sqlalchemy_and_adbc_connections(postgres):
    from adbc_driver_postgresql import dbapi
    from sqlalchemy.orm import Session

    query = """SELECT 1.10::numeric(5, 2) AS n, 'NaN'::numeric AS nan, interval '1 mon 2 hours' AS span,
        '00000000-0000-0000-0000-000000000001'::uuid AS id, TIMESTAMPTZ '2024-01-01 09:00+09' AS at,
        TIME '08:30' AS clock, '{"a": 1}'::jsonb AS doc, TRUE AS yes"""
    expected = {"n": [1.1], "span": [timedelta(30, 7200)], "id": ["00000000-0000-0000-0000-000000000001"]}
    expected |= {"at": [datetime(2024, 1, 1, tzinfo=UTC)], "clock": [time(8, 30)], "yes": [True]}
    alchemy = sqlalchemy.create_engine(postgres.url.replace("://", "+psycopg://"))
    with dbapi.connect(postgres.url) as adbc, alchemy.connect() as connection, Session(alchemy) as session:
        for source in (postgres.url, adbc, alchemy, alchemy.url, connection, session):
            table = read_table(source, query=query)
            assert {name: cells(table)[name] for name in expected} == expected
            assert table.column("nan").missing().all()
            assert table.column("doc").levels == ('{"a": 1}',)
    alchemy.dispose()


def test_mysql_times_decimals_and_zero_dates(mariadb):
    mariadb.run(
        "SET sql_mode = ''",
        "CREATE TABLE odd (clock TIME, price DECIMAL(5, 2), day DATE)",
        "INSERT INTO odd VALUES ('08:30', 1.10, '0000-00-00'), ('00:00', NULL, '2024-01-02')",
    )
    expected = {"clock": [time(8, 30), time(0)], "price": [1.1, None], "day": [None, date(2024, 1, 2)]}
    assert cells(read_table(mariadb.url, table="tests.odd")) == expected


def test_a_csv_imported_into_sqlite_is_read_as_the_csv_is(tmp_path):
    rows = [("1.5", "007", "2024-01-02"), ("", "010", "2024-01-03"), ("2", "007", "")] * 5
    (tmp_path / "t.csv").write_text("\n".join(map(",".join, [("x", "zip", "day"), *rows])))
    with closing(sqlite3.connect(tmp_path / "t")) as connection, connection:
        connection.execute("CREATE TABLE t (x TEXT, zip TEXT, day TEXT)")
        connection.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
    for source in (tmp_path / "t", f"sqlite:///{tmp_path}/t"):
        assert_frame_equal(read_table(source).to_polars(), read_table(tmp_path / "t.csv").to_polars())


@pytest.mark.parametrize("has_pyarrow", [True, False])
def test_a_duckdb_connection_shows_its_temporary_tables(monkeypatch, has_pyarrow):
    monkeypatch.setattr(drivers, "find_spec", lambda _: has_pyarrow)
    with duckdb.connect() as connection:
        connection.execute(
            "CREATE TEMP TABLE t AS SELECT INTERVAL 90 MINUTE AS span, 1.5::DECIMAL(4, 1) AS x"
        )
        table = read_table(connection)
        assert (table.column("span").values[0], table.column("x").values[0]) == (5400e6, 1.5)


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM {0}",
        "SELECT 1; DELETE FROM {0}",
        "WITH gone AS (DELETE FROM {0} RETURNING *) SELECT * FROM gone",
        "WITH one AS (SELECT 1) DELETE FROM {0}",
    ],
)
def test_nothing_is_written(engine, statement):
    name = engine.put(ORDERS)
    with pytest.raises(InputError):
        read_table(engine.source, query=statement.format(name))
    with closing(engine.connect()) as connection, pytest.raises(InputError):
        read_table(connection, query=statement.format(name))
    with pytest.raises(InputError, match="There is no table"):
        read_table(engine.source, table=f"{name}; DELETE FROM {name}")
    assert engine.run(f"SELECT COUNT(*) FROM {name}") == [(4,)]


def test_a_function_cannot_write_and_the_users_transaction_goes_on(postgres):
    postgres.run("CREATE SEQUENCE ticket", "CREATE TABLE draft (x INT)")
    with pytest.raises(InputError, match="read-only"):
        read_table(postgres.url, query="SELECT nextval('ticket')")
    with postgres.connect() as connection, connection.transaction(force_rollback=True):
        connection.execute("INSERT INTO draft VALUES (1)")
        with pytest.raises(InputError, match="nothing"):
            read_table(connection, query="SELECT nothing FROM draft")
        connection.execute("INSERT INTO draft VALUES (2)")
        assert len(read_table(connection, table="draft")) == 2
    assert postgres.run("SELECT * FROM draft") == []


def test_errors_name_the_cause(engine):
    first, _ = engine.put(ORDERS), engine.put(ORDERS)
    for options, words in [
        ({}, "tables in .* Say what to read with table= or query="),
        ({"table": first + "x"}, f"Did you mean '{first}'"),
        ({"table": first, "query": "SELECT 1"}, "not both"),
        ({"query": f"SELECT nothing FROM {first}"}, "nothing"),
        ({"query": f"SELECT * FROM {first} WHERE id < 0"}, "has no rows"),
    ]:
        with pytest.raises(InputError, match=words):
            read_table(engine.source, **options)


def test_what_is_no_database_is_named(tmp_path):
    (tmp_path / "a.csv").write_text("x\n1\n")
    (tmp_path / "cut.db").write_bytes(b"SQLite format 3\0" + b"\1" * 200)
    for source, words in [
        (tmp_path / "a.csv", "is no SQLite or DuckDB file"),
        (tmp_path / "gone.db", "does not exist"),
        (f"sqlite:///{tmp_path}/gone.db", "There is no file"),
        (tmp_path / "cut.db", "not a database"),
        (ORDERS, "a DataFrame is no connection"),
    ]:
        with pytest.raises(InputError, match=words):
            read_table(source, table="t")
    assert not (tmp_path / "gone.db").exists()


@pytest.mark.parametrize("password", ["p", "a@b", "a:b/c", "a#b?c", "p%40ss", "a b@@"])
def test_a_password_is_found_whatever_it_holds(password):
    url = f"postgresql://me:{password}@127.0.0.1:5/shop?application_name=a@b"
    assert without_password(url) == "postgresql://me:***@127.0.0.1:5/shop?application_name=a@b"
    assert as_url(url).rest.count("@") == 2
    assert without_password(f"mysql://127.0.0.1:5/shop?password={password}&x=1").endswith("password=***&x=1")


def test_no_error_shows_the_password(postgres):
    wrong = postgres.url.replace("s3cret", "s3cret-wrong")
    for url, table in [(wrong, "t"), (postgres.url, "absent"), (postgres.url + "?odd=1", "t")]:
        for call in (read_table, standout.read_baskets):
            with pytest.raises(InputError) as raised:
                call(url, table=table)
            assert "s3cret" not in "".join(traceback.format_exception(raised.value, limit=0))
    as_typed = postgres.url.replace(quote(postgres.password, safe=""), postgres.password)
    assert len(read_table(as_typed, query="SELECT 1 AS one")) == 1


def test_commands_read_a_database_and_keep_its_password(engine, tmp_path, capsys):
    faults = pl.read_csv(Path(__file__).parents[2] / "examples" / "faults.csv", try_parse_dates=True)
    name, saved, report = engine.put(faults), tmp_path / "found.json", tmp_path / "found.html"
    source = [engine.source, "--table", name]
    main(["subgroups", *source, "--target", "fault", "--save", str(saved), "--report", str(report)])
    found = standout.load(saved)
    assert [each.size for each in found] == [each.size for each in standout.find_subgroups(faults, "fault")]
    main(["apply", str(saved), *source, "-o", str(tmp_path / "rows.parquet")])
    assert pl.read_parquet(tmp_path / "rows.parquet")["subgroup_1"].sum() == found[0].size
    with pytest.raises(SystemExit):
        main(["subgroups", "--target", "fault", "--depth", engine.source])
    with pytest.raises(SystemExit):
        main(["apply", engine.source, engine.source])
    shown = [*capsys.readouterr(), saved.read_text(), report.read_text(), found.to_python()]
    assert not any("s3cret" in text for text in shown)


def test_baskets_come_from_a_query(engine, capsys):
    name = engine.put(pl.DataFrame({"receipt": [1, 1, 2, 2, 3], "item": ["tea", "jam", "tea", "jam", "tea"]}))
    assert len(standout.read_baskets(engine.source, "receipt", "item", table=name)) == 3
    flags = ["--transaction", "receipt", "--item", "item", "--min-support", "0.5"]
    main(["itemsets", engine.source, "--query", f"SELECT * FROM {name}", *flags])
    assert "jam" in capsys.readouterr().out


@pytest.mark.parametrize(
    "address",
    [
        "host=localhost user=ana password=hunter2 dbname=shop",
        "dbname=shop password = 'a; hunter2'",
        "DRIVER={Some SQL};SERVER=localhost;PWD={a;hunter2};UID=ana",
        "Server=localhost;Password=a hunter2",
        "postgresql:/ana:hunter2@localhost/shop",
        "ana:hunter2@localhost:5432/shop",
    ],
)
@pytest.mark.parametrize("options", [{}, {"table": "orders"}])
def test_an_address_that_is_no_url_keeps_its_password_too(address, options):
    for read in (standout.read_table, standout.read_baskets):
        with pytest.raises(standout.InputError) as refusal:
            read(address, **options)
        assert "***" in str(refusal.value)
        assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("text", ["password=weak", "C:\\mail\\a@b.csv", "C:/mail/a@b.csv", "mail = a@b.org"])
def test_text_that_is_no_address_is_shown_whole(text):
    assert without_password(text) == text
