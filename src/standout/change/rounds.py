"""Find the segments one by one, each among the rows that those before it leave."""

import math
from dataclasses import dataclass, replace

import numpy as np

from standout.change.evidence import Aspect, ChangeObjective, Evidence
from standout.change.observations import Mask
from standout.patterns.conditions import Condition
from standout.rows.partitions import Partition
from standout.search.choices import unpack
from standout.search.methods import Searcher
from standout.search.polish import Draft, Polisher
from standout.stats.calibration import OFF_GRID_SHARE, PARENT_EFFECT, PARENT_Z, SECOND_TRY_SHARE
from standout.stats.significance import log_tail

# Unfound segments pass for noise, so one that fails may pass once this many more are set aside.
_MOST_FAILURES = 3
_NEAR_MISS = 2.0  # The logarithm of a corrected p. A wide miss counts as two failures.
_FAR_MISS = 6.0
_MOST_IDLE = 3
_CANDIDATES = 2
_HOPELESS = -12.0
_AS_STRONG = 0.8
_LEFT_OVER = 0.2  # Children that hold all but this share of a parent speak for it.


@dataclass(frozen=True, eq=False)
class Candidate:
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
class Rounds:
    """With no `alpha`, nothing is tested."""

    searcher: Searcher
    evidence: Evidence
    k: int
    alpha: float | None

    @np.errstate(all="ignore")
    def run(self) -> list[Candidate]:
        """The segments that pass, in the order found."""
        found: list[Candidate] = []
        rest, failures, idle = np.ones(self.searcher.rows.height, np.bool_), 0, 0
        while len(found) - failures - idle < self.k and failures <= _MOST_FAILURES and idle <= _MOST_IDLE:
            if (found and self.searcher.out_of_time()) or not (candidate := self._next(rest)):
                break
            inside, rest = candidate.members & rest, rest & ~candidate.members
            if not self._passes(candidate):
                failures += (
                    1 if candidate.log_p < _NEAR_MISS or self.evidence.has_few_cells else _MOST_FAILURES - 1
                )
            elif candidate.aspect is Aspect.VOLUME and not self.evidence.differs_in_level(inside, rest):
                candidate, idle = replace(candidate, is_idle=True), idle + 1
            found.append(candidate)
        return [each for each in self._merged(self._confirmed(found)) if not each.is_idle]

    def _next(self, rest: Mask) -> Candidate | None:
        """A segment that passes, or else one that the search took to be promising."""
        promising = None
        needed = math.log(self._families / (self.alpha or 1)) - 2  # A tail is about e^-2 of e^-nats.
        for objective in self.evidence.objectives(rest, needed):
            hits = self.searcher.top(
                objective, _CANDIDATES, floor=-math.inf if self.alpha is None else _HOPELESS
            )
            if hits:
                candidate = self._finished(objective, Draft.of(hits[0].path, self.searcher.space), rest)
                candidate = self._tested(candidate, candidate.members & rest, rest & ~candidate.members)
                candidate = self._shortened(candidate, objective, rest)
                if self._passes(candidate):
                    return candidate
                promising = promising or (candidate if hits[0].rank > 0 else None)
        return promising

    @property
    def _families(self) -> int:
        """The error rate is shared among the lengths, both directions and the aspects."""
        return 2 * self.searcher.depth * len(self.evidence.aspects)

    def _passes(self, candidate: Candidate) -> bool:
        return self.alpha is None or candidate.p_value <= self.alpha

    def _tested(self, candidate: Candidate, inside: Mask, rest: Mask) -> Candidate:
        z = min(self.evidence.z(candidate.aspect, inside, rest), 1e6)
        log_p = log_tail(z) + candidate.cost + math.log(self._families)
        return replace(candidate, log_p=log_p)

    def _finished(self, objective: ChangeObjective, draft: Draft, rest: Mask) -> Candidate:
        """The shortest description of what the search found, with round cuts."""
        searcher, statistics = self.searcher, objective.statistics
        ranks = objective.aspect_ranks(statistics.sums(draft.conditions)[None], np.array([draft.cost]))
        aspect = objective.aspects[int(np.argmax(ranks))]
        polisher = Polisher(searcher.encoded, objective.plain(aspect))
        draft = polisher.pruned(draft)
        while (parent := self._parent(polisher, objective, aspect, draft, rest)) is not None:
            draft = polisher.pruned(parent)
        draft = _moving_side(polisher, objective, aspect, draft)
        cost = self._cost(draft)
        if (tuned := polisher.tuned(draft)) != draft:
            # Tuning looks at the data again, so whatever it gains is charged.
            gain = max(polisher.rank(tuned) - polisher.rank(draft), 0)
            cost += min(gain, polisher.tuning_cost(draft) - math.log(OFF_GRID_SHARE))
            draft = polisher.pruned(tuned)
        return Candidate(draft.shown(searcher.space), self._members(draft), aspect, draft, cost)

    def _cost(self, draft: Draft) -> float:
        """The search's price assumes any column for each condition, but a column with one axis is used once."""
        space = self.searcher.space
        if space.column_count < len(space.axes):
            return draft.cost
        return draft.cost + sum(math.log1p(-used / space.column_count) for used in range(len(draft.terms)))

    def _shortened(self, candidate: Candidate, objective: ChangeObjective, rest: Mask) -> Candidate:
        """Where the test met far more noise than the search assumed, a condition must repay its cost there too."""
        polisher = Polisher(self.searcher.encoded, objective.plain(candidate.aspect))
        expected = math.log(self._families) - polisher.rank(candidate.draft)
        if (
            not objective.may_overstate
            or candidate.log_p < min(expected / 2, expected + _NEAR_MISS)
            or candidate.log_p > _FAR_MISS
        ):
            return candidate
        tuning = candidate.cost - self._cost(candidate.draft)
        while looser := sorted(polisher.looser(candidate.draft), key=polisher.rank):
            draft, members = looser[-1], self._members(looser[-1])
            shorter = Candidate(
                draft.shown(polisher.space), members, candidate.aspect, draft, self._cost(draft) + tuning
            )
            shorter = self._tested(shorter, members & rest, rest & ~members)
            if shorter.log_p > candidate.log_p:
                break
            candidate = shorter
        return candidate

    def _members(self, draft: Draft) -> Mask:
        return np.concatenate(self.searcher.rows.each(Partition.inside, draft.conditions))

    def _parent(
        self, polisher: Polisher, objective: ChangeObjective, aspect: Aspect, draft: Draft, rest: Mask
    ) -> Draft | None:
        """A shorter description whose other rows moved the same way too, and by a good part as much."""
        statistics, best, parent = objective.statistics, PARENT_EFFECT, None
        own = statistics.sums(draft.conditions)
        for looser in polisher.looser(draft):
            wider = statistics.sums(looser.conditions)
            moved = objective.compare(
                aspect, np.array([own, wider - own]), np.array([statistics.whole - wider] * 2)
            )
            if moved.nats[1] > PARENT_Z**2 / 2 and moved.effect[0] * moved.effect[1] > 0:
                inside, around = self._members(draft) & rest, self._members(looser) & rest
                if (part := self._part(aspect, around & ~inside, inside, rest & ~around)) > best:
                    best, parent = part, looser
        return parent

    def _part(self, aspect: Aspect, rows: Mask, child: Mask, rest: Mask) -> float:
        """How far some rows departed from the rest, as a share of how far a child did, by ratio or shift."""
        own, childs, others = (np.divide(*self.evidence.sums(aspect, each)) for each in (rows, child, rest))
        ratios = [each[1] / each[0] / (others[1] / others[0]) - 1 for each in (own, childs)]
        shifts = [each[1] - each[0] - (others[1] - others[0]) for each in (own, childs)]
        by_ratio = 1.0 if ratios[0] == ratios[1] else ratios[0] / ratios[1]
        return float(np.nan_to_num(np.fmax(by_ratio, shifts[0] / shifts[1] if aspect is Aspect.RATE else 0)))

    def _merged(self, found: list[Candidate]) -> list[Candidate]:
        """Put a parent in the place of two or more children that passed, if they speak for all of it."""
        passed = [each for each in found if not each.is_idle]
        for child in passed:
            for term in child.draft.terms if len(child.draft.terms) > 1 else ():
                draft = Draft(tuple(each for each in child.draft.terms if each != term))
                family = [
                    each
                    for each in passed
                    if each.aspect is child.aspect and set(draft.terms) <= set(each.draft.terms)
                ]
                if len(family) > 1 and (parent := self._in_place_of(draft, family, found)):
                    others = [each for each in found if each not in family]
                    others.insert(found.index(family[0]), parent)
                    return self._merged(others)
        return found

    def _in_place_of(self, draft: Draft, family: list[Candidate], found: list[Candidate]) -> Candidate | None:
        aspect, members = family[0].aspect, self._members(draft)
        children = [each for each in family if len(each.draft.terms) > len(draft.terms)]
        free = ~np.logical_or.reduce(
            [each.members for each in found if each not in family] + [np.zeros_like(members)]
        )
        inside, rest = members & free, free & ~members
        held = np.logical_or.reduce([each.members for each in children]) & free
        if (
            not rest.any()
            or min(self._part(aspect, each.members & free, held, rest) for each in children) <= 0
        ):
            return None
        left, whole = (
            np.abs(self.evidence.sums(aspect, each)[int(aspect is Aspect.RATE)]).sum()
            for each in (inside & ~held, inside)
        )
        if left > _LEFT_OVER * whole and self._part(aspect, inside & ~held, held, rest) < PARENT_EFFECT / (
            1 + (len(children) < len(family))
        ):
            return None
        parent = Candidate(
            draft.shown(self.searcher.space), members, aspect, draft, min(each.cost for each in family)
        )
        parent = self._tested(parent, inside, rest)
        return parent if self._passes(parent) else None

    def _confirmed(self, found: list[Candidate]) -> list[Candidate]:
        """From the first that failed on, test each against the rows outside all.

        The last that fails is returned to those rows, until none does.
        """
        while found and not self._passes(found[-1]):
            found.pop()
        settled = next((place for place, each in enumerate(found) if not self._passes(each)), len(found))
        while len(found) > settled:
            rest, insides = np.ones(self.searcher.rows.height, np.bool_), []
            for each in found:
                insides.append(each.members & rest)
                rest = rest & ~each.members
            for place in reversed(range(settled, len(found))):
                found[place] = self._tested(found[place], insides[place], rest)
                if found[place].p_value > (self.alpha or 1) * SECOND_TRY_SHARE:
                    del found[place]
                    break
            else:
                break
        return found


def _moving_side(polisher: Polisher, objective: ChangeObjective, aspect: Aspect, draft: Draft) -> Draft:
    """In place of one condition that names the rows that stood still, its opposite, if there is one."""
    if len(draft.terms) > 1:
        return draft
    statistics, space = objective.statistics, polisher.space
    choices = space.families[0]
    choices = choices[unpack(choices)[0] == draft.terms[0].column]
    sums = np.vstack([statistics.sums(draft.conditions), polisher.encoded.choice_sums(statistics, choices)])
    nats, effect, has_moved, _ = objective.compare(aspect, sums, statistics.whole - sums)
    nats = np.where(has_moved & (effect * effect[0] < 0) & (nats > _AS_STRONG * nats[0]), nats, -np.inf)
    return draft if has_moved[0] or nats.max() < 0 else Draft.of((int(choices[nats.argmax() - 1]),), space)
