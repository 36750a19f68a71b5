"""`Findings.to_sql`, run on real engines against the printed figures."""

from types import SimpleNamespace

import duckdb
import numpy as np
import polars as pl
import pytest
import sqlglot
from split_tables import visits

import standout
from standout import InputError, find_subgroups, read_table
from standout.patterns.conditions import Equals, Range
from standout.patterns.parse import parse
from standout.rows.large.database import QueryWriter
from standout.rows.large.keys import Binned, GroupBy
from standout.rows.large.table import Lottery
from standout.subgroups.queries import rows_query

TOP = {"diverse": False, "alpha": None, "depth": 2, "k": 6, "bins": 4}
CASES = [
    ("ill", {}),
    ("cost", {**TOP, "weights": "count", "within": "age >= 30"}),
    ("town", TOP),
    ("cost >= 120 and dose is not missing", TOP),
    ("cost", {"k": 2, "weights": "dose"}),
    (standout.Rate("cost >= 120", "dose"), TOP),
    (standout.Rate("ill", "dose"), TOP),
    (standout.Effect("cost", "treated"), {**TOP, "weights": "count"}),
    (standout.Correlation("age", "cost"), TOP),
    (standout.Regression("age", "cost"), TOP),
    (standout.AUC("ill", "age"), TOP),
]


def assert_repeats(rows, found):
    assert len(found) > 0
    assert [(rank, size) for rank, size, _ in rows] == [(at, each.size) for at, each in enumerate(found, 1)]
    assert [mean for *_, mean in rows] == pytest.approx([each.mean for each in found], rel=1e-8)


def untidy(rows=1500):
    """As a person typed it. Every cell is text."""
    frame, c = visits(rows), pl.col
    return frame.select(
        town=pl.when(c("ward") % 9 == 0).then(" " + c("town")).otherwise("town").fill_null("N/A"),
        dose=c("dose").round(1).cast(str).fill_null("-999"),
        share=pl.when(c("ward") > 5).then(c("age").cast(str) + "%").otherwise(pl.lit("")),
        seen=pl.when(c("ward") != 3).then(c("seen").cast(str)).otherwise(pl.lit("NA")),
        smoker=pl.when(c("ward") != 4).then(c("smoker").cast(str)).otherwise(pl.lit("?")),
        cost=(
            "$" + (c("cost") * 10).round().cast(int).cast(str).str.replace(r"^(\d)(\d{3})$", "$1,$2")
        ).fill_null("NA"),
    )


def test_the_query_repeats_the_figures(engine):
    name = engine.put(visits(1500))
    table = read_table(engine.source, table=name)
    for target, options in CASES:
        found = find_subgroups(table, target, **options)
        assert_repeats(engine.run(found.to_sql(name, engine.dialect)), found)
    assert engine.run(found[:0].to_sql(name, engine.dialect)) == []


def test_cells_are_read_in_sql_as_they_were_from_the_file(engine, tmp_path):
    untidy().write_csv(file := tmp_path / "typed.csv", quote_style="always")
    name, table = engine.put(untidy()), read_table(file, missing={"dose": "-999"})
    for column in ("town", "dose", "share", "seen", "smoker"):
        found = find_subgroups(table, "cost", columns=column, direction="both", **TOP | {"k": 30})
        assert_repeats(engine.run(found.to_sql(name, engine.dialect)), found)
    edited = parse("dose is missing and share >= 40", table)
    counted = standout.score_subgroup(table, "cost", where="dose is missing and share >= 40")
    assert len(engine.run(rows_query(found, edited, name, engine.dialect, table))) == counted.size


def test_the_same_query_suits_the_types_that_duckdb_gives_a_file(tmp_path):
    untidy().write_csv(file := tmp_path / "typed.csv")
    found = find_subgroups(read_table(file, missing={"dose": "-999"}), "cost", **TOP | {"k": 450, "bins": 8})
    assert len(found) == 450
    with duckdb.connect() as connection:
        connection.read_csv(file).create("data")
        assert_repeats(connection.sql(found[:20].to_sql()).fetchall(), found[:20])


def test_times_with_offsets_do_not_depend_on_the_sessions_zone():
    frame = visits(1500).select(
        "cost", at=pl.format("2024-03-01T{}:00:00Z", (pl.col("age") // 4).cast(str).str.zfill(2))
    )
    found = find_subgroups(frame, "cost", **TOP)
    with duckdb.connect() as connection:
        connection.execute("SET TimeZone = 'Asia/Tokyo'")
        connection.from_arrow(frame.to_arrow()).create("data")
        assert_repeats(connection.sql(found.to_sql(dialect="duckdb")).fetchall(), found)


def test_sqlite_takes_a_long_list_and_numbers_held_as_text(engines):
    engine = engines("sqlite")
    name = engine.put(visits(600).select("age", "ward", "cost").cast(str))
    found = find_subgroups(engine.source, "cost", **TOP | {"k": 520, "bins": 12})
    assert len(found) == 520
    assert_repeats(engine.run(found.to_sql(name, "sqlite")), found)


def test_what_has_no_query_says_so():
    frame = visits(300)
    for target, cause in [(np.arange(300), "array"), (standout.Means("age", "cost"), "no SQL for the means")]:
        with pytest.raises(InputError, match=cause):
            find_subgroups(frame, target, **TOP).to_sql()


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake"])
def test_sql_for_warehouses_parses(dialect):
    queries = [
        find_subgroups(visits(600), target, **own).to_sql("shop.visits", dialect) for target, own in CASES
    ]
    database = SimpleNamespace(dialect=dialect, from_clause="visits")
    kinds = {"age": "number", "town": "category"}
    typist = SimpleNamespace(kinds=kinds, is_plain=lambda _: True, bare=lambda _: SimpleNamespace(levels=()))
    writer, strata = QueryWriter(database, typist), ((Equals("town", "it's"), Range("age", 3.5)), ())
    queries += [writer.draw(Lottery(strata, (0.5, 0.01), "age", 7), ["age", "town"])]
    queries += [
        writer.tally(GroupBy(("town", strata, Binned("age", (1.0, 2.5))), {"age": 4.0}, strata[0], "age"))
    ]
    for query in queries:
        assert sqlglot.parse_one(query, dialect).find(sqlglot.exp.Table)
