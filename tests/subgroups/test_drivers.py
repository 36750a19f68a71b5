"""The drivers: which columns are listed, their bands, their words, and where they are shown."""

import drivers_study
import numpy as np
import pandas as pd
import pytest
import scenarios

import standout
from standout.patterns.mask import mask
from standout.present.drivers import driver_line
from standout.stats.additive import Piecewise, backfit
from standout.subgroups.drivers import drawing
from standout.table.read import as_table


def customers(rows=4000, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "tenure": random.integers(0, 72, rows),
            "plan": random.choice(["basic", "plus", "max"], rows),
            "age": random.uniform(20, 80, rows),
            "noise": random.normal(size=rows),
        }
    )
    frame["charges"] = frame.tenure * random.uniform(45, 55, rows)
    frame["spend"] = (
        100
        - frame.tenure
        + 20 * (frame.plan == "max")
        + (frame.age - 50) ** 2 / 50
        + random.normal(0, 9, rows)
    )
    return frame


def find(frame, target, value=None, **options):
    return standout.find_subgroups(frame, target, value, depth=1, k=2, **options)


def lines(found):
    return {driver.subject: driver_line(found, driver) for driver in found.drivers}


def assert_bands_match_the_rows(found, frame, values):
    for driver in found.drivers:
        is_free = np.ones(len(frame), bool)
        for band in driver.bands:
            rows = mask(band.conditions, as_table(frame)) & is_free
            is_free &= ~rows
            assert band.size == rows.sum() >= 10
            assert band.mean == pytest.approx(np.mean(values[rows]))


@pytest.fixture(scope="module")
def found():
    return find(customers(), "spend")


def test_each_column_that_matters_is_said_once_with_its_shape(found):
    assert [driver.column for driver in found.drivers] == ["tenure", "plan", "age"]
    assert [driver.same_as for driver in found.drivers] == [("charges",), (), ()]
    variances = np.array([72**2 / 12, 400 * 2 / 9, 18**2 * 4 / 45])
    assert [each.strength for each in found.drivers] == pytest.approx(
        variances / (variances.sum() + 81), abs=0.02
    )
    said = lines(found)
    assert said["tenure"].startswith("tenure: falls from") and said["tenure"].endswith(
        "charges says much the same"
    )
    assert "(max) down to" in said["plan"]
    assert "falls from" in said["age"] and "then rises to" in said["age"]
    assert found.drivers[0].levels.columns == ["label", "size", "mean"]
    assert_bands_match_the_rows(found, customers(), customers().spend)


def test_they_are_printed_drawn_reported_and_saved(found, tmp_path):
    for text in (repr(found), found._repr_html_(), found.to_html()):
        assert "tenure: falls from" in text
    assert "drivers" in found.plot_kinds() and "drivers" not in found.plot_kinds(0)
    assert "explains" in found.plot("drivers").to_json()
    found.save(tmp_path / "found.json")
    assert standout.load(tmp_path / "found.json").drivers == found.drivers


def test_the_textbook_search_and_a_slope_have_none():
    frame = customers(500)
    assert find(frame, "spend", diverse=False, alpha=None).drivers == ()
    slopes = find(frame, standout.Regression("tenure", "spend"))
    assert slopes.drivers == () and "No drivers" in slopes.plot("drivers").to_json()


def test_known_drivers_and_their_proxies_are_left_out():
    found = find(customers(), "spend", adjust_for="tenure")
    assert [driver.column for driver in found.drivers] == ["plan", "age"]
    top = found.drivers[0].levels.row(0, named=True)
    assert top["label"] == "max" and top["mean"] - top["expected"] == pytest.approx(40 / 3, abs=1)
    assert lines(found)["plan"].startswith("plan: from +13")


def test_a_driver_that_a_stronger_one_reverses_is_told_both_ways():
    random = np.random.default_rng(1)
    size = random.normal(size=3000)
    grade = np.where(size + random.normal(size=3000) > 0, "low", "high")
    found = find(pd.DataFrame({"size": size, "grade": grade}), 5 * size + 3 * (grade == "high"))
    alone, held = lines(found)["grade"].split("held equal")
    assert "(low) against" in alone and "(high) against" in held


