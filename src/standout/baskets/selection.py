"""Choose the items that extend an itemset, from their counts alone. docs/baskets.md has the formulas."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.baskets.counting import Counts
from standout.baskets.distribution import mass_at, tail_from
from standout.baskets.transactions import Codes
from standout.execution.kernel import step

BY_SUPPORT, BY_GLOBAL_MODEL, BY_OWN_FREQUENCY = range(3)

# The adjusted rule takes no p-value that would need more selections per itemset than this to make
# up for it. So most counts can be dropped before the rest of the level is known.
_CREDITED = 20
# This many of an itemset's most unusual companions are left out when the spread of the rest is measured.
_UNUSUAL = 10
# Below this shape nearly all mass is at zero, so that more spread would make a count look rarer.
_LEAST_SHAPE = 0.1


class Criterion(NamedTuple):
    """What a count has to meet. Every kind has the same fields, so that one kernel serves all."""

    kind: int
    frequency: NDArray[np.float64]
    incidences: float
    min_count: int = 0
    k: float = 0.0
    a: float = 0.0
    n_items: int = 0
    false_share: float = 0.0
    """1 − pi."""
    max_p: float = 0.0
    min_z: float = 0.0


class Scores(NamedTuple):
    """One thread's working memory. `select` leaves its answer in `chosen` and `risk`."""

    chosen: Codes
    risk: NDArray[np.float64]
    """1 − precision or, until `settle` has seen the whole level, the adjusted rule's p-value."""
    items_at: Codes
    risk_at: NDArray[np.float64]
    unusual: NDArray[np.float64]
    """Rows of (surprise, place in the counts), the most surprising first."""


def by_support(frequency: NDArray[np.int64], min_count: int) -> Criterion:
    return Criterion(BY_SUPPORT, frequency.astype(float), float(frequency.sum()), min_count)


def by_global_model(frequency: NDArray[np.int64], k: float, a: float, n: int, pi: float) -> Criterion:
    return by_support(frequency, 1)._replace(kind=BY_GLOBAL_MODEL, k=k, a=a, n_items=n, false_share=1 - pi)


def by_own_frequency(frequency: NDArray[np.int64], k: float, a: float, pi: float) -> Criterion:
    n_items = int(np.count_nonzero(frequency))
    max_p = (1 - pi) * min(1, _CREDITED / n_items)
    # Out there the normal tail is the thinner one, so a count that fails its test needs no exact one.
    min_z = -NormalDist().inv_cdf(max_p) if max_p < 0.1 else 0.0
    criterion = by_global_model(frequency, k, a, n_items, pi)
    return criterion._replace(kind=BY_OWN_FREQUENCY, max_p=max_p, min_z=min_z)


def new_scores(n_items: int, most: int) -> Scores:
    """Working memory for counts up to `most`."""
    return Scores(
        chosen=np.empty(n_items, np.uint32),
        risk=np.empty(n_items),
        items_at=np.zeros(most + 1, np.uint32),
        risk_at=np.empty(most + 1),
        unusual=np.empty((_UNUSUAL, 2)),
    )


@step
def select(criterion: Criterion, itemset: Codes, counts: Counts, n_found: int, scores: Scores) -> int:
    """Choose among the first `n_found` counts, and return how many were chosen."""
    total = most = 0
    for found in range(n_found):
        total += counts.together[found]
        most = max(most, np.int64(counts.together[found]))
    least = criterion.min_count
    if criterion.kind != BY_SUPPORT and most < 2:
        return 0
    if criterion.kind == BY_OWN_FREQUENCY:
        return _select_surprising(criterion, itemset, counts, n_found, total, scores)
    if criterion.kind == BY_GLOBAL_MODEL:
        for found in range(n_found):
            scores.items_at[counts.together[found]] += 1
        least = _threshold(criterion, max(1, criterion.n_items - len(itemset)), total, most, scores)
    n_chosen = 0
    for found in range(n_found):
        if counts.together[found] >= least:
            scores.chosen[n_chosen] = found
            scores.risk[n_chosen] = scores.risk_at[counts.together[found]]
            n_chosen += 1
    return n_chosen


