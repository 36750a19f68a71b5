"""Model targets' figures and their textbook top k, against independent computations."""

import gzip
import json

import model_oracle as oracle
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.metrics import roc_auc_score

import standout

TEXTBOOK = {"diverse": False, "alpha": None, "nominal": "values", "method": "bsd"}
FRAME = oracle.table(0)
each_kind = pytest.mark.parametrize("kind", oracle.COLUMNS)


def target(kind):
    return getattr(standout, kind)(*oracle.COLUMNS[kind])


def figures(found):
    return [
        figure for each in found for figure in (each.size, each.mean, each.quality, *(each.interval or ()))
    ]


@each_kind
@pytest.mark.parametrize(("quality", "direction"), [("z", "high"), ("statistic", "high"), (0.5, "low")])
def test_the_top_k_is_that_of_brute_force(kind, quality, direction):
    direction = "high" if kind in oracle.DISTANCES else direction
    sign = -1 if direction == "low" else 1
    options = {"columns": oracle.SEARCHED, "depth": 2, "k": 8, "quality": quality, "direction": direction}
    found = standout.find_subgroups(FRAME, target(kind), **TEXTBOOK, **options)
    every = sorted(sign * oracle.quality(kind, quality, FRAME, mask) for mask in oracle.masks(FRAME, 2, 10))
    assert found.exact
    assert [each.quality for each in found] == pytest.approx(every[::-1][:8], rel=1e-8)
    for each in found:
        assert each.mean == pytest.approx(oracle.statistic(kind, FRAME[each.mask(FRAME)], FRAME), rel=1e-9)
        assert sum(each.contributions) == pytest.approx(each.mean - each.baseline)
    assert found.population.mean == pytest.approx(oracle.statistic(kind, FRAME, FRAME))


def test_an_auc_of_many_scores_is_searched_in_bins_but_reported_exactly():
    options = {"columns": oracle.SEARCHED, "depth": 2, "k": 5, "quality": "statistic"}
    found = standout.find_subgroups(FRAME, standout.AUC("label", "score"), **TEXTBOOK, **options)
    every = sorted(roc_auc_score(FRAME.label[mask], FRAME.score[mask]) for mask in oracle.masks(FRAME, 2, 10))
    assert not found.exact
    assert [each.mean for each in found] == pytest.approx(every[::-1][:5], rel=1e-12)


def test_a_numbers_distribution_is_that_of_its_deciles():
    scored = standout.score_subgroup(FRAME, standout.Distribution("y"), where="a = p")
    shares = pd.qcut(FRAME.y, 10)[FRAME.a == "p"].value_counts(normalize=True)
    assert scored.mean == pytest.approx(np.sqrt(1 - np.sqrt(shares / 10).sum()))


@pytest.mark.parametrize(("kind", "x"), [("Regression", FRAME.x), ("Effect", 1.0 * (FRAME.arm == "B"))])
def test_a_scored_slope_has_statsmodels_robust_interval_and_test(kind, x):
    frame = pd.concat([FRAME.assign(regressor=x)] * 20)
    scored = standout.score_subgroup(
        frame, target(kind), where="b = p and c = q", direction="both", groups=False
    )
    inside, outside = (
        sm.OLS(part.y, sm.add_constant(part.regressor)).fit(cov_type="HC3")
        for part in (frame[scored.mask(frame)], frame[~scored.mask(frame)])
    )
    assert scored.outside == pytest.approx(outside.params.regressor)
    assert np.ptp(scored.interval) == pytest.approx(np.ptp(inside.conf_int().iloc[1].to_numpy()), rel=0.015)
    z = abs(scored.mean - scored.outside) / np.hypot(inside.bse.regressor, outside.bse.regressor)
    assert stats.norm.isf(scored.p_value / 2) == pytest.approx(z, rel=0.1)


def test_a_scored_distribution_has_the_p_value_of_the_g_test():
    scored = standout.score_subgroup(FRAME, target("Distribution"), where="a = p")
    expected = stats.chi2_contingency(pd.crosstab(FRAME.a == "p", FRAME.kind), lambda_=0).pvalue
    assert scored.p_value == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("kind", ["Correlation", "Rate", "AUC"])
def test_an_interval_is_as_wide_as_the_bootstraps(kind):
    part, random = FRAME[FRAME.a != "p"], np.random.default_rng(0)
    draws = [
        oracle.statistic(kind, part.sample(frac=1, replace=True, random_state=random), FRAME)
        for _ in range(300)
    ]
    low, high = standout.score_subgroup(FRAME, target(kind), where="a != p").interval
    assert [low, high] == pytest.approx(np.quantile(draws, [0.025, 0.975]), abs=0.1 * (high - low))


