"""How a subgroup's size and sum become its rank, and how high any part of it could rank.

The search sees the target as whole numbers centred on zero, and negated for the low direction. A subgroup
is then its size n and its sum s, and every quality rises with s·w(n), called the plain quality here:

    w(n) = (n/N)^a / n                for an exponent a
    w(n) = 1 / (σ √(n (N − n) / N))   for z

closed_forms.py has the other qualities that kernels can rank. docs/qualities.md proves the bounds.
"""

import math
from typing import NamedTuple

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.execution.kernel import lean_kernel, step
from standout.search.closed_forms import (
    INFORMATION,
    NO_TERMS,
    POWER,
    RATIO,
    SUM,
    amount_of,
    information,
    information_weight,
    ratio,
)
from standout.search.surprise import FLAT, surprise
from standout.stats.calibration import DIGIT_NATS

Z = math.inf
"""Stands in `Ranking.exponent` for z, which is no power of the size."""

_WEAK_NATS = 2.5  # So little evidence is not worth a look at the likelihood ratio.


class Ranking(NamedTuple):
    """A quality and its limits, as kernels read them. statistics.py lays out the sums that it ranks."""

    total: int
    count_bits: int
    deviation: float = 1.0
    exponent: float = Z
    two_sided: bool = False
    min_size: int = 1
    max_size: int = 0
    min_positives: int = 0
    offset: float = 0.0  # Lift in both directions is |m0 + d|; this is m0.
    margin: int = 0  # With fewer rows than this inside or outside, the rank is 0.
    by_evidence: bool = False
    gate: float = -math.inf  # Subgroups with less evidence than this rank below all that have it.
    rates: Floats = FLAT
    form: int = POWER
    terms: Floats = NO_TERMS

    def rank(self, sums: Ints, costs: Floats) -> Floats:
        """The rank of each row of (tally, sum), given what its description costs."""
        ranks = np.empty(len(sums))
        _rank_all(self, sums, costs, ranks)
        return ranks

    def bound(self, sums: Ints, lows: Floats, highs: Floats) -> Floats:
        """`upper_bound` for each subgroup in sums[tier, subgroup]."""
        bounds = np.empty(sums.shape[1])
        counts = sums[:, :, 0].T & ((1 << self.count_bits) - 1)
        totals = sums[:, :, 1].T.astype(np.float64, order="C")
        _bound_all(self, counts.astype(np.float64, order="C"), totals, lows, highs, bounds)
        return bounds

    @property
    def favours_small(self) -> bool:
        """Whether small subgroups can rank as high as large ones, so that bounds rule out little."""
        return self.exponent < 0.5 or self.form == RATIO

    @property
    def slack(self) -> float:
        """How much rank one digit less in a cut is worth."""
        return DIGIT_NATS if self.by_evidence else 0.0


@step
def weight(ranking: Ranking, size: float) -> float:
    if ranking.form == INFORMATION:
        return information_weight(ranking.terms, size)
    if ranking.exponent == Z:
        return math.sqrt(ranking.total / (ranking.deviation**2 * size * (ranking.total - size)))
    if ranking.exponent == 1.0:
        return 1.0 / ranking.total
    if ranking.exponent == 0.5:
        return 1.0 / math.sqrt(size * ranking.total)
    if ranking.exponent == 0.0:
        return 1.0 / size
    return math.pow(size / ranking.total, ranking.exponent) / size


@step
def plain(ranking: Ranking, size: int, total: int) -> float:
    """A ratio or a sum is its own plain quality. For information gain it is at least the square root."""
    if SUM <= ranking.form <= RATIO:
        best = -math.inf
        for side in range(2 if ranking.two_sided else 1):
            own = amount_of(ranking.form, ranking.terms, side, float(size), float(total))
            best = max(best, ratio(ranking.terms, side, float(size), own))
        return best
    # Centring in whole numbers leaves under one unit a row, which must not break a tie at zero.
    amount = float(total) if abs(total) > size else 0.0
    return (abs(amount) if ranking.two_sided else amount) * weight(ranking, float(size))


@step
def evidence(ranking: Ranking, size: int, total: int) -> float:
    """The smaller of z²/2 and the likelihood ratio: z alone chases outliers, the ratio alone big groups."""
    inside, outside = float(size), float(ranking.total - size)
    normal = 0.5 * (total / ranking.deviation) ** 2 * ranking.total / (inside * outside)
    normal = normal if ranking.two_sided else math.copysign(normal, total)
    if normal < _WEAK_NATS:
        return normal
    return min(normal, surprise(ranking.rates, inside, total) + surprise(ranking.rates, outside, -total))


