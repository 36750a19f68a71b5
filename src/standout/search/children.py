"""Rank the refinements of many descriptions at once in NumPy, for any objective."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.search.choices import unpack
from standout.search.counting import NONE, Plan, choice_sums
from standout.search.problem import Bounded, Problem
from standout.search.top import Top

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

BATCH_SUMS = 1_000_000


class Parents(NamedTuple):
    paths: Ints  # Padded with NONE.
    histograms: Ints  # [parent, bin, statistic]
    whole: Ints  # [parent, statistic]


@dataclass
class Children:
    """Each array is [parent, child]."""

    parents: Ints
    choices: Ints
    sums: Ints
    sizes: Ints
    ranks: Floats

    @classmethod
    def of(cls, problem: Problem, parents: Parents, choices: Ints, sums: Ints, costs: Floats) -> "Children":
        """Rank children from their sums and the cost of their last condition."""
        space, rows, paths = problem.space, problem.rows, parents.paths
        costs = space.path_costs(paths, more=1)[:, None] + costs
        ranks = problem.objective.rank(sums.reshape(costs.size, -1), costs.ravel()).reshape(costs.shape)
        used = np.zeros((len(paths), len(space.axes) + 1), np.bool_)
        used[np.arange(len(paths))[:, None], unpack(paths)[0]] = True
        sizes = rows.sizes(sums)
        ranks[used[:, unpack(choices)[0]] | (sizes == rows.sizes(parents.whole)[:, None])] = -np.inf
        return cls(paths, np.broadcast_to(choices, ranks.shape), sums, sizes, ranks)

    def offer(self, top: Top, wanted: NDArray[np.bool_] | bool = True) -> None:
        flat = np.flatnonzero((self.ranks >= top.lowest()) & (self.sizes <= top.max_size) & wanted)
        # The best go first, and raise the floor for the rest.
        while len(flat):
            scores, some = self.ranks.ravel()[flat], 2 * len(top.ranks)
            now = scores >= (np.partition(scores, -some)[-some] if len(flat) > some else -np.inf)
            at = np.divmod(flat[now], self.ranks.shape[1])
            paths = np.column_stack([self.choices[at], self.parents[at[0]]])
            top.admit(scores[now], self.sums[at], self.sizes[at], paths)
            flat = flat[~now & (scores >= top.lowest())]


def scan_table(
    problem: Problem, top: Top, plan: Plan, job: int, table: Ints, splits: Ints, leaves: Ints
) -> None:
    """Offer every description in one table of a plan, as `scanning` does for a `Ranking`."""
    parent, outer, inner, first = plan.jobs[job]
    columns = plan.columns[first:]
    offsets = np.zeros(len(plan.sizes), np.int64)
    offsets[columns] = plan.offsets[first:-1] - plan.offsets[first]
    leaves = leaves[np.isin(unpack(leaves)[0], columns)]
    costs, bins = problem.space.choice_costs(leaves), plan.offsets[-1] - plan.offsets[first]
    axes = [
        (plan.sizes[column], splits[unpack(splits)[0] == column])
        for column in (outer, inner)
        if column != NONE
    ]
    batch = max(1, BATCH_SUMS // (max(len(leaves), bins) * table.shape[1]))
    for paths, lines in _split(plan.parents[[parent]], table.reshape(1, -1), axes):
        histograms = lines.reshape(len(paths), bins, -1)
        whole = histograms[:, : plan.sizes[columns[0]]].sum(axis=1)
        live = problem.rows.sizes(whole) > 1
        if isinstance(problem.objective, Bounded):
            live &= problem.objective.highest(whole) >= top.lowest()
        for some in np.split(live.nonzero()[0], range(batch, live.sum(), batch)):
            if len(some) and not (axes and problem.rows.run.stop[0]):
                parents = Parents(paths[some], histograms[some], whole[some])
                sums = choice_sums(parents.histograms, offsets, leaves)
                Children.of(problem, parents, leaves, sums, costs).offer(top)


def _split(paths: Ints, tables: Ints, axes: list[tuple[int, Ints]]) -> Iterator[tuple[Ints, Ints]]:
    """Fix a choice on each leading axis of the paths' flat tables, a bounded number at a time."""
    if not axes:
        yield paths, tables
        return
    (codes, choices), *others = axes
    batch = max(1, BATCH_SUMS * codes // tables.size)
    origins = np.zeros(unpack(choices[0])[0] + 1, np.int64)
    for some in np.split(choices, range(batch, len(choices), batch)):
        parts = choice_sums(tables.reshape(len(paths), codes, -1), origins, some)
        longer = np.column_stack([np.tile(some, len(paths)), paths.repeat(len(some), axis=0)])
        yield from _split(longer, parts.reshape(len(longer), -1), others)
