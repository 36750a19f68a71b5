"""Prefer the hot core of a broad group, unless the group is flat inside."""

import math
from dataclasses import replace
from typing import NamedTuple

from standout.search.methods import Searcher
from standout.search.polish import Draft, Polisher
from standout.search.problem import KernelObjective
from standout.search.sharpened import Sharpened
from standout.search.trend import trend
from standout.stats.calibration import (
    MUCH_HOTTER,
    SHARP_SHARE,
    TREND_ALPHA,
    TREND_ALPHA_IF_FLAT_OUTSIDE,
    TREND_GAIN,
    TREND_OUTSIDE_Z,
    UNEVEN_ALPHA,
)
from standout.stats.significance import from_log_tail
from standout.subgroups.lines import outside
from standout.subgroups.trials import Examiner, Trial

_CANDIDATES = 3
_ROOM_FOR_A_CORE = 1.3  # In useful sizes.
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


def sharpest(
    searcher: Searcher, broad: Tested, overall: Examiner, useful_size: float, is_graded: bool
) -> Tested:
    """The hottest group of a useful size, or the whole of which that is only a lucky part.

    `broad` and the result are tuned. `overall` ranks by the distance from the overall figure.
    `is_graded` says that a line above is a core.
    """
    sharp = replace(
        overall, polisher=Polisher(searcher.encoded, Sharpened(overall.polisher.objective, useful_size))
    )
    polisher = sharp.polisher
    least = polisher.rank(broad.trial.draft) if broad.trial.passes else -math.inf
    drafts = (Draft.of(hit.path, searcher.space) for hit in searcher.nearby(polisher.objective, _CANDIDATES))
    trials = (sharp.trial(polisher.pruned(draft)) for draft in drafts if polisher.rank(draft) > least)
    if (trial := next((each for each in trials if each.passes), None)) is None:
        return broad
    core, examiner = _finished(sharp, trial, overall), broad.examiner
    if not broad.trial.passes:
        return core
    rows = (*core.trial.draft.conditions, *overall.among)
    size, shared = searcher.rows.sizes_of([rows, (*rows, *broad.trial.draft.conditions)])
    if 2 * shared < size:
        # It may be part of another group, which is hotter and may itself be flat. Or it is only a proxy.
        other = examiner.trial(examiner.polisher.pruned(trial.draft))
        apart = replace(examiner, among=(*examiner.among, *outside(broad.trial.draft.conditions)))
        if other.passes and apart.at_cost(other.draft, other.draft.cost).differs_from_the_rest:
            broad = Tested(examiner, other).tuned()
            if is_sharp(broad, useful_size):
                return broad
    # The core of a small group would leave too few rows to make a line, so it must be worth that loss.
    is_small = broad.size < SHARP_SHARE * searcher.rows.size and not (is_graded or overall.goals.budget)
    least = (MUCH_HOTTER if is_small else 1) * _excess(overall, broad.trial.draft)
    is_hotter = _excess(overall, core.trial.draft) > least
    return core if is_hotter and _is_clearly_hotter(overall, core.trial.draft, broad.trial.draft) else broad


def is_much_hotter(examiner: Examiner, part: Draft, whole: Draft) -> bool:
    is_hotter = part != whole and _excess(examiner, part) > MUCH_HOTTER * _excess(examiner, whole)
    return is_hotter and _is_clearly_hotter(examiner, part, whole)


def _finished(sharp: Examiner, trial: Trial, overall: Examiner) -> Tested:
    """With tuned cuts. Tuning trims even a flat core to its luckiest part, so a trim must gain something."""
    trial = sharp.tuned(trial, prunes=True)
    wider = overall.polisher.tuned(trial.draft)
    if _excess(overall, wider) > _AS_HOT * _excess(overall, trial.draft):
        trial = sharp.instead(trial, wider) or trial
    return Tested(sharp, trial, is_core=True)


def _excess(examiner: Examiner, draft: Draft) -> float:
    """How far the figure of its added rows lies from the overall one."""
    return abs(examiner.test.figure((*draft.conditions, *examiner.among)) - examiner.test.figure(()))


def _is_clearly_hotter(examiner: Examiner, core: Draft, broad: Draft) -> bool:
    group = (*broad.conditions, *examiner.among)
    everywhere = examiner.test.objective(examiner.direction)
    # A lucky unit has rows on both sides, and would pass for a trend.
    if isinstance(everywhere, KernelObjective) and not examiner.test.units:
        z, gain, outside_z = trend(examiner.polisher.encoded, everywhere.statistics, group, core.conditions)
        alpha = TREND_ALPHA if outside_z > TREND_OUTSIDE_Z else TREND_ALPHA_IF_FLAT_OUTSIDE
        if z > from_log_tail(math.log(alpha)) and gain > TREND_GAIN:
            return True
    # The core's own conditions, each alone and all together, at the price of having been searched for.
    new = tuple(term for term in core.terms if term.condition not in broad.conditions)
    inside = examiner.test.given(group)
    return any(
        inside.test((*part.conditions, *group), examiner.direction).adds
        > from_log_tail(math.log(UNEVEN_ALPHA) - part.cost)
        for part in map(Draft, dict.fromkeys([*((term,) for term in new), new] if new else []))
    )
