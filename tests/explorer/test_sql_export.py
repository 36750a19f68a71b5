"""The exported SQL, run on the raw file, selects the rows that the page downloads."""

import csv
import io
import random
import sqlite3
from contextlib import closing

import duckdb
import pytest

import standout


def both_ways(served, run, path, where, dialect="duckdb", separator=","):
    served.ask("set_dialect", dialect=dialect)
    query = served.ask("subgroup_sql", run=run, where=where)["text"]
    text = served.ask("export_rows", run=run, where=where)["text"]
    downloaded = list(csv.reader(io.StringIO(text), delimiter=separator))[1:]
    if dialect == "duckdb":
        with duckdb.connect() as database:
            database.execute("CREATE TABLE data AS FROM read_csv(?, sample_size = -1)", [str(path)])
            return database.sql(query).fetchall(), downloaded
    with path.open(encoding="utf-8") as file, closing(sqlite3.connect(":memory:")) as database:
        names, *rows = csv.reader(file, delimiter=separator)
        database.execute(f"CREATE TABLE data ({', '.join(f'{name} NUMERIC' for name in names)})")
        cells = ([cell or None for cell in row] for row in rows)
        database.executemany(f"INSERT INTO data VALUES ({', '.join('?' * len(names))})", cells)
        return database.execute(query).fetchall(), downloaded


@pytest.mark.parametrize(
    ("name", "miner", "edit"),
    [
        ("credit_missing.csv", "subgroups", "duration is not missing"),
        ("credit_missing.csv", "hotspots", "duration >= 24"),
        ("adult.csv.gz", "subgroups", "workclass != Private and occupation != Sales"),
    ],
)
def test_on_real_tables(serve, shared, name, miner, edit):
    path = shared / "data" / name
    served = serve(path)

    run = served.search(served.state()["dataset"]["columns"][-1], miner=miner, depth=2)
    for where in [edit, *(row["where"] for row in served.ask("result", run=run)["rows"][:4])]:
        selected, downloaded = both_ways(served, run, path, where)
        assert len(selected) == len(downloaded) > 0, where


@pytest.mark.parametrize("dialect", ["duckdb", "sqlite"])
def test_on_cells_as_people_write_them(serve, tmp_path, dialect):
    chance, path = random.Random(0), tmp_path / "untidy.csv"
    cells = {
        "off": ["5%", "25%", "12,5%", "n/a"],
        "price": ["1.200,50 €", "3,25 €", "(40,00 €)", "-"],
        "town": ["Leeds", " Leeds ", "Porto", "?", ""],
        "member": ["yes", "Y", "no", "N", "NA"],
        "age": ["30", "61", "-999", "45"],
        "day": ["2024-01-05", "2024-03-01", "NULL"],
        "copies": ["0", "1", "2"],
        "y": ["1", "0", "NA"],
    }
    lines = [";".join([str(row), *map(chance.choice, cells.values())]) for row in range(400)]
    path.write_text("\n".join([";".join(["id", *cells]), *lines]), encoding="utf-8")
    served = serve(path)
    served.ask("read_again", reading={"missing": ["-999"]})
    run = served.search("y", weights="copies", depth=1)
    yes = next(each for each in standout.read_table(path).column("member").levels if each[0] in "yY")
    for where in (
        *(
            "off = 25",
            "off < 20",
            "price > 1000",
            "price < 0",
            "town = Leeds",
            "town != Porto",
            "town is missing",
        ),
        *(f"member = {yes}", f"member != {yes}", "age < 50", "day >= 2024-02-01", "weekday(day) = Fri"),
    ):
        selected, downloaded = both_ways(served, run, path, where, dialect, ";")
        assert [row[0] for row in selected] == [int(row[0]) for row in downloaded], where
