"""The best set of a column's values inside each parent.

For a convex quality it is among the levels with the highest means, so sorting the levels leaves only
one set of each size to try.
"""

import math

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.search.children import Children, Parents
from standout.search.choices import NOT, pack
from standout.search.problem import Objective, Ordering, Problem

MOST_NAMED = 4


def best_sets(problem: Problem, parents: Parents, column: int) -> Children:
    """Each parent's best set of the column's highest levels, and its best set of the lowest."""
    space, objective = problem.space, problem.objective
    axis = space.axes[column]
    levels = parents.histograms[:, space.offsets[column] + axis.set_codes]
    sizes, count = problem.rows.sizes(levels), len(axis.set_codes)
    means = level_order(objective, levels)
    # A list for people to read is priced, and there a set must be short.
    lengths = np.arange(2, (min(count, MOST_NAMED) if problem.priced else count) + 1)
    costs = np.array([space.set_cost(column, length) for length in lengths.tolist()])
    anything = np.full(len(lengths), pack(column, NOT, 0, 0))
    every, sides = np.arange(len(levels)), []
    for sign in (1, -1):
        order = np.where(sizes > 0, -sign * means, math.inf).argsort(axis=1, kind="stable")
        sums = np.ascontiguousarray(levels[every[:, None], order].cumsum(axis=1)[:, 1 : len(lengths) + 1])
        children = Children.of(problem, parents, anything, sums, costs)
        # A set names no level that the parent lacks.
        children.ranks[lengths > (sizes > 0).sum(axis=1, keepdims=True)] = -np.inf
        best = children.ranks.argmax(axis=1)
        choices = [
            space.set_choice(column, axis.set_codes[own[: length + 2]])
            for own, length in zip(order, best.tolist(), strict=True)
        ]
        sides.append((choices, sums[every, best], children.sizes[every, best], children.ranks[every, best]))
    return Children(parents.paths, *(np.stack(pair, axis=1) for pair in zip(*sides, strict=True)))


def leading_sets(objective: Objective, levels: Ints) -> list[Ints]:
    """From [level, statistic]: the places of the few highest levels and of the few lowest, for each count."""
    occupied = np.flatnonzero(objective.statistics.rows.sizes(levels))
    order = occupied[level_order(objective, levels[occupied]).argsort(kind="stable")]
    counts = range(1, min(len(order), MOST_NAMED) + 1)
    return [np.sort(side[:count]) for side in (order[::-1], order) for count in counts]


def level_order(objective: Objective, levels: Ints) -> Floats:
    """What to sort levels by, so that those which belong in one set are neighbours."""
    sizes = objective.statistics.rows.sizes(levels)
    if isinstance(objective, Ordering):
        return objective.order(levels.reshape(sizes.size, -1)).reshape(sizes.shape)
    return np.asarray(levels[..., 1] / np.maximum(sizes, 1))
