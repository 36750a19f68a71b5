"""The default list: each round searches what the findings before it leave unexplained."""

from collections.abc import Callable, Sequence

from standout.patterns.conditions import Condition
from standout.search.methods import Searcher
from standout.search.polish import Draft, Polisher
from standout.search.windows import best_window
from standout.subgroups.trials import Examiner
from standout.targets.base import SignificanceTest
from standout.targets.goals import Goals, Selection

MAX_OVERLAP = 0.5
_CANDIDATES = 2  # Only the best is used, but the beam tries swaps on both.
_UNLISTED = 10
_SPREAD_ONLY = 2

Wanted = Callable[[Sequence[Condition]], bool]


def distinct(searcher: Searcher, significance: SignificanceTest, goals: Goals, wanted: Wanted) -> Selection:
    """Up to k subgroups in the order found. One that is not `wanted` is allowed for, but not listed."""
    selection, unlisted, spread_only = Selection(), 0, 0
    picks = selection.picks
    while len(picks) < goals.k and unlisted <= max(_UNLISTED, goals.k) and spread_only <= _SPREAD_ONLY:
        is_later = bool(picks or unlisted or spread_only)
        if is_later and searcher.out_of_time():
            break
        objective = significance.objective()
        hits = searcher.top(objective, _CANDIDATES) if objective else []
        if not (objective and hits):
            break
        examiner = Examiner(Polisher(searcher.encoded, objective), significance, goals)
        trial = examiner.trial(examiner.polisher.pruned(Draft.of(hits[0].path, searcher.space)))
        if not trial.passes and not searcher.out_of_time() and (window := best_window(examiner.polisher)):
            trial = max(trial, examiner.off_the_grid(window), key=lambda each: each.passes)
        if trial.passes:
            trial = examiner.tuned(trial, prunes=True)
            trial = examiner.plain_to_read(trial) if is_later else trial
            overlaps = searcher.rows.overlaps(trial.draft.conditions, [pick.conditions for pick in picks])
            if (
                trial.stands_out
                and max(overlaps, default=0) <= MAX_OVERLAP
                and wanted(trial.draft.conditions)
            ):
                picks.append(examiner.pick(trial))
            else:
                unlisted += 1
        else:
            if not is_later and goals.alpha is not None and trial.deviates.adds > 0:
                selection.closest_miss = examiner.miss(trial)
            if trial.deviates.differs <= trial.needed:
                break
            # It differs in spread or shape. Its own cell takes that into account, so that it hides nothing.
            spread_only += 1
        if len(picks) < goals.k:
            significance.absorb(trial.draft.conditions, spread_only=not trial.passes)
    return selection


def significant(
    searcher: Searcher, significance: SignificanceTest, goals: Goals, k: int, wanted: Wanted
) -> Selection:
    """Those of the top k that pass the test, however much they overlap."""
    selection, objective = Selection(), significance.objective()
    if objective is None:
        return selection
    examiner, seen = Examiner(Polisher(searcher.encoded, objective), significance, goals), set()
    both = goals.direction == "both"
    for hit in searcher.top(objective, k, merges_complements=both, once=True):
        trial = examiner.trial(Draft.of(hit.path, searcher.space))
        if not trial.passes:
            selection.closest_miss = selection.closest_miss or examiner.miss(trial)
            continue
        # Neighbours on the grid often tune to the same rows. Then only the first is tuned.
        for each in (examiner.tuned(trial, prunes=False), trial):
            rows = examiner.polisher.identity(each.draft, both)
            if rows not in seen and wanted(each.draft.conditions):
                seen.add(rows)
                selection.picks.append(examiner.pick(each))
                break
    selection.picks.sort(key=lambda pick: -pick.rank)
    return selection
