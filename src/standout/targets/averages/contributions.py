"""Each condition's part in a subgroup's difference from the population: its Shapley value."""

import math
from collections.abc import Sequence
from functools import cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from standout.patterns.conditions import Condition
from standout.search.choices import Path
from standout.targets.averages.average import Mean

Item = TypeVar("Item")

MOST_CONDITIONS = 10


def measure(
    mean: Mean, descriptions: Sequence[Sequence[Condition]]
) -> list[tuple[int, float, tuple[float, ...]]]:
    """Each description's size, its mean of the loaded target, and its contributions in the user's units."""
    figures = []
    for size, levels in subset_levels(mean, descriptions):
        parts = np.ldexp(shapley(len(levels)) @ (levels - mean.level), mean.power)
        figures.append((size, float(levels[-1]), tuple(parts.tolist())))
    return figures


def subsets_of(items: Sequence[Item]) -> list[tuple[Item, ...]]:
    """All subsets, numbered by their bits; or only the whole, of more than `MOST_CONDITIONS` items."""
    if len(items) > MOST_CONDITIONS:
        return [tuple(items)]
    subsets: list[tuple[Item, ...]] = [()]
    for item in items:
        subsets += [(*subset, item) for subset in subsets]
    return subsets


def subset_levels(
    mean: Mean, descriptions: Sequence[Sequence[Condition]]
) -> list[tuple[int, NDArray[np.float64]]]:
    """Each description's size, and the loaded target's mean for each of the `subsets_of` it."""
    if not descriptions:
        return []
    positions: dict[Condition, int] = {}
    places: dict[Path, int] = {(): 0}
    wanted = []
    for description in descriptions:
        own = [positions.setdefault(condition, len(positions)) for condition in description]
        wanted.append([places.setdefault(subset, len(places)) for subset in subsets_of(own)])
    sizes, sums = mean.sums(list(positions), list(places)[1:])
    levels = np.append(mean.level, sums / np.maximum(sizes, 1))
    return [(int(sizes[own[-1] - 1]), levels[own]) for own in wanted]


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
