"""Find and measure the subgroups of a share or a mean."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError
from standout.execution.arrays import Floats
from standout.patterns.conditions import Condition
from standout.patterns.subgroup import Subgroup
from standout.patterns.text import value_text
from standout.rows.partitions import Partition
from standout.search.methods import Searcher
from standout.search.overlap import jaccard
from standout.search.top import rounded
from standout.subgroups import rounds
from standout.table.column import Column
from standout.targets.averages import contributions, filters, textbook
from standout.targets.averages.adjusting import is_perfect, predict
from standout.targets.averages.average import Mean
from standout.targets.averages.formulas import Formula
from standout.targets.averages.intervals import interval
from standout.targets.averages.judge import MeanJudge
from standout.targets.averages.scorer import Scorer
from standout.targets.averages.units import Units
from standout.targets.goals import Goals, Pick, Selection

_MOST_RELEVANT_CANDIDATES = 20_000


@dataclass(frozen=True)
class Found:
    subgroup: Subgroup
    rank: float


@dataclass(frozen=True)
class Discovery:
    """One target's search: a mean, or the share of one value."""

    searcher: Searcher
    mean: Mean
    goals: Goals
    drivers: Sequence[Column] = ()
    units: Units | None = None

    @cached_property
    def scorer(self) -> Scorer | None:
        quality = self.goals.quality
        if isinstance(quality, Formula) and self.drivers and self.goals.is_textbook:
            raise InputError(f"adjust_for has no effect on the textbook top k by {quality.name!r}.")
        return Scorer(self.mean, quality, self.goals.direction) if isinstance(quality, Formula) else None

    def run(self) -> tuple[list[Found], Found | None]:
        """The subgroups, and the closest miss."""
        mean, goals = self.mean, self.goals
        if goals.quality.name == "lift":
            mean.require_lift()
        expected, cells = None, None
        if self.drivers:
            target, weights = mean.rows.sample(attrgetter("target"))
            expected, cells = predict(self.drivers, target, weights)
            # The search rescales what is left, so it would take rounding errors for a signal.
            if is_perfect(expected, target):
                what = "the target" if mean.value is None else value_text(mean.value)
                self.searcher.note(
                    f"The columns of adjust_for predict {what} exactly in every row, which leaves nothing "
                    "to find. A copy of the target or an identifier does that."
                )
                return [], None
        sign = textbook.search_sign(mean, goals)
        mean.rows.each(_load_values, sign, expected, cells)
        selection = self._select(1 if cells is None else int(cells.max()) + 1)
        found = self._measured(filters.filtered(selection.picks, mean, goals), sign)
        miss = selection.closest_miss
        return (
            [each for each in found if goals.is_good_enough(each.subgroup.quality)],
            self._measured([replace(miss, z=math.nan)], sign)[0] if miss and not selection.picks else None,
        )

    def _select(self, first_cells: int) -> Selection:
        searcher, mean, goals = self.searcher, self.mean, self.goals
        k, judge = filters.candidates_needed(goals), None
        if not goals.is_textbook:
            judge = MeanJudge(
                mean, goals, first_cells, self.units, mean.overall.binary and not self.drivers, self.scorer
            )
            if goals.diverse:
                return rounds.distinct(searcher, judge, goals, self._wanted)

        def best(count: int) -> Selection:
            if judge:
                return rounds.significant(searcher, judge, goals, count, self._wanted)
            return textbook.top_k(searcher, mean, goals, count, bool(self.drivers), self.scorer)

        if filters.RELEVANT_SEARCH not in goals.filters:
            return best(k)
        # What dominates a subgroup ranks at least as high, so the undominated top k lie in a longer top list.
        count = 4 * k
        while True:
            selection = best(count)
            picks = selection.picks and filters.undominated(selection.picks, mean, goals, k)
            if len(picks) == k or len(selection.picks) < count or searcher.out_of_time():
                return replace(selection, picks=picks)
            if count >= _MOST_RELEVANT_CANDIDATES:
                searcher.note(f"Only {len(picks)} of the best {count:,} subgroups are undominated.")
                return replace(selection, picks=picks)
            count *= 4

    def _wanted(self, conditions: Sequence[Condition]) -> bool:
        if self.goals.min_quality is None:
            return True
        (size,), (total,) = self.mean.measure([conditions])
        return self.goals.is_good_enough(self._quality(conditions, int(size), total / size))

    def _quality(self, conditions: Sequence[Condition], size: int, level: float) -> float:
        if self.scorer:
            return float(self.scorer.qualities([conditions])[0])
        return self.mean.quality(self.goals.quality, size, level, self.goals.direction)

    def _measured(self, picks: list[Pick], sign: int) -> list[Found]:
        mean, found = self.mean, []
        figures = contributions.measure(mean, [pick.conditions for pick in picks])
        for pick, (size, level, parts) in zip(picks, figures, strict=True):
            expected = mean.level
            if self.drivers:
                expected = level - sign * float(mean.rows.total(_sum_values, pick.conditions)[0]) / size
            is_high = level > expected if level != expected else sign > 0
            is_tested = not math.isnan(pick.z)
            subgroup = Subgroup(
                conditions=pick.conditions,
                size=size,
                mean=mean.in_units(level),
                baseline=mean.overall.mean,
                quality=self._quality(pick.conditions, size, level),
                direction="high" if is_high else "low",
                value=mean.value,
                p_value=pick.p_value,
                interval=interval(pick, size, level, expected, mean, self.units) if is_tested else None,
                contributions=parts,
                expected=mean.in_units(expected) if self.drivers else None,
            )
            by_quality = self.goals.is_textbook or self.goals.quality_is_named
            found.append(Found(subgroup, subgroup.quality if by_quality else pick.rank))
        return found


def merged(lists: Sequence[list[Found]], searcher: Searcher, goals: Goals) -> list[Subgroup]:
    """The best k of the classes' lists, each of which keeps its order."""
    if len(lists) == 1:
        return [each.subgroup for each in lists[0]]
    chosen: list[Subgroup] = []
    for each in heapq.merge(*lists, key=lambda each: -rounded(each.rank)):
        overlaps = jaccard(
            searcher.rows, each.subgroup.conditions, [other.conditions for other in chosen if goals.diverse]
        )
        if max(overlaps, default=0) <= rounds.MAX_OVERLAP:
            chosen.append(each.subgroup)
        if len(chosen) == goals.k:
            break
    return chosen


def _load_values(
    partition: Partition, sign: int, expected: Floats | None, cells: NDArray[np.int64] | None
) -> None:
    own = slice(partition.start, partition.start + len(partition))
    values = partition.target if expected is None else partition.target - expected[own]
    partition.values = values if sign > 0 else -values
    partition.atoms = np.zeros(len(partition), np.int32) if cells is None else cells[own].astype(np.int32)


def _sum_values(partition: Partition, conditions: Sequence[Condition]) -> Floats:
    return np.array([partition.weighted(partition.values)[partition.members(conditions)].sum()])
