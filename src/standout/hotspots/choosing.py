"""Choose which of the many rules for parts of clusters are worth listing beside the clusters' own rules."""

from collections.abc import Mapping, Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from standout.hotspots.describing import Candidate
from standout.hotspots.heat import ALPHA, Heat
from standout.patterns.conditions import Equals

_HINT = 1.0  # As many rules as chance alone would let through, if they did not overlap.
# A listed rule has at least this share of rows that no hotter one has.
_NEW_SHARE = 0.3
# A part has at least this many rows or, in a small table, this share of them.
_PART_ROWS, _PART_SHARE = 20, 0.05
_CLOSE_MATCH = 0.95  # The F1 of a cluster's own rule.


def hot_parts(
    heat: Heat, candidates: Sequence[Candidate], clusters: Mapping[int, Equals], most: int
) -> list[Candidate]:
    """Take in turn the rule that is hottest on the rows not yet taken, until `most` parts are."""
    sums = heat.sums([each.conditions for each in candidates])
    kept = _eligible(heat, candidates, clusters, sums)
    candidates, sums = [candidates[at] for at in kept], sums[:, kept]
    rules, free, chosen = [each.conditions for each in candidates], sums.copy(), list[int]()
    while rules and sum(not candidates[at].main for at in chosen) < most:
        bounds = np.where(free[0] >= _NEW_SHARE * sums[0], heat.bounds(free), -np.inf)
        best = int(bounds.argmax())
        if bounds[best] <= heat.baseline:
            break
        free -= heat.sums(rules, rules[best], [rules[at] for at in chosen])
        chosen.append(best)
    return [candidates[at] for at in chosen if not candidates[at].main]


def _eligible(
    heat: Heat, candidates: Sequence[Candidate], clusters: Mapping[int, Equals], sums: NDArray[np.float64]
) -> NDArray[np.intp]:
    """The hot candidates, less the parts that may owe their heat to chance.

    Some part of an evenly hot cluster always looks hotter than the whole. So a part counts if it is clearly
    hotter than its cluster. The parts of a cluster whose own rule matches it loosely count too, unless the
    clusters' own rules are clearly hot and no cluster shows any sign of being uneven.
    """
    hot = (heat.bounds(sums) > heat.baseline).nonzero()[0]
    codes = np.array([each.code for each in candidates])[hot]
    is_main = np.array([each.main for each in candidates], np.bool_)[hot]
    hotter, match, is_uneven = np.zeros(len(hot), np.bool_), np.zeros(len(hot)), False
    z, hint = (-NormalDist().inv_cdf(alpha / max(len(candidates), 2)) for alpha in (ALPHA, _HINT))
    for code, cluster in clusters.items():
        if not (own := codes == code).any():
            continue
        found = heat.sums([(cluster,), *(candidates[at].conditions for at in hot[own])], (cluster,))
        whole, shared = found[:, :1], found[:, 1:]
        hotter[own] = heat.bounds(shared, z) > heat.levels(whole)
        is_uneven |= bool((heat.bounds(shared, hint) > heat.levels(whole)).any())
        matches = 2 * shared[0] / (sums[0, hot[own]] + whole[0])
        match[own] = matches[is_main[own]].max(initial=0)
    is_settled = not is_uneven and (heat.bounds(sums[:, hot[is_main]], z) > heat.baseline).any()
    loose = (match < _CLOSE_MATCH) & (not is_settled)
    is_large = sums[0, hot] >= max(min(_PART_ROWS, _PART_SHARE * heat.mean.rows.size), 2)
    return np.asarray(hot[is_main | ((hotter | loose) & is_large)])
