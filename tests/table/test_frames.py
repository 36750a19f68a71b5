import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from zoneinfo import ZoneInfo

import numba  # noqa: F401 (the compiled path is taken only once numba is loaded)
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from table.cell_values import cells, contents

from standout import InputError, Table, read_table
from standout.execution.run import Run
from standout.table.frames.arrow_text import few_levels_column
from standout.table.read import as_table, column_from

PARIS = ZoneInfo("Europe/Paris")
SAMPLES = {
    "text": ("category", ["b", None, "NA", "", " b"]),
    "truth": ("boolean", [True, None, False]),
    "whole": ("number", [3, None, -1]),
    "fraction": ("number", [1e-300, None, 1e300, float("inf")]),
    "day": ("date", [date(1969, 7, 20), None, date(2024, 2, 29)]),
    "moment": ("datetime", [datetime(2024, 1, 2, 3, 4, 5, 6), None]),
    "zoned": ("datetime", [datetime(2024, 7, 1, 12, tzinfo=PARIS), None]),
    "clock": ("time", [time(23, 59, 1, 500), None, time(0)]),
    "span": ("duration", [timedelta(days=-2, seconds=5), None]),
}
MAKERS = {
    "dict": lambda x: {"x": x},
    "pandas": lambda x: pd.DataFrame({"x": x}),
    "pandas objects": lambda x: pd.DataFrame({"x": pd.Series(x, dtype=object)}),
    "pandas nullable": lambda x: pd.DataFrame({"x": pd.array(x)}),
    "pandas arrow": lambda x: pa.table({"x": x}).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda x: pl.DataFrame({"x": x}),
    "lazy": lambda x: pl.LazyFrame({"x": x}),
    "arrow": lambda x: pa.table({"x": x}),
    "batch": lambda x: pa.record_batch({"x": x}),
}


@pytest.mark.parametrize("maker", MAKERS)
@pytest.mark.parametrize("sample", SAMPLES)
def test_every_kind_from_every_library_and_back(maker, sample):
    kind, values = SAMPLES[sample]
    table = as_table(MAKERS[maker](values))
    column = table.column("x")
    assert (column.kind, cells(column), table.notes) == (kind, values, [])
    assert column.zone == ("Europe/Paris" if sample == "zoned" else None)
    assert table.to_polars()["x"].to_list() == values
    again = cells(as_table(table.to_pandas()).column("x"))
    assert [
        cell.date() if isinstance(cell, datetime) and kind == "date" else cell for cell in again
    ] == values


@given(
    st.lists(st.none() | st.text("aé\0", max_size=19) | st.text("ab", min_size=28, max_size=34), min_size=1),
    st.lists(st.integers(0, 1000), max_size=200),
    st.integers(0, 11),
)
def test_text_agrees_with_sorting_in_python(words, picks, start):
    values = [words[pick % len(words)] for pick in picks]
    wanted = values[start:]
    half = len(values) // 2
    chunks = pa.chunked_array([values[:half], values[half:]], pa.large_string())
    frames = [
        pd.DataFrame({"x": pd.Series(values, dtype=dtype)})[start:]
        for dtype in ("str", "string[python]", object)
    ]
    frames += [pl.DataFrame({"x": chunks}).cast(dtype)[start:] for dtype in (pl.String, pl.Categorical)]
    frames.append(pd.DataFrame({"x": pd.arrays.ArrowExtensionArray(chunks)})[start:])
    for frame in frames:
        column = as_table(frame).column("x")
        assert cells(column) == wanted
        assert list(column.levels) == sorted(set(wanted) - {None})


@pytest.mark.parametrize("length", range(1, 33))
def test_the_compiled_path_sees_every_byte(length):
    words = [
        "a" * length,
        *("a" * at + "b" + "a" * (length - at - 1) for at in range(length)),
        "a" * (length - 1),
    ]
    for strings in (pl.Series(words * 2), pa.chunked_array([words * 2], pa.large_string())):
        assert cells(few_levels_column("x", strings)) == words * 2


@pytest.mark.parametrize("levels", [100, 3000])
@pytest.mark.parametrize("maker", ["pandas", "pandas objects", "polars"])
def test_many_levels(maker, levels):
    values = [None, *(f"n{row % levels}" for row in range(4000))]
    assert cells(as_table(MAKERS[maker](values)).column("x")) == values


