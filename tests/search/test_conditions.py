"""Which conditions a column offers, and how they print."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest
from small_tables import TEXTBOOK

import standout


def offered(cells, y=None, **options):
    y = np.arange(len(cells)) ** 1.5 if y is None else y
    found = standout.find_subgroups({"x": cells}, y, **TEXTBOOK, k=1000, columns="x", **options)
    assert all(each.mask({"x": cells}).sum() == each.size for each in found)
    return {each.description for each in found}


def test_the_largest_value_can_have_a_bin_of_its_own():
    assert offered([1] * 14 + [2] * 23 + [3] * 16 + [4] * 47, bins=2, numeric="bins") == {"x < 4", "x >= 4"}


def test_explicit_cuts_print_as_given_and_others_as_round_numbers():
    cells = [0.113, 0.27, 0.4731, 0.5289, 0.81, 0.93, None]
    assert offered(cells, bins={"x": [0.4999]}) == {"x < 0.4999", "x >= 0.4999", "x is missing"}
    assert offered(cells, bins=2) == {"x < 0.5", "x >= 0.5", "x is missing"}


def test_equal_width_cuts():
    assert offered([0, 1, 2, 3, 10, 19, 20, 30], bins=3, cuts="width", numeric="bins") == {
        "x < 10",
        "10 <= x < 20",
        "x >= 20",
    }


def test_entropy_cuts_are_those_published_for_the_iris_data():
    from sklearn.datasets import load_iris

    iris = load_iris()
    for column, sizes in enumerate([{59, 36, 55}, {57, 56, 37}, {50, 45, 55}, {50, 54, 46}]):
        found = standout.find_subgroups(
            {"x": iris.data[:, column]},
            iris.target_names[iris.target],
            **TEXTBOOK,
            cuts="entropy",
            numeric="bins",
        )
        assert {each.size for each in found} == sizes


def test_ordered_levels_have_ranges_and_a_missing_cell_meets_no_other_condition():
    cells = pd.Categorical(["low", "mid", "high", "top", None], ["low", "mid", "high", "top"], ordered=True)
    assert offered(cells) == {
        *("x = low", "x = mid", "x = high", "x = top", "x is missing", "mid <= x < top"),
        *("x < high", "x < top", "x >= mid", "x >= high"),
    }
    assert offered(["a", "b", "c", None], ignore_values={"x": ["b"]}) == {
        "x = a",
        "x = c",
        "x != a",
        "x != c",
        "x is missing",
    }
    assert offered(["a", "b", "c"], ignore_values="first", nominal="values") == {"x = b", "x = c"}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (pd.Series(pd.date_range("2020-01-01", periods=400)).dt.date, "x >= 2020-11-01"),
        (pd.date_range("2020-01-01 12:00", periods=400, tz="Europe/Paris"), "x >= 2020-11-01"),
        (pd.to_timedelta(np.arange(400) - 5, "min"), "x >= 5h"),
        ([dt.time(*divmod(minute + 55, 60)) for minute in range(400)], "x >= 06:00"),
        (pd.array(np.arange(400) * 2 - 10, "Int64"), "x >= 600"),
        (pd.array(np.arange(400) >= 305, "boolean"), "x = true"),
        ((np.arange(400) - 4.5) * 1e300, "x >= 3e302"),
        ((np.arange(400) - 4.5) * 1e-300, "x >= 3e-298"),
        (np.where(np.arange(400) >= 305, np.inf, np.arange(400) / 400), "x >= "),
    ],
)
def test_every_kind_of_column_is_searched(cells, expected):
    (found,) = standout.find_subgroups(pd.DataFrame({"x": cells}), np.arange(400) >= 305)
    assert found.description.replace("e+", "e").startswith(expected)
    assert (found.size, found.mean) == (95, 1)


@pytest.mark.parametrize("method", ["auto", "bsd", "sdmap"])
def test_columns_with_thousands_of_levels_stay_searchable(method):
    random = np.random.default_rng(0)
    table = {
        name: random.integers(0, levels, 60_000).astype(str)
        for name, levels in [("tail", 3000), ("crew", 1000), ("day", 7)]
    }
    y = random.normal(4.0 * (table["tail"] == "1234"))
    options = {} if method == "auto" else TEXTBOOK
    assert standout.find_subgroups(table, y, **options, method=method, k=1)[0].conditions[0].value == "1234"
