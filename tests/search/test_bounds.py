"""A bound that is too low loses results silently, so each is checked against every subset."""

import itertools
import math

import numpy as np
import pytest

import standout
from standout.search.ranking import Ranking, Z
from standout.search.surprise import rate_table

UNIT = 2**30


def plain(exponent, size, total, rows):
    return (
        total / math.sqrt(size * (rows - size) / rows)
        if exponent == Z
        else total / size * (size / rows) ** exponent
    )


@pytest.mark.parametrize("two_sided", [False, True])
@pytest.mark.parametrize("exponent", [Z, 1.0, 0.5, 0.0, 0.25, 2.5, -1.0])
def test_no_subset_beats_the_bound(exponent, two_sided):
    random = np.random.default_rng(0)
    for trial in range(150):
        draws = [random.normal(size=9), -random.lognormal(0, 2, 9), random.random(9) < 0.4][trial % 3]
        values = np.sort(np.rint((draws - draws.mean() + random.normal(0, 0.3)) * UNIT).astype(np.int64))[
            ::-1
        ]
        rows, min_size = int(random.choice([10, 12, 100])), int(random.integers(1, 5))
        max_size = int(random.integers(min_size, 10))
        tiers = np.split(
            values, np.sort(random.choice(np.arange(1, 9), random.integers(0, 4), replace=False))
        )
        slack = random.choice([0, 0.5]) * UNIT
        lows, highs = np.array([[tier.min() - slack, tier.max() + slack] for tier in tiers], float).T.copy()
        sums = np.array([[[len(tier), tier.sum()]] for tier in tiers])
        ranking = Ranking(rows, 20, 1.0, exponent, two_sided, min_size, max_size)
        qualities = [
            plain(exponent, size, sum(subset), rows)
            for size in range(min_size, max_size + 1)
            for subset in itertools.combinations(values.tolist(), size)
        ]
        best = max(map(abs, qualities)) if two_sided else max(qualities)
        assert ranking.bound(sums, lows, highs)[0] >= best - 1e-12 * abs(best)


@pytest.mark.parametrize("exponent", [Z, 1.0, 0.5, 0.0])
def test_the_bound_of_a_share_is_its_positives_alone(exponent):
    sums = np.array([[[7, 7 * 3 * UNIT]], [[20, -20 * UNIT]]])
    values = np.array([3.0, -1.0]) * UNIT
    bound = Ranking(100, 20, 1.0, exponent, False, 1, 99).bound(sums, values, values)[0]
    assert bound == pytest.approx(plain(exponent, 7, 21 * UNIT, 100))


@pytest.mark.parametrize(("rows", "positives", "size", "hits"), [(1000, 300, 100, 55), (50_000, 50, 200, 9)])
def test_the_evidence_for_a_share_is_half_the_g_statistic(rows, positives, size, hits):
    share = positives / rows
    values = np.array([1 - share, -share]) * UNIT
    rates = rate_table(values, np.array([positives, rows - positives], float))
    deviation = math.sqrt(share * (1 - share)) * UNIT
    ranking = Ranking(rows, 20, deviation, Z, False, 1, rows - 1, by_evidence=True, rates=rates)
    observed = np.array([[hits, size - hits], [positives - hits, rows - size - positives + hits]])
    half_g = (observed * np.log(observed * rows / np.outer(observed.sum(axis=1), observed.sum(axis=0)))).sum()
    sums = np.array([[size, round((hits - size * share) * UNIT)]])
    assert ranking.rank(sums, np.array([2.0]))[0] + 2 == pytest.approx(half_g, rel=0.02)


@pytest.mark.parametrize("quality", ["wracc", "z", "gain"])
@pytest.mark.parametrize("effect", [0.0, 0.7])
def test_pruning_by_the_test_loses_nothing(quality, effect):
    """Only sdmap prunes by the evidence that a named quality must have, so bsd is the check."""
    random = np.random.default_rng(3)
    data = {f"x{i}": random.integers(0, 4, 600) for i in range(5)}
    target = random.normal(effect * ((data["x0"] > 1) & (data["x1"] < 2)) - effect * (data["x2"] == 3))
    tables, bits = (
        standout.find_subgroups(data, target, quality=quality, direction="both", method=method)
        for method in ("sdmap", "bsd")
    )
    assert bool(tables) == bool(effect)
    assert (tables.subgroups, tables.closest_miss) == (bits.subgroups, bits.closest_miss)
