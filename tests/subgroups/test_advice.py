"""Calls that go wrong in ways an analyst would not notice, unless the result says so."""

import numpy as np
import pandas as pd
import pytest

import standout


@pytest.fixture
def staff():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": random.integers(20, 65, 600),
            "team": random.choice(list("ABC"), 600),
            "grade": pd.Categorical(random.choice(list("PQRS"), 600), ordered=True),
        }
    )
    return frame.assign(pay=(50 + 20 * (frame["team"] == "B") + random.normal(0, 10, 600)).round(2))


def descriptions(found):
    return [each.description for each in found]


def test_a_series_is_not_explained_by_the_column_that_it_came_from(staff):
    for target in (staff["pay"], staff["pay"] > 60):
        found = standout.find_subgroups(staff, target)
        assert descriptions(found) == ["team = B"]
        assert found.notes == ["Skipped 'pay': the target has its name. To search it, list it in columns."]
    by_name, by_series = (standout.swap_randomise(staff, each, runs=3) for each in ("pay", staff["pay"]))
    assert by_name == by_series
    asked = standout.find_subgroups(staff, staff["pay"] > 60, columns=["team", "pay"])
    assert asked[0].conditions[0].column == "pay"


@pytest.mark.parametrize("options", [{}, {"diverse": False, "alpha": None}])
@pytest.mark.parametrize("driver", ["badge", "monthly"])
def test_what_rounding_leaves_of_a_perfect_prediction_is_not_searched(staff, driver, options):
    column = {"badge": [f"b{i}" for i in range(600)], "monthly": staff["pay"] / 12}[driver]
    found = standout.find_subgroups(staff.assign(**{driver: column}), "pay", adjust_for=driver, **options)
    assert not found
    assert found.closest_miss is None
    assert any("predict the target exactly" in note for note in found.notes)


def test_a_small_effect_beside_a_huge_driver_is_still_found(staff):
    frame = staff.assign(pay=staff["pay"] + 1e5 * staff["age"])
    assert descriptions(standout.find_subgroups(frame, "pay", adjust_for="age")) == ["team = B"]


def test_several_leaks_share_a_note(staff):
    frame = staff.assign(monthly=staff["pay"] / 12, weekly=staff["pay"] / 52)
    (note,) = [note for note in standout.find_subgroups(frame, "pay").notes if "leak" in note]
    assert note.startswith("Columns 'monthly', 'weekly' all but give the target away")


def test_one_outlier_makes_no_leak(staff):
    frame = staff.assign(monthly=staff["pay"] / 12)
    assert "'monthly' all but gives" in standout.find_subgroups(frame, "pay").notes[0]
    staff.loc[0, ["pay", "team"]] = 1e5, "board"
    assert not any("all but gives" in note for note in standout.find_subgroups(staff, "pay").notes)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"min_quality": 100}, "No subgroup is left with min_quality=100."),
        (
            {"filters": "min-improve-global", "filter_threshold": 0.9},
            "left with filters=['min-improve-global']",
        ),
        ({"min_positives": 500}, "No subgroup is left with min_positives=500."),
        ({"min_positives": 5000}, "no subgroup can reach min_positives"),
        ({"groups": "team"}, "groups='team' has only 3 units"),
    ],
)
def test_an_empty_list_names_the_option_behind_it(staff, options, said):
    found = standout.find_subgroups(staff, staff["pay"] > 60, **options)
    assert not found
    assert said in " ".join(found.notes)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"bins": {"grade": 2}}, "holds levels"),
        ({"bins": {"team": 2}}, "holds levels"),
        ({"ignore_values": np.array(["A", "B"])}, "ignore_values must be"),
        ({"filters": "weighted-covering", "quality": "t"}, "The filter 'weighted-covering' needs"),
    ],
)
def test_an_option_that_cannot_work_is_refused(staff, options, said):
    with pytest.raises(standout.InputError, match=said):
        standout.find_subgroups(staff, "pay", **options)


def test_a_quality_function_needs_no_signature(staff):
    found = standout.find_subgroups(staff, "pay", quality=min, diverse=False, alpha=None, depth=1, k=1)
    assert found[0].quality == found[0].size


def test_dates_held_as_text_are_not_called_identifiers(staff):
    frame = staff.assign(hired=pd.date_range("2020-01-01", periods=600).astype(str).astype("category"))
    assert "'hired': it looks like dates held as text" in standout.find_subgroups(frame, "pay").notes[0]
    assert standout.find_subgroups(standout.read_table(frame, types={"hired": "date"}), "pay").notes == []


def test_too_few_shuffles_say_how_many_it_takes(staff):
    few, enough = (repr(standout.swap_randomise(staff, "pay", runs=runs, depth=1)) for runs in (18, 19))
    assert "It takes 19 for anything to be significant at 0.05." in few
    assert "is significant at 0.05." in enough


def test_features_take_their_names_from_earlier_steps_of_a_pipeline(staff):
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline

    pipeline = make_pipeline(SimpleImputer(), standout.SubgroupFeatures(k=1, direction="high"))
    pipeline.fit(staff[["pay", "age"]], (staff["age"] >= 50).to_numpy())
    assert list(pipeline.get_feature_names_out()) == ["age >= 50"]


def test_a_driver_with_two_rows_a_level_gives_few_false_findings():
    def finds(seed, effect):
        random, row = np.random.default_rng(seed), np.arange(192)
        pair = row // 2
        table = {f"arm{i}": (row + random.integers(0, 2, 96)[pair]) % 2 == 0 for i in range(4)}
        target = random.normal(size=192) + random.normal(size=96)[pair] + effect * table["arm0"]
        table["pair"] = pair.astype(str)
        return bool(standout.find_subgroups(table, target, adjust_for="pair", direction="both", depth=1))

    assert sum(finds(seed, 0) for seed in range(150)) <= 12
    assert all(finds(seed, 1) for seed in range(5))
