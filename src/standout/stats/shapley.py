"""Each condition's part in a subgroup's difference from the population: its Shapley value."""

import math
from collections.abc import Sequence
from functools import cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Item = TypeVar("Item")

MOST_CONDITIONS = 10


def subsets_of(items: Sequence[Item]) -> list[tuple[Item, ...]]:
    """All subsets, numbered by their bits; or only the whole, of more than `MOST_CONDITIONS` items."""
    if len(items) > MOST_CONDITIONS:
        return [tuple(items)]
    subsets: list[tuple[Item, ...]] = [()]
    for item in items:
        subsets += [(*subset, item) for subset in subsets]
    return subsets


@cache
def shapley(subsets: int) -> NDArray[np.float64]:
    """[condition, subset]: turns the subsets' gains, numbered by their bits, into Shapley values."""
    count = subsets.bit_length() - 1
    weights = np.zeros((count, subsets))
    for subset in range(subsets):
        for condition in range(count):
            present = subset >> condition & 1
            ways = count * math.comb(count - 1, subset.bit_count() - present)
            weights[condition, subset] = (2 * present - 1) / ways
    return weights
