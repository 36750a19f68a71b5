"""Copies, repeated units and time are found and allowed for, and independent rows are left alone."""

import numpy as np
import pandas as pd
import pytest
import real_rows
from real_rows import columns, series
from scipy.fft import dct

import standout
from standout.cli import main
from standout.rows.dependence.copies import DistinctRows
from standout.stats import variance

FIND = standout.find_subgroups
RARE = "customers, rare events"


def dependence(frame, target="y", **options):
    return [(each.kind, each.column) for each in FIND(frame, target, k=1, **options).design.dependence]


def test_customers_are_mostly_seen_to_differ_in_a_rare_event():
    # Fifty events do not always show it, so five runs would say little of the false findings here.
    cases = [real_rows.make(RARE, seed, is_planted=False) for seed in range(12)]
    assert sum(bool(dependence(case.frame, depth=1)) for case in cases) >= 6


@pytest.mark.parametrize("kind", [kind for kind in real_rows.KINDS if kind != RARE])
def test_noise_gives_no_finding(kind):
    cases = [real_rows.make(kind, seed, is_planted=False) for seed in range(5)]
    assert sum(bool(FIND(case.frame, case.target, k=1, **case.options)) for case in cases) <= 1


@pytest.mark.parametrize("kind", real_rows.KINDS)
def test_a_clear_group_is_found(kind):
    maker, arguments, effect = real_rows.KINDS[kind]
    case = maker(np.random.default_rng(2), 2 * effect, **arguments)
    assert real_rows.finds_group(case, FIND(case.frame, case.target, k=2, **case.options))


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("independent rows", []),
        ("sorted by the target or by columns", []),
        ("few different rows", []),
        ("every row twice", [("copies", None)]),
        ("some rows up to six times", [("copies", None)]),
        ("customers, effect of the order", [("units", "customer_id")]),
        ("one store among 80", [("units", "store")]),
        ("random walks", [("order", None)]),
        ("AR(0.5) by date, shuffled", [("time", "date")]),
    ],
)
def test_the_kind_of_dependence_is_named(kind, expected):
    for seed in range(3):
        assert dependence(real_rows.make(kind, seed, is_planted=True).frame) == expected


def test_one_note_says_what_was_done_and_false_turns_it_off(tmp_path):
    frame = real_rows.make("every row twice", 0, is_planted=False).frame
    found = FIND(frame, "y")
    assert ["1,000 rows repeat others" in note and "groups=False" in note for note in found.notes] == [True]
    found.save(tmp_path / "found.json")
    assert standout.load(tmp_path / "found.json").design == found.design
    assert dependence(frame, groups=False) == dependence(frame, diverse=False, alpha=None) == []


def test_the_command_takes_the_flag_that_its_note_names(tmp_path, capsys):
    real_rows.make("every row twice", 0, is_planted=False).frame.to_csv(
        path := tmp_path / "t.csv", index=False
    )
    for flags, is_said in (([], True), (["--no-groups"], False), (["--groups", "false"], False)):
        main(["subgroups", str(path), "--target", "y", "-k", "1", *flags])
        assert ("use --no-groups" in "".join(capsys.readouterr())) == is_said


def test_copies_give_the_evidence_of_the_original_rows():
    frame = real_rows.independent(np.random.default_rng(3), 0.35).frame.assign(y=lambda own: own["y"] * 1.0)
    once, twice = (
        standout.score_subgroup(each, "y", where="kind = a") for each in (frame, pd.concat([frame] * 2))
    )
    assert np.log(twice.p_value) == pytest.approx(np.log(once.p_value), rel=0.25)
    assert twice.interval == pytest.approx(once.interval, rel=0.02)


