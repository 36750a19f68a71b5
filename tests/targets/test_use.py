"""Model targets as a user meets them: results, options, the command line, and bad input."""

import math
import pickle

import model_oracle as oracle
import numpy as np
import pandas as pd
import pytest

import standout
from standout import AUC, Correlation, Distribution, Effect, InputError, Means, Rate, Regression
from standout.cli import main

FRAME = oracle.table(3, 900)
each_kind = pytest.mark.parametrize("kind", oracle.COLUMNS)


def find(target, frame=FRAME, **options):
    target = getattr(standout, target)(*oracle.COLUMNS[target]) if isinstance(target, str) else target
    return standout.find_subgroups(frame, target, **{"columns": oracle.SEARCHED} | options)


@each_kind
def test_a_saved_result_reads_draws_and_repeats(kind, tmp_path):
    found = find(kind)
    found.save(tmp_path / "found.json")
    loaded = standout.load(tmp_path / "found.json")
    assert loaded == found == pickle.loads(pickle.dumps(found))
    assert "a = p" in str(loaded)
    assert loaded.sentences()[0].startswith("Where a is p (")
    assert {"overview", "model"} <= set(loaded.plot_kinds())
    chart = loaded.plot("model").to_dict()
    assert chart == found.plot("model").to_dict()
    assert chart["description"] in loaded.to_html()
    repeated = {"data": FRAME}
    exec(loaded.to_python(), repeated)
    assert repeated["found"] == found


def test_sentences_name_the_model_and_both_sides():
    frame = pd.DataFrame({"site": ["north", "south"] * 200, "hours": 50.0, "faults": [3, 1, 4, 0] * 100})
    assert standout.find_subgroups(frame, Rate("faults", "hours")).sentences() == [
        "Where site is north (200 rows, 50%), the rate of faults per unit of hours is 0.0700, "
        "against 0.0100 in the other rows."
    ]


@each_kind
def test_evaluate_measures_each_part_of_other_data(kind):
    other = oracle.table(4, 600)
    rows = find(kind)[:1].evaluate(other, by="b").to_dicts()
    for row, (_, part) in zip(rows, other.groupby("b"), strict=True):
        assert row["size"] == (part.a == "p").sum()
        assert row["mean"] == pytest.approx(oracle.statistic(kind, part[part.a == "p"], part, other))
        assert row["baseline"] == pytest.approx(oracle.statistic(kind, part, part))
        assert row["p_value"] < 0.3


def test_evaluate_leaves_out_what_a_part_does_not_have():
    rows = find("Effect")[:1].evaluate(FRAME, by="arm")
    assert rows["size"].sum() == (FRAME.a == "p").sum()
    assert rows["mean"].null_count() == rows["p_value"].null_count() == 2


def test_counts_that_were_only_0_and_1_are_still_counts_in_other_data():
    found = find("Rate", FRAME.assign(events=FRAME.events.clip(0, 1)))
    expected = oracle.statistic("Rate", FRAME[found[0].mask(FRAME)], FRAME)
    assert found.evaluate(FRAME)["mean"][0] == pytest.approx(expected)


def test_arrays_serve_as_variables():
    target = AUC("label", FRAME.score.to_numpy())
    found = find(target)
    assert found[0] == find(AUC("label", "score"))[0]
    assert found.evaluate(FRAME, target=target)["mean"][0] == pytest.approx(found[0].mean)
    with pytest.raises(InputError, match=r"target=standout\.AUC"):
        found.evaluate(FRAME)


@pytest.mark.parametrize(
    ("arms", "options", "sign"),
    [(("A", "B"), {}, 1), (("placebo", "drug"), {}, 1), ((0, 1), {}, 1), (("A", "B"), {"treated": "A"}, -1)],
)
def test_which_arm_is_treated(arms, options, sign):
    frame = FRAME.assign(arm=FRAME.arm.map(dict(zip("AB", arms, strict=True))))
    scored = standout.score_subgroup(frame, Effect("y", "arm", **options), where="a = p")
    assert scored.mean == pytest.approx(sign * oracle.statistic("Effect", FRAME[FRAME.a == "p"], FRAME))


