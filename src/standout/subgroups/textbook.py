"""The plain top k by a quality, with no test and no regard for overlap."""

from standout.search.methods import Searcher
from standout.search.polish import Draft, Polisher
from standout.search.problem import Objective
from standout.search.top import Hit
from standout.targets.base import BoundTarget
from standout.targets.goals import Pick, Selection


def top_k(searcher: Searcher, target: BoundTarget, k: int) -> Selection:
    search = target.top_search(searcher)
    if search is None:
        return Selection()
    objective, merges, floor, by_rows = search
    if by_rows:
        hits = searcher.top_by_rows(by_rows, k, floor, merges)
    else:
        hits = searcher.top(objective, k, floor=floor, merges_complements=merges, once=True, priced=False)
    return _tuned(searcher, objective, hits, merges)


def _tuned(searcher: Searcher, objective: Objective, hits: list[Hit], both: bool) -> Selection:
    """The hits with their cuts tuned. `both` says that a group and its complement count as one."""
    space = searcher.space
    if not any(axis.fine for axis in space.axes):
        choices = {choice for hit in hits for choice in hit.path}
        shown = {choice: space.axis(choice).shown(space.condition(choice)) for choice in choices}
        return Selection([Pick(tuple(map(shown.__getitem__, hit.path)), hit.rank) for hit in hits])
    polisher, drafts = Polisher(searcher.encoded, objective), [Draft.of(hit.path, space) for hit in hits]
    seen = {polisher.identity(draft, both) for draft in drafts}
    for place, draft in enumerate(drafts):
        if searcher.out_of_time():
            break
        # Neighbours on the grid often tune to the same rows. Then only the first is tuned.
        tuned = polisher.tuned(draft)
        if polisher.identity(tuned, both) not in seen:
            seen.add(polisher.identity(tuned, both))
            drafts[place] = tuned
    picks = [Pick(draft.shown(space), polisher.rank(draft)) for draft in drafts]
    return Selection(sorted(picks, key=lambda pick: -pick.rank))
