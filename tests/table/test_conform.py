"""New data is read as the old data was, and `types` corrects a frame."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import pandas as pd
import polars as pl
import pytest
from table.cell_values import cells, contents

from standout import InputError, read_table
from standout.table.read import as_table


def test_a_new_file_is_read_with_the_old_kinds(saved):
    path = saved("code,price,flag,day,empty,n\n12,1.50,true,2020-01-05,,007\n13,2,false,2020-01-06,,1\n")
    kinds = dict.fromkeys(["code", "price", "flag"], "category")
    kinds |= {"day": "datetime", "empty": "boolean", "n": "number", "absent": "number"}
    for data in (path, read_table(path)):
        table = as_table(data, kinds)
        assert [table.column(name).kind for name in table.columns] == list(kinds.values())[:-1]
        assert table.to_polars().row(0) == ("12", "1.50", "true", datetime(2020, 1, 5), None, 7)
        assert table.as_written().row(0) == ("12", "1.50", "true", "2020-01-05", None, "007")


def test_an_ambiguous_column_stops_new_data_only_if_it_is_needed(saved):
    path = saved("x,day\n1,03/04/2020\n")
    assert contents(as_table(path, {"x": "number"})) == {"x": [1], "day": ["03/04/2020"]}
    with pytest.raises(InputError, match="date_format="):
        as_table(path, {"day": "date"})


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    ("values", "kind", "wanted"),
    [
        ([1.0, None, 2.5], "category", ["1", None, "2.5"]),
        ([True, False], "category", ["True", "False"]),
        (["b", "a"], "ordered", ["b", "a"]),
        (["1.5", None, "NA"], "number", [1.5, None, None]),
        ([True, False], "number", [1, 0]),
        ([1.0, 0.0, None], "boolean", [True, False, None]),
        (["yes", "FALSE"], "boolean", [True, False]),
        (["2020-01-05", None], "date", [date(2020, 1, 5), None]),
        (["2020-01-05"], "datetime", [datetime(2020, 1, 5)]),
        ([datetime(2020, 1, 5, 0, 30, tzinfo=ZoneInfo("Asia/Tokyo"))], "date", [date(2020, 1, 5)]),
        ([None, None], "date", [None, None]),
        (["NA", "NA"], "boolean", [None, None]),
    ],
)
def test_a_frame_is_conformed(frame, values, kind, wanted):
    data = frame({"x": values})
    for table in (as_table(data, {"x": kind}), read_table(data, types={"x": kind})):
        assert (table.column("x").kind, cells(table.column("x"))) == (kind, wanted)
        assert table.to_polars()["x"].to_list() == wanted


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (["red"], "number"),
        ([2], "boolean"),
        ([3.5], "date"),
        ([date(2020, 1, 1)], "number"),
        (["10:30"], "date"),
    ],
)
def test_what_has_no_meaning_is_refused(values, kind):
    with pytest.raises(InputError, match="Column 'x' should hold"):
        as_table({"x": values}, {"x": kind})


def test_an_order_can_be_given(saved):
    path = saved("size,n\nL,10\nS,9\n")
    for source in (path, pd.read_csv(path)):
        table = read_table(source, types={"size": ["S", "M", "L"], "n": "ordered"})
        assert contents(table) == {"size": ["L", "S"], "n": ["10", "9"]}
        assert [table.column(name).levels for name in table.columns] == [("S", "M", "L"), ("9", "10")]
        with pytest.raises(InputError, match="lacks 'L'"):
            read_table(source, types={"size": ["S", "M"]})
