"""The top k that pass the test, however much they overlap: `diverse=False` with an `alpha`."""

from standout.search.methods import Searcher
from standout.search.polish import Draft, Polisher
from standout.subgroups.trials import Examiner
from standout.targets.base import BoundTarget, SignificanceTest
from standout.targets.goals import Selection


def significant(searcher: Searcher, target: BoundTarget, test: SignificanceTest | None, k: int) -> Selection:
    selection, goals = Selection(), target.goals
    if test is None or (objective := test.objective(goals.direction)) is None:
        return selection
    examiner, seen = Examiner(Polisher(searcher.encoded, objective), test, goals, goals.direction), set()
    both = goals.direction == "both"
    for hit in searcher.top(objective, k, merges_complements=both, once=True):
        trial = examiner.trial(Draft.of(hit.path, searcher.space))
        if not trial.passes:
            selection.closest_miss = selection.closest_miss or examiner.pick(
                trial._replace(draft=examiner.polisher.tuned(trial.draft))
            )
            continue
        # Neighbours on the grid often tune to the same rows. Then only the first is tuned.
        for each in (examiner.tuned(trial, prunes=False), trial):
            rows = examiner.polisher.identity(each.draft, both)
            if rows not in seen and target.is_good_enough(each.draft.conditions):
                seen.add(rows)
                selection.picks.append(examiner.pick(each))
                break
    selection.picks.sort(key=lambda pick: -pick.rank)
    return selection
