"""Beam search: refine only the best few descriptions of each length."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from standout.search.choices import Path, refund, unpack
from standout.search.counting import NONE, choice_sums, count_tables, histogram_plan
from standout.search.problem import Problem
from standout.search.top import Top

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

_BATCH_CANDIDATES = 500_000
_SWAP_ROUNDS = 3
_SWAPPED_HITS = 2


def beam(problem: Problem, width: int) -> Top:
    search = _Beam(problem, width)
    run = problem.rows.run
    parents: list[Path] = [()]
    for length in range(problem.depth):
        parents = search.refine(parents)
        if run.out_of_time():
            return search.top
        run.report("Searching", (length + 1) / (problem.depth + 1))
    # The condition that looked best alone is often not the best beside the others, so try swapping each.
    for _ in range(_SWAP_ROUNDS):
        best = [hit.path for hit in search.top.hits()[:_SWAPPED_HITS]]
        shorter = [part for path in best for part in combinations(path, len(path) - 1)]
        search.refine([path for path in best if len(path) < problem.depth] + shorter)
    return search.top


class _Beam:
    def __init__(self, problem: Problem, width: int) -> None:
        self.problem, self.width, self.top = problem, width, problem.new_top()
        self.choices, self.families = problem.space.families
        self.columns = unpack(self.choices)[0]
        self.costs = problem.space.choice_costs(self.choices)
        self.refined: set[Path] = set()

    def refine(self, parents: Sequence[Path]) -> list[Path]:
        """Offer every refinement of the parents by one condition, and return the most promising."""
        problem = self.problem
        parents = [path for path in dict.fromkeys(parents) if path not in self.refined]
        self.refined.update(parents)
        frontier = Top.empty(self.width, problem.depth, self.top.costs, problem.rows.size)
        batch = max(1, _BATCH_CANDIDATES // len(self.choices))
        for start in range(0, len(parents), batch):
            if parents != [()] and problem.rows.run.out_of_time():
                break
            self._refine(parents[start : start + batch], frontier)
        return [hit.path for hit in frontier.hits()]

    def _refine(self, parents: Sequence[Path], frontier: Top) -> None:
        problem, space = self.problem, self.problem.space
        plan = histogram_plan(space, parents)
        histograms = problem.rows.total(count_tables, plan).reshape(len(parents), space.offsets[-1], -1)
        sums = choice_sums(histograms, space.offsets, self.choices)
        paid = np.where(plan.parents == NONE, 0, space.choice_costs(plan.parents)).sum(axis=1)
        paid -= [refund(len(path) + 1) for path in parents]
        costs = np.add.outer(paid, self.costs)
        ranks = problem.objective.rank(sums.reshape(costs.size, -1), costs.ravel()).reshape(costs.shape)

        sizes = problem.rows.sizes(sums)
        used = np.zeros((len(parents), len(space.axes) + 1), np.bool_)
        used[np.arange(len(parents))[:, None], unpack(plan.parents)[0]] = True
        parent_sizes = problem.rows.sizes(histograms[:, : space.sizes[0]].sum(axis=1))
        ranks[used[:, self.columns] | (sizes == parent_sizes[:, None])] = -np.inf

        def offer(top: Top, wanted: NDArray[np.bool_]) -> None:
            flat, k = np.flatnonzero(wanted & (ranks > -np.inf)), len(top.ranks)
            # The best go first, and raise the floor for the rest.
            while len(flat):
                scores = ranks.ravel()[flat]
                now = scores >= (np.partition(scores, -2 * k)[-2 * k] if len(flat) > 2 * k else -np.inf)
                parent, choice = np.divmod(flat[now], len(self.choices))
                paths = np.column_stack([self.choices[choice], plan.parents[parent]])
                top.admit(scores[now], sums[parent, choice], sizes[parent, choice], paths)
                flat = flat[~now & (scores >= top.floor[0] - 1e-8 * abs(top.floor[0]))]

        offer(
            self.top,
            (ranks >= self.top.floor[0] - 1e-8 * abs(self.top.floor[0])) & (sizes <= self.top.max_size),
        )
        if len(parents[0]) + 1 < problem.depth:
            best = np.maximum.reduceat(ranks, self.families[:-1], axis=1)
            offer(frontier, ranks == best.repeat(np.diff(self.families), axis=1))
