"""SD-Map in arrays: exact search over conditional tables of summed statistics.

A table split by two columns, with bins for all later ones, holds every description of three conditions
on them, so the last three levels of a search take one pass over the rows for each pair of columns.
Above those levels, and where a table would be too large, the search fixes one condition at a time and
skips those whose bound is too low.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import Protocol, TypeVar

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.execution.kernel import lean_kernel
from standout.rows.partitions import Derived, Partition
from standout.search.children import scan_alike
from standout.search.choices import Path, unpack
from standout.search.counting import NONE, Plan, choice_sums, make_plan
from standout.search.cube import cube, suits_cube
from standout.search.problem import Bounded, Problem
from standout.search.scanning import ChoiceLists, Scratch, scan_tables
from standout.search.space import TIERS, Space, products
from standout.search.spreading import can_spread, spread
from standout.search.top import Top, needed_for

Branch = TypeVar("Branch")

_MAX_TABLE_CELLS = 2_000_000
_BATCH_CELLS = 400_000
_BATCH_ROW_VISITS = 200_000_000
_WORK_FOR_BOUNDS = 2e8
_WORK_FOR_THREADS = 2e6
_WORK_FOR_WORKERS = 2e8
_WORK_OF_A_NODE = 7.5e4
_MANY_CODES = 256
# The edges of the target's tiers, in standard deviations, highest first.
_TIER_EDGES = np.array([4, 2, 1, 0.4, 0, -0.4, -1, -2])


class Sifter(Protocol):
    """Reads the tables in place of the problem's own objective."""

    def scan(self, top: Top, lists: ChoiceLists, scratch: Scratch, plan: Plan, tables: Ints) -> None:
        """As `scan_tables`, with every leaf listed."""

    def bounds(self, parent: Path, choices: Ints) -> Floats:
        """For each of the parent's children, a rank that no refinement of it exceeds."""


def sdmap_work(space: Space, height: int, depth: int) -> float:
    """About how many nanoseconds one thread needs if no bound prunes anything."""
    order = _column_order(space)
    counts, sizes = np.array(space.choice_counts)[order], space.sizes[order]
    passes = float(sum(math.comb(len(order), length) for length in range(1, depth + 1)))
    return _work(counts, sizes, products(counts, depth), height * passes)


@lean_kernel
def _work(counts: Ints, sizes: Ints, above: Floats, row_visits: float) -> float:
    depth, work, covers = above.shape[1] - 1, 0.0, 0.0
    for column in range(len(counts)):
        # Each description on earlier columns reads this column's bins.
        work += counts[column]
        for length in range(depth):
            work += above[column, length] * (8 + 2 * sizes[column])
        # A column's conditions cover a row about this many times over.
        covers += max(1.0, counts[column] / 2.5) if counts[column] > sizes[column] else 1.0
    for length in range(1, depth - 2):
        work += above[-1, length] * _WORK_OF_A_NODE
    return work + row_visits * math.pow(covers / len(counts), max(depth - 3, 0))


def sdmap(problem: Problem) -> Top:
    if suits_cube(problem):
        return cube(problem)
    space, height = problem.space, problem.rows.height
    if (
        can_spread(problem)
        and problem.depth > 1
        and sdmap_work(space, height, problem.depth) > _WORK_FOR_WORKERS
    ):
        return spread(sdmap, problem, problem.new_top()) or problem.new_top()
    return search_tables(problem, problem.new_top())


def search_tables(problem: Problem, top: Top, sifter: Sifter | None = None) -> Top:
    """Add to a list, on this machine's threads."""
    search = _Search(problem, top, sifter)
    search.visit((), _column_order(problem.space), 1.0)
    return search.finish()


def _column_order(space: Space) -> Ints:
    """Fewest conditions first, since a table's last columns are the cheapest to scan.

    Only one column of very many levels can be last. Any others go first, to be fixed a level at a time.
    """
    order = np.array(space.choice_counts).argsort(kind="stable")
    many = space.sizes[order[:-1]] > _MANY_CODES
    if not np.count_nonzero(many):
        return order
    return np.concatenate([order[:-1][many], order[:-1][~many], order[-1:]])