def test_declared_orders_are_kept():
    values, levels = ["low", None, "high"], ("low", "mid", "high")
    for ordered, kind in ((True, "ordered"), (False, "category")):
        frame = pd.DataFrame({"x": pd.Categorical(values, levels, ordered=ordered)})
        for data in (frame, pa.table(frame), as_table(pa.table(frame)).to_pandas()):
            column = as_table(data).column("x")
            assert (column.kind, column.levels, cells(column)) == (kind, levels, values)
    enum = column_from("x", pl.Series(values, dtype=pl.Enum(levels)))
    assert (enum.kind, enum.levels, cells(enum)) == ("ordered", levels, values)


@pytest.mark.parametrize(
    ("values", "kind", "wanted"),
    [
        (pd.cut([1, 12, 99], [0, 9, 20]), "ordered", ["(0, 9]", "(9, 20]", None]),
        (pd.PeriodIndex(["2024-02", None, "2023-12"], freq="M"), "ordered", ["2024-02", None, "2023-12"]),
        (pd.Categorical([True, None, False]), "boolean", [True, None, False]),
        (pd.Categorical([2.0, 10.0]), "category", ["2", "10"]),
        (pd.Series([1, True, "a", 1.0, pd.NA, pd.NaT]), "category", ["1", "True", "a", "1", None, None]),
        (pd.Series([1, 2.5, None, Decimal("NaN")], dtype=object), "number", [1, 2.5, None, None]),
        (pd.arrays.SparseArray([0.0, np.nan, 2.0]), "number", [0, None, 2]),
        (pl.Series([Decimal("0.10"), None]), "number", [0.1, None]),
        (pl.Series([1.0, float("nan"), None]), "number", [1, None, None]),
        (pl.Series([None, None]), "category", [None, None]),
        (np.array([2**53, 2**53 + 1]), "category", [str(2**53), str(2**53 + 1)]),
        (pl.Series([2**60, None, 2**60 + 1]), "category", [str(2**60), None, str(2**60 + 1)]),
        (pl.Series([2**70, 2**70 + 1], dtype=pl.Int128), "category", [str(2**70), str(2**70 + 1)]),
        ([10**400, 1], "category", [str(10**400), "1"]),
        (np.array([2**60, 2**61]), "number", [2**60, 2**61]),
        (np.ma.array([1, 2], mask=[False, True]), "number", [1, None]),
        (np.array([[1.5], [2]]), "number", [1.5, 2]),
        (np.array(["b", "a"]), "category", ["b", "a"]),
        (range(2), "number", [0, 1]),
    ],
)
def test_odd_columns(values, kind, wanted):
    column = column_from("x", values)
    assert (column.kind, cells(column)) == (kind, wanted)


def test_a_fixed_offset_keeps_its_clock():
    moment = datetime(2024, 1, 1, 12, tzinfo=timezone(timedelta(hours=-5)))
    column = column_from("x", pd.Series([moment]))
    assert cells(column) == [moment.astimezone(UTC)]
    assert moment.astimezone(ZoneInfo(column.zone)).hour == 12


@pytest.mark.parametrize("maker", ["pandas", "pandas arrow", "polars", "arrow"])
@pytest.mark.parametrize("values", [[[1.5], [2.5]], [{"a": 1}, {"a": 2}], [b"a", b"b"]])
def test_lists_records_and_bytes_are_not_searchable(maker, values):
    table = as_table(MAKERS[maker](values))
    assert not table.searchable("x")
    assert "cannot be searched" in repr(table)
    assert table.to_polars().shape == table.to_pandas().shape == (2, 1)
    with pytest.raises(InputError, match="records, bytes or lists of no tags"):
        table.column("x")


@pytest.mark.parametrize("maker", ["pandas", "pandas arrow", "polars", "arrow"])
def test_lists_of_tags_are_a_column(maker):
    table = as_table(MAKERS[maker]([["é", "a"], None, [], ["é", "a"], [None, "b"]]))
    assert table.holds_tags("x") and not table.searchable("x")
    column = table.column("x")
    assert (column.levels, column.values.tolist()) == (('["b"]', '["é", "a"]', "[]"), [1, -1, 2, 1, 0])


def test_a_dict_may_hold_lists_too():
    table = as_table({"tags": [[1], [2]], "x": [1, 2]})
    assert [table.searchable(name) for name in table.columns] == [False, True]


