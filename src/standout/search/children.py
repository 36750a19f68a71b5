"""Rank the refinements of many descriptions at once in NumPy, for any objective."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.search.choices import column_of, unpack
from standout.search.counting import NONE, Plan, choice_sums
from standout.search.problem import Bounded, Problem
from standout.search.top import Top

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
        ranks[used[:, column_of(choices)] | (sizes == rows.sizes(parents.whole)[:, None])] = -np.inf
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


def scan_alike(
    problem: Problem, top: Top, plan: Plan, first: int, tables: Ints, splits: dict[int, Ints], leaves: Ints
) -> None:
    """Offer every description in those of a plan's tables whose bins start at column `first`.

    `scanning` does the same for a `Ranking`. Here many tables are ranked at once, as NumPy calls are dear.
    """
    columns = plan.columns[first:]
    offsets = np.full(len(plan.sizes), NONE)
    offsets[columns] = plan.offsets[first:-1] - plan.offsets[first]
    leaves = leaves[offsets[unpack(leaves)[0]] != NONE]
    costs, bins = problem.space.choice_costs(leaves), plan.offsets[-1] - plan.offsets[first]
    batch = max(1, BATCH_SUMS // (max(len(leaves), bins) * tables.shape[1]))
    jobs = np.flatnonzero(plan.jobs[:, 3] == first)
    for paths, lines in _joined(_lines(plan, jobs, tables, splits), batch):
        histograms = lines.reshape(len(paths), bins, -1)
        whole = histograms[:, : plan.sizes[columns[0]]].sum(axis=1)
        is_live = problem.rows.sizes(whole) > getattr(problem.objective, "min_size", 1)
        if isinstance(problem.objective, Bounded):
            is_live &= problem.objective.highest(whole) >= top.lowest()
        live = is_live.nonzero()[0]
        for start in range(0, len(live), batch):
            if problem.rows.run.stop[0] and (paths[0] != NONE).sum() > (plan.parents[0] != NONE).sum():
                return
            some = live[start : start + batch]
            parents = Parents(paths[some], histograms[some], whole[some])
            sums = choice_sums(parents.histograms, offsets, leaves)
            Children.of(problem, parents, leaves, sums, costs).offer(top)


def _lines(plan: Plan, jobs: Ints, tables: Ints, splits: dict[int, Ints]) -> Iterator[tuple[Ints, Ints]]:
    """The paths that the jobs' tables are split into, all padded to one length, and their histograms."""
    for job, (parent, *columns, _) in zip(jobs.tolist(), plan.jobs[jobs].tolist(), strict=True):
        axes = [(plan.sizes.item(column), splits[column]) for column in columns if column != NONE]
        path = np.array([plan.parents[parent].tolist() + [NONE] * (2 - len(axes))])
        yield from _split(path, tables[plan.starts[job] : plan.starts[job + 1]].reshape(1, -1), axes)


def _joined(pieces: Iterator[tuple[Ints, Ints]], least: int) -> Iterator[tuple[Ints, Ints]]:
    held, count = [], 0
    for piece in chain(pieces, [None]):
        if piece:
            held.append(piece)
            count += len(piece[0])
        if held and (count >= least or not piece):
            yield np.concatenate([paths for paths, _ in held]), np.concatenate([lines for _, lines in held])
            held, count = [], 0


def _split(paths: Ints, tables: Ints, axes: list[tuple[int, Ints]]) -> Iterator[tuple[Ints, Ints]]:
    """Fix a choice on each leading axis of the paths' flat tables, a bounded number at a time."""
    if not axes:
        yield paths, tables
        return
    (codes, choices), *others = axes
    batch = max(1, BATCH_SUMS * codes // tables.size)
    origins = np.zeros(unpack(choices.item(0))[0] + 1, np.int64) if len(choices) else choices
    for start in range(0, len(choices), batch):
        some = choices[start : start + batch]
        parts = choice_sums(tables.reshape(len(paths), codes, -1), origins, some)
        longer = np.empty((len(paths), len(some), paths.shape[1] + 1), np.int64)
        longer[..., 0], longer[..., 1:] = some, paths[:, None]
        longer = longer.reshape(len(paths) * len(some), -1)
        yield from _split(longer, parts.reshape(len(longer), -1), others)
