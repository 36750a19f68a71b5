"""Choose the items that extend an itemset, from their counts alone. docs/baskets.md has the formulas."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.baskets.counting import ItemCounts
from standout.baskets.distribution import mass_at, tail_from
from standout.baskets.transactions import Baskets, Codes, signed
from standout.execution.kernel import step
from standout.execution.machine import LANES, lanes_at_least, lowest_bit
from standout.stats.distributions import poisson_mean

BY_SUPPORT, BY_GLOBAL_MODEL, BY_OWN_FREQUENCY = range(3)
COMPANION = math.inf
"""The risk of a selection that is no test, and is kept for recommending."""

# The more a level selects, the larger the p-value that passes. Counting at most this many selections for
# each itemset puts a ceiling on it, so that most counts can be dropped before the whole level is known.
_MOST_SELECTIONS = 20
# For recommending, each item keeps this many of its companions,
_COMPANIONS = 20
# and the items that it shuns: they meet under a third as often as by chance, with 8 meetings to spare.
_MISSED_MEETINGS, _SHUNNED = 8, 3
# This many of an itemset's most unusual companions are left out when the spread of the rest is measured.
_UNUSUAL = 10
# To be one of them, an item must be this many standard deviations from its expected count.
_UNUSUAL_Z = 3
# Below this shape nearly all mass is at zero, and any count would look rare. So more spread than
# it stands for raises the scale alone.
_LEAST_SHAPE = 0.1


class Criterion(NamedTuple):
    """What a count has to meet. Every kind has the same fields, so that one kernel serves all."""

    kind: int
    frequency: NDArray[np.float64]
    incidences: float
    transactions: int
    min_count: int = 0
    k: float = 0.0
    a: float = 0.0
    n_items: int = 0
    false_share: float = 0.0
    """1 − pi."""
    max_p: float = 0.0
    min_z: float = 0.0
    max_means: tuple[float, float] = (math.inf, math.inf)
    """The highest means at which counts of 2 and of 3 can have a p-value as low as `max_p`."""
    keeps_companions: bool = False


class Choices(NamedTuple):
    """One thread's working memory. `select` leaves its answer in `chosen` and `risk`."""

    chosen: Codes
    risk: NDArray[np.float64]
    """1 − precision or, for the adjusted rule, the p-value."""
    items_at: Codes
    risk_at: NDArray[np.float64]
    frequency: NDArray[np.float64]
    marks: Codes
    """With `frequency`, in step with the counts, so that loops over all of them become vector code."""
    best: NDArray[np.float64]


def by_support(baskets: Baskets, min_count: int) -> Criterion:
    return Criterion(
        BY_SUPPORT, baskets.frequency.astype(float), float(len(baskets.items)), len(baskets), min_count
    )


def by_global_model(baskets: Baskets, k: float, a: float, n: int, pi: float) -> Criterion:
    return by_support(baskets, 1)._replace(kind=BY_GLOBAL_MODEL, k=k, a=a, n_items=n, false_share=1 - pi)


def by_own_frequency(baskets: Baskets, k: float, a: float, pi: float) -> Criterion:
    n_items = int(np.count_nonzero(baskets.frequency))
    criterion = by_global_model(baskets, k, a, n_items, pi)._replace(kind=BY_OWN_FREQUENCY)
    return up_to(criterion, (1 - pi) * min(1, _MOST_SELECTIONS / n_items))


def up_to(criterion: Criterion, max_p: float) -> Criterion:
    """The adjusted rule, with another ceiling on its p-values."""
    if max_p >= 0.02:
        return criterion._replace(max_p=max_p, min_z=0.0, max_means=(math.inf, math.inf))
    # This far out the normal and the Poisson tail are below the exact one, which most counts then don't need.
    tail = max(max_p, 1e-300)
    max_means = poisson_mean(2, tail), poisson_mean(3, tail)
    return criterion._replace(max_p=max_p, min_z=-NormalDist().inv_cdf(tail), max_means=max_means)


def new_choices(n_items: int, most: int) -> Choices:
    """Working memory for counts up to `most`."""
    return Choices(
        chosen=np.empty(2 * n_items, np.uint32),
        risk=np.zeros(2 * n_items),
        items_at=np.zeros(most + 1, np.uint32),
        risk_at=np.zeros(most + 1),
        frequency=np.empty(n_items),
        marks=np.empty(n_items + LANES, np.uint32),
        best=np.empty(max(_COMPANIONS, _UNUSUAL)),
    )


