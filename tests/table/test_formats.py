"""Workbooks, ARFF, Parquet and sets of files."""

from datetime import date, datetime, time, timedelta

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from table.cell_values import contents

from standout import InputError, read_table

ARFF = """% a comment
@RELATION 'the weather'
@attribute 'out look' {sunny, 'over, cast', été}
@attribute n INTEGER % counted
@attribute day date "dd/MM/yyyy"
@attribute windy {TRUE, FALSE}
@attribute remark string
@data
été, 1.7, "03/04/2020", TRUE, 'it\\'s'
'over, cast',?,?,?,?
{1 5, 2 04/04/2020, 3 FALSE, 4 x}
"""


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for place, row in enumerate(rows):
                    sheet.write_row(place + 1, 1, row)
        return tmp_path / "book.xlsx"

    return write


def test_a_workbook_with_a_cover_a_title_and_totals(workbook):
    wanted = {
        "x": [1e-300, 1 / 3, None],
        "code": ["007", "12", "A"],
        "day": [date(2020, 1, 5), None, date(2021, 2, 3)],
        "at": [datetime(2020, 1, 5, 10, 30), None, None],
        "clock": [time(9, 30), time(0, 1), None],
        "span": [timedelta(hours=30), timedelta(hours=1), None],
        "ok": [True, False, None],
    }
    rows = [list(row) for row in zip(*wanted.values(), strict=True)]
    rows[1][1], rows[2][0] = 12, "n/a"
    path = workbook(About=[["Read me"]], Data=[["Report"], [], list(wanted), *rows, [1 / 3, "Total"]])
    table = read_table(path)
    assert contents(table) == wanted
    assert "Read sheet 'Data', not 'About'" in table.notes[0]


def test_a_sheet_by_name_or_position(workbook):
    path = workbook(Jan=[["x"], [1]], Feb=[["x"], [2]])
    assert [contents(read_table(path, sheet=sheet))["x"] for sheet in (None, "Feb", 1)] == [[1], [2], [2]]
    with pytest.raises(InputError, match="Did you mean 'Feb'"):
        read_table(path, sheet="Febr")
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(InputError, match=r"book\.xlsx is cut short"):
        read_table(path)


def test_true_numbers_in_a_workbook_ignore_the_decimal_mark_of_its_text(workbook):
    path = workbook(Data=[["true", "text", "mark"], [1.234, "1.234", "0,5"]])
    assert contents(read_table(path)) == {"true": [1.234], "text": [1234], "mark": [0.5]}


def test_arff(saved):
    table = read_table(saved(ARFF, "weather.arff"))
    assert contents(table) == {
        "out look": ["été", "over, cast", "sunny"],
        "n": [1.7, None, 5],
        "day": [date(2020, 4, 3), None, date(2020, 4, 4)],
        "windy": [True, None, False],
        "remark": ["it's", None, "x"],
    }
    column = table.column("out look")
    assert (column.kind, column.levels, table.notes) == ("category", ("sunny", "over, cast", "été"), [])


@pytest.mark.parametrize("ending", ["sunny, 1", "50%, 1, ?, ?, ?", "sunny, 1, 2020, ?, ?", "{9 1}", "'sun"])
def test_broken_arff(saved, ending):
    with pytest.raises(InputError, match=r"weather\.arff"):
        read_table(saved(ARFF + ending, "weather.arff"))


def test_parquet_keeps_its_types(tmp_path):
    path = tmp_path / "data.parquet"
    pd.DataFrame({"code": ["1", "NA", "2"], "x": [1.5, None, 2]}, index=[4, 9, 2]).to_parquet(path)
    assert contents(read_table(path)) == {"code": ["1", "NA", "2"], "x": [1.5, None, 2]}
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"data\.parquet is cut short"):
        read_table(path)


def test_files_are_joined_before_they_are_typed(saved, tmp_path):
    saved("code,x\n12,1\n", "part2.csv")
    saved("x;code\n2;007\n", "part10.csv")
    saved("not a table", "README.md")
    saved("not a table", ".hidden.csv")
    for source in (tmp_path, tmp_path / "part*.csv"):
        assert contents(read_table(source)) == {"code": ["12", "007"], "x": [1, 2]}
    saved("code,y\n1,2\n", "part11.csv")
    with pytest.raises(InputError, match=r"part11\.csv lacks 'x'"):
        read_table(tmp_path)


def test_partitioned_parquet(tmp_path):
    pl.DataFrame({"year": [2023, 2024], "x": [1, 2]}).write_parquet(tmp_path / "polars", partition_by="year")
    pd.DataFrame({"year": [2023, 2024], "x": [1, 2]}).to_parquet(tmp_path / "pandas", partition_cols=["year"])
    for folder in ("polars", "pandas"):
        assert contents(read_table(tmp_path / folder)) == {"year": [2023, 2024], "x": [1, 2]}


def test_parquet_files_must_agree(tmp_path):
    for name, cell in (("a", None), ("b", 1), ("c", 2.5)):
        pl.DataFrame({"x": [cell]}, {"x": pl.String} if cell is None else None).write_parquet(
            tmp_path / f"{name}.pq"
        )
    assert contents(read_table(tmp_path)) == {"x": [None, 1, 2.5]}
    pl.DataFrame({"x": ["text"]}).write_parquet(tmp_path / "d.pq")
    with pytest.raises(InputError, match=r"'x' is String in .*d\.pq, but Int64 in .*b\.pq"):
        read_table(tmp_path)


@pytest.mark.parametrize(
    ("name", "cause"), [("no.csv", "no file"), ("*.csv", "No file matches"), ("", "holds no")]
)
def test_nothing_to_read(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        read_table(tmp_path / name)
