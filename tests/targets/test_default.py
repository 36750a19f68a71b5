"""A slice of benchmarks/models_study.py: planted groups come first, and null data give nothing."""

import model_oracle as oracle
import model_scenarios as scenarios
import numpy as np
import pytest
from scenarios import jaccard, predictors

import standout


@pytest.mark.parametrize("kind", scenarios.PLANTED)
def test_a_planted_group_comes_first(kind):
    for seed in (2, 3):
        frame, target, direction, group = scenarios.planted(seed, kind, 3000)
        (found,) = standout.find_subgroups(frame, target, direction=direction)
        assert jaccard(found.mask(frame), group) > 0.75
        assert found.direction == direction
        assert found.p_value < 0.05


@pytest.mark.parametrize("family", oracle.COLUMNS)
def test_one_model_everywhere_gives_nothing(family):
    direction = "high" if family in oracle.DISTANCES else "both"
    kinds = [kind for kind in scenarios.NULLS if kind.startswith(family)]
    alarms = [
        bool(standout.find_subgroups(*scenarios.null(seed, kind, 1500), direction=direction))
        for kind in kinds
        for seed in range((15 if family == "Labels" else 36) // len(kinds))
    ]
    assert sum(alarms) <= 3


@pytest.mark.parametrize("kind", ["Regression", "Correlation", "AUC"])
def test_a_baseline_for_each_of_many_levels_gives_nothing(kind):
    assert not any(
        standout.find_subgroups(*scenarios.by_town(seed, kind, 8000), direction="both") for seed in (0, 1)
    )


def test_repeated_units_are_allowed_for():
    def alarms(**options):
        cases = (scenarios.repeated(seed, 1500) for seed in range(12))
        return sum(bool(standout.find_subgroups(*case, direction="both", **options)) for case in cases)

    assert alarms(groups="unit") <= 1
    assert alarms(ignore="unit") <= 1
    assert alarms(ignore="unit", groups=False) >= 6


def test_a_higher_outcome_in_both_arms_is_no_finding():
    random = np.random.default_rng(0)
    frame, arm = predictors(random, 6000, 12), random.random(6000) < 0.5
    richer, responsive = (frame.x2 >= 50).to_numpy(), (frame.c2 == "a").to_numpy()
    outcome = 5 * richer + arm * (0.2 + responsive) + random.normal(size=6000)
    assert [each.description for each in standout.find_subgroups(frame, standout.Effect(outcome, arm))] == [
        "c2 = a"
    ]


def test_later_rounds_find_a_weaker_group_and_no_echo_of_the_first():
    random = np.random.default_rng(1)
    frame, x = predictors(random, 6000, 12), random.normal(size=6000)
    first, second = (frame.x2 >= 55).to_numpy(), (frame.c2 == "a").to_numpy()
    y = x * (1 + 3 * first + 1.5 * second) + random.normal(0, 1 + first)
    found = standout.find_subgroups(frame, standout.Regression(x, y))
    assert [each.description for each in found] == ["x2 >= 55", "c2 = a"]


@pytest.mark.parametrize("kind", [standout.Regression, standout.Correlation])
def test_a_few_outliers_neither_win_nor_hide_a_group(kind):
    random = np.random.default_rng(2)
    frame, x = predictors(random, 3000, 12), random.normal(size=3000)
    y = x * (0.2 + 1.5 * (frame.c2 == "a").to_numpy()) + random.normal(size=3000)
    x[:3], y[:3] = 6, 25
    assert [each.description for each in standout.find_subgroups(frame, kind(x, y))] == ["c2 = a"]


@pytest.mark.parametrize("kind", ["Effect", "Regression", "Correlation"])
@pytest.mark.parametrize("driver", ["c1", "x1"])
def test_a_strong_driver_of_the_baseline_hides_no_group(kind, driver):
    random = np.random.default_rng(4)
    frame, group = predictors(random, 3000, 12), random.random(3000) < 0.15
    x = random.random(3000) < 0.5 if kind == "Effect" else random.normal(size=3000)
    level = frame[driver].rank(pct=True).to_numpy()
    y = 15 * level + x * (0.2 + 0.8 * group / x.std()) + random.normal(size=3000)
    target = standout.Effect(y, x) if kind == "Effect" else getattr(standout, kind)(x, y)
    found = standout.find_subgroups(frame.assign(group=group), target)
    assert [each.description for each in found] == ["group = true"]
    assert any(note.startswith("The baseline differs by") and repr(driver) in note for note in found.notes)


def test_a_column_that_gives_the_arm_away_hides_no_group():
    random = np.random.default_rng(1)
    group, arm = random.random(3000) < 0.15, random.random(3000) < 0.5
    dose = arm * random.integers(1, 4, 3000)
    outcome = 0.5 * dose + arm * group + random.normal(size=3000)
    frame = predictors(random, 3000, 12).assign(group=group, dose=dose)
    found = standout.find_subgroups(frame, standout.Effect(outcome, arm))
    assert "group = true" in [each.description for each in found]
