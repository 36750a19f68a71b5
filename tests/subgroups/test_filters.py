"""Filters against their definitions on sets of rows. tests/search/test_parity.py has rsubgroup's cases."""

import itertools

import numpy as np
import pytest
from scipy import spatial, stats
from small_tables import TEXTBOOK

import standout


@pytest.fixture(params=range(3))
def case(request):
    random = np.random.default_rng(request.param)
    table = {name: random.choice(["u", "v", "w"], 120) for name in "abcde"}
    y = random.random(120) < 0.1 + 0.5 * (table["a"] == "u") + 0.3 * (table["b"] == "v")

    def search(**options):
        found = standout.find_subgroups(
            table, y, **TEXTBOOK | {"quality": "wracc", "nominal": "values"} | options
        )
        return [(each.description, each.mask(table)) for each in found]

    return search, y


def names(entries):
    return [name for name, _ in entries]


def undominated(entries, y):
    def dominates(one, other):
        if not (other[1] & ~y).any() and one[0].count(" and ") > other[0].count(" and "):
            return False
        return one is not other and not (other[1] & ~one[1] & y).any() and not (one[1] & ~other[1] & ~y).any()

    return [entry for entry in entries if not any(dominates(other, entry) for other in entries)]


def test_relevancy_after_and_during_the_search(case):
    search, y = case
    assert names(search(k=40, filters="relevancy")) == names(undominated(search(k=40), y))
    assert names(search(k=15, filters="relfilter")) == names(undominated(search(k=300), y))[:15]
    assert names(search(k=40, filters="relevancy", direction="low")) == names(
        undominated(search(k=40, direction="low"), ~y)
    )


def test_filters_chain_in_the_order_given(case):
    search, y = case
    improving = search(k=40, filters="min-improve-set", filter_threshold=0.01)
    assert names(search(k=40, filters=["min-improve-set", "relevancy"], filter_threshold=0.01)) == names(
        undominated(improving, y)
    )


def test_weighted_covering_discounts_covered_positives(case):
    search, y = case
    left, times, chosen = search(k=int(8 * np.log(8))), np.zeros(len(y)), []
    for _ in range(8):
        weights = 1 / (1 + times * y)
        chosen.append(
            left.pop(
                np.argmax([weights[rows] @ (y[rows] - np.average(y, weights=weights)) for _, rows in left])
            )
        )
        times += chosen[-1][1]
    assert names(search(k=8, filters="weighted-covering")) == names(chosen) != names(search(k=8))


def test_the_roc_hull_keeps_its_corners(case):
    search, y = case
    entries = search(k=1000)
    points = [(0, 0), (1, 1), (1, 0), *((rows[~y].mean(), rows[y].mean()) for _, rows in entries)]
    corners = {points[i] for i in spatial.ConvexHull(points).vertices} - set(points[:3])
    assert {(rows[~y].mean(), rows[y].mean()) for _, rows in search(k=50, filters="roc-hull")} == corners


def test_a_pattern_team_has_nearly_the_highest_joint_entropy(case):
    search, _ = case

    def entropy(team):
        return stats.entropy(np.unique([rows for _, rows in team], axis=1, return_counts=True)[1])

    team = search(k=3, depth=1, filters="pattern-team")
    assert len(team) == 3
    assert entropy(team) >= 0.97 * max(map(entropy, itertools.combinations(search(k=1000, depth=1), 3)))
