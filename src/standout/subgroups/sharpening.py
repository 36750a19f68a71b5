"""Prefer the hot core of a broad group, unless the group is flat inside."""

import math
from dataclasses import replace
from typing import NamedTuple

from standout.search.methods import Searcher
from standout.search.polish import Draft, Polisher
from standout.search.problem import KernelObjective
from standout.search.sharpened import Sharpened
from standout.search.trend import trend
from standout.stats.calibration import MUCH_HOTTER, SHARP_SHARE, TREND_GAIN, UNEVEN_ALPHA
from standout.stats.significance import from_log_tail
from standout.subgroups.lines import outside
from standout.subgroups.trials import Examiner, Trial

_CANDIDATES = 3
_ROOM_FOR_A_CORE = 1.3


class Tested(NamedTuple):
    """A description, with the examiner that found it and can finish it."""

    examiner: Examiner
    trial: Trial
    is_core: bool = False

    @property
    def size(self) -> int:
        return self.examiner.polisher.size(self.trial.draft)


def is_sharp(group: Tested, useful_size: float) -> bool:
    """Whether it is too small to hold a core of the useful size."""
    return group.size < _ROOM_FOR_A_CORE * useful_size


def sharpest(
    searcher: Searcher, broad: Tested, overall: Examiner, useful_size: float, is_graded: bool
) -> Tested:
    """The hottest group of a useful size, or the whole of which that is only a lucky part.

    `overall` ranks by the distance from the overall figure. `is_graded` says that a line above is a core.
    """
    sharp = replace(
        overall, polisher=Polisher(searcher.encoded, Sharpened(overall.polisher.objective, useful_size))
    )
    trials = map(sharp.searched, searcher.nearby(sharp.polisher.objective, _CANDIDATES))
    if (trial := next((each for each in trials if each.passes), None)) is None:
        return broad
    core, examiner = Tested(sharp, trial, is_core=True), broad.examiner
    if not broad.trial.passes:
        return core
    rows = (*trial.draft.conditions, *overall.among)
    size, shared = searcher.rows.sizes_of([rows, (*rows, *broad.trial.draft.conditions)])
    if 2 * shared < size:
        # It may be part of another group, which is hotter and may itself be flat. Or it is only a proxy.
        other = examiner.trial(examiner.polisher.pruned(trial.draft))
        apart = replace(examiner, among=(*examiner.among, *outside(broad.trial.draft.conditions)))
        if other.passes and apart.at_cost(other.draft, other.draft.cost).differs_from_the_rest:
            broad = Tested(examiner, examiner.tuned(other, prunes=True))
            if is_sharp(broad, useful_size):
                return broad
    if broad.size < SHARP_SHARE * searcher.rows.size and not (is_graded or overall.goals.budget):
        # A core would leave too few rows to make a line, so it must be worth that loss.
        excess = [
            overall.test.figure((*each.trial.draft.conditions, *overall.among)) - overall.test.figure(())
            for each in (core, broad)
        ]
        if abs(excess[0]) < MUCH_HOTTER * abs(excess[1]):
            return broad
    return core if _is_clearly_hotter(overall, trial.draft, broad.trial.draft) else broad


def _is_clearly_hotter(examiner: Examiner, core: Draft, broad: Draft) -> bool:
    group = (*broad.conditions, *examiner.among)
    everywhere = examiner.test.objective(examiner.direction)
    if isinstance(everywhere, KernelObjective):
        z, gain = trend(examiner.polisher.encoded, everywhere.statistics, group, core.conditions)
        if z > from_log_tail(math.log(UNEVEN_ALPHA / 3)) and gain > TREND_GAIN:
            return True
    # The core's own conditions, each alone and all together, at the price of having been searched for.
    new = tuple(term for term in core.terms if term.condition not in broad.conditions)
    inside = examiner.test.given(group)
    return any(
        inside.test((*part.conditions, *group), examiner.direction).adds
        > from_log_tail(math.log(UNEVEN_ALPHA) - part.cost)
        for part in map(Draft, dict.fromkeys([*((term,) for term in new), new] if new else []))
    )