def test_labels_become_distinct_text():
    table = as_table(pd.DataFrame([[1, 2, 3, 4]], columns=[0, "age", "age", "age.1"]))
    assert contents(table) == {"0": [1], "age": [2], "age.2": [3], "age.1": [4]}
    assert "'age.2'" in table.notes[0]
    assert table.column(0) is table.column("0")
    with pytest.raises(InputError, match="Did you mean 'age'"):
        table.column("Age")


def test_floats_are_shared_and_nothing_is_modified():
    numbers = np.array([1.0, -999.0])
    for frame in (pd.DataFrame({"x": numbers}, copy=False), pl.DataFrame({"x": numbers})):
        assert np.shares_memory(as_table(frame).column("x").values, numbers)
        assert contents(read_table(frame, missing=-999)) == {"x": [1, None]}
    assert numbers.tolist() == [1, -999]


def test_loading_on_threads_gives_the_same_columns():
    numbers = np.random.default_rng(0).integers(0, 9, (60_000, 40))
    table = as_table(pd.DataFrame(numbers))
    assert isinstance(table, Table)
    assert as_table(table) is table
    with Run(2) as run, ThreadPoolExecutor(2) as callers:
        for columns in callers.map(lambda _: table.load(table.columns, run), range(2)):
            assert (np.column_stack([column.values for column in columns]) == numbers).all()


@pytest.mark.parametrize(
    "data", [None, 3, np.zeros((2, 2, 2)), {"a": [1], "b": [1, 2]}, {"a": 1}, pd.Series([1])]
)
def test_what_is_not_a_table_is_refused(data):
    with pytest.raises(InputError):
        as_table(data)


@pytest.mark.parametrize(
    ("absent", "script"),
    [
        (
            "polars pyarrow",
            "import pandas as pd; repr(as_table(pd.DataFrame({'a': ['x', None], 'b': [1, 2]})))",
        ),
        ("pyarrow", "import pandas as pd; as_table(pd.DataFrame({'a': ['x', None]})).to_polars()"),
        ("pyarrow", "assert as_table(sys.argv[1]).to_pandas().shape == (2, 3)"),
        ("pandas pyarrow numba", "repr(as_table(sys.argv[1]))"),
    ],
)
def test_other_libraries_are_not_needed(saved, absent, script):
    start = f"import sys; sys.modules.update(dict.fromkeys({absent.split()}))\n"
    start += "from standout.table.read import as_table\n"
    path = saved("a,b,c\nx,2024-01-02,true\n,,false\n")
    subprocess.run([sys.executable, "-c", start + script, path], check=True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_process_never_hangs(saved):
    script = """if True:
        import os, signal, sys, polars as pl, standout
        table = standout.read_table(sys.argv[1])
        text = table.to_polars()["a"]
        coded = pl.DataFrame({"a": text.cast(pl.Enum(["y", "x"])), "b": text.cast(pl.Categorical)})
        if os.fork():
            sys.exit(os.wait()[1] != 0)
        signal.alarm(20)
        assert table.column("a").values.tolist() == [0, -1, 1]
        coded = standout.read_table(coded)
        assert [coded.column(name).values.tolist() for name in "ab"] == [[1, -1, 0], [0, -1, 1]]
        repr(table)
        try:
            assert len(standout.read_table(sys.argv[1])) == 3
        except standout.InputError as error:
            assert "spawn" in str(error)
        os._exit(0)
    """
    path = saved("a,b,c,d\nx,1,10:30,true\n,2,,\ny,,11:00,false\n")
    subprocess.run([sys.executable, "-c", script, path], check=True)


def test_text_that_looks_plain_is_read_as_the_slower_tests_would_read_it(monkeypatch):
    words = ["a", "b c", "d-e", "f_g", " h", "i ", "j  k", "May", "-", "_", "1", "2", "30", "5%"]
    words += ["nan", "NA", "NaT", "?", "y", "yes", "no", "N", "True", "false"]
    random = np.random.default_rng(0)
    cells = {f"c{at}": random.choice(random.choice(words, 1 + at % 4), 40).tolist() for at in range(400)}
    quick = read_table(cells).to_polars()
    monkeypatch.setattr("standout.table.frame_text._is_plain", lambda *_: False)
    slow = read_table(cells).to_polars()
    assert [set(cells[name]) for name in cells if not quick[name].equals(slow[name])] == []