class _Search:
    def __init__(self, problem: Problem, top: Top, sifter: Sifter | None) -> None:
        self.problem, self.space, self.run = problem, problem.space, problem.rows.run
        self.sifter = sifter
        ranking = self.ranking = None if sifter else problem.ranking
        work = sdmap_work(self.space, problem.rows.height, problem.depth)
        self.tops = [top]
        if work > _WORK_FOR_THREADS:
            self.tops += [self.tops[0].fork() for _ in range(self.run.threads - 1)]
        self.tiers = None
        self.is_bounded = problem.depth > 3 or (problem.depth > 1 and work > _WORK_FOR_BOUNDS)
        if ranking and self.is_bounded:
            edges = _TIER_EDGES * ranking.deviation
            extremes = np.array(
                problem.rows.each(
                    _assign_tiers, problem.encoded.codes, problem.objective.statistics.array, edges
                )
            )
            low, high = extremes.min(), extremes.max()
            edges = np.concatenate([[high], edges, [low]]).clip(low, high)
            self.tiers = edges[1:].copy(), edges[:-1].copy()
        axes, last = self.space.axes, _column_order(self.space)[-1]
        # The last column never splits a table, so its ranges are never listed.
        self.splits, _ = self.space.joined(
            [
                axis.listed[:0] if i == last or problem.depth == 1 else axis.choices()
                for i, axis in enumerate(axes)
            ]
        )
        ends = np.array([axis.present if axis.ranges else 0 for axis in axes])
        no_splits = self.splits[:0], np.zeros(len(axes) + 1, np.int64)
        self.lists = ChoiceLists(
            *no_splits,
            *self.space.joined([axis.listed if ranking else axis.choices() for axis in axes]),
            ends,
        )
        self.done = 0.0

    def finish(self) -> Top:
        for other in self.tops[1:]:
            self.tops[0].merge(other)
        return self.tops[0]

    def visit(self, parent: Path, columns: Ints, share: float) -> None:
        """Search all that refines `parent` on `columns`, which is `share` of the whole search."""
        until, levels = self.done + share, min(self.problem.depth - len(parent), len(columns))
        choices, bounds = self._first_level(parent, columns, levels > 1)
        if self.problem.portion:
            self.tops[0].floor[0] = max(self.tops[0].floor[0], self.problem.portion.floor)
        if levels > 1:
            owners = unpack(choices)[0]
            columns = np.append(columns[np.isin(columns, owners)], columns[-1])
            if levels <= 3:
                fixed = self._last_levels(parent, columns, choices, levels, share)
                left = np.isin(owners, fixed)
                choices, bounds = choices[left], bounds[left]
            for place in self._own(parent, np.argsort(-bounds, kind="stable")):
                if self.run.out_of_time() or bounds[place] < self._needed(len(parent) + 2):
                    break
                choice = int(choices[place])
                later = columns[np.flatnonzero(columns == unpack(choice)[0])[0] + 1 :]
                self.visit((*parent, choice), later, max(until - self.done, 0) / len(choices))
        self.done = until

    def _own(self, parent: Path, branches: Iterable[Branch]) -> Iterable[Branch]:
        portion = self.problem.portion
        return islice(branches, portion.first, None, portion.every) if portion and not parent else branches

    def _needed(self, length: int) -> float:
        if self.ranking is None:
            return self.tops[0].lowest()
        return max(needed_for(self.ranking, top, length) for top in self.tops)

    def _first_level(self, parent: Path, columns: Ints, goes_on: bool) -> tuple[Ints, Floats]:
        """Offer the parent's children, and return those that are worth refining with their bounds."""
        space, tiers = self.space, self.tiers if goes_on else None
        plan = make_plan(space, [parent], np.array([[0, NONE, NONE, 0]]), columns)
        counted = plan
        if tiers:
            counted = make_plan(space, [parent], np.array([[0, NONE, len(space.axes), 0]]), columns)
        tables = self.problem.tables(counted)
        tables = tables.reshape(TIERS if tiers else 1, plan.starts[-1], -1)
        self._scan(plan, tables.sum(axis=0), self.lists)
        choices = self.splits[np.isin(unpack(self.splits)[0], columns) & goes_on]
        offsets = np.zeros(len(space.axes), np.int64)
        offsets[columns] = plan.offsets[:-1]
        sums = choice_sums(tables, offsets, choices)
        bounds = np.full(len(choices), np.inf)
        if self.ranking and tiers:
            bounds = self.ranking.bound(sums, *tiers)
        elif self.sifter and self.is_bounded:
            bounds = self.sifter.bounds(parent, choices)
        elif isinstance(self.problem.objective, Bounded):
            bounds = self.problem.objective.highest(sums[0])
        sizes = self.problem.rows.sizes(sums).sum(axis=0)
        whole = self.problem.rows.sizes(tables[:, : plan.offsets[1]]).sum()
        # A child with all its parent's rows only gives longer descriptions of the same subgroups.
        live = (
            (bounds >= self._needed(len(parent) + 2))
            & (sizes > getattr(self.problem.objective, "min_size", 1))
            & (sizes < whole)
        )
        return choices[live], bounds[live]

    def _last_levels(self, parent: Path, columns: Ints, choices: Ints, levels: int, share: float) -> Ints:
        """Search two or three levels by tables. Return the first columns for which those are too large."""
        starts = unpack(choices)[0].searchsorted(np.arange(len(self.space.axes) + 1))
        lists = self.lists._replace(splits=choices, split_starts=starts)
        sizes = self.space.sizes[columns].astype(float)
        later = np.append(sizes[::-1].cumsum()[::-1][1:], 0)
        largest = sizes * later
        if levels == 3:
            largest_later = np.append(np.maximum.accumulate(largest[::-1])[::-1][1:], 0)
            largest = np.maximum(largest, sizes * largest_later)
        fits = largest <= _MAX_TABLE_CELLS
        passes = sum(math.comb(len(columns), length) for length in range(2, levels + 1))
        for jobs in self._batches(parent, columns, np.flatnonzero(fits[:-1]), levels, sizes, later):
            if self.run.out_of_time():
                break
            plan = make_plan(self.space, [parent], jobs, columns)
            self._scan(plan, self.problem.tables(plan), lists)
            self.done += share * (len(columns) - jobs[:, 3]).sum() / passes
        return np.asarray(columns[~fits])

    def _batches(
        self, parent: Path, columns: Ints, firsts: Ints, levels: int, sizes: Floats, later: Floats
    ) -> Iterator[Ints]:
        def jobs() -> Iterator[tuple[list[int], float]]:
            for inner in firsts.tolist():
                yield [0, NONE, names[inner], inner + 1], cells[inner]
            for outer in firsts.tolist() if levels == 3 else ():
                for inner in range(outer + 1, len(names) - 1):
                    yield [0, names[outer], names[inner], inner + 1], sizes[outer] * cells[inner]

        names, cells = columns.tolist(), (sizes * later).tolist()
        batch, load = [], 0.0
        for job, table_cells in self._own(parent, jobs()):
            batch.append(job)
            visits = self.problem.rows.height * (len(names) - job[3])
            load += max(table_cells / _BATCH_CELLS, visits / _BATCH_ROW_VISITS)
            if load >= 1 and len(batch) % len(self.tops) == 0:
                yield np.array(batch)
                batch, load = [], 0.0
        if batch:
            yield np.array(batch)

    def _scan(self, plan: Plan, tables: Ints, lists: ChoiceLists) -> None:
        next_job, line = np.zeros(1, np.int64), tables.shape[1] * int(plan.offsets[-1])
        slab = int((np.diff(plan.starts) // plan.sizes[plan.jobs[:, 1]]).max()) * tables.shape[1]

        firsts = iter(dict.fromkeys(plan.jobs[:, 3].tolist()))

        def scan(top: Top) -> None:
            if self.ranking is None and self.sifter is None:
                splits = {
                    column: lists.splits[slice(*ends)]
                    for column, ends in enumerate(pairwise(lists.split_starts))
                }
                for first in firsts:
                    scan_alike(self.problem, top, plan, first, tables, splits, lists.leaves)
                return
            path, slabs, lines, running = (
                np.zeros(size, np.int64) for size in (self.problem.depth + 1, slab, line, 2 * line + 8)
            )
            scratch = Scratch(path, slabs, lines, running, next_job, self.run.stop)
            if self.sifter:
                self.sifter.scan(top, lists, scratch, plan, tables.reshape(-1))
            elif self.ranking:
                scan_tables(self.ranking, top, lists, scratch, plan, tables.reshape(-1))

        def tick() -> None:
            self.run.report("Searching", min(self.done, 1.0))

        choices = len(lists.splits) + int(lists.range_ends.max())
        small = choices**2 * len(tables) < 1e8 or (len(self.tops) == 1 and choices < 1000)
        self.run.map(scan, self.tops[: 1 if small else len(plan.jobs)], small=small, tick=tick)
        tick()


def _assign_tiers(
    partition: Partition, codes: Derived, statistics: Derived, edges: Floats
) -> tuple[float, float]:
    """Write each row's tier into the last column of codes, and return the lowest and the highest value."""
    values = (
        statistics(partition)[:, 1]
        if partition.weights is None
        else statistics(partition)[:, 1] // partition.weights
    )
    codes(partition)[:, -1] = (-edges).searchsorted(-values.astype(np.float64))
    return float(values.min()), float(values.max())