@each_kind
@pytest.mark.parametrize("options", [{}, TEXTBOOK])
def test_a_weight_is_a_repetition_and_row_order_is_irrelevant(kind, options):
    counts = np.random.default_rng(1).integers(0, 3, len(FRAME))
    options = options | {"columns": oracle.SEARCHED}
    weighted = standout.find_subgroups(FRAME.assign(n=counts), target(kind), weights="n", **options)
    repeated = standout.find_subgroups(
        FRAME.loc[FRAME.index.repeat(counts)][::-1], target(kind), groups=False, **options
    )
    assert len(weighted) > 0
    assert [each.description for each in weighted] == [each.description for each in repeated]
    assert figures(weighted) == pytest.approx(figures(repeated), rel=1e-7)


@each_kind
def test_threads_change_nothing(kind):
    frame = oracle.table(1, 110_000)
    one, two = (
        standout.find_subgroups(frame, target(kind), columns=oracle.SEARCHED, threads=n) for n in (1, 2)
    )
    assert [each.description for each in one] == [each.description for each in two] != []
    assert figures(one) == pytest.approx(figures(two), rel=1e-7)


@each_kind
def test_within_is_a_search_of_those_rows(kind):
    frame = oracle.table(2, 900)
    inside = standout.find_subgroups(frame, target(kind), columns=oracle.SEARCHED, within="b != q")
    alone = standout.find_subgroups(frame[frame.b != "q"], target(kind), columns=oracle.SEARCHED)
    assert inside[0].description == "b != q and a = p"
    assert figures(inside) == pytest.approx(figures(alone))


@pytest.mark.parametrize("kind", ["Correlation", "Regression", "Effect", "Means"])
@pytest.mark.parametrize("options", [{}, TEXTBOOK])
@pytest.mark.parametrize(("shift", "factor"), [(1e9, 1.0), (0.0, 1e200), (0.0, 1e-200)])
def test_far_or_extreme_values_keep_their_precision(kind, options, shift, factor):
    frame = FRAME.assign(x=(FRAME.x * 1024).round() / 1024, y=(FRAME.y * 1024).round() / 1024)
    moved = frame.assign(x=frame.x * factor + shift, y=frame.y * factor + shift)
    near, far = (
        standout.find_subgroups(each, target(kind), columns=oracle.SEARCHED, **options)
        for each in (frame, moved)
    )
    assert [each.description for each in far] == [each.description for each in near] != []
    assert [each.quality for each in far] == pytest.approx([each.quality for each in near], rel=1e-9)
    assert far[0].mean == pytest.approx(near[0].mean * (factor if kind == "Effect" else 1), rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("name", "kind", "quality", "direction"),
    [
        ("sd_credit_regression_d1", "Regression", "z", "both"),
        ("sd_credit_correlation_d2", "Correlation", "statistic", "high"),
        ("sd_credit_correlation_distance_d1", "Correlation", "difference", "both"),
    ],
)
def test_cortanas_cases_are_matched_or_beaten(shared, name, kind, quality, direction):
    with gzip.open(shared / "reference" / "python-tools.json.gz") as file:
        case = next(each for each in json.load(file)["cases"] if each["id"] == name)
    frame, model = pd.read_csv(shared / "data" / case["data"]), getattr(standout, kind)(**case["target"])
    limits = {name: case[name] for name in ("columns", "depth", "k", "min_size")} | {"max_size": 0.9}
    ranking = {"quality": quality, "direction": direction}
    found = standout.find_subgroups(frame, model, **TEXTBOOK, **limits, **ranking, bins="all")
    theirs = {}
    for entry in case["top"]:
        where = " and ".join(
            f"{c['column']} {c['op'].replace('==', '=')} {json.dumps(c['value'])}"
            for c in entry["conditions"]
        )
        scored = standout.score_subgroup(frame, model, where=where, **ranking)
        expected = entry.get("quality_textbook", entry["quality_recomputed"])
        assert (scored.size, scored.quality) == (entry["size"], pytest.approx(expected, rel=1e-9))
        theirs[round(expected, 9)] = expected  # Cortana lists a group and its complement, and we list one.
    assert found.exact
    for ours, expected in zip(found, sorted(theirs.values(), reverse=True), strict=False):
        assert ours.quality >= expected * (1 - 1e-9)
