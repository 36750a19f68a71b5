"""The shortest true description: a parent and not its children, and the rows that moved."""

import math

import numpy as np

from standout.change.comparing.observations import Mask
from standout.change.evidence.base import Aspect, ChangeObjective, Evidence
from standout.change.proposals import Proposal, ProposalTest
from standout.search.choices import unpack
from standout.search.polish import Draft, Polisher
from standout.stats.calibration import CONDITION_NATS, OFF_GRID_SHARE, PARENT_EFFECT, PARENT_Z

_NEARLY_AS_STRONG = 0.8
_LEFT_OVER = 0.2  # Children that hold all but this share of a parent speak for it.
_BEYOND_DOUBT, _HOPELESS = -12.0, 6.0  # Logarithms of a corrected p.


def described(test: ProposalTest, objective: ChangeObjective, draft: Draft, rest: Mask) -> Proposal:
    """What the search found among the `rest`, with no needless condition and with round cuts, and tested."""
    ranks = objective.aspect_ranks(objective.statistics.sums(draft.conditions)[None], np.array([draft.cost]))
    aspect = objective.aspects[int(np.argmax(ranks))]
    plain = objective.plain(aspect)
    polisher = Polisher(test.searcher.encoded, plain)
    draft = polisher.pruned(draft)
    while (parent := _parent(test, polisher, plain, draft, rest)) is not None:
        draft = polisher.pruned(parent)
    draft = _moving_side(polisher, plain, draft)
    cost = test.cost(draft)
    if (tuned := polisher.tuned(draft)) != draft:
        # Tuning looks at the data again, so whatever it gains is charged.
        gain = max(polisher.rank(tuned) - polisher.rank(draft), 0)
        cost += min(gain, polisher.tuning_cost(draft) - math.log(OFF_GRID_SHARE))
        draft = polisher.pruned(tuned)
    proposal = test.among(rest, draft, aspect, cost)
    return _pruned_by_test(test, polisher, proposal, rest) if objective.may_overstate else proposal


def _parent(
    test: ProposalTest, polisher: Polisher, objective: ChangeObjective, draft: Draft, rest: Mask
) -> Draft | None:
    """A shorter description whose other rows moved the same way too, and by a good part as much."""
    statistics, (aspect,), best, parent = objective.statistics, objective.aspects, PARENT_EFFECT, None
    own = statistics.sums(draft.conditions)
    for looser in polisher.looser(draft):
        wider = statistics.sums(looser.conditions)
        nats, effects, *_ = objective.compare(
            aspect, np.array([own, wider - own]), np.array([statistics.whole - wider] * 2)
        )
        if nats[1] > PARENT_Z**2 / 2 and effects[0] * effects[1] > 0:
            child, around = test.members(draft) & rest, test.members(looser) & rest
            if (part := _part(test.evidence, aspect, around & ~child, child, rest & ~around)) > best:
                best, parent = part, looser
    return parent


def _part(evidence: Evidence, aspect: Aspect, rows: Mask, child: Mask, rest: Mask) -> float:
    """How far some rows departed from the rest, as a share of how far a child did, by ratio or by shift."""
    *both, others = (np.divide(*evidence.sums(aspect, each)) for each in (rows, child, rest))
    ratios = [after / before / (others[1] / others[0]) - 1 for before, after in both]
    shifts = [after - before - (others[1] - others[0]) for before, after in both]
    by_ratio = 1.0 if ratios[0] == ratios[1] else ratios[0] / ratios[1]  # Both may be new, and so infinite.
    return float(np.nan_to_num(np.fmax(by_ratio, shifts[0] / shifts[1] if aspect is Aspect.RATE else 0)))


