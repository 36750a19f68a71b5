"""The default list's lines: sharp, each adding something, and plain."""

import numpy as np
import pandas as pd
import pytest
import scenarios
from scenarios import jaccard
from scipy.stats import hypergeom

import standout
from standout.search import thinning
from standout.subgroups import alternatives


def table(rows=8000, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({name: random.uniform(0, 100, rows).round(1) for name in "xyz"})
    return frame.assign(kind=random.choice(list("abcdefghijkl"), rows)), random


def added_rows(found, frame):
    covered = np.zeros(len(frame), bool)
    for line in found:
        inside = line.mask(frame)
        yield inside & ~covered
        covered |= inside


@pytest.mark.parametrize("direction", ["high", "low", "both"])
def test_every_figure_of_a_line_is_that_of_its_rows(direction):
    case = scenarios.uneven(2, "smooth, binary", 20_000)
    found = standout.find_subgroups(case.frame, case.target, direction=direction)
    assert len(found) >= 3
    assert {line.direction for line in found} == ({"high", "low"} if direction == "both" else {direction})
    for line, added in zip(found, added_rows(found, case.frame), strict=True):
        assert (line.added_size, line.added_mean) == (added.sum(), pytest.approx(case.target[added].mean()))
        assert line.part_of_total == pytest.approx(
            case.target[line.mask(case.frame)].sum() / case.target.sum()
        )
        error = (line.mean * (1 - line.mean) / line.size) ** 0.5
        assert 3.5 * error < line.interval[1] - line.interval[0] < 9 * error
        assert (line.added_mean > line.baseline) == (line.mean > line.baseline) == (line.direction == "high")


def test_the_table_shows_what_is_covered_and_no_z():
    frame, random = table()
    sold = random.random(8000) < 0.1 + 0.5 * ((frame.x >= 90) | (frame.kind == "c"))
    found = standout.find_subgroups(frame.assign(sold=sold), "sold")
    covered = found[0].mask(frame) | found[1].mask(frame)
    text = str(found[:2])
    assert f"{sold[covered].sum() / sold.sum():.0%} in {covered.mean():.0%}" in text
    assert "z" not in next(line for line in text.splitlines() if "subgroup" in line).split()


def test_a_target_of_both_signs_has_no_total():
    case = scenarios.planted(0)
    assert {line.part_of_total for line in standout.find_subgroups(case.frame, case.target)} == {None}


@pytest.mark.parametrize("model", [False, True])
def test_a_hot_core_comes_before_its_broad_group(model):
    frame, random = table()
    broad, core = frame.x < 50, (frame.x < 50) & (frame.y >= 88)
    strength, dose = 1.0 * broad + 0.9 * core, random.normal(size=8000)
    noise = random.normal(size=8000)
    target = standout.Regression(dose, strength * dose + noise) if model else (strength + noise).to_numpy()
    first, second = standout.find_subgroups(frame, target)
    assert jaccard(first.mask(frame), core) > 0.9
    assert jaccard(second.mask(frame) | first.mask(frame), broad) > 0.95


def test_a_core_on_a_slope_seldom_has_a_condition_on_noise():
    columns = []
    for seed in range(10):
        frame, random = table(2000, seed)
        found = standout.find_subgroups(frame, random.normal((frame.x + frame.y) / 50))
        columns += [{condition.column for condition in line.conditions} for line in found]
    assert len(columns) > 30 and sum(not each <= {"x", "y"} for each in columns) <= 2


def test_a_flat_core_comes_whole_and_then_its_flat_group():
    whole = 0
    for seed in range(10):
        frame, random = table(5000, seed)
        warm, hot = frame.x >= 65, (frame.x >= 65) & (frame.y < 25)
        masks = [line.mask(frame) for line in standout.find_subgroups(frame, random.normal(0.6 * warm + hot))]
        whole += len(masks) == 2 and min(jaccard(masks[0], hot), jaccard(masks[1], warm)) > 0.85
    assert whole >= 8


@pytest.mark.parametrize(("rest", "first"), [(0.7, "kind = a"), (0.0, "z < 15 and kind = a")])
def test_a_fragment_gives_way_to_its_group_only_if_that_is_hot_too(rest, first):
    frame, random = table()
    frame.loc[(frame.kind == "a") & (frame.y < 50), "kind"] = "b"
    shift = (frame.kind == "a") * np.where(frame.z < 15, 3, rest)
    assert standout.find_subgroups(frame, random.normal(shift))[0].description == first


def test_a_flat_third_comes_whole():
    cases = [scenarios.one_group(seed, "normal", 3000, 1.0, (0.3, 0.36)) for seed in range(20)]
    lists = [standout.find_subgroups(case.frame, case.target) for case in cases]
    whole = [
        [jaccard(line.mask(case.frame), case.groups[0]) > 0.9 for line in found] == [True]
        for case, found in zip(cases, lists, strict=True)
    ]
    assert sum(whole) >= 17


def test_rows_at_the_overall_mean_make_no_line_though_others_are_lower():
    cases = [scenarios.uneven(seed, "three steps", 3000) for seed in range(20)]
    lists = [standout.find_subgroups(case.frame, case.target) for case in cases]
    assert all(lists)
    false = [
        scenarios.false_findings(case, found, [line.mask(case.frame) for line in found])
        for case, found in zip(cases, lists, strict=True)
    ]
    assert np.count_nonzero(false) <= 2


def test_a_column_that_dominates_gives_three_disjoint_bands_whatever_its_proxies():
    frame, random = table()
    frame["twin"] = frame.x * 3 + random.normal(0, 0.5, 8000)
    found = standout.find_subgroups(frame, np.exp(frame.x / 30).to_numpy() + random.normal(size=8000))
    assert len(found) == 3
    assert len({condition.column for line in found for condition in line.conditions}) == 1
    assert [line.added_size for line in found] == [line.size for line in found]
    assert found[0].mean > found[1].mean > found[2].mean


def test_the_few_levels_that_matter_are_named():
    frame, random = table()
    found = standout.find_subgroups(
        frame, random.random(8000) < 0.1 + 0.3 * frame.kind.isin(list("bek")).to_numpy()
    )
    assert [line.description for line in found] == ["kind in {b, e, k}"]


def test_where_the_story_is_the_small_rest_that_is_told():
    frame, random = table()
    year = 1999 + random.normal(size=8000) - 8 * (frame.kind == "c").to_numpy()
    high = standout.find_subgroups(frame, year)
    assert not high
    assert high.closest_miss is None
    assert "kind is c" in high.notes[0]
    assert "Nothing stands out" not in str(high)
    assert [line.description for line in standout.find_subgroups(frame, year, direction="both")] == [
        "kind = c"
    ]


@pytest.mark.parametrize(("budget", "rows"), [(0.15, 1200), (300, 300)])
def test_a_budget_is_filled_with_the_hottest_rows(budget, rows):
    frame, random = table()
    chance = ((frame.x + frame.y) / 200).to_numpy() ** 2
    found = standout.find_subgroups(frame, random.random(8000) < chance, budget=budget)
    covered = np.any([line.mask(frame) for line in found], axis=0)
    assert 0.8 * rows <= covered.sum() <= rows
    assert chance[covered].mean() > 0.9 * np.sort(chance)[-rows:].mean()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"budget": 1.5}, "a share from"),
        ({"budget": 3}, "below min_size"),
        ({"budget": 50, "diverse": False}, "needs"),
    ],
)
def test_a_budget_that_cannot_be_met_is_refused(options, cause):
    frame, _ = table(200)
    with pytest.raises(standout.InputError, match=cause):
        standout.find_subgroups(frame, "x", **options)


