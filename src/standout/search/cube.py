"""Exact search in one table that is split by every column, for a few columns of few values.

One pass over the rows fills the cube, and every description at any depth is a sum of its cells. That spares
`sdmap` its many small tables, each of which costs a NumPy objective a call.
"""

import math

import numpy as np

from standout.execution.arrays import Ints
from standout.execution.kernel import lean_kernel
from standout.rows.partitions import Derived, Partition, only_reads
from standout.search.children import Children, Parents
from standout.search.choices import EQUAL, pack, unpack
from standout.search.counting import NONE, Codes, choice_sums
from standout.search.problem import Problem
from standout.search.top import Top

_MOST_SUMS = 6_000_000
_CELLS_FOR_A_ROW = 4
_ORIGIN = np.zeros(1, np.int64)


def suits_cube(problem: Problem) -> bool:
    """Past three conditions any cube that fits is quicker. Up to there it must not be mostly empty."""
    axes = problem.space.axes
    sums = math.prod(max(axis.size, axis.choice_count) for axis in axes) * len(
        problem.objective.statistics.whole
    )
    is_dense = math.prod(axis.size for axis in axes) <= _CELLS_FOR_A_ROW * problem.rows.height
    return (
        problem.ranking is None
        and sums <= _MOST_SUMS
        and (problem.depth > 3 or (problem.depth > 1 and is_dense))
    )


def cube(problem: Problem) -> Top:
    space, top = problem.space, problem.new_top()
    order = np.argsort(space.choice_counts, kind="stable").tolist()
    sizes = space.sizes[order].tolist()

    def visit(paths: Ints, tables: Ints, first: int) -> None:
        """Refine each path on the columns from order[first] on. Its table is split by just those."""
        width = tables.shape[-1]
        for place in range(first, len(order)):
            tables = tables.reshape(len(paths), sizes[place], -1, width)
            own = space.axes[order[place]].choices()
            choices, histograms = own | pack(order[place], 0, 0, 0), np.einsum("pcls->pcs", tables)
            parents = Parents(paths, histograms, np.einsum("pcs->ps", histograms))
            sums = choice_sums(histograms, _ORIGIN, own)
            children = Children.of(problem, parents, choices, sums, space.choice_costs(choices))
            children.offer(top)
            if place + 1 == len(order) or problem.rows.run.out_of_time():
                return
            if paths.shape[1] < problem.depth:
                parent, child = np.nonzero(children.sizes > getattr(problem.objective, "min_size", 1))
                parts = _parts(tables.reshape(len(paths), sizes[place], -1), own, parent, child)
                if len(parent):
                    longer = np.column_stack([choices[child], paths[parent]])
                    visit(longer, parts.reshape(len(parent), -1, width), place + 1)
            tables = np.einsum("pcls->pls", tables)

    whole = problem.rows.total(_fill, problem.encoded.codes, problem.objective.statistics.array, order, sizes)
    visit(np.array([[NONE]]), whole[None], 0)
    return top


def _parts(tables: Ints, choices: Ints, parent: Ints, child: Ints) -> Ints:
    """What some choices cover of some tables [table, code, sums]. Most often each is one code."""
    _, form, low, _ = unpack(choices)
    if (form == EQUAL).all():
        return np.asarray(tables[parent, low[child]])
    return np.asarray(choice_sums(tables, _ORIGIN, choices)[parent, child])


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
