"""Copied baskets are no evidence, and baskets that repeat by nature are."""

import numpy as np
import pytest
from basket_samples import by_key, planted

from standout import find_itemsets, find_rules


def noise(random, n=2000, n_items=1500):
    popularity = random.dirichlet(np.ones(n_items))
    items, ends = random.choice(n_items, 8 * n, p=popularity).tolist(), (1 + random.poisson(4, n)).cumsum()
    return [items[start:end] for start, end in zip([0, *ends], ends, strict=False)]


COPIES = {
    "twice": lambda random, n: np.full(n, 2),
    "five times": lambda random, n: np.full(n, 5),
    "all but one twice": lambda random, n: np.append(1, np.full(n - 1, 2)),
    "a fifth twice": lambda random, n: 1 + (random.random(n) < 0.2),
    "half twice": lambda random, n: 1 + (random.random(n) < 0.5),
    "one to three times": lambda random, n: random.integers(1, 4, n),
    "a random number of times": lambda random, n: random.geometric(0.6, n),
}


@pytest.mark.parametrize("how", COPIES)
def test_copies_of_noise_give_no_itemsets(how):
    n_false = n_if_independent = 0
    for seed in range(10):
        random = np.random.default_rng(seed)
        baskets = noise(random)
        baskets = [
            baskets[at] for at in random.permutation(np.repeat(range(2000), COPIES[how](random, 2000)))
        ]
        found = find_itemsets(baskets)
        assert "look like copies" in found.notes[0]
        n_false += len(found) > 0
        n_if_independent += len(find_itemsets(baskets, groups=False)) > 0
    assert n_false <= 1 < n_if_independent


@pytest.mark.parametrize(("find", "side"), [(find_itemsets, None), (find_rules, None), (find_rules, "rhs")])
def test_a_log_twice_gives_the_same_findings_with_the_counts_of_all_baskets(find, side):
    baskets = planted(1)
    options = {side: find(baskets).to_polars()["rhs"][0]} if side else {}
    once, twice = find(baskets, **options), find(baskets * 2, **options)
    assert by_key(twice, "count") == {key: 2 * count for key, count in by_key(once, "count").items()} != {}
    assert by_key(twice, "precision") == pytest.approx(by_key(once, "precision"))
    assert by_key(twice, "lift") == pytest.approx(by_key(once, "lift"))
    assert (twice.transactions, twice.notes[0][:27]) == (600, "300 of the 600 baskets look")


def bundles(random, times):
    return [bundle for bundle in random.integers(0, 500, (40, 4)).tolist() for _ in range(times())]


NATURAL = {
    "few items": lambda random: noise(random, n_items=8),
    "attributes": lambda random: (random.integers(0, 4, (3000, 6)) + 4 * np.arange(6)).tolist(),
    "a menu": lambda random: [
        menu[at] for menu in [noise(random, 200)] for at in random.integers(0, 200, 3000)
    ],
    "bundles": lambda random: noise(random) + bundles(random, lambda: random.integers(3, 30)),
    "even bundles": lambda random: noise(random) + bundles(random, lambda: 10),
    "an example by hand": lambda random: [["a", "b"], ["c", "d"], ["a", "e"]] * 50,
}


@pytest.mark.parametrize("kind", NATURAL)
def test_baskets_that_repeat_by_nature_lose_nothing(kind):
    for seed in range(5):
        baskets = NATURAL[kind](np.random.default_rng(seed))
        found, independent = find_itemsets(baskets), find_itemsets(baskets, groups=False)
        assert found.notes == independent.notes
        assert found.to_polars().equals(independent.to_polars())