def test_lift_and_z_are_against_what_known_drivers_predict():
    frame, random = table()
    hot = ((frame.x < 30) & (frame.kind == "c")).to_numpy()
    frame["y"] = np.where(hot, frame.y / 2, np.where(frame.kind == "c", 99, frame.y))
    frame["price"] = 10 + frame.x + 8 * hot + random.normal(size=8000)
    line = standout.find_subgroups(frame, "price", adjust_for="x")[0]
    assert line.mean < line.baseline
    assert line.lift == pytest.approx(line.mean / line.expected)
    assert (line.direction, line.lift > 1.2, line.quality > 10) == ("high", True, True)


def test_an_xor_of_two_columns_among_300_is_found():
    case = scenarios.xor(0, 300)
    masks = [line.mask(case.frame) for line in standout.find_subgroups(case.frame, case.target)]
    assert [max(jaccard(group, mask) for mask in masks) > 0.9 for group in case.groups] == [True, True]


def test_the_closest_miss_is_no_weaker_than_any_single_condition():
    frame, random = table(1000)
    frame["flag"], y = random.random(1000) < 0.5, random.normal(size=1000)
    single = standout.find_subgroups(
        frame, y, depth=1, k=1, diverse=False, alpha=None, numeric="thresholds", bins=12
    )
    assert standout.find_subgroups(frame, y).closest_miss.quality > 0.9 * single[0].quality


