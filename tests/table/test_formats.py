"""Workbooks, ARFF, Parquet and sets of files."""

import pickle
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter
from table.cell_values import cells, contents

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


@pytest.mark.parametrize(
    "ending",
    ["sunny, 1", "50%, 1, ?, ?, ?", "sunny, 1, 2020, ?, ?", "{9 1}", "'sun", "rain,1,?,?,?", "?,?,?,?,'x"],
)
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


FRAME = pd.DataFrame({"town": ["Bern", "Köln", None], "size": [1.5, 2, None]})
WANTED = {"town": ["Bern", "Köln", None], "size": [1.5, 2, None]}
WRITERS = {
    **{
        f"t.csv.{packing}": lambda path: FRAME.assign(n=1).to_csv(path, index=False)
        for packing in ("zip", "bz2", "xz")
    },
    "t.jsonl.gz": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "t.json": lambda path: FRAME.to_json(path, orient="records", indent=1),
    "t.feather": FRAME.to_feather,
    "t.dta": lambda path: FRAME.to_stata(path, write_index=False, version=118),
    "t.sav": lambda path: pyreadstat.write_sav(FRAME, path),
    "t.xpt": lambda path: pyreadstat.write_xport(FRAME, path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_formats_that_a_library_reads(name, tmp_path):
    WRITERS[name](path := tmp_path / name)
    assert WANTED.items() <= contents(read_table(path)).items()
    path.write_bytes(path.read_bytes()[:60])
    with pytest.raises(InputError, match="cut short"):
        read_table(path)


@pytest.mark.parametrize("form", ["sas7bdat", "por"])
def test_sas_and_portable_spss_files_are_known_by_their_content(form, tmp_path):
    wanted = {"TOWN": ["Bern", None], "SIZE": [1.5, None], "DAY": [date(2020, 1, 5), None]}
    getattr(pyreadstat, f"write_{form}")(pl.DataFrame(wanted), path := tmp_path / "t.dat")
    assert contents(read_table(path)) == wanted
    path.write_bytes(path.read_bytes()[:400])
    with pytest.raises(InputError, match="cut short"):
        read_table(path)


def test_json_records_may_nest_and_mix_their_types(saved):
    path = saved('// rows\n{"a": {"b": 1}, "n": true, "x": 1.5}\n{"a": null, "n": 3, "x": "?", "new": "z"}\n')
    assert contents(read_table(path)) == {
        "a.b": [1, None],
        "n": ["true", "3"],
        "x": [1.5, None],
        "new": [None, "z"],
    }


@pytest.mark.parametrize("orient", ["table", "columns", "split"])
def test_json_that_is_no_list_of_records_is_refused(saved, orient):
    with pytest.raises(InputError, match="not a list of records"):
        read_table(saved(FRAME.to_json(orient=orient), "t.json"))


def test_value_labels(tmp_path):
    frame = pd.DataFrame({"mood": [2, 1, 3, 1], "age": [30, 41, 52, 99]})
    labels = {"mood": {1: "sad", 2: "calm", 3: "glad"}, "age": {99: "refused"}}
    pyreadstat.write_sav(
        frame, tmp_path / "t.sav", variable_value_labels=labels, variable_measure={"mood": "ordinal"}
    )
    table = read_table(tmp_path / "t.sav")
    assert contents(table) == {"mood": ["calm", "sad", "glad", "sad"], "age": [30, 41, 52, 99]}
    assert (table.column("mood").kind, table.column("mood").levels) == ("ordered", ("sad", "calm", "glad"))


@pytest.mark.parametrize(
    ("content", "name"),
    [(pickle.dumps(FRAME), "a Python pickle"), (b"%PDF-1.7\n", "a PDF"), (b"\1\0\0\0\0\2", "a binary file")],
    ids=["pickle", "pdf", "other"],
)
def test_a_file_that_we_cannot_read_is_named_for_what_it_is(saved, content, name):
    with pytest.raises(InputError, match=f"data.csv is {name}"):
        read_table(saved(content))


def test_a_zip_of_several_tables_names_them(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        for name in ("a.csv", "__MACOSX/._a.csv", "README.txt", "b.csv"):
            archive.writestr(name, "x\n1\n")
    with pytest.raises(InputError, match=r"zip of 'a\.csv' and 'b\.csv'"):
        read_table(tmp_path / "t.zip")


def test_parquet_keeps_the_periods_and_orders_of_pandas(tmp_path):
    size = pd.Categorical(["low", "high", None], ["low", "mid", "high"], ordered=True)
    frame = pd.DataFrame({"month": pd.PeriodIndex(["2020-11", None, "2020-09"], freq="M"), "size": size})
    frame.to_parquet(tmp_path / "t.parquet")
    for name in frame:
        columns = [read_table(data).column(name) for data in (frame, tmp_path / "t.parquet", pa.table(frame))]
        assert len({(each.kind, each.levels, tuple(cells(each))) for each in columns}) == 1


def test_one_odd_column_never_fails_the_table(tmp_path):
    table = pa.table(
        {
            "wide": pa.array([Decimal("1.5")], pa.decimal256(50, 2)),
            "runs": pc.run_end_encode(pa.array(["a"])),
            "view": pa.array(["b"], pa.string_view()),
            "span": pa.array([pa.MonthDayNano([1, 2, 3])]),
        }
    )
    assert contents(read_table(table)) == {"wide": [1.5], "runs": ["a"], "view": ["b"]}
    assert "Left out 'span'" in read_table(table).notes[0]
    frame = read_table(table.to_pandas(types_mapper=pd.ArrowDtype))
    assert [cells(frame.column(name)) for name in frame.columns if frame.searchable(name)] == [
        [1.5],
        ["a"],
        ["b"],
    ]
    pq.write_table(table.select(["wide", "view"]), tmp_path / "t.parquet")
    assert contents(read_table(tmp_path / "t.parquet")) == {"view": ["b"]}


def test_what_a_sheet_shows_besides_its_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "new.xlsx", {"date_1904": True}) as book:
        sheet, clock = book.add_worksheet(), book.add_format({"num_format": "[h]:mm"})
        sheet.write_row(2, 1, ["town", "at", "took", "n"])
        sheet.merge_range(3, 1, 4, 1, "Bern", clock)
        sheet.write_column(3, 2, [0.25, 0.5, 0.75], clock)
        sheet.write_column(3, 3, [0.25, 1.5, 2], clock)
        sheet.write_column(3, 4, [1, 2])
        sheet.write_formula(5, 4, "=A1", None, "#N/A")
        sheet.set_row(4, options={"hidden": True})
    with zipfile.ZipFile(tmp_path / "new.xlsx") as new, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as spilled:
        for name in new.namelist():
            spilled.writestr(name, new.read(name).replace(b"#N/A", b"#SPILL!"))
    table = read_table(tmp_path / "t.xlsx")
    assert contents(table) == {
        "town": ["Bern", "Bern", None],
        "at": [time(6), time(12), time(18)],
        "took": [timedelta(hours=hours) for hours in (6, 36, 48)],
        "n": [1, 2, None],
    }
    assert "1 row that the sheet hides" in table.notes[0]


def test_arff_as_weka_takes_it(saved):
    text = """@relation r
        @attribute n integer [1,10]
        @attribute s {a, '5 % b'}
        @attribute hour date "yyyy-MM-dd HH"
        @attribute exact date "yyyy-MM-dd HH:mm:ss.S zzz"
        @data
        1, '5 % b', "2020-01-05 07", "2020-01-05 07:08:09.5 UTC", {2.5} % weighted
        2\ta\t?\t?
        {0 3, 2 ?, 3 ?}, {4}
    """
    assert contents(read_table(saved(text, "t.arff"))) == {
        "n": [1, 2, 3],
        "s": ["5 % b", "a", "a"],
        "hour": [datetime(2020, 1, 5, 7), None, None],
        "exact": [datetime(2020, 1, 5, 7, 8, 9, 500000), None, None],
        "weight": [2.5, 1, 4],
    }


def test_arff_escapes_and_empty_values(saved):
    text = "@relation r\n@attribute a {50%, b}\n@attribute n real\n@attribute s string\n@data\n"
    rows = read_table(saved(text + "50%,,'\\u00e9\\n%' % so\nb,'2','?'\n", "t.arff")).to_polars().rows()
    assert rows == [("50%", None, "é\n%"), ("b", 2, "?")]
