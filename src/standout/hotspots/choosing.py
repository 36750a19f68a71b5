"""Choose a rule for each hot cluster, and those of the many rules for parts of clusters that add to them."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats
from standout.hotspots.heat import ALPHA, Heat
from standout.hotspots.rule_sets import CandidateRule, RuleSet
from standout.patterns.conditions import Condition

# The most that two listed rules may overlap: the rows in both, as a share of the rows in either.
MOST_OVERLAP = 0.5
# A cluster shows a sign of being uneven at a level that lets one of all the rules through by chance.
_SIGN = 1.0
# A listed part has at least this share of rows that no hotter rule has.
_NEW_SHARE = 0.3
# A part has at least this many rows or, in a small table, this share of them.
_PART_ROWS, _PART_SHARE = 20, 0.05
_CLOSE_MATCH = 0.95  # The F1 of a cluster's own rule.


def chosen_rules(
    heat: Heat, mains: Sequence[CandidateRule], others: RuleSet, clusters: Sequence[Condition], most: int
) -> list[CandidateRule]:
    """`mains` has the search's rule for each hot cluster, hottest first. Up to `most` parts join them."""
    rules = RuleSet.joined(RuleSet.of(mains), others)
    sums = heat.sums(rules)
    is_main = np.arange(len(rules.codes)) < len(mains)
    hot = is_main | (heat.bounds(sums) > heat.baseline)
    rules, sums, is_main = rules.take(hot), sums[:, hot], is_main[hot]
    shared = heat.sums(rules.within_own(clusters))
    whole = heat.sums(RuleSet.of([CandidateRule((each,), 0) for each in clusters]))[:, rules.codes]
    match = 2 * shared[0] / (sums[0] + whole[0])

    is_free, own = np.ones(len(match), np.bool_), []
    for place, main in enumerate(mains):
        # A rule that says much the same as a hotter cluster's gives way to its cluster's next best.
        matches = np.where(is_free & (rules.codes == main.code), match, 0)
        if is_free[place] or matches.any():
            own.append(place if is_free[place] else int(matches.argmax()))
            is_free &= _overlaps(heat, rules, sums, own[-1]) <= MOST_OVERLAP
    is_main = np.isin(np.arange(len(match)), own)
    best_match = np.bincount(rules.codes[own], match[own], len(clusters)).astype(float)[rules.codes]
    n_tried = len(clusters) + len(others.codes)
    is_eligible = _is_eligible(heat, (sums, shared, whole), is_main, best_match, n_tried)
    kept = is_main | (is_free & is_eligible)
    return [*map(rules.candidate, own), *_parts(heat, rules.take(kept), sums[:, kept], is_main[kept], most)]


def _parts(
    heat: Heat, rules: RuleSet, sums: Floats, is_main: NDArray[np.bool_], most: int
) -> list[CandidateRule]:
    """Take in turn the rule that is hottest on the rows not yet taken, until `most` parts are."""
    free, taken, parts = sums.copy(), list[CandidateRule](), list[CandidateRule]()
    while len(is_main) and len(parts) < most:
        bounds = heat.bounds(free)
        best = int(bounds.argmax())
        if bounds[best] <= heat.baseline:
            break
        rule = rules.candidate(best)
        free -= heat.sums(rules, rule.conditions, [each.conditions for each in taken])
        kept = free[0] >= _NEW_SHARE * sums[0]
        if not is_main[best]:
            kept &= _overlaps(heat, rules, sums, best) <= MOST_OVERLAP
            parts.append(rule)
        taken.append(rule)
        rules, sums, free, is_main = rules.take(kept), sums[:, kept], free[:, kept], is_main[kept]
    return parts


def _overlaps(heat: Heat, rules: RuleSet, sums: Floats, row: int) -> Floats:
    both = heat.sizes(rules, rules.candidate(row).conditions)
    return np.asarray(both / np.maximum(sums[0] + sums[0, row] - both, 1))


def _is_eligible(
    heat: Heat,
    figures: tuple[Floats, Floats, Floats],
    is_main: NDArray[np.bool_],
    match: Floats,
    n_tried: int,
) -> NDArray[np.bool_]:
    """Which parts may be listed. `figures` has the sums of each, of its rows in its cluster, and of that.

    Some part of an evenly hot cluster always looks hotter than the whole. So a part counts if it is clearly
    hotter than its cluster. The parts of a cluster whose own rule matches it loosely count too, unless the
    clusters' own rules are clearly hot and no cluster shows any sign of being uneven.
    """
    sums, shared, whole = figures
    z, sign = (-NormalDist().inv_cdf(alpha / max(n_tried, 2)) for alpha in (ALPHA, _SIGN))
    is_hotter = heat.bounds(shared, z) > heat.levels(whole)
    is_uneven = (heat.bounds(shared, sign) > heat.levels(whole)).any()
    is_settled = not is_uneven and (heat.bounds(sums[:, is_main], z) > heat.baseline).any()
    is_loose = (match < _CLOSE_MATCH) & (not is_settled)
    is_large = sums[0] >= max(min(_PART_ROWS, _PART_SHARE * heat.mean.rows.size), 2)
    return np.asarray((is_hotter | is_loose) & is_large)
