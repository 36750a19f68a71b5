"""Prefer the hot core of a broad group, unless the group is flat inside."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from standout.rows.partitions import Description
from standout.search.methods import Searcher
from standout.search.polish import Draft, Polisher
from standout.search.problem import KernelObjective, Objective
from standout.search.sharpened import Sharpened
from standout.search.statistics import Statistics
from standout.search.trend import trend, unevenness
from standout.stats.calibration import (
    COST_SHARE,
    HOTTER_END,
    LUCKY_ALPHA,
    MUCH_HOTTER,
    SHARP_SHARE,
    STEP_NATS,
    STEP_TREND_Z,
    TREND_ALPHAS,
    TREND_GAIN,
    UNEVEN_ALPHA,
)
from standout.stats.significance import from_log_tail
from standout.subgroups.lines import outside
from standout.subgroups.trials import Examiner, Trial

_CANDIDATES = 8
_ROOM_FOR_A_CORE = 1.3  # In useful sizes.
# A fragment has under this many useful sizes. A looser group must keep this share of its evidence, and bring
# in rows that are beyond the overall figure by this deviate.
_FRAGMENT, _FRAGMENT_EVIDENCE, _WARM_Z = 0.5, 0.4, 1.5
_BEYOND_LUCK = 50.0  # With such a deviate, luck is too small a part of a core's excess to shape it.
_ROUNDING = 0.01  # Where a core ends is a matter of degree, so round cuts are worth this share of its rank.
_AS_HOT = 0.96  # Wider cuts are preferred if they keep this share of a core's excess.


class Tested(NamedTuple):
    """A description, with the examiner that found it and can finish it."""

    examiner: Examiner
    trial: Trial
    is_core: bool = False

    @property
    def size(self) -> int:
        return self.examiner.polisher.size(self.trial.draft)

    def tuned(self) -> "Tested":
        return (
            self._replace(trial=self.examiner.tuned(self.trial, prunes=True)) if self.trial.passes else self
        )


def is_sharp(group: Tested, useful_size: float) -> bool:
    """Whether it is too small to hold a core of the useful size."""
    return group.size < _ROOM_FOR_A_CORE * useful_size


def unless_a_fragment(group: Tested, useful_size: float) -> Tested:
    """A group too small to act on gives way to a looser one, if the rows that this brings in are hot too."""
    examiner, trial, _ = group
    polisher = examiner.polisher
    if group.size >= _FRAGMENT * useful_size:
        return group
    others = (*examiner.among, *outside(trial.draft.conditions))
    for looser in sorted(polisher.looser(trial.draft), key=polisher.rank, reverse=True):
        if (
            polisher.rank(looser) > _FRAGMENT_EVIDENCE * polisher.rank(trial.draft)
            and examiner.test.test((*looser.conditions, *others), examiner.direction).stands_out > _WARM_Z
            and (wider := examiner.instead(trial, looser))
        ):
            return unless_a_fragment(Tested(examiner, wider), useful_size)
    return group


@dataclass(frozen=True)
class Sharpener:
    """`overall` ranks the `searched` rows by their distance from the overall figure.

    `steady` does the same with less noise, where it can. `is_graded` says that a line above is a core.
    """

    searcher: Searcher
    overall: Examiner
    steady: Objective
    searched: Description
    is_graded: bool

    def sharpest(self, broad: Tested, useful_size: float) -> Tested:
        """The hottest group of a useful size, or the whole of which it is a lucky part. Both are tuned."""
        polisher = Polisher(self.searcher.encoded, Sharpened(self.steady, useful_size), _ROUNDING)
        sharp = replace(self.overall, polisher=polisher, cost_share=COST_SHARE)
        if (trial := self._hottest(sharp, broad)) is None:
            return broad
        core = self._finished(sharp, trial)
        if broad.trial.passes and (other := self._other_group(core, trial.draft, broad)):
            broad = other
            if is_sharp(broad, useful_size):
                return broad
        if self._is_preferred(core, broad):
            return core if core.trial.z > _BEYOND_LUCK else self._whole_step(core, broad)
        if broad.trial.passes:
            return broad
        # Nothing has shown that the core is more than the luckiest of all descriptions.
        alone = replace(sharp, cost_share=1.0)
        return self._finished(alone, trial) if (trial := alone.trial(trial.draft)).passes else broad

    def _hottest(self, sharp: Examiner, broad: Tested) -> Trial | None:
        """The best that passes its test, if it outranks the broad group."""
        polisher, tried = sharp.polisher, set()
        least = polisher.rank(broad.trial.draft) if broad.trial.passes else -math.inf
        for hit in self.searcher.nearby(polisher.objective, _CANDIDATES):
            draft = Draft.of(hit.path, polisher.space)
            if polisher.rank(draft) > least and (draft := polisher.pruned(draft)) not in tried:
                tried.add(draft)
                if (trial := sharp.trial(self._without_luck(polisher, draft))).passes:
                    return trial
        return None

    def _without_luck(self, polisher: Polisher, draft: Draft) -> Draft:
        """Without conditions that make no clear difference, either inside the others or in all the rows."""
        test, among, direction = self.overall.test, self.overall.among, self.overall.direction
        if len(draft.terms) == 1 or 2 * polisher.rank(draft) > _BEYOND_LUCK**2:
            return draft
        for position, (_, condition, cost) in enumerate(draft.terms):
            rest, needed = draft.swapping(position), from_log_tail(math.log(LUCKY_ALPHA) - cost)
            given = test.given((*rest.conditions, *among))
            rows = ((*draft.conditions, *among), (condition,))
            if any(given.test(each, direction).adds > needed for each in rows):
                continue
            # A flat group that is larger than the budget can only be cut down by such a condition.
            if polisher.size(rest := polisher.tuned(rest)) <= polisher.objective.max_size:
                return self._without_luck(polisher, rest)
        return draft

    def _finished(self, sharp: Examiner, trial: Trial) -> Tested:
        """With tuned cuts. Tuning trims even a flat core to its luckiest part, so a trim must gain enough."""
        trial, overall = sharp.tuned(trial, prunes=True), self.overall
        wider = replace(overall.quick_polisher(trial), rounding=_ROUNDING).tuned(trial.draft)
        if _excess(overall, wider) > _AS_HOT * _excess(overall, trial.draft):
            trial = sharp.instead(trial, wider) or trial
        return Tested(sharp, trial, is_core=True)

    def _other_group(self, core: Tested, on_the_grid: Draft, broad: Tested) -> Tested | None:
        """The group that a core mostly outside the broad one belongs to, unless it is only a proxy."""
        rows, examiner = (*core.trial.draft.conditions, *self.overall.among), broad.examiner
        size, shared = self.searcher.rows.sizes_of([rows, (*rows, *broad.trial.draft.conditions)])
        if 2 * shared >= size:
            return None
        other = examiner.trial(examiner.polisher.pruned(on_the_grid))
        apart = replace(examiner, among=(*examiner.among, *outside(broad.trial.draft.conditions)))
        is_own = other.passes and apart.at_cost(other.draft, other.draft.cost).differs_from_the_rest
        return Tested(examiner, other).tuned() if is_own else None

    def _is_preferred(self, core: Tested, broad: Tested) -> bool:
        overall, part, whole = self.overall, core.trial.draft, broad.trial.draft
        if not broad.trial.passes:
            return _is_clearly_hotter(overall, part, whole)
        # The core of a small group would leave too few rows to make a line, so it must be worth that loss.
        is_small = broad.size < SHARP_SHARE * self.searcher.rows.size
        least = HOTTER_END if part.axes == whole.axes else MUCH_HOTTER
        least = least if is_small and not (self.is_graded or overall.goals.budget) else 1
        is_hotter = _excess(overall, part) > least * _excess(overall, whole)
        return is_hotter and _is_clearly_hotter(overall, part, whole)

    def _whole_step(self, core: Tested, broad: Tested) -> Tested:
        """A flat, hotter part of the broad group comes whole too, if the core is only a piece of it."""
        overall, part = self.overall, core.trial.draft
        inside = overall.test.given((*broad.trial.draft.conditions, *overall.among))
        if (objective := inside.objective(overall.direction, self.searched, self.steady.max_size)) is None:
            return core
        polisher = Polisher(self.searcher.encoded, objective)
        step = polisher.tuned(polisher.pruned(polisher.tuned(part)))
        if polisher.size(step) <= polisher.size(part) or polisher.rank(step) < STEP_NATS:
            return core
        # On a slope, the rows below any step differ among themselves too.
        below = (*broad.trial.draft.conditions, *overall.among, *outside(step.conditions))
        if (statistics := _for_trends(overall)) and trend(
            polisher.encoded, statistics, below, ()
        ).z > STEP_TREND_Z:
            return core
        if _is_clearly_hotter(overall, part, step):
            return core
        return core._replace(trial=core.examiner.instead(core.trial, step) or core.trial)


def is_much_hotter(examiner: Examiner, part: Draft, whole: Draft) -> bool:
    is_hotter = part != whole and _excess(examiner, part) > MUCH_HOTTER * _excess(examiner, whole)
    return is_hotter and _is_clearly_hotter(examiner, part, whole)


def _excess(examiner: Examiner, draft: Draft) -> float:
    """How far the figure of its added rows lies from the overall one."""
    return abs(examiner.test.figure((*draft.conditions, *examiner.among)) - examiner.test.figure(()))


def _is_clearly_hotter(examiner: Examiner, core: Draft, broad: Draft) -> bool:
    group = (*broad.conditions, *examiner.among)
    # The core's own conditions, each alone and all together, at the price of having been searched for.
    new = tuple(term for term in core.terms if term.condition not in broad.conditions)
    inside = examiner.test.given(group)
    if any(
        inside.test((*part.conditions, *group), examiner.direction).adds
        > from_log_tail(math.log(UNEVEN_ALPHA) - part.cost)
        for part in map(Draft, dict.fromkeys([*((term,) for term in new), new] if new else []))
    ):
        return True
    if (statistics := _for_trends(examiner)) is None:
        return False
    encoded = examiner.polisher.encoded
    z, gain = trend(encoded, statistics, group, core.conditions)
    if not gain > TREND_GAIN:
        return False
    elsewhere = unevenness(encoded, statistics, (*examiner.among, *outside(broad.conditions)))
    if examiner.test.units:
        # Lucky units would pass for a trend. They inflate it about as much as they do the group's own test.
        differs, adds, _ = examiner.test.test(group, examiner.direction)
        z, elsewhere = np.multiply([z, elsewhere], max(adds, 0) / max(differs, adds, 1e-9))
    return z > from_log_tail(np.interp(elsewhere, list(TREND_ALPHAS), np.log(list(TREND_ALPHAS.values()))))


def _for_trends(examiner: Examiner) -> Statistics | None:
    """The statistics of a mean or a share."""
    objective = examiner.test.objective(examiner.direction)
    return objective.statistics if isinstance(objective, KernelObjective) else None
