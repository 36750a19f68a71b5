"""A table that is too large to load gives the figures of all its rows, in a few scans."""

import change_cases
import duckdb
import numpy as np
import polars as pl
import pytest

from standout import Rate, explain_change, scan_table
from standout.rows.batches import scan
from standout.rows.large import database, table
from standout.subgroups import sampled

FEW = ["channel", "region"]


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    frame = change_cases.events(0, daily=0.0, value="skewed", rows=(15_000, 17_000)).frame.rename(
        {"side": "day"}
    )
    moved = 1 + 0.8 * ((pl.col("region") == "r1") & (pl.col("day").dt.month() == 3))
    size = len(frame)
    return frame.with_columns(
        plan=pl.col("y") * random.normal(1, 0.1, size),
        y=pl.when(pl.int_range(size) % 50 > 0).then(pl.col("y") * moved),
        profit=pl.col("y") * moved - 50,
        late=pl.when(pl.Series(random.random(size)) < 0.1 * moved**2)
        .then(pl.lit("yes"))
        .otherwise(pl.lit("no")),
        time=pl.col("day").cast(pl.Datetime)
        + pl.duration(seconds=pl.Series(random.integers(86_400, size=size))),
        marked=pl.when(pl.int_range(size) % 30 > 0).then(pl.col("y") * moved).otherwise(-999),
        items=random.integers(1, 4, size),
    )


@pytest.fixture(scope="module")
def path(frame, tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "orders.parquet"
    frame.write_parquet(path)
    return path


@pytest.fixture(autouse=True)
def scans(monkeypatch):
    """Every file counts as large. The list gains an entry for each scan."""
    for module, name, value in (
        (scan, "LARGE_CELLS", -1),
        (table, "PREVIEW_ROWS", 3000),
        (sampled, "WHOLE_ROWS", 3000),
        (sampled, "MOST_ROWS", 12_000),
    ):
        monkeypatch.setattr(module, name, value)
    made = []
    for verb in ("draw", "tally"):
        own = getattr(table.LargeTable, verb)
        monkeypatch.setattr(
            table.LargeTable, verb, lambda *given, own=own, **named: made.append(own) or own(*given, **named)
        )
    return made


def assert_same(large, frame, **call):
    small = explain_change(frame, **call, segments=large)
    assert large[0].conditions[-1].text == "region = r1"
    assert [large.before, large.after, large.everywhere] == pytest.approx(
        [small.before, small.after, small.everywhere]
    )
    figures = (each.to_polars().drop("p_value").rows() for each in (large, small))
    assert next(figures) == [pytest.approx(row, abs=1e-7) for row in next(figures)]
    assert (large.timeline is None) == (small.timeline is None)
    if small.timeline:
        assert large.timeline.values[0] == pytest.approx(small.timeline.values[0])


@pytest.mark.parametrize("columns", [FEW, [*FEW, "age", "product", "device"]], ids=["grouped", "sampled"])
@pytest.mark.parametrize(
    "call",
    [
        {"target": "marked", "by": "day"},
        {"target": "y", "by": "time", "measure": "total", "within": "age >= 20"},
        {"target": "profit", "by": "day", "measure": "total"},
        {"target": "late", "value": "yes", "by": "day"},
        {"target": "y >= 70 and items >= 2", "by": "day"},
        {"target": Rate("y", "items"), "by": "day"},
        {"target": "y", "by": "day", "weights": "items"},
        {"target": "y", "baseline": "plan", "measure": "total"},
    ],
    ids=str,
)
def test_the_figures_are_those_of_all_rows(frame, path, scans, call, columns):
    large = explain_change(path, **call, columns=columns)
    assert 0 < len(scans) <= 6
    assert any("in a sample" in note for note in large.notes) == (columns != FEW)
    assert_same(large, frame, **call)


def test_a_count_and_given_segments(frame, path):
    call = {"by": "day", "measure": "count"}
    assert_same(explain_change(path, **call, segments=["region = r1", "age < 30"]), frame, **call)


@pytest.mark.parametrize("is_large", [True, False])
def test_an_earlier_table_may_be_large_or_not(frame, tmp_path, is_large):
    earlier, later = (frame.filter(pl.col("day").dt.month() == month) for month in (2, 3))
    for name, own in (("earlier", earlier), ("later", later)):
        own.write_parquet(tmp_path / f"{name}.parquet")
    baseline = tmp_path / "earlier.parquet" if is_large else earlier
    large = explain_change(
        tmp_path / "later.parquet", "y", baseline=baseline, columns=[*FEW, "age", "product"]
    )
    assert_same(large, later, target="y", baseline=earlier)


def test_short_periods_of_a_large_table_are_loaded(frame, path):
    call = {
        "target": "y",
        "by": "time",
        "before": "2023-02-20..2023-02-22",
        "after": "2023-03-01",
        "columns": FEW,
    }
    assert explain_change(path, **call).segments == explain_change(frame, **call).segments


@pytest.mark.parametrize("by", ["day", "time"])
@pytest.mark.parametrize("columns", [FEW, [*FEW, "age", "product"]], ids=["grouped", "sampled"])
def test_a_database_is_grouped_where_it_lives(frame, monkeypatch, by, columns):
    monkeypatch.delattr(database.DatabaseTable, "_fetched")  # It would pass all rows through Python.
    connection = duckdb.connect()
    connection.execute("CREATE TABLE orders AS SELECT * FROM frame")
    large = explain_change(scan_table(connection, table="orders"), "y", by=by, columns=columns)
    assert_same(large, frame, target="y", by=by)


@pytest.mark.parametrize("by", ["day", "time"])
def test_the_weekday_of_the_dates_in_a_large_table(frame, tmp_path, by):
    is_raised = (pl.col("day").dt.weekday() > 5) & (pl.col("day").dt.month() == 3)
    frame.with_columns(y=pl.col("plan") * (1 + is_raised)).write_parquet(tmp_path / "orders.parquet")
    large = explain_change(tmp_path / "orders.parquet", "y", by=by, columns=FEW, derive=True)
    assert large[0].description == f"weekday({by}) in {{Sat, Sun}}"
