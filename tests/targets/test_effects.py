"""Hazard ratios against statsmodels, and effects whose figures agree with their tests."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import standout
from standout import Effect, InputError
from standout.cli import main

TARGET = Effect("died", "arm", time="days")


def trial(rows=1500, unit=None):
    """The drug works where the marker is high. The risk rises with time, and with age."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "arm": random.choice(["drug", "placebo"], rows),
            "marker": random.choice(["high", "mid", "low"], rows),
            "old": random.random(rows) < 0.5,
        }
    )
    risk = np.where((frame.arm == "drug") & (frame.marker == "high"), 0.25, 1.0) * (1 + frame.old)
    days, end = 300 * (random.exponential(1, rows) / risk) ** 0.4, random.uniform(0, 900, rows)
    followed = np.minimum(days, end)
    return frame.assign(died=days < end, days=np.ceil(followed / unit) if unit else followed)


def cox(rows, **options):
    return sm.PHReg(rows.days, 1.0 * (rows[["arm"]] == "drug"), status=1.0 * rows.died, ties="efron").fit(
        **options
    )


@pytest.mark.parametrize(("unit", "tolerance"), [(None, 1e-6), (30, 5e-3)])
def test_hazard_ratios_are_those_of_cox(unit, tolerance):
    frame = trial(unit=unit)
    (line,) = found = standout.find_subgroups(frame, TARGET, direction="low")
    inside = line.mask(frame)
    assert line.description == "marker = high"
    expected = [np.exp(cox(rows).params).item() for rows in (frame[inside], frame[~inside], frame)]
    assert [line.mean, line.outside, found.population.mean] == pytest.approx(expected, rel=tolerance)
    scored = standout.score_subgroup(frame, TARGET, where="marker = high", direction="low")
    assert scored.interval == pytest.approx(np.exp(np.ravel(cox(frame[inside]).conf_int())), rel=0.03)


def test_they_are_said_drawn_saved_and_repeated(tmp_path, capsys):
    frame = trial()
    found = standout.find_subgroups(frame, TARGET, direction="low")
    assert "the hazard ratio of died for arm = drug (over placebo) is 0.31" in found.sentences()[0]
    assert '"log"' in found.plot("forest").to_json() and "no effect" in found.to_html()
    arm = frame[(frame.marker == "high") & (frame.arm == "drug")]
    curve = sm.SurvfuncRight(arm.days, arm.died)
    halfway = frame.days[frame.died].quantile(0.5, "higher")
    assert found[0].fit.inside[1] == pytest.approx(1 - curve.surv_prob[curve.surv_times <= halfway][-1])
    found.save(tmp_path / "found.json")
    loaded, repeated = standout.load(tmp_path / "found.json"), {"data": frame}
    exec(loaded.to_python(), repeated)
    assert repeated["found"] == loaded == found
    assert loaded.evaluate(frame)["mean"][0] == pytest.approx(found[0].mean)
    frame.to_csv(tmp_path / "trial.csv", index=False)
    main(
        [
            "subgroups",
            str(tmp_path / "trial.csv"),
            "--target",
            "Effect(died, arm, time=days)",
            "--direction",
            "low",
        ]
    )
    assert "marker = high" in capsys.readouterr().out
    with pytest.raises(InputError, match="no SQL"):
        found.to_sql()


def test_the_textbook_top_k_has_exact_ratios():
    frame = trial()
    found = standout.find_subgroups(frame, TARGET, direction="low", diverse=False, alpha=None, k=3)
    assert found[0].description == "marker = high"
    assert [each.mean for each in found] == pytest.approx(
        [np.exp(cox(frame[each.mask(frame)]).params).item() for each in found]
    )


def test_no_row_need_be_censored_and_an_arm_may_have_no_event():
    frame = trial().assign(died=1)
    assert standout.find_subgroups(frame, TARGET, direction="low")[0].description == "marker = high"
    frame["died"] = (frame.arm == "placebo") | (frame.marker != "high")
    (line,) = standout.find_subgroups(frame, TARGET, direction="low")
    assert line.description == "marker = high" and 0 < line.mean < 0.01


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"days": -1.0}, "0 or more"),
        ({"days": "long"}, "numbers or durations"),
        ({"died": [1, 2] * 750}, "value="),
    ],
)
def test_bad_input_names_its_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        standout.find_subgroups(trial().assign(**changes), TARGET)


def test_an_effect_that_only_shows_within_strata_has_the_figures_that_were_tested():
    """The arms are not random: in the group, the treated rows are more often those of the low baseline."""
    random = np.random.default_rng(0)
    group, rich = random.random((2, 6000)) < [[0.3], [0.5]]
    arm = random.random(6000) < np.where(group, 0.55 - 0.1 * rich, 0.5)
    y = 9 * rich + 1.1 * arm * group + random.normal(size=6000)
    frame = pd.DataFrame({"group": group, "rich": rich, "arm": arm, "y": y})
    assert standout.score_subgroup(frame, Effect("y", "arm"), where="group = true").p_value > 0.05
    (line,) = found = standout.find_subgroups(frame, Effect("y", "arm"))
    fits = [smf.ols("y ~ arm + rich", rows).fit() for rows in (frame[group], frame[~group])]
    assert [line.mean, line.outside] == pytest.approx([fit.params["arm[T.True]"] for fit in fits], abs=0.01)
    assert line.interval == pytest.approx(fits[0].conf_int().loc["arm[T.True]"].tolist(), abs=0.02)
    assert any(note.startswith("The figures of group = true compare like") for note in found.notes)
    assert "1.1" in found.to_html()