def test_within_is_said_once():
    frame, random = table()
    y = random.normal(size=8000) + (frame.kind == "c").to_numpy()
    found = standout.find_subgroups(frame, y, within="x < 50")
    assert found[0].description == "x < 50 and kind = c"
    assert str(found).count("x < 50") == found.sentences()[0].count("50") == 1


def test_a_tall_table_gives_the_same_list_through_a_sample_and_loses_no_small_group(monkeypatch):
    frame, random = table(24_000)
    small = (frame.kind == "c") & (frame.z < 2)
    y = random.normal(size=24_000) + ((frame.x >= 70) & (frame.y < 30)).to_numpy() + 2.5 * small.to_numpy()
    whole = [line.description for line in standout.find_subgroups(frame, y, method="beam")]
    monkeypatch.setattr(thinning, "SAMPLE_ROWS", 1500)
    assert [line.description for line in standout.find_subgroups(frame, y, method="beam")] == whole
    assert whole == ["x >= 70 and y < 30", "z < 2 and kind = c"]


@pytest.mark.parametrize("direction", ["high", "both"])
def test_a_split_into_about_halves_is_never_passed_over(direction):
    frame, random = table()
    sold = random.random(8000) < np.where(frame.x >= 47, 0.6, 0.4)
    (line,) = standout.find_subgroups(frame, sold, direction=direction)
    assert jaccard(line.mask(frame), ((frame.x >= 47) == (direction == "high")).to_numpy()) > 0.95


def test_the_rest_of_just_over_half_at_no_lift_is_told():
    frame, random = table()
    found = standout.find_subgroups(frame, 1999 + (frame.x >= 47).to_numpy() + random.normal(size=8000))
    assert not found
    assert "x is under 47" in found.notes[0]


def test_a_column_that_is_hot_at_both_ends_still_gives_three_bands():
    frame, random = table()
    found = standout.find_subgroups(frame, (frame.x.to_numpy() - 50) ** 2 / 300 + random.normal(size=8000))
    assert [[condition.column for condition in line.conditions] for line in found] == [["x"]] * 3


def test_lukewarm_levels_do_not_join_a_hot_one():
    frame, random = table()
    frame["grade"] = random.choice(list("ABCDEFG"), 8000, p=[0.25, 0.3, 0.27, 0.14, 0.02, 0.01, 0.01])
    rate = frame.grade.map(dict(zip("ABCDEFG", [7, 10.5, 14, 19, 25, 29, 31], strict=True))).to_numpy()
    found = standout.find_subgroups(frame, rate + random.normal(size=8000))
    assert [line.description for line in found] == ["grade in {E, F, G}", "grade = D", "grade = C"]


@pytest.mark.parametrize("limit", [{"max_size": 0.02}, {"budget": 0.02, "k": 1}, {"budget": 0.4}])
def test_a_size_limit_is_met_by_the_cut_and_not_by_idle_conditions(limit):
    frame, random = table(20_000)
    found = standout.find_subgroups(frame, frame.x.to_numpy() / 10 + random.normal(size=20_000), **limit)
    assert {condition.column for line in found for condition in line.conditions} == {"x"}
    assert sum(line.added_size for line in found) > 0.9 * min(limit.values()) * 20_000


def test_a_p_value_is_never_below_that_of_a_group_named_in_advance():
    frame, random = table(20_000)
    first, second = frame.x >= 75, (frame.kind < "d") & (frame.y >= 40) & (frame.z >= 40)
    sold = random.random(20_000) < np.select([first, second], [0.95, 0.6], 0.05)
    found = standout.find_subgroups(frame, sold)
    added = list(added_rows(found, frame))[1]
    ordinary = hypergeom.sf(sold[added].sum() - 1, 20_000, sold.sum(), added.sum())
    assert 100 * ordinary < found[1].p_value < 1e-20


