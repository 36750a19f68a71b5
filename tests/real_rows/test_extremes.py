"""Markers, wild values, heavy tails and a handful of rows that hold most of a total."""

import numpy as np
import pandas as pd
import pytest

import standout
from standout.rows.markers import markers_in

FIND = standout.find_subgroups


def table(rows=2000, shift=30):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"g": random.choice(list("abcdef"), rows), "x": random.normal(size=rows)})
    return frame.assign(y=random.normal(100, 10, rows) + shift * (frame["g"] == "a"))


@pytest.mark.parametrize(
    ("values", "markers"),
    [
        ([40, 50, 60, -999], (-999,)),
        ([0, 900, 50_000, -999], (-999,)),
        ([1, 2, 3, 4, 5, 98, 99], (98, 99)),
        ([0, 1, -9], (-9,)),
        ([18, 90, 45, 999, -99, np.nan], (-99, 999)),
        ([-2000, -999, 300], ()),
        ([-999, -400, 300], ()),
        ([1, 50, 98, 99], ()),
        ([9, 19, 99], ()),
        ([0, 999], ()),
        ([-1, 0, 1], ()),
        ([0, 20_000, 41_310, 99_999], ()),
    ],
)
def test_which_numbers_are_markers(values, markers):
    assert markers_in(np.array(values, np.float64)) == markers


def test_a_marker_is_missing_everywhere():
    frame = table().assign(y=lambda own: own["y"].mask(own.index % 30 == 0, -999))
    found, real = FIND(frame, "y"), frame.query("y != -999")
    assert (found.population.size, found.population.mean) == (len(real), pytest.approx(real["y"].mean()))
    assert (found[0].description, found.design.markers) == ("g = a", {"y": (-999,)})
    assert "-999" in found.notes[0]
    assert found.evaluate(frame)["mean"][0] == pytest.approx(found[0].mean)
    assert standout.score_subgroup(frame, "y", where="g = a").mean == pytest.approx(found[0].mean)
    assert FIND(frame, "y", extremes="keep").population.size == len(frame)


@pytest.mark.parametrize("value", [30_000, -1e12])
@pytest.mark.parametrize("level", ["a", "b"])
def test_a_wild_value_hides_nothing(level, value):
    frame = table()
    frame.loc[row := (frame["g"] == level).idxmax(), "y"] = value
    found, ordinary = FIND(frame, "y"), frame["y"].drop(row).mean()
    (line,), inside = found, frame.query("g == 'a'")
    assert (line.description, line.direction, line.size) == ("g = a", "high", len(inside))
    assert (line.mean, line.baseline) == pytest.approx((inside["y"].mean(), ordinary))
    assert line.interval[0] <= line.mean <= line.interval[1]
    assert found.population.mean == pytest.approx(frame["y"].mean())
    assert f"{ordinary:.0f} without 1 wild value" in str(found)
    assert [each.column for each in found.drivers] == ["g"]


@pytest.mark.parametrize(
    "target", [standout.Effect("y", "t"), standout.Regression("x", "y"), standout.Means("x", "y")]
)
def test_a_wild_value_hides_nothing_from_a_model(target):
    frame = table(shift=0).assign(t=lambda own: own.index % 2 == 0)
    frame["y"] += 12 * (frame["g"] == "a") * (frame["t"] + frame["x"])
    frame.loc[(frame["g"] != "a").idxmax(), "y"] = 30_000
    found = FIND(frame, target, k=1)
    assert found[0].conditions[0].text == "g = a"
    assert found.design.limits == {"y": (frame["y"].min(), frame["y"].nlargest(2).min())}
    assert any("30,000" in note for note in found.notes)


def test_hot_spots_see_past_markers_and_a_wild_value():
    frame = table().assign(x=lambda own: own["x"] + 6 * (own["g"] == "a"))
    frame.loc[frame.index % 30 == 1, "y"] = -999
    frame.loc[row := (frame["g"] != "a").idxmax(), "y"] = 300_000
    found, ordinary = (
        standout.find_hotspots(frame, "y", clusters=3),
        frame["y"].drop(row).loc[lambda y: y > 0].mean(),
    )
    assert (found[0].mean, found[0].baseline) == (pytest.approx(130, abs=3), pytest.approx(ordinary))
    assert found[0].p_value < 1e-6
    assert "without 1 wild value" in str(found)


def test_wild_values_that_gather_are_their_groups_signal():
    frame = table(shift=0)
    frame.loc[frame.query("g == 'c'").index[:15], "y"] = 10_000
    found = FIND(frame, "y")
    assert (found[0].description, found.design.wild) == ("g = c", None)
    assert found[0].baseline == pytest.approx(frame["y"].mean())


def test_a_handful_that_holds_most_of_the_total_is_reported():
    frame = table(5000, 0)
    frame.loc[:7, ["g", "y"]] = "whale", 500_000
    (note,) = FIND(frame, "y").notes
    assert all(part in note for part in ("8 values", "89% of the total", "g = whale", "min_size=8"))
    assert FIND(frame, "y", min_size=8)[0].description == "g = whale"


def test_a_clear_group_of_eight_among_thirty_is_reported():
    frame = table(30, 0).assign(g=["a"] * 8 + ["b", "c"] * 11)
    found = FIND(frame.assign(y=frame["y"] + 100 * (frame["g"] == "a")), "y")
    assert any("8 rows with g = a" in note for note in found.notes)


def test_an_ordinary_skewed_target_has_no_wild_values():
    for seed in range(5):
        found = FIND(table().assign(y=np.random.default_rng(seed).lognormal(3, 1, 2000)), "y")
        assert (found.design.wild, found.notes) == (None, [])