@step
def rank(ranking: Ranking, size: int, total: int, positives: int, cost: float) -> float:
    """What a subgroup is sorted by, or -inf if it is too small. The caller checks `max_size`."""
    if size < ranking.min_size or size >= ranking.total or positives < ranking.min_positives:
        return -math.inf
    if ranking.by_evidence or ranking.gate > -math.inf:
        nats = evidence(ranking, size, total)
        if ranking.by_evidence:
            return nats - cost
        # The logarithm turns e^-nats into the normal tail at √(2·nats).
        margin = nats + 0.5 * math.log(4 * math.pi * max(nats, 0.0) + 4) - cost - ranking.gate
        if margin < 0:
            return margin
    if ranking.form == INFORMATION:
        amount = amount_of(ranking.form, ranking.terms, 0, float(size), float(total))
        bits = information(ranking.terms, 0, float(size), amount)
        return abs(bits) if ranking.two_sided else bits
    if ranking.offset != 0.0:
        return abs(ranking.offset + total / size)
    return plain(ranking, size, total) if min(size, ranking.total - size) >= ranking.margin else 0.0


@step
def plain_needed(ranking: Ranking, floor: float, cost: float) -> float:
    """The plain quality without which a description of at least this cost cannot rank at `floor`."""
    if ranking.by_evidence:
        return math.sqrt(2 * (floor + cost)) if floor + cost > 0 else -math.inf
    if ranking.form == INFORMATION:
        return math.sqrt(floor) if floor > 0 else -math.inf
    if floor <= 0 and (ranking.gate > -math.inf or ranking.margin > 0):
        return -math.inf
    return floor - abs(ranking.offset)


@step
def gate_needed(ranking: Ranking, floor: float, cost: float, largest: float) -> float:
    """The s/√n without which up to `largest` rows fall further short of the gate than `floor` allows."""
    margin = min(floor, 0.0) + cost + ranking.gate - 1e-6
    if ranking.by_evidence or not margin > 0:
        return 0.0
    nats = max(margin - 0.5 * math.log(4 * math.pi * margin + 4), 0.0)
    return ranking.deviation * math.sqrt(2 * nats * max(1 - largest / ranking.total, 0.0))


@step
def _best_on_edge(ranking: Ranking, side: int, size: float, total: float, rows: float, slope: float) -> float:
    """The highest plain quality along `rows` more rows of value `slope`: it lies at one of the ends."""
    first, last = max(size, float(ranking.min_size)), min(size + rows, float(ranking.max_size))
    if first > last + 1e-6:
        return 0.0
    at_first, at_last = total + (first - size) * slope, total + (last - size) * slope
    if ranking.form == SUM:
        sign = 1 - 2 * side
        return max(
            amount_of(ranking.form, ranking.terms, side, first, sign * at_first),
            amount_of(ranking.form, ranking.terms, side, last, sign * at_last),
        )
    if ranking.exponent > 1 and ranking.exponent != Z:
        return max(at_first, at_last) * weight(ranking, last)
    return max(at_first * weight(ranking, first), at_last * weight(ranking, last))


@step
def _best_of_share(ranking: Ranking, side: int, rows: float, total: float) -> float:
    """These qualities rise with positives and fall with other rows, so the best part has fewest others."""
    positives = amount_of(ranking.form, ranking.terms, side, rows, total)
    size = min(max(positives, float(ranking.min_size)), float(ranking.max_size))
    if ranking.form == RATIO:
        return ratio(ranking.terms, side, size, min(positives, size))
    return math.sqrt(max(information(ranking.terms, side, size, min(positives, size)), 0.0))


@step
def upper_bound(
    ranking: Ranking, counts: Floats, sums: Floats, lows: Floats, highs: Floats, sign: int
) -> float:
    """No part of a subgroup has a higher plain quality of this sign.

    The target's values are split into tiers, highest first, each from lows[t] to highs[t]. The subgroup
    has counts[t] rows in a tier, and sign·sums[t] is at least their signed sum.
    """
    best = size = total = 0.0
    side = (1 - sign) // 2
    if ranking.form >= RATIO:
        for tier in range(len(counts)):
            size += counts[tier]
            total += sums[tier]
        return _best_of_share(ranking, side, size, total)
    for position in range(len(counts)):
        tier = position if sign > 0 else len(counts) - 1 - position
        count = counts[tier]
        if count == 0:
            continue
        high, low = (highs[tier], lows[tier]) if sign > 0 else (-lows[tier], -highs[tier])
        # At best, the tier's rows all lie at its two ends, as many at the high one as its sum allows.
        above = (
            min(max((sign * sums[tier] - count * low) / (high - low), 0.0), count) if high > low else count
        )
        for rows, slope in ((above, high), (count - above, low)):
            if rows > 0:
                best = max(best, _best_on_edge(ranking, side, size, total, rows, slope))
                size += rows
                total += rows * slope
    return best


@lean_kernel
def _rank_all(ranking: Ranking, sums: Ints, costs: Floats, ranks: Floats) -> None:
    field = (1 << ranking.count_bits) - 1
    for i in range(len(ranks)):
        tally = sums[i, 0]
        ranks[i] = rank(ranking, tally & field, sums[i, 1], (tally >> ranking.count_bits) & field, costs[i])


@lean_kernel
def _bound_all(
    ranking: Ranking, counts: Floats, sums: Floats, lows: Floats, highs: Floats, bounds: Floats
) -> None:
    for i in range(len(bounds)):
        bounds[i] = 0.0
        for side in range(2 if ranking.two_sided else 1):
            bounds[i] = max(bounds[i], upper_bound(ranking, counts[i], sums[i], lows, highs, 1 - 2 * side))
