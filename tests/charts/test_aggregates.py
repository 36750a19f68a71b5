"""The figures behind the charts, against plain NumPy on the rows."""

import json

import numpy as np
import polars as pl
import pytest
from charts.cases import TEXTBOOK, case

import standout

PERCENTILES = np.array([10, 25, 50, 75, 90])
TARGETS = {
    "normal": lambda random, shift: random.normal(shift, 1),
    "heavy tail": lambda random, shift: np.exp(random.normal(shift, 3)),
    "mostly zero": lambda random, shift: np.maximum(random.normal(shift - 1, 1), 0) * 1000,
    "ratings": lambda random, shift: random.normal(shift + 2, 1).round().clip(1, 5),
    "tenths": lambda random, shift: random.normal(shift, 0.5).round(1),
}


def table(shape="normal", rows=3000, columns=4):
    random = np.random.default_rng(0)
    cells = {f"x{at}": random.integers(0, 6, rows) for at in range(columns)}
    y = TARGETS[shape](random, 1.5 * (cells["x0"] > 3) + (cells["x1"] < 2))
    return pl.DataFrame(cells | {"y": y, "w": random.integers(1, 4, rows)})


def check_box(box, values, population):
    """Each figure lies within one fine bin, a 48th of the population, of the true percentile."""
    ordered, population = np.sort(values), np.sort(population)
    truth = ordered[np.floor(PERCENTILES / 100 * (len(values) - 1) + 0.5).astype(int)]
    for got, true in zip(box, truth, strict=True):
        between = (population > min(got, true)) & (population < max(got, true))
        assert between.mean() <= 1 / 48
        if (population == true).mean() > 1 / 40:
            assert got == true


def check(found, data, population):
    aggregates, y = found.aggregates, data["y"].to_numpy()
    masks = [each.mask(data) for each in found]
    assert len(masks) > 1
    for one, mask in zip(found, masks, strict=True):
        row = aggregates.shared[aggregates.place(one.conditions)]
        assert [row[aggregates.place(each.conditions)] for each in found] == [(mask & m).sum() for m in masks]
        spread, edges = aggregates.spread(one.conditions), [-np.inf, *aggregates.edges[1:-1], np.inf]
        assert list(spread.counts) == np.histogram(y[mask], edges)[0].tolist()
        assert list(aggregates.population.counts) == np.histogram(y[population], edges)[0].tolist()
        check_box(spread.box, y[mask], y[population])
        check_box(spread.outside, y[population & ~mask], y[population])
    check_box(aggregates.population.box, y[population], y[population])


@pytest.mark.parametrize("shape", TARGETS)
def test_they_match_the_rows(shape):
    data = table(shape)
    found = standout.find_subgroups(data, "y", ignore="w", direction="both", k=8, **TEXTBOOK)
    check(found, data, np.ones(len(data), bool))
    assert 2 < len(found.aggregates.edges) <= 28


def test_within_counts_only_its_rows():
    data = table()
    found = standout.find_subgroups(data, "y", ignore="w", within="x0 >= 2")
    check(found, data, data["x0"].to_numpy() >= 2)


def test_a_weight_is_a_repeated_row():
    data = table()
    found = standout.find_subgroups(data, "y", weights="w", **TEXTBOOK)
    repeated = data[np.arange(len(data)).repeat(data["w"].to_numpy())]
    check(found, repeated, np.ones(len(repeated), bool))


def test_neither_threads_nor_row_order_matter():
    data = table(rows=30_000, columns=12)
    one = standout.find_subgroups(data, "y", depth=2, threads=1, **TEXTBOOK)
    assert (
        standout.find_subgroups(data.reverse(), "y", depth=2, threads=2, **TEXTBOOK).aggregates
        == one.aggregates
    )


@pytest.mark.parametrize("part", [slice(2, 5), slice(None, None, -2)])
def test_a_slice_keeps_its_own_and_no_others(part, tmp_path):
    data = table()
    standout.find_subgroups(data, "y", ignore="w", **TEXTBOOK)[part].save(tmp_path / "part.json")
    found = standout.load(tmp_path / "part.json")
    check(found, data, np.ones(len(data), bool))
    assert len(found.aggregates.descriptions) == len(found)


def test_a_long_list_measures_only_its_first():
    found = case("textbook")
    assert found.aggregates.descriptions == tuple(each.conditions for each in found[:20])
    assert "overlap" not in found[20:].plot_kinds()


def test_they_give_no_row_away():
    assert case("tiny groups").aggregates.spreads == (None, None)
    data = table("heavy tail")
    text = standout.find_subgroups(data, "y", ignore="w", **TEXTBOOK).to_json()
    assert repr(data["y"].max()) not in text
    assert repr(data["y"].min()) not in text
    assert not standout.find_subgroups(data[:9], "y", min_size=1, **TEXTBOOK).aggregates.population


def test_damaged_ones_are_refused(tmp_path):
    saved = json.loads(case("adjusted").to_json())
    saved["aggregates"]["edges"].pop()
    (tmp_path / "found.json").write_text(json.dumps(saved))
    with pytest.raises(standout.InputError, match="do not fit together"):
        standout.load(tmp_path / "found.json")
