import numpy as np
import pandas as pd
import pytest

from standout import read_table
from standout.table.read import column_from
from standout.table.screening import skip_reason

IDENTIFIER = "it looks like an identifier"
RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("a", [None] * 30, "it is empty"),
        ("a", [np.nan] * 3, "it is empty"),
        ("a", [], "it is empty"),
        ("a", [2.5] * 30, "it is constant"),
        ("a", pd.Categorical(["u"] * 30, list("uvw")), "it is constant"),
        ("a", [2.5] * 30 + [None], None),
        ("a", [2.5] * 30 + [3], None),
        ("a", np.arange(1, 9), None),
        ("a", np.arange(1, 500), IDENTIFIER),
        ("a", np.arange(500) + 0.5, None),
        ("a", [*range(500), 7], None),
        ("a", [*range(500), np.inf], None),
        ("a", np.arange(1900, 2020), None),
        ("age_days", np.arange(500), None),
        ("paid", RANDOM.choice(10**6, 500, replace=False), None),
        ("customerId", RANDOM.choice(10**6, 500, replace=False), IDENTIFIER),
        ("store_id", np.arange(500) % 20, None),
        ("a", np.arange(500).astype("M8[s]"), None),
        ("a", list("abcdefgh"), None),
        ("a", [f"C{row}" for row in range(500)], IDENTIFIER),
        ("a", [f"C{row}" for row in range(400)] + ["guest"] * 100, None),
        ("a", [f"N{row % 3000}" for row in range(30_000)], None),
        ("a", pd.Categorical(["0", "1"] * 20, map(str, range(99))), None),
        ("a", [f"the pump failed again on day {row}" for row in range(50)], "it looks like free text"),
    ],
)
def test_reasons_in_any_row_order(name, values, reason):
    column = column_from(name, values)
    rows = np.arange(len(column.values))
    for order in (rows, rows[::-1], np.random.default_rng(1).permutation(rows)):
        assert (skip_reason(column.take(order)) or [None])[0] == reason


@pytest.mark.parametrize(
    ("file", "skipped"),
    [("titanic.csv", ["PassengerId", "Name", "Ticket"]), ("credit-g.csv", []), ("adult.csv.gz", [])],
)
def test_public_tables(shared, file, skipped):
    table = read_table(shared / "data" / file)
    assert [name for name in table.columns if skip_reason(table.column(name))] == skipped