def test_durations_are_read_in_days():
    frame = FRAME.assign(exposure=pd.to_timedelta(FRAME.exposure, unit="D"))
    assert find("Rate", frame)[0].mean == pytest.approx(find("Rate")[0].mean)


@pytest.mark.parametrize(
    "options",
    [
        {"diverse": False},
        {"alpha": None},
        {"quality": "z"},
        {"quality": 0.5},
        {"nominal": "sets"},
        {"method": "beam"},
    ],
)
@pytest.mark.parametrize("kind", ["Regression", "AUC", "Distribution"])
def test_other_options_find_the_group_too(kind, options):
    assert find(kind, **options)[0].description == "a = p"


def test_direction_and_min_quality():
    assert find("Rate", direction="low")[0].description == "a in {q, r}"
    assert [each.description for each in find("Rate", direction="both")] == ["a = p"]
    assert not find("Rate", min_quality=100)


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [
        (Regression("one", "y"), {}, "'one' is constant"),
        (Correlation("x", "one"), {}, "'one' is constant"),
        (Correlation("x", "x"), {}, "different columns"),
        (Correlation("x", "kind"), {}, "'kind' must hold numbers"),
        (Correlation("x", "endless"), {}, "infinite"),
        (Correlation("x", "yy"), {}, "Did you mean 'y'"),
        (Correlation("x", [1, 2]), {}, "2 values"),
        (Effect("y", "arm"), {"within": "arm = A"}, "single arm"),
        (Effect("y", "kind"), {}, "more than two arms"),
        (Effect("y", "arm", treated="C"), {}, "no value 'C'"),
        (Rate("events", "y"), {}, "0 or more"),
        (AUC("one", "score"), {}, "constant"),
        (AUC("kind", "score"), {}, "value="),
        (AUC("label", "kind"), {}, "must hold numbers"),
        (Distribution("kind"), {"direction": "low"}, "no low side"),
        (Distribution("y", bins=1), {}, "bins"),
        (["x", "y"], {}, "standout.Means"),
        (standout.Labels("war", "x"), {}, "'x' must hold yes and no"),
        (standout.Preferences("tea", "kind"), {}, "'kind' must hold ranks or ratings"),
        (standout.Preferences("exposure", "endless"), {"within": "x > 3"}, "same order"),
        (Means("x", "one"), {}, "constant"),
        (Regression("x", "y"), {"adjust_for": "b"}, "adjust_for"),
        (Regression("x", "y"), {"filters": "relevancy"}, "filters"),
        (Regression("x", "y"), {"quality": "lift"}, "for a model target"),
        (Regression("x", "y"), {"value": 1}, "value does not apply"),
    ],
)
def test_bad_input_names_its_cause(target, options, cause):
    frame = FRAME.assign(one=1.0, endless=FRAME.x.mask(FRAME.index == 0, math.inf))
    with pytest.raises(InputError, match=cause):
        find(target, frame, **options)


@pytest.mark.parametrize("kind", ["Correlation", "Regression", "Effect", "Rate", "AUC"])
@pytest.mark.parametrize("options", [{}, {"diverse": False, "alpha": None, "k": 500}])
@pytest.mark.filterwarnings("error")
def test_groups_without_a_statistic_are_skipped(kind, options):
    frame = FRAME.copy()
    frame.loc[frame.b == "q", ["x", "arm", "exposure", "label"]] = 0.1, "A", 0.0, True
    found = find(kind, frame, min_size=1, direction="both", **options)
    assert len(found) > 20 or not options
    assert np.isfinite([(each.mean, each.outside, each.quality) for each in found]).all()
    assert all((frame.b[each.mask(frame)] != "q").any() for each in found)
    assert any(note.startswith("Skipped groups") and "b = q:" in note for note in found.notes)
    with pytest.raises(InputError, match="each need"):
        standout.score_subgroup(frame, getattr(standout, kind)(*oracle.COLUMNS[kind]), where="b = q")


