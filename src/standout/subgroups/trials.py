"""Put a description to the test, at the price of the search that found it, and finish it if it passes."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from standout.rows.partitions import Description
from standout.search.polish import Draft, Polisher
from standout.search.thinning import for_tuning
from standout.search.top import Hit
from standout.stats.calibration import COST_SHARE, OFF_GRID_SHARE
from standout.stats.significance import from_log_tail, log_tail
from standout.targets.base import Deviates, SignificanceTest
from standout.targets.goals import Goals, Pick

_PADDING_GAIN = 0.1  # The share of the rank that a description may gain just by filling a size limit exactly.


class Trial(NamedTuple):
    """A description and the outcome of its test.

    `cost` is what the search for it multiplies a p-value by, in nats, and `needed` the normal deviate that
    is significant at that cost. Both stay those of the description first tested, however it is reworded.
    """

    draft: Draft
    deviates: Deviates
    cost: float
    needed: float

    @property
    def z(self) -> float:
        return min(self.deviates.adds, self.deviates.stands_out)

    @property
    def differs_from_the_rest(self) -> bool:
        return self.deviates.adds > self.needed

    @property
    def passes(self) -> bool:
        return self.z > self.needed


@dataclass(frozen=True)
class Examiner:
    """Tests a description's rows `among` some.

    With `credits`, descriptions were ranked against the other rows of their strata, and not against the whole
    table. One that is unmistakable there owes little to luck, so less is asked of it against the whole table.
    `cost_share` is the part of the search's cost that its tests allow for.
    """

    polisher: Polisher
    test: SignificanceTest
    goals: Goals
    direction: str
    among: Description = ()
    credits: bool = False
    cost_share: float = 1.0

    def searched(self, hit: Hit) -> Trial:
        """The trial of what a search found, without its idle conditions."""
        return self.trial(self.polisher.pruned(Draft.of(hit.path, self.polisher.space)))

    def trial(self, draft: Draft) -> Trial:
        """Test a description from the grid. One that the grid may blur gets a second, dearer try."""
        first = self.at_cost(draft, on_the_grid := draft.cost - math.log(1 - OFF_GRID_SHARE))
        if first.passes or (tuned := self.quick_polisher(first).tuned(draft)) == draft:
            return first
        if self.credits and first.differs_from_the_rest:
            return self.at_cost(tuned, on_the_grid)
        second = self.off_the_grid(tuned)
        return second if second.passes else first

    def off_the_grid(self, draft: Draft) -> Trial:
        return self.at_cost(draft, draft.cost + self.polisher.tuning_cost(draft) - math.log(OFF_GRID_SHARE))

    def at_cost(self, draft: Draft, cost: float) -> Trial:
        alpha, cost = self.goals.alpha, cost * self.cost_share
        needed = 1e-3 if alpha is None else from_log_tail(math.log(alpha / self.goals.families) - cost)
        return Trial(draft, self._deviates(draft, cost), cost, needed)

    def tuned(self, trial: Trial, prunes: bool) -> Trial:
        """With its cuts at their best values. If it `prunes`, conditions may also be swapped or dropped."""
        polisher = self.quick_polisher(trial)
        better = polisher.tuned(trial.draft)
        better = _without_padding(polisher, better) if prunes else better
        better = polisher.with_best_columns(better) if prunes else better
        if prunes and better != trial.draft and (shorter := polisher.pruned(better)) != better:
            better = polisher.tuned(shorter)
        return self.instead(trial, better) or trial

    def quick_polisher(self, trial: Trial) -> Polisher:
        objective = for_tuning(self.polisher.objective, self.polisher.size(trial.draft), trial.deviates.adds)
        return (
            self.polisher
            if objective is self.polisher.objective
            else replace(self.polisher, objective=objective)
        )

    def instead(self, trial: Trial, draft: Draft) -> Trial | None:
        """A nearby description, if it passes too. Choosing it looked at the data, so it gains no evidence."""
        if draft == trial.draft:
            return trial
        own = Deviates(*map(min, self._deviates(draft, trial.cost), trial.deviates))
        other = trial._replace(draft=draft, deviates=own)
        return other if other.passes else None

    def pick(self, trial: Trial) -> Pick:
        conditions, rank = trial.draft.shown(self.polisher.space), self.polisher.rank(trial.draft)
        if self.goals.alpha is None:
            return Pick(conditions, rank)
        cost = trial.cost + math.log(self.goals.families)
        p_value = math.exp(min(log_tail(trial.z) + cost, 0.0))
        return Pick(conditions, rank, p_value, trial.z, trial.needed, cost)

    def misses(self, trial: Trial) -> list[Trial]:
        """A failed trial with round cuts, and the best single condition, which its cost may have hidden."""
        polisher, choices = self.polisher, self.polisher.space.families[0]
        histogram = polisher.encoded.histogram(polisher.objective.statistics)
        ranks = polisher.encoded.figures(histogram, choices, lambda sums, _: polisher.ranks(sums, 0.0))
        trials = [trial]
        if np.isfinite(ranks.max()):
            single = Draft.of((int(choices[ranks.argmax()]),), polisher.space)
            trials.append(self.at_cost(single, single.cost))
        return [
            each._replace(draft=polisher.tuned(each.draft)) for each in trials if 0 < each.z <= each.needed
        ]

    def _deviates(self, draft: Draft, cost: float) -> Deviates:
        deviates = self.test.test((*draft.conditions, *self.among), self.direction)
        _, adds, stands_out = deviates
        if not self.credits or stands_out <= 0:
            return deviates
        # At most a part of the search's cost is waived, so a p-value is never below the ordinary one.
        waived = (1 - COST_SHARE) * cost
        most = from_log_tail(log_tail(stands_out) - waived)
        return deviates._replace(stands_out=max(stands_out, min((adds + stands_out) / 2, most)))


def _without_padding(polisher: Polisher, draft: Draft) -> Draft:
    """Without conditions that only keep it under the largest size allowed, where a tighter cut will do.

    The search adds them when no cut on its grid gives that size.
    """
    most = polisher.objective.max_size
    is_limited = polisher.rows.is_limit(most)
    too_large = [each for each in polisher.looser(draft) if is_limited and polisher.size(each) > most]
    if not too_large:
        return draft
    best, rank = max(map(polisher.tuned, too_large), key=polisher.rank), polisher.rank(draft)
    is_as_good = polisher.rank(best) > rank - _PADDING_GAIN * abs(rank)
    return _without_padding(polisher, best) if is_as_good else draft
