"""A description as the target, and a series that has kept the name of a column."""

import numpy as np
import pandas as pd
import pytest

import standout

RANDOM = np.random.default_rng(0)
PLAN = RANDOM.choice(["basic", "plus", "max"], 1500)
FRAME = pd.DataFrame(
    {
        "plan": PLAN,
        "age": RANDOM.uniform(20, 80, 1500),
        "bill": np.where(np.arange(1500) % 50, RANDOM.normal(500 + 90 * (PLAN == "max"), 80), np.nan),
        "state": RANDOM.choice(["paid", "late"], 1500),
    }
)
KNOWN = FRAME.dropna()
FLAGGED = KNOWN.assign(large=KNOWN.bill >= 600).drop(columns="bill")


def figures(found):
    return [(each.description, each.size, each.mean, each.p_value) for each in found]


def test_it_is_the_share_of_the_rows_that_meet_it(tmp_path):
    found = standout.find_subgroups(FRAME, "bill >= 600")
    assert figures(found) == figures(standout.find_subgroups(FLAGGED, "large")) != []
    assert [driver.column for driver in found.drivers] == ["plan"]
    assert "Left out 30 rows" in found.notes[0]
    assert str(found).startswith("Share of bill >= 600: ")
    assert "have bill >= 600, " in found.sentences()[0] and "= true" not in found.to_html()
    found.save(tmp_path / "found.json")
    loaded, repeated = standout.load(tmp_path / "found.json"), {"data": FRAME}
    exec(loaded.to_python(), repeated)
    assert repeated["found"] == loaded == found and "value=" not in loaded.to_python()
    assert loaded.evaluate(FRAME)["mean"][0] == pytest.approx(found[0].mean)


def test_other_data_need_not_hold_its_levels():
    found = standout.find_subgroups(FRAME, "state = late and bill >= 600")
    assert found.evaluate(FRAME[FRAME.state == "paid"])["mean"][0] == 0


def test_scores_hot_spots_and_models_take_it():
    expected = FLAGGED.large[FLAGGED.plan == "max"].mean()
    assert standout.score_subgroup(FRAME, "bill >= 600", where="plan = max").mean == pytest.approx(expected)
    spots = standout.find_hotspots(KNOWN, "bill >= 600", clusters=3)
    assert figures(spots) == figures(standout.find_hotspots(FLAGGED, "large", clusters=3))
    assert "= true" not in str(spots)
    effects = (
        standout.find_subgroups(data, standout.Effect(outcome, "state"), diverse=False, alpha=None, k=2)
        for data, outcome in ((FRAME, "bill >= 600"), (FLAGGED, "large"))
    )
    assert figures(next(effects)) == figures(next(effects))


def test_a_missing_cell_can_be_the_target_and_a_column_of_that_name_wins():
    assert standout.find_subgroups(FRAME, "bill is missing").population.mean == pytest.approx(0.02)
    named = FRAME.assign(**{"bill >= 600": FRAME.age})
    assert standout.find_subgroups(named, "bill >= 600", depth=1, k=1).target.kind == "mean"


@pytest.mark.parametrize(
    ("target", "cause"),
    [("bil", "Did you mean 'bill'"), ("bil >= 600", "Did you mean 'bill'"), ("bill >= 6000", "No row meets")],
)
def test_a_bad_one_names_its_cause(target, cause):
    with pytest.raises(standout.InputError, match=cause):
        standout.find_subgroups(FRAME, target)


def test_a_residual_makes_no_claim_about_the_column_that_it_is_named_after():
    found = standout.find_subgroups(KNOWN, (500 - KNOWN.bill).abs())
    assert found.sentences() and "bill" not in " ".join([*found.sentences(), str(found).splitlines()[0]])
    assert standout.find_subgroups(KNOWN, KNOWN.bill).target.name == "bill"
