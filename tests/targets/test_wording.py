"""Figures that a reader can believe, written as a reader would write them."""

import numpy as np
import pandas as pd
import pytest

import standout

RANDOM = np.random.default_rng(0)
SITE = RANDOM.choice(["north", "south", "west"], 3000)
FRAME = pd.DataFrame({"site": SITE, "age": RANDOM.integers(20, 70, 3000)})


def test_an_interval_stays_on_the_side_of_every_row():
    profit = np.random.default_rng(1).normal(28, 30, 3000)
    profit[:135] = -16.5 - np.random.default_rng(2).exponential(15, 135)
    profit[:2] = -9000, -4000
    frame = FRAME.assign(discounted=np.arange(3000) < 135, profit=profit)
    scored = standout.score_subgroup(frame, "profit", where="discounted = true", direction="low")
    listed = standout.find_subgroups(frame, "profit", direction="low")[0]
    assert listed.size == 135
    for low, high in (scored.interval, listed.interval):
        assert low < scored.mean < high < -16.5


def test_a_printed_score_has_its_interval_and_p_value():
    scored = standout.score_subgroup(FRAME, "age", where="site = north")
    assert f"interval=({scored.interval[0]:.4g}, " in str(scored) and f"p_value={scored.p_value:.2g}" in str(
        scored
    )


def test_years_take_no_comma():
    found = standout.find_subgroups(FRAME, 1969 + 30 * (SITE == "west"))
    assert "is 1999, against 1979 overall" in found.sentences()[0] and "1,9" not in str(found)


@pytest.mark.parametrize(("people", "base"), [(1000, "per 1,000"), (10_000, "per 100,000")])
def test_a_small_rate_has_a_base_and_drivers(people, base):
    frame = FRAME.assign(people=people, cases=np.random.default_rng(3).poisson(2 + 2 * (SITE == "west")))
    found = standout.find_subgroups(frame, standout.Rate("cases", "people"))
    assert found.sentences()[0].count(base) == 2 and "0.00" not in str(found).split("subgroup")[0]
    (driver,) = found.drivers
    assert (driver.column, driver.bands[0].label) == ("site", "west")
    assert driver.bands[0].mean == pytest.approx(frame.cases[SITE == "west"].mean() / people)
    assert f"{base} (west)" in " ".join(found.to_html().split())
