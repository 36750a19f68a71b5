"""Chances of being drawn that keep what an even sample would lose: rare classes and extreme values.

A row says more about where a target stands out the further it lies from the target's mean. Each function
takes all the rows' values and weights, condensed, and the number of rows wanted.
"""

from collections.abc import Sequence

import numpy as np

from standout.execution.arrays import Floats
from standout.patterns.conditions import Condition, Conditions, Range
from standout.table.column import Column

Chances = dict[Conditions, float]

# In mean absolute deviations. Of a normal distribution, one row in 60 lies further out.
_ORDINARY = 3
_MOST_STEPS = 24


def class_chances(column: Column, weights: Floats, classes: Sequence[Condition], wanted: float) -> Chances:
    """Each class gets at least half of an equal share of the sample, or else all its rows are drawn.

    That multiplies the odds of a class by the same factor in every group, so groups keep their order.
    """
    least, rate = wanted / (2 * max(len(classes), 2)), wanted / float(weights.sum())
    sizes = {each: float(weights @ each.mask(column)) for each in classes}
    rare = {each: min(least / size, 1.0) for each, size in sizes.items() if 0 < size * rate < least}
    drawn, whole = sum(sizes[each] * rare[each] for each in rare), sum(sizes[each] for each in rare)
    rate = (wanted - drawn) / (float(weights.sum()) - whole)
    return {(each,): chance for each, chance in rare.items()} | {(): rate}


def value_chances(column: Column, weights: Floats, wanted: float) -> Chances:
    """Beyond the ordinary distance from the mean, the chance doubles each time that the distance does."""
    mean = float(np.average(column.values, weights=weights))
    distances = np.abs(column.values - mean)
    ordinary = _ORDINARY * float(np.average(distances, weights=weights))
    boosts = 2 ** np.ceil(np.log2(np.maximum(distances / ordinary, 1)))
    rate = wanted / float(weights @ np.minimum(boosts, weights.sum() / wanted))
    chances: Chances = {}
    for boost in 2.0 ** np.arange(_MOST_STEPS):
        if rate * boost >= 1:
            break
        low, high = mean - boost * ordinary, mean + boost * ordinary
        chances[Range(column.name, float(low), float(high), includes_high=True),] = float(rate * boost)
    return chances | {(): min(rate * 2 ** len(chances), 1.0)}
