"""Beam search: refine only the best few descriptions of each length."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np

from standout.execution.arrays import Ints
from standout.search.children import BATCH_SUMS, Children, Parents
from standout.search.choices import Path, is_set
from standout.search.counting import block_sums, histogram_plan, padded
from standout.search.problem import Problem
from standout.search.sets import best_sets
from standout.search.top import Top

_SWAP_ROUNDS = 3
_SWAPPED_HITS = 2


def beam(problem: Problem, width: int, top: Top | None = None, seeds: Sequence[Path] = ()) -> Top:
    """The best that a beam finds, added to `top` if that is given. It starts from any `seeds`."""
    search = _Beam(problem, width, top or problem.new_top())
    run = problem.rows.run
    parents = list(seeds) or [()]
    for length in range(len(parents[0]), problem.depth):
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
    def __init__(self, problem: Problem, width: int, top: Top) -> None:
        self.problem, self.width, self.top = problem, width, top
        self.blocks = problem.space.family_blocks
        self.costs = [problem.space.choice_costs(choices) for choices, _ in self.blocks]
        self.refined: set[Path] = set()

    def refine(self, parents: Sequence[Path]) -> list[Path]:
        """Offer every refinement of the parents by one condition, and return the most promising."""
        problem = self.problem
        parents = [path for path in dict.fromkeys(parents) if path not in self.refined]
        self.refined.update(parents)
        frontier = Top.empty(self.width, problem.depth, self.top.costs, problem.rows.size)
        batch = max(1, BATCH_SUMS // 2 // len(problem.space.families[0]))
        for start in range(0, len(parents), batch):
            if parents != [()] and problem.rows.run.out_of_time():
                break
            self._refine(parents[start : start + batch], frontier)
        return [hit.path for hit in frontier.hits()]

    def _refine(self, paths: Sequence[Path], frontier: Top) -> None:
        problem, space = self.problem, self.problem.space
        histograms = self._histograms(paths)
        parents = Parents(padded(paths), histograms, histograms[:, : space.sizes[0]].sum(axis=1))
        goes_on = len(paths[0]) + 1 < problem.depth
        for (choices, starts), costs in zip(self.blocks, self.costs, strict=True):
            sums = block_sums(histograms, space.offsets, choices)
            children = Children.of(problem, parents, choices, sums, costs)
            children.offer(self.top)
            if goes_on:
                best = np.maximum.reduceat(children.ranks, starts[:-1], axis=1)
                children.offer(frontier, children.ranks == best.repeat(np.diff(starts), axis=1))
        for column in space.set_columns:
            sets = best_sets(problem, parents, column)
            for top in (self.top, frontier)[: 1 + goes_on]:
                sets.offer(top)

    def _histograms(self, paths: Sequence[Path]) -> Ints:
        problem, space = self.problem, self.problem.space
        if not any(is_set(choice) for path in paths for choice in path):
            return problem.tables(histogram_plan(space, paths)).reshape(len(paths), space.offsets[-1], -1)
        # The kernels know no sets, so these parents are picked out by their conditions.
        histogram = partial(problem.encoded.histogram, problem.objective.statistics)
        return np.array([histogram(list(map(space.condition, path))) for path in paths])
