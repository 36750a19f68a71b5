"""Exact search in one table that is split by every column, for a few columns of few values.

One pass over the rows fills the cube, and every description at any depth is a sum of its cells. That spares
`sdmap` its many small tables, each of which costs a NumPy objective a call.
"""

import math

import numpy as np

from standout.execution.arrays import Ints
from standout.execution.kernel import lean_kernel
from standout.rows.partitions import Derived, Partition, only_reads
from standout.search.children import Children
from standout.search.choices import NOT, REFUNDS, hole, pack, unpacked
from standout.search.counting import NONE, Codes
from standout.search.problem import Problem
from standout.search.top import Top

_MOST_SUMS = 6_000_000
_CELLS_FOR_A_ROW = 4


def suits_cube(problem: Problem) -> bool:
    """Past three conditions any cube that fits is quicker. Up to there it must not be mostly empty."""
    axes, width = problem.space.axes, len(problem.objective.statistics.whole)
    sums = width * math.prod(max(axis.size, axis.choice_count + 1) for axis in axes)
    is_dense = math.prod(axis.size for axis in axes) <= _CELLS_FOR_A_ROW * problem.rows.height
    return (
        problem.ranking is None
        and sums <= _MOST_SUMS
        and (problem.depth > 3 or (problem.depth > 1 and is_dense))
    )


def cube(problem: Problem) -> Top:
    """Take the columns in turn. Each description so far passes over the column, or gains a choice on it."""
    space, top, statistics = problem.space, problem.new_top(), problem.objective.statistics
    order = np.argsort(space.choice_counts, kind="stable").tolist()
    sizes, width = space.sizes[order].tolist(), len(statistics.whole)
    tables = problem.rows.total(_fill, problem.encoded.codes, statistics.array, order, sizes)
    # For each description: the one that it refines, and its last choice. The first is the empty one.
    parents, last, lengths, costs = (np.array([each]) for each in (0, NONE, 0, 0.0))
    for column, size in zip(order, sizes, strict=True):
        own, live = space.axes[column].choices(), np.flatnonzero(lengths < problem.depth)
        tables = _refined(tables.reshape(size, -1, len(lengths), width), own, live)
        choices, refined = own | pack(column, 0, 0, 0), live[None].repeat(len(own), 0).ravel()
        dearer = (space.choice_costs(choices)[:, None] + costs[live]).ravel()
        added = refined, choices.repeat(len(live)), lengths[refined] + 1, dearer
        parents, last, lengths, costs = map(
            np.concatenate, zip((parents, last, lengths, costs), added, strict=True)
        )
    sums, counts = tables[0], problem.rows.sizes(tables[0])
    # A description with all its parent's rows is only a longer name for them.
    found = np.flatnonzero((counts < counts[parents]) & (counts > 0))
    ranks = problem.objective.rank(sums.take(found, axis=0), costs[found] - REFUNDS[lengths[found]])
    found, ranks = found[ranks >= top.lowest()], ranks[ranks >= top.lowest()]
    ancestors = [found]
    for _ in range(problem.depth):
        ancestors.append(parents[ancestors[-1]])
    paths, alone = last[np.array(ancestors).T], found[:, None]
    Children(paths[:, 1:], paths[:, :1], sums[alone], counts[alone], ranks[:, None]).offer(top)
    return top


def _refined(tables: Ints, choices: Ints, live: Ints) -> Ints:
    """From [code, later cell, description, sum] to the same without the codes, and the `live` ones split."""
    _, cells, count, width = tables.shape
    refined = np.zeros((cells, count + len(choices) * len(live), width), np.int64)
    _split(tables.reshape(len(tables), cells, -1), choices, live * width, width, refined.reshape(cells, -1))
    return refined


@lean_kernel
def _split(tables: Ints, choices: Ints, starts: Ints, width: int, refined: Ints) -> None:
    """Here each cell's descriptions lie end to end, and the live ones begin at `starts`."""
    for cell in range(len(refined)):
        whole = refined[cell]
        for code in range(len(tables)):
            own = tables[code, cell]
            for i in range(len(own)):
                whole[i] += own[i]
        for place in range(len(choices)):
            _, form, low, high = unpacked(choices[place])
            gap, resume = hole(low, high) if form == NOT else (0, low)
            part = whole[tables.shape[2] + place * len(starts) * width :]
            for code in range(0 if gap else resume, high):
                own = tables[code, cell]
                for i in range(len(starts) if code < gap or code >= resume else 0):
                    for term in range(width):
                        part[np.uint64(i * width + term)] += own[np.uint64(starts[i] + term)]


@only_reads
def _fill(
    partition: Partition, encoded: Derived, statistics: Derived, order: list[int], sizes: list[int]
) -> Ints:
    codes, terms = encoded(partition), statistics(partition)
    sums = np.zeros((math.prod(sizes), terms.shape[1]), np.int64)
    _add(codes, np.array(order), np.array(sizes), terms, sums)
    return sums


@lean_kernel
def _add(codes: Codes, order: Ints, sizes: Ints, terms: Ints, sums: Ints) -> None:
    for row in range(len(codes)):
        cell = 0
        for place in range(len(order)):
            cell = cell * sizes[place] + int(codes[row, order[place]])
        for term in range(terms.shape[1]):
            sums[cell, term] += terms[row, term]