@pytest.mark.parametrize("by", [None, "plan"])
def test_evaluating_on_copied_rows_gives_the_intervals_of_the_originals(by):
    old, new = (real_rows.independent(np.random.default_rng(seed), 0.6).frame for seed in (3, 4))
    old, new = (each.assign(y=each["y"].astype(float).rank()) for each in (old, new))
    once = FIND(old, "y").evaluate(new, by)
    twice = FIND(pd.concat([old] * 2), "y").evaluate(pd.concat([new] * 2), by)
    widths = [(each["interval_high"] - each["interval_low"]).to_numpy() for each in (once, twice)]
    assert widths[1] == pytest.approx(widths[0], rel=0.05)


@pytest.mark.parametrize(
    "kind", ["AR(0.5) by date, shuffled", "Effect among customers", "customers, three classes"]
)
def test_evaluating_on_dependent_rows_confirms_a_clear_group(kind):
    maker, arguments, effect = real_rows.KINDS[kind]
    old, new = (maker(np.random.default_rng(seed), 2 * effect, **arguments) for seed in (2, 3))
    by = "date" if "date" in new.frame else "plan"
    assert FIND(old.frame, old.target, k=1).evaluate(new.frame, by)["p_value"].median() < 0.05


def test_a_table_of_few_different_rows_is_seen_to_be_doubled():
    frame = real_rows.few_different_rows(np.random.default_rng(0), 0).frame
    assert FIND(pd.concat([frame] * 2), "y").design.dependence[0].count == len(frame)


@pytest.mark.parametrize("is_share", [False, True])
def test_copies_are_seen_among_few_columns(is_share):
    frame = columns(np.random.default_rng(0), 500)[["score", "plan", "size"]].rename(columns={"size": "y"})
    frame = pd.concat([frame.assign(y=frame["y"] > 20) if is_share else frame] * 3).sample(
        1200, random_state=0
    )
    assert dependence(frame) == [("copies", None)]


def test_the_trials_of_an_experiment_are_no_copies():
    random = np.random.default_rng(0)
    frame = columns(random, 100).loc[np.arange(100).repeat(20), ["kind", "plan"]]
    frame = pd.get_dummies(frame.assign(dose=frame.index % 9), columns=["kind", "plan", "dose"])
    assert dependence(frame.assign(y=random.random(len(frame)) < 0.1 + 0.5 * frame["kind_a"])) == []


def test_a_unit_counts_even_if_its_column_is_left_out():
    frame = real_rows.customers(np.random.default_rng(0), 0).frame
    assert dependence(frame, ignore="customer_id") == [("units", "customer_id")]
    assert dependence(frame, columns=["their_age", "kind"]) == [("units", "customer_id")]


def test_a_unit_is_found_at_the_end_of_a_wide_table():
    frame = real_rows.customers(np.random.default_rng(0), 0).frame
    wide = pd.DataFrame(np.random.default_rng(1).integers(0, 90, (len(frame), 150))).add_prefix("x")
    assert dependence(wide.join(frame), depth=1) == [("units", "customer_id")]


def test_a_state_with_a_real_effect_is_no_unit():
    random = np.random.default_rng(0)
    state = random.integers(0, 50, 4000)
    frame = pd.DataFrame(
        {"state": [f"S{each}" for each in state], "region": [f"R{each % 4}" for each in state]}
    )
    found = FIND(frame.assign(y=random.normal(size=50)[state] + random.normal(size=4000)), "y")
    assert not found.design.dependence
    assert len(found) >= 5


def test_a_quantity_that_other_columns_follow_is_no_unit():
    random = np.random.default_rng(0)
    frame = columns(random, 2000).assign(
        band=lambda own: own["age"] // 10, squared=lambda own: own["age"] ** 2
    )
    found = FIND(frame.assign(y=frame["age"] / 20 + random.normal(size=2000)), "y")
    assert not found.design.dependence
    assert ">=" in found[0].description