@pytest.mark.parametrize("kind", ["Correlation", "Regression", "Means"])
@pytest.mark.filterwarnings("error")
def test_rounding_in_a_perfect_fit_is_no_finding(kind):
    assert not find(kind, FRAME.assign(y=0.1 * FRAME.x + 7, events=FRAME.x / 3), direction="both")


def test_an_exact_change_of_slope_is_found():
    found = find("Regression", FRAME.assign(y=FRAME.x * (1 + (FRAME.a == "p"))))
    assert [(each.description, each.mean) for each in found] == [("a = p", pytest.approx(2))]


@pytest.mark.parametrize(
    ("text", "target", "value"),
    [
        ("Correlation(x, y)", Correlation("x", "y"), None),
        ("effect(y,arm, treated=A)", Effect("y", "arm", treated="A"), None),
        ("AUC(kind=w, score)", AUC("kind", "score"), "w"),
        ("Distribution(y, bins=4)", Distribution("y", bins=4), None),
        ("Means(x, y, rate(s))", Means("x", "y", "rate(s)"), None),
        ("labels(war, love)", standout.Labels("war", "love"), None),
        ("Preferences(tea, cola)", standout.Preferences("tea", "cola"), None),
        ("y>=6", "y>=6", None),
        ("arm = B and y >= 6", "arm = B and y >= 6", None),
        ("Effect(y >= 6, arm)", Effect("y >= 6", "arm"), None),
        ("rate(s)", "rate(s)", None),
    ],
)
def test_the_command_line_reads_a_model_as_python_writes_it(text, target, value, tmp_path, capsys):
    path = tmp_path / "table.csv"
    FRAME.rename(columns={"events": "rate(s)"}).to_csv(path, index=False)
    main(["subgroups", str(path), "--target", text, "--columns", "a,b,c", "--format", "json"])
    expected = standout.find_subgroups(path, target, value, columns=oracle.SEARCHED)
    assert capsys.readouterr().out == expected.to_json()


@pytest.mark.parametrize(
    ("text", "cause"), [("Corelation(x, y)", "'Correlation'"), ("Rate(events)", "Rate(events, exposure)")]
)
def test_the_command_line_refuses_a_misspelt_model(text, cause, tmp_path, capsys):
    FRAME.to_csv(tmp_path / "table.csv", index=False)
    with pytest.raises(SystemExit, match="2"):
        main(["subgroups", str(tmp_path / "table.csv"), "--target", text])
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("control", "treated"),
    [
        ("Control group", "Active"),
        ("old_page", "new_page"),
        ("No E-Mail", "Mens E-Mail"),
        ("Usual care", "Intervention"),
        ("placebo", "new standard"),
        ("control", "no ads"),
        ("Obs", "Lev+5FU"),
        ("pre", "post"),
        ("full price", "discount"),
        ("no treatment", "early surgery"),
        ("waitList", "CBT"),
        ("Website", "New app"),
        ("A", "B"),
    ],
)
def test_a_word_of_its_name_marks_the_control(control, treated):
    frame = FRAME.assign(arm=FRAME.arm.map({"A": control, "B": treated}))
    means = frame.groupby("arm").y.mean()
    found = find(Effect("y", "arm"), frame)
    assert found.population.mean == pytest.approx(means[treated] - means[control])
    assert f"arm = {treated} (minus {control})" in found.sentences()[0]


def test_a_rate_needs_no_censored_row():
    frame = FRAME.assign(died=True, days=FRAME.exposure + 1)
    frame["days"] /= 1 + (frame.a == "p")
    found = find(Rate("died", "days"), frame)
    assert found.population.mean == pytest.approx(1 / frame.days.mean())
    assert found.evaluate(frame)["mean"][0] == pytest.approx(found[0].mean)


def test_a_status_coded_1_and_2_is_pointed_out():
    frame = FRAME.assign(status=FRAME.label + 1)
    assert any("value=2" in note for note in find(Rate("status", "exposure"), frame).notes)
    assert not any("value=2" in note for note in find(Rate("status", "exposure"), frame, value=2).notes)