@step
def select(
    criterion: Criterion,
    itemset: Codes,
    support: int,
    counts: ItemCounts,
    sizes: tuple[int, int],
    choices: Choices,
) -> int:
    """Choose among the counts, whose `sizes` come from `count`, and return how many were chosen."""
    n_found, total = sizes
    if criterion.kind == BY_SUPPORT:
        return _choose(counts.together, n_found, criterion.min_count, choices.chosen)
    if criterion.kind == BY_GLOBAL_MODEL:
        most = np.uint32(0)
        for found in range(n_found):
            most = max(most, counts.together[found])
        if most < 2:
            return 0
        return _select_highest(criterion, len(itemset), counts, n_found, (total, signed(most)), choices)
    others = criterion.incidences
    for item in itemset:
        others -= criterion.frequency[item]
    for found in range(n_found):
        choices.frequency[found] = criterion.frequency[counts.items[found]]
    # Long baskets give an item more chances to join. Short ones are not taken to give it fewer,
    # since they may be short only of the items that the itemset rules out.
    inside, n_chosen = max(total / others, support / criterion.transactions), 0
    if total > 1 and inside < 1:
        spread = _spread(counts, n_found, total, total / others, choices) if len(itemset) > 1 else 0.0
        n_chosen = _select_surprising(criterion, counts, n_found, inside, spread, choices)
    if criterion.keeps_companions:
        return _add_companions(
            support / criterion.transactions, itemset[0], counts, n_found, choices, n_chosen
        )
    return n_chosen


@step
def _add_companions(
    share: float, item: int, counts: ItemCounts, n_found: int, choices: Choices, n_chosen: int
) -> int:
    """Choose too the items whose counts are furthest above chance, and those that are far below."""
    chosen, best, n_best, floor = choices.chosen[n_chosen:], choices.best[:_COMPANIONS], 0, 0.0
    # The popular items come last. From that end the floor soon rises above most of the rest.
    for found in range(n_found - 1, -1, -1):
        excess = counts.together[np.uint64(found)] - share * choices.frequency[np.uint64(found)]
        if excess > floor and counts.together[found] > 1:
            n_best, floor = _keep_best(best, chosen, n_best, excess, found)
    for found in range(n_found):
        is_shunned = share * choices.frequency[found] > _MISSED_MEETINGS + _SHUNNED * float(
            counts.together[found]
        )
        choices.marks[found] = is_shunned & (counts.items[found] != item)
    n_best += _choose(choices.marks, n_found, 1, chosen[n_best:])
    for place in range(n_chosen, n_chosen + n_best):
        choices.risk[place] = COMPANION
    return n_chosen + n_best


@step
def _keep_best(
    best: NDArray[np.float64], chosen: Codes, n_best: int, figure: float, found: int
) -> tuple[int, float]:
    """Put a figure among the highest, which descend. Return their number, and what the next must beat."""
    n_best = min(n_best + 1, len(best))
    place = n_best - 1
    while place and best[place - 1] < figure:
        best[place], chosen[place] = best[place - 1], chosen[place - 1]
        place -= 1
    best[place], chosen[place] = figure, found
    return n_best, best[-1] if n_best == len(best) else 0.0


@step
def _select_highest(
    criterion: Criterion,
    length: int,
    counts: ItemCounts,
    n_found: int,
    sizes: tuple[int, int],
    choices: Choices,
) -> int:
    """Hahsler's rule: take the counts above a threshold that is the same for every item."""
    total, most = sizes
    odds, n_items = criterion.a * total, max(1, criterion.n_items - length)
    # The threshold is seldom near the mean, so at first the many counts down there are passed over.
    lowest = max(1, int(min(criterion.k * odds + 5 / math.log1p(1 / odds), most)))
    while True:
        n_high = _choose(counts.together, n_found, lowest, choices.chosen)
        for found in choices.chosen[:n_high]:
            choices.items_at[counts.together[found]] += 1
        least = _threshold(criterion, n_items, odds, range(most, lowest - 1, -1), choices)
        n_chosen = 0
        for found in choices.chosen[:n_high]:
            choices.items_at[counts.together[found]] = 0
            choices.chosen[n_chosen] = found
            choices.risk[n_chosen] = choices.risk_at[counts.together[found]]
            n_chosen += counts.together[found] >= least
        if least > lowest or lowest == 1:
            return n_chosen
        lowest = 1


@step
def _choose(values: Codes, n_found: int, least: int, chosen: Codes) -> int:
    """Choose the values of at least `least`, which is above 0."""
    for past in range(LANES):
        values[n_found + past] = 0
    n_chosen = 0
    for start in range(0, n_found, LANES):
        lanes = lanes_at_least(values, start, least)
        while lanes:
            chosen[n_chosen] = start + lowest_bit(lanes)
            n_chosen += 1
            lanes &= lanes - np.uint64(1)
    return n_chosen


