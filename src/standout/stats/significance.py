"""Test one subgroup against the other rows of the same strata. Each result is a normal deviate.

docs/guarantees.md says why there are two tests, and what each assumes.
"""

import math
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from standout.execution.arrays import Floats
from standout.stats.histogram import LEAST_COUNT, Histogram

_STEPS = 40
_ENOUGH_NATS = 800.0  # Beyond this a p-value is 0 in floating point.


class Residuals(NamedTuple):
    values: Floats
    counts: Floats

    def moments(self) -> tuple[float, float, float]:
        """The sum, and the sums of squared and of cubed deviations from the mean."""
        total = float(self.counts @ self.values)
        deviations = self.values - total / self.counts.sum()
        return total, self.counts @ deviations**2, self.counts @ deviations**3


def log_tail(z: float) -> float:
    """The logarithm of the normal distribution's upper tail."""
    if z < 30:
        return math.log(0.5 * math.erfc(z / math.sqrt(2)))
    return -z * z / 2 - math.log(z * math.sqrt(2 * math.pi))


def from_log_tail(log_chance: float) -> float:
    """The normal deviate with this `log_tail`."""
    return -NormalDist().inv_cdf(math.exp(log_chance)) if log_chance > -700 else math.sqrt(-2 * log_chance)


def from_student(t: float, freedom: float) -> float:
    """A normal deviate whose tail is at least as heavy as that of Student's t."""
    if freedom <= 0.5:
        return 0.0
    return math.copysign(math.sqrt((freedom - 0.5) * math.log1p(t * t / freedom)), t)


def from_chi2(chi2: Any, freedom: Any) -> Floats:
    """The normal deviate with the tail of a χ², by Barndorff-Nielsen's approximation."""
    chi2 = np.clip(chi2, 1e-9, 1e300)
    excess = chi2 - freedom
    root = np.sqrt(np.maximum(excess - freedom * np.log(chi2 / freedom), 1e-8))
    scaled = np.maximum(np.abs(excess) / np.sqrt(2 * freedom), 1e-4)
    return np.asarray(np.where(excess < 0, -1, 1) * (root + np.log(scaled / root) / root))


def unskewed(t: float, skew: float) -> float:
    """Hall's transformation, which lowers a t that skew would flatter."""
    skew = min(skew, 0.0)
    return float(t + skew * t**2 / 3 + skew**2 * t**3 / 27 + skew / 6)


def shuffle_z(histogram: Histogram, scores: Floats, inside: Floats) -> float:
    """How rare so high a sum of scores is if the rows of each stratum were dealt out at random.

    Its saddlepoint approximation is the likelihood ratio of a logistic regression of membership on the
    score, with an intercept for each stratum. For a share in one stratum, that is the G-test.
    """
    sizes, taken = np.bincount(histogram.stratum, histogram.counts), np.bincount(histogram.stratum, inside)
    mixed = (taken > LEAST_COUNT) & (taken < sizes - LEAST_COUNT)
    kept = mixed[histogram.stratum]
    stratum = (mixed.cumsum() - 1)[histogram.stratum[kept]]
    counts, scores, inside = histogram.counts[kept], scores[kept], inside[kept]
    sizes, taken = sizes[mixed], taken[mixed]
    variances = np.bincount(stratum, counts * scores**2, len(sizes)) * taken / sizes * (1 - taken / sizes)
    if not variances.sum() > 0:
        return 0.0

    def likelihood(logits: Floats) -> float:
        return float(inside @ logits - counts @ np.logaddexp(0, logits))

    logits = np.log(taken / (sizes - taken))[stratum]
    null = best = likelihood(logits)
    for _ in range(_STEPS):
        chances = 0.5 + 0.5 * np.tanh(logits / 2)
        misses, weights = inside - counts * chances, counts * chances * (1 - chances) + 1e-12
        totals = np.bincount(stratum, weights)
        centred = scores - (np.bincount(stratum, weights * scores) / totals)[stratum]
        intercepts = np.bincount(stratum, misses) / totals
        move = intercepts[stratum] + centred * (misses @ centred) / (weights @ centred**2)
        while (reached := likelihood(logits + move)) < best and np.abs(move).max() > 1e-6:
            move /= 2
        logits, gain, best = logits + move, reached - best, max(best, reached)
        if gain < 1e-3:
            break
    # Each intercept costs a degree of freedom, which matters when strata are small.
    nats = (best - null) * variances.sum() / (variances @ (sizes / np.maximum(sizes - 1, sizes / 2)))
    return math.copysign(math.sqrt(2 * nats), inside @ scores)


def contrast(histogram: Histogram, sums: Floats, inside: Floats, sign: int) -> tuple[Residuals, Residuals]:
    """Two samples, from the rows inside and outside, whose sums add up to 0 if the means do not differ."""
    shares, means, spreads = histogram.shares(inside[0]), histogram.means(), histogram.spreads()
    samples = []
    for (counts, totals), factor in ((inside, 1 - shares), (sums - inside, -shares)):
        kept = (counts > LEAST_COUNT) & (factor != 0)
        residuals = totals[kept] / counts[kept] - means[kept]
        samples.append(Residuals(sign * residuals * (factor / spreads)[kept], counts[kept]))
    return samples[0], samples[1]


def welch_z(inside: Residuals, outside: Residuals) -> float:
    """Welch's t, `unskewed`."""
    total, squares, cubes = np.add(inside.moments(), outside.moments())
    if not squares > 0:
        return math.copysign(math.inf, total) if total else 0.0
    return unskewed(total / math.sqrt(squares), cubes / squares**1.5)


def likelihood_z(inside: Residuals, outside: Residuals, lowest: float) -> float:
    """The empirical likelihood ratio for equal means, if the inside may hold an unseen `lowest` value.

    A skewed group's high values swell its variance and hide it from Welch's t, but not from this.
    """
    unseen = (min(lowest, inside.values.min()), outside.values.min() - np.ptp(outside.values))
    values = np.concatenate([inside.values, unseen[:1], outside.values, unseen[1:]])
    counts = np.concatenate([inside.counts, [0.05], outside.counts, [0.05]])
    is_inside = np.arange(len(values)) <= len(inside.values)
    design = np.column_stack([values / np.abs(values).max(), is_inside, ~is_inside])
    linear = counts @ design * [0, 1, 1]
    point, best = np.zeros(3), 0.0
    for _ in range(_STEPS):
        scaled = design / (1 + design @ point)[:, None]
        move = np.linalg.lstsq((scaled.T * counts) @ scaled, counts @ scaled - linear)[0]
        move *= min(1.0, 0.9 / max(-(scaled @ move).min(), 1e-9))
        point += move
        reached = float(counts @ np.log1p(design @ point) - linear @ point)
        gain, best = abs(reached - best), max(best, reached)
        if gain < 1e-3 or best > _ENOUGH_NATS:
            break
    return math.copysign(math.sqrt(2 * best), point[0])