def test_the_core_of_a_rate_is_not_drawn_to_rows_of_high_exposure():
    frame, random = table(20_000)
    years = 1 + frame.y // 8
    frame = frame.assign(years=years, claims=random.poisson(years * np.exp(frame.x / 50 - 3)))
    found = standout.find_subgroups(frame, standout.Rate("claims", "years"))
    assert {condition.column for line in found for condition in line.conditions} == {"x"}


def test_a_flat_group_that_is_larger_than_the_budget_is_cut_down_to_it():
    frame, random = table()
    inside = frame.kind == "a"
    found = standout.find_subgroups(frame, random.normal(1.0 * inside), budget=300)
    covered = np.any([line.mask(frame) for line in found], axis=0)
    assert 240 <= covered.sum() <= 300 and inside[covered].all()


def test_a_size_limit_on_a_slope_gives_bands():
    frame, random = table()
    found = standout.find_subgroups(frame, random.normal(frame.x / 30), max_size=400, k=3)
    assert [[condition.column for condition in line.conditions] for line in found] == [["x"]] * 3


def test_the_table_shows_what_a_line_adds_if_it_holds_much_of_another():
    frame, random = table()
    warm = frame.x >= 80
    found = standout.find_subgroups(frame, random.normal(1.0 * warm + (warm & (frame.y < 45))))
    assert f"{found[1].added_size:,} at {found[1].added_mean:.2f}" in str(found)
    assert "adds" not in str(standout.find_subgroups(frame, random.normal(1.0 * warm)))


@pytest.mark.parametrize("is_binary", [False, True])
def test_the_samples_of_a_tall_table_do_not_depend_on_the_order_of_its_rows(monkeypatch, is_binary):
    monkeypatch.setattr(thinning, "SAMPLE_ROWS", 3000)
    monkeypatch.setattr(thinning, "_TUNING_ROWS", 6000)
    frame, random = table(24_000)
    y = random.normal((frame.x + frame.y) / 30)
    frame["target"] = y > 4 if is_binary else y
    first, second = (
        [line.description for line in standout.find_subgroups(each, "target", method="beam")]
        for each in (frame, frame.sample(frac=1, random_state=0))
    )
    assert len(first) > 3 and first == second


def test_a_tall_table_of_few_different_rows_is_not_sampled_by_their_cells(monkeypatch):
    monkeypatch.setattr(thinning, "SAMPLE_ROWS", 1500)
    frame, random = table(24_000)
    frame = frame.assign(y=frame.y < 50)[["kind", "y"]]
    found = standout.find_subgroups(
        frame, random.normal(1.0 * ((frame.kind == "c") & frame.y)), method="beam"
    )
    assert [line.description for line in found] == ["kind = c and y = true"]


def test_a_band_is_never_under_min_size():
    sizes = []
    for seed in range(6):
        frame, random = table(5000, seed)
        found = standout.find_subgroups(frame, random.normal(frame.x / 45 + frame.y / 70), min_size=600)
        sizes += [line.size for line in found]
    assert len(sizes) > 12 and min(sizes) >= 600


def test_a_lucky_condition_does_not_bring_a_fourth_band():
    for seed in range(12):
        frame, random = table(5000, seed)
        frame["x"] = random.normal(size=5000).round(3)
        found = standout.find_subgroups(frame, random.normal(frame.x) > 0.5)
        assert len(found) <= 3


def test_a_small_budget_takes_the_core_of_a_group_that_only_shows_whole():
    covered = []
    for seed in range(10):
        frame, random = table(3000, seed)
        found = standout.find_subgroups(frame, random.normal((frame.x + frame.y) / 150), budget=40)
        covered.append(sum(line.added_size for line in found))
    assert max(covered) <= 40 and np.count_nonzero(covered) >= 8


@pytest.mark.filterwarnings("error")
def test_a_single_positive_gives_no_warning():
    frame, _ = table(25)
    found = standout.find_subgroups(frame, 1.0 * (np.arange(25) == 0))
    assert not found and not found.drivers


def test_a_sample_loses_no_alternative(monkeypatch):
    frame, random = table(40_000)
    frame["w"] = frame.x + random.normal(0, 3, 40_000)
    target = random.normal(1.0 * (frame.x >= 75) + (frame.y < 20))
    exact = [line.alternatives for line in standout.find_subgroups(frame, target)]
    monkeypatch.setattr(alternatives, "_SAMPLE_ROWS", 10_000)
    assert [line.alternatives for line in standout.find_subgroups(frame, target)] == exact
    assert any(exact) and not all(exact)