@step
def _threshold(criterion: Criterion, n_items: int, odds: float, thresholds: range, choices: Choices) -> int:
    """The last of the falling thresholds before the precision first falls short."""
    shape, items_at = criterion.k, choices.items_at
    mass = tail = 0.0
    observed, least = 0, thresholds.start + 1
    for count in thresholds:
        # Between two counts that occur the precision only falls, so the ends of a gap decide.
        if items_at[count] == 0 and items_at[count - 1] == 0 and count - 1 > thresholds.stop:
            continue
        if mass < 1e-200 or least - count > 60:
            mass = mass_at(count, shape, odds)
            tail = tail_from(count, shape, odds, mass)
        else:
            for above in range(least, count, -1):
                mass *= above * (1 + odds) / ((shape + above - 1) * odds)
                tail += mass
        observed += items_at[count]
        if n_items * tail > criterion.false_share * observed:
            break
        choices.risk_at[count] = n_items * tail / observed
        least = count
    return least


@step
def _select_surprising(
    criterion: Criterion, counts: ItemCounts, n_found: int, inside: float, spread: float, choices: Choices
) -> int:
    """The adjusted rule: test each count against what the item's frequency elsewhere predicts."""
    odds = inside / (1 - inside), inside / (1 - inside + 1 / (criterion.a * criterion.incidences))
    for_two, for_three = criterion.max_means
    for found in range(n_found):
        together = float(counts.together[found])
        mean = _mean(criterion.k, choices.frequency[found] - together, odds)
        variance = mean * (1 + spread * inside * choices.frequency[found])
        far = (together - mean) * abs(together - mean) > criterion.min_z**2 * variance
        is_rare = (
            (together > 3) | ((together == 2) & (mean <= for_two)) | ((together == 3) & (mean <= for_three))
        )
        choices.marks[found] = far & is_rare
    n_chosen = 0
    for found in choices.chosen[: _choose(choices.marks, n_found, 1, choices.chosen)]:
        count = signed(counts.together[found])
        apart = choices.frequency[found] - count
        mean = _mean(criterion.k, apart, odds)
        scale = mean / (criterion.k + apart) + spread * inside * choices.frequency[found]
        shape = max(mean / scale, _LEAST_SHAPE)
        mass = mass_at(count, shape, scale)
        # Each further mass is at least this share of the one before, which gives the tail a floor.
        ratio = scale / (1 + scale) * min(1.0, (shape + count) / (count + 1))
        if mass > criterion.max_p * (1 - ratio):
            continue
        p = tail_from(count, shape, scale, mass)
        choices.chosen[n_chosen] = found
        choices.risk[n_chosen] = p
        n_chosen += p <= criterion.max_p
    return n_chosen


@step
def _mean(k: float, apart: float, odds: tuple[float, float]) -> float:
    """The count to expect of an item that occurs `apart` times in the other baskets.

    The prior may only raise it. Otherwise an item too popular for the fit would go with everything.
    """
    without_prior, with_prior = odds
    return max(apart * without_prior, (k + apart) * with_prior)


@step
def _spread(counts: ItemCounts, n_found: int, total: int, inside: float, choices: Choices) -> float:
    """The variance of the lifts of an itemset's ordinary companions, beyond that of chance."""
    # Summed as whole numbers of a tiny unit, so that the order does not matter. No term is above its count.
    unit, pairs = 2.0**62 / total, 0
    for found in range(n_found):
        together, frequency = float(counts.together[found]), choices.frequency[found]
        pairs += _pairs(together, frequency, unit)
        far = (together - inside * frequency) ** 2 > _UNUSUAL_Z**2 * inside * frequency
        choices.marks[found] = far & (together > 1)
    best, n_best, floor = choices.best[:_UNUSUAL], 0, 0.0
    # The most unusual overwrite the start of the marked, which has been read by then.
    for found in choices.chosen[: _choose(choices.marks, n_found, 1, choices.chosen)]:
        expected = inside * choices.frequency[found]
        surprise = (counts.together[found] - expected) ** 2 / expected
        if surprise > floor:
            n_best, floor = _keep_best(best, choices.chosen, n_best, surprise, signed(found))
    rest_observed = rest_expected = float(total)
    for found in choices.chosen[:n_best]:
        together, frequency = float(counts.together[found]), choices.frequency[found]
        pairs -= _pairs(together, frequency, unit)
        rest_observed -= together
        rest_expected -= inside * frequency
    return max(0.0, pairs / unit / inside * rest_expected / max(rest_observed, 1.0) ** 2 - 1)


@step
def _pairs(together: float, frequency: float, unit: float) -> int:
    return int(together * (together - 1) * unit / max(frequency, 1.0))


def false_discovery_rates(p: NDArray[np.float64], n_tests: int, n_surer: int = 0) -> NDArray[np.float64]:
    """Benjamini and Hochberg's adjustment of the smallest of `n_tests` p-values, after `n_surer` others."""
    order = np.argsort(p)
    selected = np.arange(n_surer + 1, n_surer + len(p) + 1)
    risk = np.empty_like(p)
    risk[order] = np.minimum.accumulate((n_tests * p[order] / selected)[::-1])[::-1]
    return risk
