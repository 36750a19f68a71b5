"""The tails and quantiles, against SciPy's."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats

from standout.baskets.distribution import quantiles, shares_above
from standout.stats import distributions
from standout.stats.distributions import (
    chi2_tail,
    hypergeometric_tail,
    poisson_mean,
    student_quantile,
    student_tail,
)


@pytest.mark.parametrize("freedom", [1, 1.3, 2, 7.5, 60, 4e3, 1e5, 1e6, 2e8, 1e15, math.inf])
def test_students_t(freedom):
    for t in [-math.inf, -40, -1.7, 0, 1e-9, 0.4, 1.7, 1.8, 5, 30, 1e7, math.inf]:
        assert student_tail(t, freedom) == pytest.approx(stats.t.sf(t, freedom), rel=1e-8, abs=1e-300)
    assert student_quantile(0.975, freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-6)


def test_an_undefined_t_has_no_tail():
    assert np.isnan([student_tail(math.nan, 3), student_tail(1, math.nan), student_quantile(0.975, 0)]).all()


def test_chi2():
    for chi2, freedom in itertools.product([0, 0.01, 3, 17, 400, 1300, math.inf], [1, 2, 3, 17, 200, 1001]):
        assert chi2_tail(chi2, freedom) == pytest.approx(stats.chi2.sf(chi2, freedom), rel=1e-9, abs=1e-300)


def test_the_poisson_mean():
    for count, tail in itertools.product(range(1, 8), [0.02, 1e-4, 1e-30]):
        assert stats.poisson.sf(count - 1, poisson_mean(count, tail)) == pytest.approx(tail, rel=1e-9, abs=0)


def test_fishers_test():
    random = np.random.default_rng(0)
    for rows in [1, 2, 9, 300, 50_000, 3_000_000] * 12:
        positives, size = (rows * random.random(2) ** 3).round().tolist()
        mean = positives * size / rows
        hits = max(round(mean + random.choice([-3, 0, 2, 20]) * math.sqrt(mean + 0.1)), 0)
        expected = stats.hypergeom.sf(hits - 1, rows, positives, size)
        assert hypergeometric_tail(hits, rows, positives, size) == pytest.approx(
            expected, rel=1e-7, abs=1e-290
        )


@pytest.mark.parametrize("table", [(2e8, 1e8, 1e8), (1e12, 4e9, 3e9), (1e10, 9.9e9, 2e9)])
def test_fishers_test_on_billions_of_rows_equals_the_plain_sum(table, monkeypatch):
    rows, positives, size = table
    hits = [round(size * positives / rows + excess) for excess in (-1e6, -9000, 0, 7000, 30_000, 1e6)]
    quick = [hypergeometric_tail(each, *table) for each in hits]
    monkeypatch.setattr(distributions, "_LARGE_VARIANCE", math.inf)
    assert quick == pytest.approx([hypergeometric_tail(each, *table) for each in hits], rel=1e-6, abs=1e-290)


def test_the_negative_binomial():
    shares = np.arange(1, 20) / 20
    for shape, odds in itertools.product([0.03, 0.7, 4, 900], [0.02, 1.1, 130, 4e4]):
        theirs = stats.nbinom(shape, 1 / (1 + odds))
        counts = quantiles(shares, shape, odds)
        assert counts == pytest.approx(theirs.ppf(shares), rel=1e-7)
        assert shares_above(counts, shape, odds) == pytest.approx(theirs.sf(counts), rel=1e-6)