def _moving_side(polisher: Polisher, objective: ChangeObjective, draft: Draft) -> Draft:
    """In place of one condition that names the rows that stood still, its opposite, if there is one."""
    statistics, (aspect,), space = objective.statistics, objective.aspects, polisher.space
    sums = statistics.sums(draft.conditions)[None]
    own = objective.compare(aspect, sums, statistics.whole - sums)
    if len(draft.terms) > 1 or own.movement[0] >= 1:
        return draft
    choices = space.families[0]
    choices = choices[unpack(choices)[0] == draft.terms[0].column]
    sums = polisher.encoded.choice_sums(statistics, choices)
    nats, effect, movement, _ = objective.compare(aspect, sums, statistics.whole - sums)
    is_opposite = (movement >= 1) & (effect * own.effect < 0) & (nats > _NEARLY_AS_STRONG * own.nats)
    best = int(choices[np.where(is_opposite, nats, -np.inf).argmax()])
    return Draft.of((best,), space) if is_opposite.any() else draft


def _pruned_by_test(test: ProposalTest, polisher: Polisher, proposal: Proposal, rest: Mask) -> Proposal:
    """Let the test judge a condition that barely repays its cost, or that the search may have overrated.

    Of all the conditions that could be added, one repays its cost by luck in about a run in ten.
    """
    tuning = proposal.cost - test.cost(proposal.draft)
    while (draft := max(polisher.looser(proposal.draft), key=polisher.rank, default=None)) is not None:
        rank = polisher.rank(proposal.draft)
        is_sure = proposal.log_p < min((math.log(test.families) - rank) / 2, _BEYOND_DOUBT)
        if proposal.log_p > _HOPELESS or (is_sure and rank > polisher.rank(draft) + CONDITION_NATS):
            break
        shorter = test.among(rest, draft, proposal.aspect, test.cost(draft) + tuning)
        if shorter.log_p > proposal.log_p + CONDITION_NATS * test.passes(shorter):
            break
        proposal = shorter
    return proposal


def merged(test: ProposalTest, found: list[Proposal]) -> list[Proposal]:
    """Put a parent in the place of two or more segments inside it, if they speak for all of it."""
    listed = [each for each in found if not each.is_idle]
    for child in listed:
        terms = child.draft.terms
        parents = [child.draft.swapping(position) for position in range(len(terms) if len(terms) > 1 else 0)]
        # A wider range on the same columns, as "month < 7" is beside "month < 6".
        parents += [
            each.draft
            for each in listed
            if each is not child and [own.column for own in each.draft.terms] == [own.column for own in terms]
            if not (child.members & ~each.members).any()
        ]
        for draft in parents:
            family = [
                each
                for each in listed
                if each.aspect is child.aspect
                and (each is child or set(draft.terms) <= set(each.draft.terms))
            ]
            others = [each for each in found if each not in family]
            if len(family) > 1 and (parent := _in_place_of(test, draft, family, others)):
                others.insert(found.index(family[0]), parent)
                return merged(test, others)
    return found


def _in_place_of(
    test: ProposalTest, draft: Draft, family: list[Proposal], others: list[Proposal]
) -> Proposal | None:
    """The parent, if its children moved one way, and what they leave of it is little or moved with them."""
    evidence, aspect, members = test.evidence, family[0].aspect, test.members(draft)
    children = [each.members for each in family if set(each.draft.terms) != set(draft.terms)]
    free = ~np.any([np.zeros_like(members), *(each.members for each in others)], axis=0)
    held, rest = np.any(children, axis=0) & free, free & ~members
    if not rest.any() or any(_part(evidence, aspect, each & free, held, rest) <= 0 for each in children):
        return None
    left = members & free & ~held
    left_size, held_size = (
        np.abs(evidence.sums(aspect, each)[int(aspect is Aspect.RATE)]).sum() for each in (left, held)
    )
    # Where the parent was found too, its other rows are known to have moved, and half as much will do.
    needed = PARENT_EFFECT if len(children) == len(family) else PARENT_EFFECT / 2
    if (
        left_size > _LEFT_OVER * (left_size + held_size)
        and _part(evidence, aspect, left, held, rest) < needed
    ):
        return None
    parent = test.among(free, draft, aspect, min(each.cost for each in family))
    return parent if test.passes(parent) else None
