"""Find the segments one by one, each among the rows that those before it leave."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from standout.change.comparing.observations import Mask
from standout.change.describing import described, merged
from standout.change.evidence.base import Aspect
from standout.change.evidence.cells import FEW_CELLS
from standout.change.proposals import Proposal, ProposalTest
from standout.search.polish import Draft
from standout.stats.calibration import SECOND_TRY_SHARE

# Unfound segments pass for noise, so one that fails may pass once some more are set aside.
_MOST_FAILURES = 3
_NEAR_MISS = 2.0  # The logarithm of a corrected p. A wider miss counts as two failures.
_MOST_IDLE = 3
_HITS = 2  # Only the best is used, but the beam tries swaps on both.
# A hit that ranks lower is not even tested. With few rows, the test may see far more than the search does.
_HOPELESS_NATS, _HOPELESS_IN_FEW = -4.0, -12.0
_TAIL_NATS = 2.0  # A normal tail is about so many nats rarer than half the squared deviate says.


@dataclass(frozen=True)
class Rounds:
    test: ProposalTest
    k: int
    misses: list[Proposal] = field(default_factory=list)  # Those that failed in their round.

    @np.errstate(all="ignore")
    def run(self) -> list[Proposal]:
        """The segments that pass, in the order found."""
        test, found, failures, idle = self.test, list[Proposal](), 0, 0
        rest = np.ones(test.searcher.rows.height, np.bool_)
        while len(found) - failures - idle < self.k and failures <= _MOST_FAILURES and idle <= _MOST_IDLE:
            if (found and test.searcher.out_of_time()) or not (proposal := self._next(rest)):
                break
            inside, rest = proposal.members & rest, rest & ~proposal.members
            if not test.passes(proposal):
                failures += 1 if proposal.log_p < _NEAR_MISS or test.evidence.has_few_cells else 2
            elif proposal.aspect is Aspect.VOLUME and not test.evidence.differs_in_level(inside, rest):
                proposal, idle = replace(proposal, is_idle=True), idle + 1
            found.append(proposal)
        return [each for each in merged(test, self._confirmed(found)) if not each.is_idle]

    def _next(self, rest: Mask) -> Proposal | None:
        """A segment that passes, or else one that the search took to be promising."""
        test, promising = self.test, None
        needed = math.log(test.families / (test.alpha or 1)) - _TAIL_NATS
        floor = _HOPELESS_IN_FEW if len(rest) <= FEW_CELLS else _HOPELESS_NATS
        floor = -math.inf if test.alpha is None else floor
        for objective in test.evidence.objectives(rest, needed):
            if hits := test.searcher.top(objective, _HITS, floor=floor):
                proposal = described(test, objective, Draft.of(hits[0].path, test.searcher.space), rest)
                if test.passes(proposal):
                    return proposal
                self.misses.append(proposal)
                promising = promising or (proposal if hits[0].rank > 0 else None)
        return promising

    def _confirmed(self, found: list[Proposal]) -> list[Proposal]:
        """Try those that failed again, against the rows outside all.

        If that leaves a doubt, all from the first that failed on must pass so. The last that does not is
        returned to those rows, until none is left.
        """
        test, bar = self.test, (self.test.alpha or 1) * SECOND_TRY_SHARE
        while found and not test.passes(found[-1]):
            found.pop()
        failed = [place for place, each in enumerate(found) if not test.passes(each)]
        again = {place: self._again(found, place) for place in failed}
        if all(each.p_value <= bar for each in again.values()):
            return [again.get(place, each) for place, each in enumerate(found)]
        place = len(found)
        while (place := place - 1) >= failed[0]:
            found[place] = self._again(found, place)
            if found[place].p_value > bar:
                del found[place]
                place = len(found)
        return found

    def _again(self, found: list[Proposal], place: int) -> Proposal:
        taken = np.logical_or.accumulate([np.zeros_like(found[0].members), *(each.members for each in found)])
        inside = found[place].members & ~taken[place]
        return self.test.tested(found[place], inside, ~taken[-1], is_second_try=True)
