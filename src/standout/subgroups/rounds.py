"""The default list. Each round looks for a line whose added rows, those in no line above it, stand out.

A round finds the broad group with the most evidence, prefers a clearly hotter core if it has one, and makes
the description plain. docs/guarantees.md tells the same story for users.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from standout.patterns.conditions import Condition, Conditions
from standout.rows.partitions import Derived, Description, Outside
from standout.search.methods import Searcher
from standout.search.pairs import pair_seeds
from standout.search.polish import Polisher
from standout.search.problem import KernelObjective, Objective
from standout.search.smoothing import can_smooth, smoothed
from standout.search.statistics import Statistics
from standout.search.thinning import hash_rows
from standout.search.windows import best_window
from standout.subgroups.lines import Line, Lines, outside
from standout.subgroups.plain import is_last_band, plainest, shown
from standout.subgroups.sharpening import Sharpener, Tested, is_sharp, unless_a_fragment
from standout.subgroups.trials import Examiner, Trial
from standout.targets.base import BoundTarget, SignificanceTest

_CANDIDATES = 2  # Only the best is used, but the beam may improve the second until it is the best.
# A side is given up after more groups than these that could not be listed: see `_Side`.
_MOST_SET_ASIDE = 4
_MOST_FAILURES = 1
_MOST_DIVIDES = 2
_TESTS_KEPT = 8
_LAST_BAND_WIDER = 2.0  # No band of its column can follow it, so it takes in more rows.
# A line's own figure must lie at least this share as far from the overall one as that of its added rows.
_AS_FAR = 0.6
# A line of over half the rows needs a lift that grows with its share of them: 1.1 at 55%, and 1.25 at 70%.
# With both directions its rest can be listed instead, so it needs at least 1.25.
_WITHOUT_LIFT, _LIFT_IF_BOTH = 0.45, 0.25
_NEARLY_ALL_ROWS = 0.8  # No line holds more.
_SMALL_PART = 0.25  # The useful size, as a share of the rows, of a core of a group that is too large to list.
_SHARP_EDGES = 25.0  # With such a deviate, a group's added rows alone tell where it ends.
# A group and all the other rows are equally good evidence. The smaller is the one that stands out.
_LARGER_SIDE = 0.8


class _Divide(NamedTuple):
    """The arguments of `SignificanceTest.given`."""

    conditions: tuple[Condition | Outside, ...]
    is_odd: bool = False


@dataclass(eq=False)
class _Side:
    """One class in one direction.

    `latest` is its last broad group, and `rank` that group's rank. Later lines only lower a side's rank, so
    a side is searched again only when its old rank is the best. `broad` is that group's trial, which holds
    until any side's group is settled.

    A group that cannot be listed must not be found again. Either rows are from then on compared only within
    its `divides`, or its rows are `set_aside`.
    """

    target: int
    direction: str
    rank: float = math.inf
    latest: Conditions = ()
    broad: Tested | None = None
    divides: tuple[_Divide, ...] = ()
    set_aside: list[Conditions] = field(default_factory=list)
    failures: int = 0  # How many of those were no hotter than the whole table, and had no core that was.

    @property
    def is_spent(self) -> bool:
        return (
            len(self.set_aside) > _MOST_SET_ASIDE
            or self.failures > _MOST_FAILURES
            or len(self.divides) > _MOST_DIVIDES
        )


class ListBuilder:
    """`run` fills in `lines`, `misses` and `small_rest`.

    `misses` failed before any line was found. `small_rest` is the opposite side of a group that was too
    nearly the whole table to list.
    """

    def __init__(self, searcher: Searcher, targets: Sequence[BoundTarget]) -> None:
        self.searcher, self.rows, self.targets, self.goals = (
            searcher,
            searcher.rows,
            targets,
            targets[0].goals,
        )
        directions = ("high", "low") if self.goals.direction == "both" else (self.goals.direction,)
        self._sides = [_Side(target, direction) for target in range(len(targets)) for direction in directions]
        self._test = lru_cache(_TESTS_KEPT)(self._new_test)
        self._smoothed: dict[Derived, Statistics] = {}
        self.lines = Lines(self.rows, self.goals)
        self.misses: list[Line] = []
        self.small_rest: Line | None = None

    def run(self) -> None:
        hash_rows(self.searcher.encoded)
        is_first = True
        while self._sides and not self.lines.is_full:
            side = self._next_side()
            if side.broad:
                self._settle(side, side.broad)
                for each in self._sides:
                    each.broad = None
            elif not is_first and self.searcher.out_of_time():
                self._sides = [each for each in self._sides if each.broad]
            elif side.is_spent or not self._propose(side):
                self._sides.remove(side)
            is_first = False
        self._test.cache_clear()

    def _next_side(self) -> _Side:
        """The strongest, unless its group holds most of a smaller group of another class."""
        first = max(self._sides, key=self._priority)
        others = [side for side in self._sides if side.target != first.target] if first.broad else []
        if not others:
            return first
        groups = [first.latest, *(side.latest for side in others)]
        sizes = self.rows.sizes_of([*groups, *(first.latest + side.latest for side in others)])
        is_held = (sizes[1 : len(groups)] < sizes[0]) & (2 * sizes[len(groups) :] > sizes[1 : len(groups)])
        return max(compress(others, is_held), key=self._priority, default=first)

    def _priority(self, side: _Side) -> float:
        """A side waits longer for each line that it has, or the strongest would fill the list alone."""
        return side.rank / (1 + sum(line.direction == side.direction for line in self.lines.of(side.target)))

    def _propose(self, side: _Side) -> bool:
        """Find the side's broad group, and say whether the side goes on."""
        broad = self._broad(side, self.lines.room)
        if self.lines.is_limited and not (broad and broad.trial.differs_from_the_rest):
            # A few rows may be too few to stand out by themselves, and yet be the core of a larger group.
            larger = self._broad(side, self.rows.size - 1)
            broad = larger if larger and larger.trial.passes else broad
        if broad is None:
            return False
        examiner, trial, _ = broad
        if trial.differs_from_the_rest:
            is_larger = self.goals.direction == "both" and 2 * broad.size > self.rows.size
            side.latest = trial.draft.conditions
            side.broad, side.rank = broad, examiner.polisher.rank(trial.draft) * _LARGER_SIDE**is_larger
            if broad.size > self.lines.room:
                side.rank = 0.0  # Only a part of it fits, so it waits for the other sides' groups that do.
            return True
        if not (self.lines.listed or side.divides or side.set_aside) and self.goals.alpha is not None:
            self.misses += [self._line(side, Tested(examiner, miss)) for miss in examiner.misses(trial)]
        if trial.deviates.differs <= trial.needed:
            return False
        # Only its spread or shape differs.
        side.divides += (_Divide((*trial.draft.conditions, *examiner.among), is_odd=True),)
        return True

    def _broad(self, side: _Side, most_rows: int) -> Tested | None:
        """The description with the most evidence against the other rows that no line of its class holds."""
        own = outside(*(line.pick.conditions for line in self.lines.of(side.target)))
        examiner = self._examiner(side, (*side.divides, _Divide(own)) if own else side.divides, most_rows)
        if examiner is None or not (hits := self.searcher.top(examiner.polisher.objective, _CANDIDATES)):
            return None
        searcher, objective = self.searcher, examiner.polisher.objective
        examiner = replace(examiner, polisher=Polisher(searcher.encoded, objective), credits=True)
        trial = examiner.searched(hits[0])
        if trial.differs_from_the_rest or searcher.out_of_time():
            return Tested(examiner, trial)
        # Before giving up, look where a beam on a coarse grid cannot see.
        others = [examiner.off_the_grid(window)] if (window := best_window(examiner.polisher)) else []
        if isinstance(objective, KernelObjective) and searcher.depth > 1 and not searcher.exact:
            seeds = pair_seeds(searcher.encoded, objective.statistics)
            others += map(examiner.searched, searcher.nearby(objective, 1, seeds) if seeds else ())
        return Tested(examiner, next((each for each in others if each.passes), trial))

    def _settle(self, side: _Side, broad: Tested) -> None:
        """List the broad group or its core, or else keep it from being found again."""
        chosen, above = self._sharpest(side, broad.tuned()), self.lines.of(side.target)
        trial = self._with_all_rows(chosen) if chosen.trial.passes else chosen.trial
        conditions = trial.draft.conditions
        if trial.passes and self._is_most_of_the_table(side, conditions):
            self._find_small_rest(side)
            side.divides += (_Divide(conditions),)
        elif (
            trial.passes
            and (plain := plainest(chosen._replace(trial=trial), above))
            and self._can_be_listed(side, plain.draft.conditions)
        ):
            self.lines.add(self._line(side, chosen._replace(trial=plain)))
        else:
            side.set_aside.append(conditions)
            side.failures += not trial.passes

    def _sharpest(self, side: _Side, broad: Tested) -> Tested:
        """The broad group's core if it has one, and otherwise the group itself."""
        useful = self.lines.useful_size
        if self.goals.quality_is_named:
            return broad
        fits = broad.size <= self.lines.room
        if fits and broad.trial.passes and is_sharp(broad := unless_a_fragment(broad, useful), useful):
            return broad
        overall: Examiner | None = replace(broad.examiner, credits=False)
        directions = {line.direction for line in self.lines.of(side.target)}
        # Lines in the other direction have moved the rest this way, and a core must be beyond that too.
        if not fits or (directions == {side.direction} and broad.examiner.test.is_signed):
            overall = self._examiner(side, side.divides, self.lines.room)
        if overall is None:
            return broad
        searched, is_graded = self._searched(side), self.lines.is_graded
        sharpener = Sharpener(self.searcher, overall, self._steady(overall, searched), searched, is_graded)
        group = sharpener.sharpest(broad, useful)
        if group.is_core and is_last_band(group, self.lines.of(side.target)):
            wider = useful * _LAST_BAND_WIDER if self.goals.budget is None else self.lines.room
            group = (
                broad if broad.trial.passes and is_sharp(broad, wider) else sharpener.sharpest(broad, wider)
            )
        if group.trial.passes and self._is_most_of_the_table(side, group.trial.draft.conditions):
            # In a small table a core of the usual size cannot repay its conditions, but a larger one may.
            return sharpener.sharpest(broad, _SMALL_PART * self.rows.size)
        return group

    def _steady(self, examiner: Examiner, searched: Description) -> Objective:
        """The examiner's objective on smoothed values, if it is a mean's."""
        objective, everywhere = examiner.polisher.objective, examiner.test.objective(examiner.direction)
        if not (isinstance(objective, KernelObjective) and everywhere and can_smooth(self.rows)):
            return objective
        if (plain := everywhere.statistics).array not in self._smoothed:
            self._smoothed[plain.array] = smoothed(self.searcher.encoded, plain)
        statistics = self._smoothed[plain.array]
        return replace(objective, statistics=statistics.only(searched) if searched else statistics)

    def _with_all_rows(self, group: Tested) -> Trial:
        """A whole group tuned again, with the rows that lines above hold or that a sample left out."""
        examiner, trial, is_core = group
        if is_core:
            return trial
        if not examiner.among or self.goals.budget is not None or trial.z > _SHARP_EDGES:
            was_sampled = examiner.quick_polisher(trial) is not examiner.polisher
            return (was_sampled and examiner.instead(trial, examiner.polisher.tuned(trial.draft))) or trial
        everywhere = examiner.test.objective(examiner.direction)
        assert everywhere
        return replace(examiner, polisher=Polisher(self.searcher.encoded, everywhere)).tuned(
            trial, prunes=False
        )

    def _is_most_of_the_table(self, side: _Side, conditions: Conditions) -> bool:
        share = self.rows.sizes_of([conditions]).item() / self.rows.size
        if share <= 0.5 or self.goals.quality_is_named:
            return False
        target = self.targets[side.target]
        gap = abs(target.figures([conditions])[1].item() - target.overall)
        least = max(share - _WITHOUT_LIFT, _LIFT_IF_BOTH * (self.goals.direction == "both"))
        return share > _NEARLY_ALL_ROWS or gap < least * abs(target.overall)

    def _find_small_rest(self, side: _Side) -> None:
        # With both directions or several classes, the rest is a side of its own.
        if self.small_rest or self.lines.listed or self.goals.direction == "both" or len(self.targets) > 1:
            return
        opposite = _Side(side.target, "low" if side.direction == "high" else "high")
        rest = (broad := self._broad(opposite, self.lines.room)) and broad.tuned()
        if rest and rest.trial.passes and rest.examiner.test.is_signed and 2 * rest.size < self.rows.size:
            self.small_rest = self._line(opposite, rest._replace(trial=plainest(rest, ()) or rest.trial))

    def _can_be_listed(self, side: _Side, conditions: Conditions) -> bool:
        """The checks on the whole line, with those of its rows that lines above hold."""
        test = self._test(side.target, ())
        assert test
        added: Description = (*conditions, *self.lines.uncovered())
        whole, own = (test.figure(each) - test.figure(()) for each in (conditions, added))
        is_alike = own != 0 and whole / own > _AS_FAR
        return (
            is_alike
            and self.lines.admits(conditions)
            and self.targets[side.target].is_good_enough(conditions)
        )

    def _examiner(self, side: _Side, divides: tuple[_Divide, ...], most_rows: int) -> Examiner | None:
        test = self._test(side.target, divides)
        among = self._searched(side)
        if test is None or (objective := test.objective(side.direction, among, most_rows)) is None:
            return None
        polisher = Polisher(self.searcher.encoded, objective)
        return Examiner(polisher, test, self.goals, side.direction, self.lines.uncovered())

    def _searched(self, side: _Side) -> Description:
        """The lines of other sides are still searched, so that a description holds for all its rows."""
        own = [
            line.pick.conditions for line in self.lines.of(side.target) if line.direction == side.direction
        ]
        return outside(*own, *side.set_aside)

    def _new_test(self, target: int, divides: tuple[_Divide, ...]) -> SignificanceTest | None:
        if not divides:
            return self.targets[target].significance_test(self.searcher)
        test = self._test(target, divides[:-1])
        return test and test.given(*divides[-1])

    def _line(self, side: _Side, group: Tested) -> Line:
        examiner, trial, is_core = group
        pick = replace(
            examiner.pick(trial),
            conditions=shown(trial.draft, self.searcher.space),
            is_graded=is_core or self.lines.is_graded,
        )
        return Line(side.target, side.direction, pick, trial.draft)
