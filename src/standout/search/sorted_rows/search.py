"""Run the search over sorted rows, by bitsets or by tables, for each side that is wanted."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from standout.execution.arrays import Floats, Ints, Words, dot
from standout.execution.vectors import aligned_words
from standout.rows.partitions import Rows, RowValues
from standout.rows.scope import own_part
from standout.search.axis import MAX_RANGES
from standout.search.branches import GAVE_UP
from standout.search.bsd import MAX_BYTES, depths_for
from standout.search.choices import Path
from standout.search.counting import Plan
from standout.search.problem import KernelObjective, Objective, Problem
from standout.search.scanning import ChoiceLists, Scratch
from standout.search.sdmap import search_tables
from standout.search.sorted_rows.bounds import bound_children
from standout.search.sorted_rows.descent import descend, new_trail
from standout.search.sorted_rows.layout import SortedRows, sort_rows
from standout.search.sorted_rows.scores import GENERALISING, MEDIAN, STUDENT, RowQuality
from standout.search.sorted_rows.sieve import Sieve, sift_tables, table_terms
from standout.search.space import Space
from standout.search.threads import WORK_ALONE, search_on_threads
from standout.search.top import Hit, Top

_VALUE_BITS = 44  # Few enough that a float's rounding stays far below one unit.
_MANY_ROWS = 20_000
_MOST_COPIES, _FEW_ROWS = 16, 200_000


@dataclass(frozen=True)
class RowGoal:
    """A quality of `RowQuality`'s kinds. `values` have the wanted side on top, and 0 where it starts.

    `limits` gives the sizes and sides. `summed` makes the slower objective that other methods can rank by.
    """

    kind: int
    values: RowValues
    weights: Floats
    limits: KernelObjective
    summed: Callable[[], Objective]


def can_sort(rows: Rows) -> bool:
    """Whether the rows can be laid out in one place, with each as often as its weight says."""
    is_few = rows.size <= max(_MOST_COPIES * rows.height, _FEW_ROWS)
    return rows.can_gather and is_few and not rows.has_sampling_weights


def fits_sorted(space: Space, rows: Rows) -> bool:
    is_listed = not space.set_columns and sum(space.choice_counts) <= MAX_RANGES
    return is_listed and space.offsets.item(-1) * (rows.size / 8 + 512) <= MAX_BYTES


class RowSearch:
    """Both methods add to one list, so what an attempt by bitsets has found raises the bar for the tables."""

    def __init__(self, problem: Problem, goal: RowGoal) -> None:
        rows, ranking = problem.rows, goal.limits.ranking
        self.limits, values = goal.limits, rows.gather(goal.values)
        # Powers of two bring the values and the ranks into a safe range, and change no digit.
        power = min(_VALUE_BITS, 61 - rows.count_bits) - math.frexp(np.abs(values).max())[1]
        weight_power = 0 if goal.kind == STUDENT else math.frexp(goal.weights[1])[1]
        self.values = np.ldexp(values, power)
        self.rank_power = 0 if goal.kind == STUDENT else weight_power - power
        self.copies = None if rows.size == rows.height else rows.gather(attrgetter("weights"))
        self.tallies = rows.gather(goal.limits.statistics.array)[:, 0]
        positives = rows.sizes((self.tallies >> rows.count_bits)[:, None]) if ranking.min_positives else None
        first = sort_rows(problem.encoded, self.values, self.copies, positives)
        self.sides = [first, first.upside_down()] if ranking.two_sided else [first]
        variance = gap = 1.0
        if goal.kind == STUDENT:
            amounts = self.values if self.copies is None else self.values * self.copies
            variance, gap = dot(self.values, amounts) / rows.size, first.least_gap()
        weights = np.ldexp(goal.weights, -weight_power)
        self.quality = RowQuality(goal.kind, weights, ranking.min_size, ranking.min_positives, variance, gap)
        with np.errstate(over="ignore"):
            self.problem = replace(problem, floor=float(np.ldexp(problem.floor, -self.rank_power)))
        self.top = self.problem.new_top(first.fingerprint())

    def hits(self) -> list[Hit]:
        return [hit._replace(rank=math.ldexp(hit.rank, self.rank_power)) for hit in self.top.hits()]

    def by_bits(self, budget: float = math.inf, threads: int | None = None) -> Top | None:
        """None if that takes more than `budget` nanoseconds of work on a side."""
        space, depth = self.problem.space, self.problem.depth
        choices, _ = space.joined([axis.choices() for axis in space.axes])
        sides = [(side, side.bitsets(choices)) for side in self.sides]
        is_short_and_deep = depth > 3 and self.problem.rows.size < _MANY_ROWS
        for levels in depths_for(depth, len(sides) > 1 or is_short_and_deep):
            for side, bits in sides:
                if not self._descend(side, choices, bits, levels, budget, threads):
                    return None
        return self.top

    def _descend(
        self, side: SortedRows, choices: Ints, bits: Words, depth: int, budget: float, threads: int | None
    ) -> bool:
        run, shared = self.problem.rows.run, np.zeros(2, np.int64)
        root = new_trail(self.quality, side, choices, bits, depth, shared, run.stop)
        descend(self.quality, side, self.top, root, True, math.inf)
        descend(self.quality, side, self.top, root, False, min(WORK_ALONE, budget))

        def search(top: Top, part: float) -> None:
            descend(self.quality, side, top, root.fork(), False, part)

        if shared[GAVE_UP]:
            search_on_threads(search, self.top, run, shared, root.lengths[0], budget, threads)
        return not shared[GAVE_UP]

    def by_tables(self) -> Top:
        # Shorter descriptions set a bar early. It places the median's tiers, and spares the weaker side.
        is_tiered = self.quality.kind == MEDIAN and self.problem.rows.size > _MANY_ROWS
        for levels in range(1, min(self.problem.depth, 3)) if is_tiered or len(self.sides) > 1 else ():
            self._sift(replace(self.problem, depth=levels))
        self._sift(self.problem)
        return self.top

    def _sift(self, problem: Problem) -> None:
        rows = problem.rows
        for side in self.sides:
            terms, sieve = table_terms(
                self.quality, side.sign * self.values, rows.count_bits, self.top.lowest()
            )
            sums = np.column_stack([self.tallies, *(terms if self.copies is None else terms * self.copies)])
            statistics = replace(self.limits.statistics, array=rows.derive(own_part, sums))
            if self.quality.kind == GENERALISING:
                choices, _ = problem.space.joined([axis.choices() for axis in problem.space.axes])
                alone = problem.encoded.choice_sums(statistics, choices)
                sieve = sieve._replace(alone=alone[:, 1] / np.maximum(rows.sizes(alone), 1) - 1)
            summed = replace(problem, objective=replace(self.limits, statistics=statistics))
            search_tables(summed, self.top, _RowSifter(self.quality, side, sieve))


@dataclass(frozen=True)
class _RowSifter:
    quality: RowQuality
    rows: SortedRows
    sieve: Sieve

    def scan(self, top: Top, lists: ChoiceLists, scratch: Scratch, plan: Plan, tables: Ints) -> None:
        covers = aligned_words(4, len(self.rows.everyone))
        sift_tables((self.quality, self.rows, self.sieve, top, covers), lists, scratch, plan, tables)

    def bounds(self, parent: Path, choices: Ints) -> Floats:
        above = self.rows.bitsets(np.array(parent, np.int64))
        within, bounds = np.bitwise_and.reduce([self.rows.everyone, *above]), np.zeros(len(choices))
        bound_children(self.quality, self.rows, within, choices, np.empty_like(within), bounds)
        return bounds
