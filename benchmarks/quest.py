"""Synthetic baskets by the method of Agrawal and Srikant (1994), with the patterns that made them."""

from itertools import combinations

import numpy as np


def generate(
    seed: int, n_baskets: int = 20_000, n_items: int = 1000, n_patterns: int = 2000, pattern_size: int = 2
) -> tuple[list[list[int]], list[list[int]]]:
    """Baskets of about ten items, each filled with patterns that have lost some of their items."""
    random = np.random.default_rng(seed)
    popularity = random.dirichlet(np.ones(n_items))
    patterns: list[list[int]] = [[]]
    for size in 1 + random.poisson(pattern_size - 1, n_patterns):
        n_shared = min(round(size * random.exponential(0.5)), size, len(patterns[-1]))
        pattern = set(random.permutation(patterns[-1])[:n_shared].tolist())
        while len(pattern) < size:
            pattern.add(int(random.choice(n_items, p=popularity)))
        patterns.append(sorted(pattern))
    patterns = patterns[1:]
    corruption = random.normal(0.5, 0.1**0.5, n_patterns).clip(0, 1)
    drawn = random.choice(n_patterns, 40 * n_baskets, p=random.dirichlet(np.ones(n_patterns)))
    drawn = drawn[corruption[drawn] < 1]
    picks = zip(drawn.tolist(), (random.geometric(1 - corruption[drawn]) - 1).tolist(), strict=True)
    baskets = []
    for size in 1 + random.poisson(9, n_baskets):
        basket: set[int] = set()
        while len(basket) < size:
            number, n_lost = next(picks)
            items = patterns[number]
            if n_lost >= len(items):
                continue
            items = random.permutation(items)[n_lost:].tolist() if n_lost else items
            if basket and len(basket) + len(items) > size and random.random() < 0.5:
                break
            basket.update(items)
        baskets.append(sorted(basket))
    return baskets, patterns


def true_itemsets(patterns: list[list[int]] | list[list[str]]) -> set[tuple[int | str, ...]]:
    """Every part of a pattern with 2 to 5 items."""
    return {part for each in patterns for size in range(2, 6) for part in combinations(sorted(each), size)}
