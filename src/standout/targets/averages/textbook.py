"""The plain top k by a quality, with no test and no regard for overlap."""

import math
from operator import attrgetter

from standout.search.methods import Searcher
from standout.search.polish import Draft, Polisher
from standout.search.problem import Objective
from standout.search.ranking import Ranking, Z
from standout.search.top import Hit
from standout.targets.averages.average import Mean, load_statistics
from standout.targets.averages.scorer import Scorer
from standout.targets.goals import Goals, Pick, Selection


def top_k(
    searcher: Searcher, mean: Mean, goals: Goals, k: int, adjusted: bool, scorer: Scorer | None
) -> Selection:
    """Rank the partitions' `values`, which must already have the sign that `search_sign` gives."""
    rows, quality, overall = searcher.rows, goals.quality, mean.overall
    scale = load_statistics(rows, attrgetter("values"), goals.min_positives > 0)
    if scale.deviation == 0:
        return Selection()
    both, is_chi2 = goals.direction == "both", quality.name == "chi2"
    is_unsigned_lift = both and quality.name == "lift" and not adjusted
    ranking = Ranking(
        rows.size,
        rows.count_bits,
        scale.deviation,
        quality.exponent,
        both or (is_chi2 and goals.direction == "high"),
        goals.min_size,
        goals.max_size,
        goals.min_positives,
        offset=(mean.level + mean.centre) * scale.factor if is_unsigned_lift else 0.0,
        margin=quality.margin(overall),
    )
    floor = -math.inf
    if goals.min_quality is not None and not adjusted:
        floor = goals.min_quality
    if math.isfinite(floor) and not scorer:
        floor = quality.as_plain(floor, overall, goals.direction)
        if quality.exponent != Z:
            floor = floor / overall.deviation * scale.deviation
    objective = scorer.objective(ranking) if scorer else ranking
    hits = searcher.top(
        objective, k, floor=floor - 1e-7 * abs(floor), merges_complements=both, once=True, priced=False
    )
    return tuned_picks(searcher, objective, hits, both)


def tuned_picks(searcher: Searcher, objective: Objective, hits: list[Hit], both: bool) -> Selection:
    """The hits with their cuts tuned. `both` says that a group and its complement count as one."""
    rows, space = searcher.rows, searcher.space
    if not any(axis.fine for axis in space.axes):
        shown = {
            choice: space.axis(choice).shown(space.condition(choice)) for hit in hits for choice in hit.path
        }
        return Selection([Pick(tuple(map(shown.__getitem__, hit.path)), hit.rank) for hit in hits])
    polisher, drafts = Polisher(space, rows, objective), [Draft.of(hit.path, space) for hit in hits]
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


def search_sign(mean: Mean, goals: Goals) -> int:
    """Whether a higher mean gives a higher quality. Against a negative mean, a lower one has more lift."""
    flips = goals.quality.name == "lift" and mean.overall.mean < 0 and goals.is_textbook
    return -goals.sign if flips and goals.direction != "both" else goals.sign
