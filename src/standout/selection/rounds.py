"""The default list: each round searches what the findings before it leave unexplained."""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist

from standout.patterns.conditions import Condition
from standout.search.methods import Searcher
from standout.search.overlap import jaccard
from standout.selection.goals import Goals, Pick, Selection
from standout.selection.judge import Judge, Verdict
from standout.selection.polish import Draft, Polisher
from standout.selection.significance import log_tail

MAX_OVERLAP = 0.5
_CANDIDATES = 3
_UNLISTED = 10
_SPREAD_ONLY = 2

Wanted = Callable[[Sequence[Condition]], bool]


def distinct(searcher: Searcher, judge: Judge, goals: Goals, wanted: Wanted) -> Selection:
    """Up to k subgroups in the order found. One that is not `wanted` is allowed for, but not listed."""
    selection, unlisted, spread_only = Selection(), 0, 0
    while (
        len(selection.picks) < goals.k and unlisted <= max(_UNLISTED, goals.k) and spread_only <= _SPREAD_ONLY
    ):
        if (selection.picks or unlisted or spread_only) and searcher.out_of_time():
            break
        objective = judge.objective()
        hits = searcher.top(objective, _CANDIDATES) if objective else []
        if not (objective and hits):
            break
        polisher = Polisher(searcher.space, searcher.rows, objective)
        draft = polisher.pruned(Draft.of(hits[0].path, searcher.space))
        verdict, needed = judge.test(draft.conditions), needed_z(goals, draft.cost)
        if verdict.adds <= needed:
            if not selection.picks and goals.alpha is not None and verdict.adds > 0:
                selection.closest_miss = selection.closest_miss or as_pick(
                    draft, draft, verdict, polisher, goals
                )
            if verdict.differs <= needed:
                break
            # It differs in spread or shape. Its own cell takes that into account, so that it hides nothing.
            spread_only += 1
            judge.absorb(draft.conditions, spread_only=True)
            continue

        tested = draft
        draft, verdict = finished(draft, verdict, polisher, judge, goals, prunes=True)
        if selection.picks or unlisted or spread_only:
            draft, verdict = _plain_to_read(draft, verdict, needed, polisher, judge)
        overlaps = jaccard(searcher.rows, draft.conditions, [pick.conditions for pick in selection.picks])
        if (
            verdict.stands_out > needed
            and max(overlaps, default=0) <= MAX_OVERLAP
            and wanted(draft.conditions)
        ):
            selection.picks.append(as_pick(draft, tested, verdict, polisher, goals))
        else:
            unlisted += 1
        judge.absorb(draft.conditions)
    return selection


def significant(searcher: Searcher, judge: Judge, goals: Goals, k: int, wanted: Wanted) -> Selection:
    """Those of the top k that pass the test, however much they overlap."""
    selection, objective = Selection(), judge.objective()
    if objective is None:
        return selection
    polisher, seen = Polisher(searcher.space, searcher.rows, objective), set()
    for hit in searcher.top(objective, k, merges_complements=goals.direction == "both", once=True):
        tested = Draft.of(hit.path, searcher.space)
        verdict = judge.test(tested.conditions)
        if verdict.adds <= needed_z(goals, tested.cost):
            selection.closest_miss = selection.closest_miss or as_pick(
                tested, tested, verdict, polisher, goals
            )
            continue
        for draft, own in (
            finished(tested, verdict, polisher, judge, goals, prunes=False),
            (tested, verdict),
        ):
            if (rows := polisher.identity(draft)) not in seen and wanted(draft.conditions):
                seen.add(rows)
                selection.picks.append(as_pick(draft, tested, own, polisher, goals))
                break
    selection.picks.sort(key=lambda pick: -pick.rank)
    return selection


def needed_z(goals: Goals, cost: float) -> float:
    """The deviate at which a description of this cost has a p-value of alpha."""
    if goals.alpha is None:
        return 1e-3
    log_chance = math.log(goals.alpha / goals.families) - cost
    return -NormalDist().inv_cdf(math.exp(log_chance)) if log_chance > -700 else math.sqrt(-2 * log_chance)


def finished(
    draft: Draft, verdict: Verdict, polisher: Polisher, judge: Judge, goals: Goals, prunes: bool
) -> tuple[Draft, Verdict]:
    """Tune a draft that has passed. That looks at the data again, so it cannot raise the evidence."""
    better = polisher.tuned(draft)
    if prunes and better != draft and (shorter := polisher.pruned(better)) != better:
        better = polisher.tuned(shorter)
    if better == draft:
        return draft, verdict
    own, needed = judge.test(better.conditions), needed_z(goals, draft.cost)
    if own.adds <= needed or own.stands_out <= needed < verdict.stands_out:
        return draft, verdict
    return better, Verdict(*map(min, own, verdict))


def _plain_to_read(
    draft: Draft, verdict: Verdict, needed: float, polisher: Polisher, judge: Judge
) -> tuple[Draft, Verdict]:
    """Drop conditions that help only beside earlier findings, and make the subgroup itself less extreme.

    If it cannot do without one, it does not count as standing out.
    """
    while looser := list(polisher.looser(draft)):
        wider = max(looser, key=lambda each: judge.extremity(each.conditions))
        if judge.extremity(wider.conditions) < judge.extremity(draft.conditions):
            break
        own = judge.test(wider.conditions)
        if own.adds <= needed or polisher.rank(wider) == -math.inf:
            return draft, verdict._replace(stands_out=0.0)
        draft, verdict = wider, own._replace(adds=min(own.adds, verdict.adds))
    return draft, verdict


def as_pick(draft: Draft, tested: Draft, verdict: Verdict, polisher: Polisher, goals: Goals) -> Pick:
    conditions, rank = draft.shown(polisher.space), polisher.rank(draft)
    if goals.alpha is None:
        return Pick(conditions, rank)
    z = min(verdict.adds, verdict.stands_out)
    return Pick(conditions, rank, goals.p_value(log_tail(z), tested.cost), z, needed_z(goals, tested.cost))
