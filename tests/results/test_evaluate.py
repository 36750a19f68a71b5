from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from results.results import MEAN, SMOKERS, findings
from scipy import stats

from standout import InputError
from standout.patterns.conditions import Equals, Range
from standout.patterns.subgroup import TargetInfo

random = np.random.default_rng(0)
DATA = pl.DataFrame(
    {
        "smoker": random.random(400) < 0.5,
        "age": random.uniform(30, 80, 400),
        "disease": random.choice(["yes", "no"], 400),
        "cost": 1e9 + random.normal(size=400),
        "count": random.integers(0, 4, 400),
        "site": pl.Series(["b", "a", None, "a"] * 100),
        "day": [date(2024, 1, 1) + timedelta(days=row // 4) for row in range(400)],
    }
)
INSIDE = DATA.select(pl.col("smoker") & pl.col("age").is_between(50, 70, "left")).to_series().to_numpy()


@pytest.mark.parametrize(("direction", "side"), [("high", "greater"), ("low", "less")])
def test_a_share_agrees_with_scipy(direction, side):
    row = findings(replace(SMOKERS, direction=direction)).evaluate(DATA).row(0, named=True)
    ill = (DATA["disease"] == "yes").to_numpy()
    counts = [[(ill & rows).sum(), (~ill & rows).sum()] for rows in (INSIDE, ~INSIDE)]
    assert (row["size"], row["mean"], row["baseline"]) == (INSIDE.sum(), ill[INSIDE].mean(), ill.mean())
    assert row["p_value"] == pytest.approx(stats.fisher_exact(counts, side).pvalue)
    interval = stats.binomtest(counts[0][0], INSIDE.sum()).proportion_ci(method="wilson")
    assert (row["interval_low"], row["interval_high"]) == pytest.approx(interval)


@pytest.mark.parametrize(("direction", "side"), [("high", "greater"), ("low", "less")])
def test_a_mean_agrees_with_scipy(direction, side):
    row = findings(replace(SMOKERS, direction=direction), target=MEAN).evaluate(DATA).row(0, named=True)
    cost = DATA["cost"].to_numpy() - 1e9
    welch = stats.ttest_ind(cost[INSIDE], cost[~INSIDE], equal_var=False, alternative=side)
    assert row["p_value"] == pytest.approx(welch.pvalue, abs=1e-4)
    interval = stats.ttest_1samp(cost[INSIDE], 0).confidence_interval()
    assert (row["interval_low"] - 1e9, row["interval_high"] - 1e9) == pytest.approx(interval, abs=1e-5)


@pytest.mark.parametrize("target", [MEAN, TargetInfo("disease", "share", "yes")])
def test_a_weight_equals_repetition(target):
    data = DATA.with_columns(pl.col("cost") - 1e9)
    weighted = findings(SMOKERS, target=target, options={"weights": "count"}).evaluate(data)
    repeated = findings(SMOKERS, target=target).evaluate(data[np.repeat(np.arange(400), data["count"])])
    assert weighted.row(0) == pytest.approx(repeated.row(0))


def test_within_narrows_the_population():
    inside = findings(SMOKERS, options={"within": "smoker = true"}).evaluate(DATA)
    assert inside.equals(findings(SMOKERS).evaluate(DATA.filter("smoker")))


def test_within_keeps_the_order_of_levels_that_the_new_data_lacks():
    subgroup = replace(
        SMOKERS, conditions=(Range("site", "a", order=("b", "a", "z")), Equals("smoker", True))
    )
    assert findings(subgroup, options={"within": "site >= a"}).evaluate(DATA)["population_size"][0] == 200


def test_by_equals_evaluating_each_part():
    found = findings(SMOKERS)
    parts = found.evaluate(DATA, by="site")
    assert parts["site"].to_list() == ["a", "b", None]
    for row, site in enumerate(parts["site"]):
        alone = found.evaluate(DATA.filter(pl.col("site").eq_missing(site)))
        assert parts.drop("site").row(row) == alone.row(0)


def test_dates_go_by_period():
    found = findings(SMOKERS)
    months = found.evaluate(DATA, by="day")
    assert months["day"].to_list() == [date(2024, month, 1) for month in (1, 2, 3, 4)]
    assert months["population_size"].to_list() == [124, 116, 124, 36]
    assert found.evaluate(DATA, by="day", period="quarter")["population_size"].to_list() == [364, 36]


def test_periods_follow_the_local_clock():
    late = pl.lit(datetime(2024, 1, 31, 23, 30)).dt.replace_time_zone("America/New_York")
    months = findings(SMOKERS).evaluate(DATA.with_columns(at=late), by="at", period="month")
    assert months["at"].to_list() == [date(2024, 1, 1)]


def test_numbers_go_by_value_or_by_tenth():
    assert findings(SMOKERS).evaluate(DATA, by="count")["count"].to_list() == [0, 1, 2, 3]
    tenths = findings(SMOKERS).evaluate(DATA, by="age")
    assert len(tenths) == 10
    for label, size in tenths.select("age", "population_size").rows():
        assert DATA["age"].is_between(*map(float, label[1:-1].split(",")), "left").sum() == size


def test_each_class_is_measured_by_its_own_value():
    classes = [replace(SMOKERS, value=value) for value in ("a", "b", "unseen")]
    rows = findings(*classes, target=TargetInfo("site", "classes")).evaluate(DATA)
    assert rows.select("value", "baseline").rows() == [("a", 2 / 3), ("b", 1 / 3), ("unseen", 0)]


def test_what_cannot_be_measured_is_null():
    row = findings(SMOKERS).evaluate(DATA.filter(~pl.col("smoker"))).row(0, named=True)
    assert (row["size"], row["mean"], row["lift"], row["p_value"]) == (0, None, None, None)
    assert findings().evaluate(DATA, by="site").columns == findings(SMOKERS).evaluate(DATA, by="site").columns


def test_an_array_target_is_passed_again():
    found = findings(SMOKERS, target=TargetInfo("target", "mean", is_column=False))
    expected = findings(SMOKERS, target=MEAN).evaluate(DATA)
    assert found.evaluate(DATA, target=DATA["cost"].to_numpy()).equals(expected)
    with pytest.raises(InputError, match="target="):
        found.evaluate(DATA)
    with pytest.raises(InputError, match="3 values, but the data has 400 rows"):
        found.evaluate(DATA, target=[1, 2, 3])
