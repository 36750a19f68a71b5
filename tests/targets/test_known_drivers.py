"""A slice of benchmarks/known_drivers_study.py: whatever a known driver does is taken out."""

import known_drivers_study as study
import numpy as np
import pandas as pd
import pytest

import standout


@pytest.mark.parametrize("shape", study.SHAPES)
def test_no_proxy_is_listed_and_a_true_group_is(shape):
    assert not study.find(*study.case(500, shape, binary=True))
    found = study.find(*study.case(501, shape, binary=False, shift=0.6))
    assert found and all("x" in {each.column for each in line.conditions} for line in found)
    assert [driver.column for driver in found.drivers] == ["x"]


def test_a_known_date_takes_its_weekdays_along():
    random = np.random.default_rng(0)
    day = pd.Timestamp("2015-01-01") + pd.to_timedelta(random.integers(0, 3000, 2000), "D")
    frame = pd.DataFrame({"day": day, "weekend": day.day_of_week >= 5})
    sales = 2 * frame.weekend.to_numpy() + random.normal(size=2000)
    assert not standout.find_subgroups(frame, sales, adjust_for="day")


def test_missing_and_infinite_cells_of_a_known_driver_have_their_own_level():
    frame, known = study.case(502, "U", binary=False)
    frame.loc[frame.t.idxmax(), "t"] = np.inf
    frame.loc[:200, "y"] += 9 - 2 * frame.t**2
    frame.loc[:200, ["t", "proxy"]] = np.nan, 50
    assert not study.find(frame, known)
