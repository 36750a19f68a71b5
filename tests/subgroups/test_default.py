"""A quick slice of benchmarks/default_study.py, and what the default list promises."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
import scenarios
from scenarios import jaccard

import standout


def search(case, **options):
    found = standout.find_subgroups(case.frame, case.target, **case.options, **options)
    return found, [each.mask(case.frame) for each in found]


@pytest.mark.parametrize("kind", scenarios.NULLS)
def test_false_findings_are_rare(kind):
    false = 0
    for seed in range(30):
        case = scenarios.null(seed, kind, scenarios.predictors(np.random.default_rng(seed), 1200, 6))
        direction = "high" if kind.startswith("one true") else ["high", "low", "both"][seed % 3]
        found, masks = search(case, direction=direction, method="beam", beam_width=8)
        assert bool(found) or not case.groups
        false += scenarios.false_findings(case, found, masks) > 0
    assert false <= 4  # At a true rate of 5%, more would happen one time in sixty.


def test_repeated_units_mislead_if_taken_as_independent():
    cases = [
        scenarios.null(seed, "repeated units", scenarios.predictors(np.random.default_rng(seed), 1200, 6))
        for seed in range(10)
    ]
    assert (
        sum(
            bool(standout.find_subgroups(case.frame, case.target, ignore="unit", groups=False, k=1))
            for case in cases
        )
        >= 8
    )


@pytest.mark.parametrize("column", ["x0", "x1"])
def test_with_repeated_units_a_real_group_is_still_found(column):
    case = scenarios.null(0, "repeated units", scenarios.predictors(np.random.default_rng(0), 2400, 6))
    group = (case.frame[column] > case.frame[column].quantile(0.7)).to_numpy()
    case.target += 1.2 * group
    _, masks = search(case)
    assert [jaccard(mask, group) > 0.8 for mask in masks] == [True]


def test_planted_groups_are_recovered_with_nothing_needless():
    planted = recovered = listed = covered = 0
    for seed in range(12):
        case = scenarios.planted(seed)
        found, masks = search(case)
        assert all(jaccard(*pair) <= 0.5 for pair in itertools.combinations(masks, 2))
        for group, length in zip(case.groups, case.lengths, strict=True):
            recovered += any(
                jaccard(group, mask) >= 0.8 and len(each.conditions) <= length
                for each, mask in zip(found, masks, strict=True)
            )
        for each, mask in zip(found, masks, strict=True):
            assert (each.size, each.mean) == (mask.sum(), pytest.approx(case.target[mask].mean()))
            assert each.p_value <= 0.05
            covered += each.interval[0] <= case.expected[mask].mean() <= each.interval[1]
        planted, listed = planted + len(case.groups), listed + len(found)
    assert recovered >= 0.9 * planted
    assert listed - recovered <= 6
    assert covered >= 0.85 * listed


@pytest.mark.parametrize("kind", scenarios.EFFECTS)
def test_a_clear_group_among_500_rows_is_usually_found(kind):
    cases = [scenarios.one_group(seed, kind, strength=1.4) for seed in range(10)]
    assert (
        sum(any(jaccard(case.groups[0], mask) >= 0.5 for mask in search(case, k=1)[1]) for case in cases) >= 6
    )


@pytest.mark.parametrize("seed", range(3))
def test_forty_strong_rows_among_twenty_thousand_are_found(seed):
    case = scenarios.one_group(seed, "normal", 20_000, 4.0, (0.0018, 0.0022), 1 + seed)
    assert jaccard(case.groups[0], search(case, k=1)[1][0]) >= 0.7


def test_three_bad_days_in_three_years_are_found():
    random = np.random.default_rng(0)
    day = np.datetime64("2021-01-01") + random.integers(0, 1095, 20_000)
    bad = (day >= np.datetime64("2022-06-13")) & (day < np.datetime64("2022-06-16"))
    found = standout.find_subgroups(
        {"day": day, "x": random.random(20_000)}, random.random(20_000) < 0.1 + 0.6 * bad
    )
    assert [each.description for each in found] == ["2022-06-13 <= day < 2022-06-16"]


def test_a_subgroup_of_equal_values_still_has_an_interval():
    flat = np.arange(400) < 50
    (found,) = standout.find_subgroups(
        {"flat": flat}, np.where(flat, 5.1, np.random.default_rng(0).normal(size=400))
    )
    assert 4.9 < found.interval[0] < 5.09 < 5.11 < found.interval[1] < 5.3


def test_one_outlier_makes_no_subgroup_and_the_closest_miss_is_labelled():
    random = np.random.default_rng(0)
    y = random.normal(size=1000)
    y[7] = 1e4
    found = standout.find_subgroups(scenarios.predictors(random, 1000, 6), y)
    assert not found
    assert "othing stands out" in str(found)
    assert found.closest_miss.p_value > 0.05


def test_cuts_are_tuned_off_the_grid_and_round():
    random = np.random.default_rng(0)
    table = {"dose": random.uniform(0, 1000, 20_000), "heat": random.normal(60, 9, 20_000)}
    y = random.normal((table["dose"] >= 370) * (table["dose"] < 620) * (table["heat"] >= 65.0))
    assert [each.description for each in standout.find_subgroups(table, y)] == [
        "370 <= dose < 620 and heat >= 65"
    ]


def test_contributions_are_shapley_values():
    case = scenarios.planted(1)
    subgroup = max(search(case)[0], key=lambda each: len(each.conditions))
    masks = [
        standout.score_subgroup(case.frame, case.target, where=part).mask(case.frame)
        for part in subgroup.description.split(" and ")
    ]
    assert len(masks) > 1
    expected = np.zeros(len(masks))
    for order in itertools.permutations(range(len(masks))):
        rows = np.ones(len(case.target), bool)
        for i in order:
            expected[i] += case.target[rows & masks[i]].mean() - case.target[rows].mean()
            rows &= masks[i]
    assert subgroup.contributions == pytest.approx(expected / math.factorial(len(masks)))


def test_a_near_twin_is_offered_as_an_alternative_and_a_leak_is_named():
    random = np.random.default_rng(0)
    age = random.integers(20, 80, 3000)
    frame = pd.DataFrame(
        {"age": age, "retired": (age >= 65) ^ (random.random(3000) < 0.01), "x": random.random(3000)}
    )
    frame["ill"] = random.random(3000) < 0.1 + 0.6 * (age >= 65)
    found = standout.find_subgroups(frame, "ill")
    (other,) = found[0].alternatives
    assert (found[0].description, other.description, found.notes) == ("age >= 65", "retired = true", [])
    assert other.overlap == pytest.approx(jaccard(age >= 65, frame["retired"].to_numpy()))
    notes = standout.find_subgroups(
        frame.assign(bill=frame["ill"] * 50 + 40 * random.random(3000)), "ill"
    ).notes
    assert len(notes) == 1
    assert "'bill'" in notes[0]


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("drivers", [["age"], ["age", "dose"], ["band"]])
def test_known_drivers_and_their_proxies_are_not_found_again(drivers, binary):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "age": random.uniform(20, 80, 8000),
            "dose": random.random(8000),
            "site": random.choice(list("abcd"), 8000),
        }
    )
    frame = frame.assign(band=frame["age"] // 20, tenure=frame["age"] + random.normal(0, 2, 8000))
    driven = (
        frame["band"] - 2
        if drivers == ["band"]
        else (frame["age"] - 50) / 15 + 2 * frame["dose"] * ("dose" in drivers)
    )
    y = driven + 0.9 * (frame["site"] == "c") + random.logistic(size=8000)
    y = (y > 0.5 if binary else y).to_numpy()
    assert standout.find_subgroups(frame, y)[0].description != "site = c"
    found = standout.find_subgroups(frame, y, adjust_for=drivers)
    assert [each.description for each in found] == ["site = c"]
    assert found[0].mean == pytest.approx(y[frame["site"] == "c"].mean())
    assert found[0].expected < found[0].interval[0]


def test_weights_give_the_default_list_of_the_copied_rows():
    case = scenarios.one_group(1, "binary 30%", 800)
    counts = np.random.default_rng(0).integers(1, 4, 800)
    frame = case.frame.assign(y=case.target)
    copied = standout.find_subgroups(frame.iloc[np.arange(800).repeat(counts)], "y", groups=False)
    weighted = standout.find_subgroups(frame.assign(w=counts), "y", weights="w")
    assert copied
    assert [(each.description, each.size) for each in weighted] == [
        (each.description, each.size) for each in copied
    ]
    assert [each.p_value for each in weighted] == pytest.approx([each.p_value for each in copied], rel=1e-4)


def test_without_diversity_every_listed_subgroup_is_significant():
    case = scenarios.one_group(1, "normal", 2000)
    found, masks = search(case, diverse=False)
    assert len({mask.tobytes() for mask in masks}) == 10
    assert all(
        each.p_value <= 0.05 and (mask & case.groups[0]).any()
        for each, mask in zip(found, masks, strict=True)
    )
    case.target = np.random.default_rng(0).permutation(case.target)
    assert not search(case, diverse=False)[0]


def test_real_tables_give_their_plain_findings(shared):
    def columns(name, *target):
        found = standout.find_subgroups(shared / "data" / name, *target)
        return [{condition.column for condition in each.conditions} for each in found]

    assert columns("titanic.csv", "Survived") == [{"Sex"}]
    assert {"checking_status", "duration"} <= set().union(*columns("credit-g.csv", "class", "bad")[:3])
    adult = columns("adult.csv.gz", "income", ">50K")
    assert adult[0] == {"capital-gain"}
    assert {"marital-status", "education-num"} <= adult[1]