@step
def _threshold(criterion: Criterion, n_items: int, total: int, most: int, scores: Scores) -> int:
    """Hahsler's rule: lower the threshold from the highest count until the precision falls short."""
    shape, odds, items_at = criterion.k, criterion.a * total, scores.items_at
    mass = tail = 0.0
    observed, least = 0, most + 1
    for count in range(most, 0, -1):
        # Between two counts that occur the precision only falls, so the ends of a gap decide.
        if items_at[count] == 0 and items_at[count - 1] == 0:
            continue
        if mass < 1e-200 or least - count > 30:
            mass = mass_at(count, shape, odds)
            tail = tail_from(count, shape, odds, mass)
        else:
            for above in range(least, count, -1):
                mass *= above * (1 + odds) / ((shape + above - 1) * odds)
                tail += mass
        observed += items_at[count]
        if n_items * tail > criterion.false_share * observed:
            break
        scores.risk_at[count] = n_items * tail / observed
        least = count
    for count in range(most + 1):
        items_at[count] = 0
    return least


@step
def _select_surprising(
    criterion: Criterion, itemset: Codes, counts: Counts, n_found: int, total: int, scores: Scores
) -> int:
    """The adjusted rule: test each count against what the item's frequency elsewhere predicts."""
    others = criterion.incidences
    for item in itemset:
        others -= criterion.frequency[item]
    if total >= others:
        return 0
    inside, outside = total / others, 1 - total / others
    spread = _spread(criterion, counts, n_found, total, inside, scores) if len(itemset) > 1 else 0.0
    own_odds = inside / outside
    posterior_odds = inside / (outside + 1 / (criterion.a * criterion.incidences))
    n_chosen = 0
    for found in range(n_found):
        together = np.int64(counts.together[found])
        apart = criterion.frequency[counts.items[found]] - together
        # Were the prior to lower a mean, an item too popular for the fit would go with everything.
        mean = max((criterion.k + apart) * posterior_odds, apart * own_odds)
        excess = together - mean
        if (together > 1) & (excess > 0) & (excess * excess > criterion.min_z**2 * mean):
            shape = max(1 / (1 / (criterion.k + apart) + spread), _LEAST_SHAPE)
            p = mass_at(together, shape, mean / shape)
            if p <= criterion.max_p:
                p = tail_from(together, shape, mean / shape, p)
            if p <= criterion.max_p:
                scores.chosen[n_chosen] = found
                scores.risk[n_chosen] = p
                n_chosen += 1
    return n_chosen


@step
def _spread(
    criterion: Criterion, counts: Counts, n_found: int, total: int, inside: float, scores: Scores
) -> float:
    """The variance of the lifts of an itemset's ordinary companions, beyond that of chance."""
    unusual = scores.unusual
    n_unusual, pairs = 0, 0.0
    for found in range(n_found):
        together = float(counts.together[found])
        if together < 2:
            continue
        expected = inside * criterion.frequency[counts.items[found]]
        pairs += together * (together - 1) / expected
        surprise = (together - expected) ** 2 / expected
        if n_unusual < _UNUSUAL or surprise > unusual[_UNUSUAL - 1, 0]:
            n_unusual = min(n_unusual + 1, _UNUSUAL)
            place = n_unusual - 1
            while place and unusual[place - 1, 0] < surprise:
                unusual[place, 0], unusual[place, 1] = unusual[place - 1, 0], unusual[place - 1, 1]
                place -= 1
            unusual[place, 0], unusual[place, 1] = surprise, found
    rest_observed = rest_expected = float(total)
    for place in range(n_unusual):
        found = int(unusual[place, 1])
        together = float(counts.together[found])
        expected = inside * criterion.frequency[counts.items[found]]
        pairs -= together * (together - 1) / expected
        rest_observed -= together
        rest_expected -= expected
    return max(0.0, pairs * rest_expected / max(rest_observed, 1.0) ** 2 - 1)


def settle(criterion: Criterion, p: NDArray[np.float64], n_itemsets: int, length: int) -> NDArray[np.float64]:
    """Turn a whole level's p-values into the false share expected among those at least as small."""
    order = np.argsort(p)
    n_tests = n_itemsets * (criterion.n_items - length)
    selected = np.arange(1, len(p) + 1)
    risk = np.empty_like(p)
    risk[order] = np.minimum.accumulate((n_tests * p[order] / selected)[::-1])[::-1]
    return risk