def test_each_class_gets_the_column_that_tells_it():
    frame = customers()
    frame["fate"] = np.where(frame.tenure < 20, "left", np.where(frame.plan == "max", "grew", "stayed"))
    found = find(frame.drop(columns="spend"), "fate")
    assert {driver.column: driver.value for driver in found.drivers}["tenure"] == "left"
    assert lines(found)["tenure"].startswith(
        "tenure, for left: falls from 100% (under 20) to 0% (20 or more)"
    )
    assert len(found.drivers) == 2


def test_weekdays_and_tags_are_drivers():
    random = np.random.default_rng(2)
    seen = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 300, 3000), "D")
    tags = [list(random.choice(list("abcdefgh"), 2, replace=False)) for _ in seen]
    frame = pd.DataFrame({"seen": seen, "tags": tags})
    wait = 2 * (seen.day_of_week >= 5) + np.array(["c" in each for each in tags]) + random.normal(size=3000)
    found = find(frame, wait)
    assert [(each.column, each.bands[-1].label) for each in found.drivers] == [
        ("seen", "Sat, Sun"),
        ("tags", "the others"),
    ]
    assert_bands_match_the_rows(found, frame, wait)


def test_rare_levels_give_nobody_away():
    frame = customers()
    frame.loc[:2, ["plan", "tenure", "spend"]] = "Ms Rare", np.nan, 500.0
    found = find(frame, "spend")
    assert min(band.size for driver in found.drivers for band in driver.bands) >= 10
    assert "Rare" not in str([driver.bands for driver in found.drivers])


def test_one_wild_value_hides_no_driver():
    frame = customers()
    frame.loc[0, "spend"] = 1e9
    assert [driver.column for driver in find(frame, "spend").drivers] == ["tenure", "plan", "age"]


def test_counts_stand_for_copies():
    frame = customers(600).assign(count=np.arange(600) % 3 + 1, spend=lambda f: f.spend > 80)
    counted = find(frame, "spend", weights="count").drivers
    copied = find(frame.loc[frame.index.repeat(frame["count"])].drop(columns="count"), "spend").drivers
    assert [(each.column, each.levels["size"].to_list()) for each in counted] == [
        (each.column, each.levels["size"].to_list()) for each in copied
    ]
    assert [each.strength for each in counted] == pytest.approx([each.strength for each in copied], rel=1e-2)


def test_a_sample_keeps_a_rare_outcome_and_the_bands_count_every_row(monkeypatch):
    monkeypatch.setattr(drawing, "MOST_ROWS", 2000)
    frame = (
        customers(80_000)
        .drop(columns="spend")
        .assign(**{f"n{i}": np.arange(80_000) % (i + 2) for i in range(4)})
    )
    fraud = np.random.default_rng(3).random(len(frame)) < np.where(frame.plan == "max", 0.004, 0.001)
    one, two = (find(frame, fraud, threads=threads) for threads in (1, 2))
    assert [driver.column for driver in one.drivers] == ["plan"] and one.drivers == two.drivers
    assert_bands_match_the_rows(one, frame, fraud)


@pytest.mark.parametrize("shape", drivers_study.SHAPES)
def test_a_proxy_is_no_driver(shape):
    for rows in (2000, 100_000):
        (driver,), _ = drivers_study.drivers(*drivers_study.proxy_case(101, shape, rows, 0.98))
        assert (driver.column, driver.same_as) == ("x", ("proxy",))


def test_false_drivers_are_rare():
    frame = scenarios.predictors(np.random.default_rng(7), 600, 9)
    runs = [(seed, kind) for kind in scenarios.NULLS for seed in range(1000, 1015)]
    assert np.mean([drivers_study.has_false_driver(*run, frame) for run in runs]) <= 0.05


def test_backfitting_leaves_what_least_squares_does():
    random = np.random.default_rng(4)
    x, values = random.normal(size=(2, 200))
    bins, levels, weights = (x > 0) * 1, (x + random.normal(size=200) > 0) * 1, random.uniform(1, 3, 200)
    design = np.column_stack([bins, 1 - bins, x * bins, x * (1 - bins), levels])
    root = np.sqrt(weights)
    expected = values - design @ np.linalg.lstsq(design * root[:, None], values * root)[0]
    backfit([Piecewise.of(bins, weights, x), Piecewise.of(levels, weights)], values, 1e-20, 100)
    assert values == pytest.approx(expected, abs=1e-7)
