"""The tests behind the default, against statsmodels and SciPy on single rows."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

import standout
from standout.stats import significance
from standout.stats.histogram import Histogram
from standout.stats.significance import Residuals


def test_the_shuffle_test_is_the_likelihood_ratio_of_a_logistic_regression():
    random = np.random.default_rng(0)
    cell, values = np.arange(600) % 3, random.exponential(size=600)
    inside = (random.random(600) < 0.1 + 0.1 * cell + 0.2 * (values > 1)) * 1.0
    cells = Histogram(cell, np.ones(600), values, values)
    intercepts = np.eye(3)[cell]
    null, full = (
        sm.Logit(inside, design).fit(disp=0).llf
        for design in (intercepts, np.column_stack([intercepts, values]))
    )
    assert significance.shuffle_z(cells, cells.centred(values), inside) ** 2 == pytest.approx(
        2 * (full - null) * 199 / 200, rel=1e-3
    )


def test_the_shuffle_test_is_close_to_fisher_s_far_in_the_tail():
    cells = Histogram(np.zeros(2, int), np.array([4900.0, 100]), np.array([0.0, 1]), np.array([0.0, 1]))
    z = significance.shuffle_z(cells, cells.centred(cells.values), np.array([180.0, 20]))
    assert stats.hypergeom.sf(20, 5000, 100, 200) < stats.norm.sf(z) < stats.hypergeom.sf(19, 5000, 100, 200)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_welch_and_the_empirical_likelihood():
    random = np.random.default_rng(0)
    inside, outside = 1.8 * random.exponential(size=300), random.exponential(size=2000)
    overall = np.append(inside, outside).mean()
    samples = (
        Residuals((inside - overall) / 300, np.ones(300)),
        Residuals((overall - outside) / 2000, np.ones(2000)),
    )
    assert significance.welch_z(*samples) == pytest.approx(
        stats.ttest_ind(inside, outside, equal_var=False).statistic, rel=0.005
    )
    best = optimize.minimize_scalar(
        lambda mean: sum(sm.emplike.DescStat(own).test_mean(mean)[0] for own in (inside, outside)),
        bounds=(1, 1.7),
    )
    # The unseen values can only lower ours.
    assert 0.9 * best.fun < significance.likelihood_z(*samples, -overall / 300) ** 2 < best.fun


@pytest.mark.parametrize("freedom", [2, 5, 30, 1000])
def test_the_deviate_of_a_t_never_overstates_it(freedom):
    for t in (1, 3, 6, 20):
        exact = stats.norm.isf(stats.t.sf(t, freedom))
        assert 0.85 * exact < significance.from_student(t, freedom) <= exact


@pytest.mark.parametrize("quality", ["z", "wracc", "jaccard"])
def test_swap_randomisation_gives_a_threshold_that_noise_seldom_passes(quality):
    random = np.random.default_rng(0)
    table = {name: random.integers(0, 5, 300) for name in "abc"}
    y, options = random.random(300) < 0.2 + 0.5 * (table["a"] == 0), {"quality": quality, "depth": 2}

    def best(target):
        return standout.find_subgroups(table, target, **options, diverse=False, alpha=None, k=1)[0].quality

    null = standout.swap_randomise(table, y, runs=99, **options)
    assert (
        null
        == standout.swap_randomise(table, y, runs=99, **options)
        != standout.swap_randomise(table, y, runs=99, seed=1, **options)
    )
    assert (len(null), null.observed, null.p_value()) == (99, best(y), 0.01)
    assert null.threshold == sorted(null)[-5]
    assert stats.ks_2samp(list(null), [best(random.permutation(y)) for _ in range(60)]).pvalue > 0.01
