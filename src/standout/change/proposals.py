"""A segment that the search has put forward, and its test at the price of that search."""

import math
from dataclasses import dataclass, replace

import numpy as np

from standout.change.comparing.observations import Mask
from standout.change.evidence.base import Aspect, Evidence
from standout.patterns.conditions import Condition
from standout.rows.partitions import Partition
from standout.search.methods import Searcher
from standout.search.polish import Draft
from standout.stats.significance import from_student, log_tail

_LARGEST_Z = 1e6


@dataclass(frozen=True, eq=False)
class Proposal:
    """`cost` is the search's price in nats. One that `is_idle` changed in size without moving the metric."""

    conditions: tuple[Condition, ...]
    members: Mask
    aspect: Aspect
    draft: Draft
    cost: float
    is_idle: bool = False
    log_p: float = 0.0

    @property
    def p_value(self) -> float:
        return math.exp(min(self.log_p, 0.0))


@dataclass(frozen=True)
class ProposalTest:
    """With no `alpha`, everything passes."""

    searcher: Searcher
    evidence: Evidence
    alpha: float | None

    @property
    def families(self) -> int:
        """The error rate is shared among the lengths, both directions and the aspects."""
        return 2 * self.searcher.depth * len(self.evidence.aspects)

    def cost(self, draft: Draft) -> float:
        """A draft's own cost allows any column for each condition, but a column of one axis is used once."""
        space = self.searcher.space
        if space.column_count < len(space.axes):
            return draft.cost
        return draft.cost + sum(math.log1p(-used / space.column_count) for used in range(len(draft.terms)))

    def members(self, draft: Draft) -> Mask:
        return np.concatenate(self.searcher.rows.each(Partition.inside, draft.conditions))

    def among(self, rows: Mask, draft: Draft, aspect: Aspect, cost: float) -> Proposal:
        """Test those of some rows that meet a draft against the others."""
        members = self.members(draft)
        proposal = Proposal(draft.shown(self.searcher.space), members, aspect, draft, cost)
        return self.tested(proposal, rows & members, rows & ~members)

    def tested(self, proposal: Proposal, inside: Mask, rest: Mask, is_second_try: bool = False) -> Proposal:
        z = min(self.evidence.z(proposal.aspect, inside, rest), _LARGEST_Z)
        if is_second_try and (freedom := self.evidence.freedom_left(inside, rest)) < math.inf:
            z = from_student(z, freedom)
        return replace(proposal, log_p=log_tail(z) + proposal.cost + math.log(self.families))

    def passes(self, proposal: Proposal) -> bool:
        return self.alpha is None or proposal.p_value <= self.alpha
