"""Put a description to the test, at the price of the search that found it, and finish it if it passes."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

from standout.search.polish import Draft, Polisher
from standout.stats.calibration import OFF_GRID_SHARE
from standout.stats.significance import log_tail
from standout.targets.base import Deviates, SignificanceTest
from standout.targets.goals import Goals, Pick


class Trial(NamedTuple):
    """`cost` is that of the description first tested, and `needed` the deviate that covers it."""

    draft: Draft
    deviates: Deviates
    cost: float
    needed: float

    @property
    def passes(self) -> bool:
        return self.deviates.adds > self.needed

    @property
    def stands_out(self) -> bool:
        return self.deviates.stands_out > self.needed


@dataclass(frozen=True)
class Examiner:
    polisher: Polisher
    significance: SignificanceTest
    goals: Goals

    def trial(self, draft: Draft) -> Trial:
        """Test a description from the grid. One that the grid may blur gets a second, dearer try."""
        first = self._tried(draft, draft.cost - math.log(1 - OFF_GRID_SHARE))
        if first.passes or (tuned := self.polisher.tuned(draft)) == draft:
            return first
        second = self.off_the_grid(tuned)
        return second if second.passes else first

    def off_the_grid(self, draft: Draft) -> Trial:
        return self._tried(draft, draft.cost + self.polisher.tuning_cost(draft) - math.log(OFF_GRID_SHARE))

    def tuned(self, trial: Trial, prunes: bool) -> Trial:
        """Tuning looks at the data again, so it cannot raise the evidence."""
        polisher = self.polisher
        better = polisher.tuned(trial.draft)
        better = polisher.with_best_columns(better) if prunes else better
        if prunes and better != trial.draft and (shorter := polisher.pruned(better)) != better:
            better = polisher.tuned(shorter)
        if better == trial.draft:
            return trial
        own = self._instead(trial, better)
        return own if own.passes and own.stands_out >= trial.stands_out else trial

    def plain_to_read(self, trial: Trial) -> Trial:
        """Drop conditions that help only beside earlier findings, and make the subgroup itself less extreme.

        If it cannot do without one, it does not count as standing out.
        """
        extremity = self.significance.extremity
        while looser := list(self.polisher.looser(trial.draft)):
            most, wider = max(
                ((extremity(each.conditions), each) for each in looser), key=lambda pair: pair[0]
            )
            if most < extremity(trial.draft.conditions):
                break
            own = self._instead(trial, wider)
            if not own.passes or self.polisher.rank(wider) == -math.inf:
                return trial._replace(deviates=trial.deviates._replace(stands_out=0.0))
            trial = own
        return trial

    def pick(self, trial: Trial) -> Pick:
        conditions, rank = trial.draft.shown(self.polisher.space), self.polisher.rank(trial.draft)
        if self.goals.alpha is None:
            return Pick(conditions, rank)
        z = min(trial.deviates.adds, trial.deviates.stands_out)
        return Pick(conditions, rank, self.goals.p_value(log_tail(z), trial.cost), z, trial.needed)

    def miss(self, trial: Trial) -> Pick:
        """A failed trial, with round cuts."""
        return self.pick(trial._replace(draft=self.polisher.tuned(trial.draft)))

    def _instead(self, trial: Trial, draft: Draft) -> Trial:
        own = self.significance.test(draft.conditions)
        return trial._replace(draft=draft, deviates=own._replace(adds=min(own.adds, trial.deviates.adds)))

    def _tried(self, draft: Draft, cost: float) -> Trial:
        needed = 1e-3
        if self.goals.alpha is not None:
            log_chance = math.log(self.goals.alpha / self.goals.families) - cost
            needed = (
                -NormalDist().inv_cdf(math.exp(log_chance))
                if log_chance > -700
                else math.sqrt(-2 * log_chance)
            )
        return Trial(draft, self.significance.test(draft.conditions), cost, needed)