def test_a_trend_a_jump_and_a_weekend_among_independent_rows_are_no_dependence():
    random = np.random.default_rng(0)
    day = np.sort(random.integers(0, 365, 4000))
    frame = columns(random, 4000).assign(date=pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D"))
    for pattern in (day / 365, day > 200, day % 7 > 4, (day > 99) & (day < 103)):
        found = FIND(frame.assign(y=random.normal(size=4000) + 1.5 * pattern), "y", k=1)
        assert not found.design.dependence
        assert "date" in found[0].description


def test_a_jump_is_found_in_a_time_series():
    random, day = np.random.default_rng(0), np.arange(1000)
    frame = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=1000), "x": series(random, 1000, 0.6)})
    found = FIND(frame.assign(y=series(random, 1000, 0.6) + 1.5 * (day >= 700)), "y", k=1)
    assert found.design.dependence
    assert real_rows.finds_group(real_rows.Case(frame, day >= 700), found)


def test_a_rising_column_does_not_hide_that_the_rows_are_a_time_series():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: series(random, 300, 0.97) for name in ("rate", "y")})
    frame["prices"] = random.gamma(2, size=300).cumsum()
    assert dependence(frame) == dependence(frame, "prices") == [("order", None)]


def test_a_target_that_grows_in_each_country_is_a_time_series():
    random = np.random.default_rng(0)
    growth = random.uniform(0.01, 0.05, (20, 50)).cumsum(axis=1) + random.normal(size=(20, 1))
    frame = columns(random, 1000).assign(year=np.tile(np.arange(1970, 2020), 20), y=np.exp(growth).ravel())
    assert dependence(frame) == [("order", None)]


@pytest.mark.parametrize("keys", [["y"], ["schooling"], ["year", "y"], ["size"]])
def test_a_sorted_table_is_no_time_series(keys):
    random = np.random.default_rng(0)
    size, schooling = random.normal(size=3000), random.integers(0, 20, 3000)
    frame = columns(random, 3000).assign(
        size=size, schooling=schooling, year=random.integers(1980, 2015, 3000)
    )
    frame["volume"] = size + random.normal(0, 0.002, 3000)
    frame["y"] = size + schooling % 3 + random.normal(size=3000)
    assert dependence(frame.sort_values(keys)) == []


@pytest.mark.filterwarnings("error")
def test_scores_that_are_explained_in_full_are_left_as_they_are():
    shifts, factor = variance.UnitVariance(np.full(50, 4.0)).whitening(np.zeros(50), 0.0)
    assert (shifts.tolist(), factor) == ([0.0] * 50, 1.0)


def test_users_and_films_are_both_units_and_neither_is_a_quantity():
    random = np.random.default_rng(0)
    user, film = random.integers(0, 200, (2, 5000))
    y = random.normal(size=200)[user] + random.normal(size=200)[film] + random.normal(size=5000) + user / 100
    frame = pd.DataFrame(
        {"userId": user, "filmId": film, "year": random.integers(1950, 2020, 200)[film], "y": y}
    )
    assert sorted(dependence(frame)) == [("units", "filmId"), ("units", "userId")]
    named = [each.text for line in FIND(frame, "y", groups=False) for each in line.conditions]
    assert any(text.startswith("userId = ") for text in named)
    assert not any("Id" in text and " = " not in text for text in named)


def test_hot_spots_allow_for_dependence():
    frame = real_rows.make("every row twice", 1, is_planted=False).frame
    frame = pd.concat([frame] * 4)
    assert not standout.find_hotspots(frame, "y")
    assert standout.find_hotspots(frame, "y", groups=False)


def test_isolated_rows_are_those_with_no_neighbour():
    cells = np.random.default_rng(0).integers(0, 4, (5, 150)).astype(np.float64)
    rows = DistinctRows.of(list(cells))
    distinct = np.array(rows.cells).T
    distances = (distinct[:, None] != distinct).sum(axis=2)
    assert len(distinct) == len(np.unique(cells.T, axis=0))
    assert rows.isolated().tolist() == (distances != 1).all(axis=1).tolist()


def test_the_cosine_transform_is_scipys():
    values = np.random.default_rng(0).normal(size=37)
    assert variance._cosines(values) == pytest.approx(dct(values, norm="ortho"))
    assert variance._from_cosines(variance._cosines(values)) == pytest.approx(values)
