"""Exact tails for the ordinary tests. A small one is never found by subtraction, so it keeps its digits."""

import math
import operator
from itertools import accumulate
from statistics import NormalDist

import numpy as np

from standout.stats.selected import skewed_student

_TOLERANCE = 1e-13
# Counts as weights can stand for trillions of rows. Past these, the exact ways lose digits or take long.
_MUCH_FREEDOM, _LARGE_VARIANCE = 1e5, 1e7


def beta_fraction(a: float, b: float, x: float) -> float:
    """The incomplete beta function over its first term. It is quick for x < (a + 1) / (a + b + 2)."""
    # Wallis's recurrence for the continued fraction, scaled so that the latest denominator is 1.
    fraction = older_top = older_bottom = 1 / (1 - (a + b) * x / (a + 1))
    for m in range(1, 100_000):
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        top, bottom = fraction + even * older_top, 1 + even * older_bottom
        scale = 1 / (bottom + odd)
        previous, fraction = fraction, (top + odd * fraction) * scale
        older_top, older_bottom = top * scale, bottom * scale
        if abs(fraction - previous) <= _TOLERANCE * fraction:
            break
    return fraction


def student_tail(t: float, freedom: float) -> float:
    """P[T > t], or NaN where that is undefined."""
    if math.isnan(t) or not freedom > 0:
        return math.nan
    freedom = min(freedom, 1e100)
    half, ratio = freedom / 2, min(abs(t), 1e150) ** 2 / freedom
    if freedom > _MUCH_FREEDOM:
        # Hill's (1970) change to a normal deviate.
        square = (freedom - 0.5) * math.log1p(ratio)
        return _normal_tail(math.copysign(math.sqrt(square), t) * (1 + (square + 3) / (48 * freedom**2)))
    first = abs(t) * _student_density(t, freedom) if math.isfinite(t) else 0.0
    if ratio * (half + 1) > 1.5:
        beyond = first / freedom * beta_fraction(half, 0.5, 1 / (1 + ratio))
    else:
        beyond = 0.5 - first * beta_fraction(0.5, half, ratio / (1 + ratio))
    return beyond if t > 0 else 1 - beyond


def student_quantile(share: float, freedom: float) -> float:
    """The t below which a `share` of more than a half lies, by Newton's method. NaN with no freedom."""
    if not freedom > 0:
        return math.nan
    t = skewed_student(NormalDist().inv_cdf(share), min(freedom, 1e100), 0.0)
    for _ in range(50):
        move = (student_tail(t, freedom) - (1 - share)) / _student_density(t, min(freedom, _MUCH_FREEDOM))
        t += move
        if abs(move) < 1e-6 * t:
            break
    return t


def _normal_tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2


def _student_density(t: float, freedom: float) -> float:
    ways = math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)
    return math.exp(ways - (freedom + 1) / 2 * math.log1p(t * t / freedom)) / math.sqrt(freedom * math.pi)


def chi2_tail(chi2: float, freedom: int) -> float:
    """P[X² > chi2], which for whole degrees of freedom is a finite sum."""
    half = min(max(chi2 / 2, 1e-300), 1e300)
    powers = (freedom / 2 - step for step in range(1, freedom // 2 + 1))
    terms = [math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers]
    return min(math.fsum(terms) + freedom % 2 * math.erfc(math.sqrt(half)), 1.0)


def hypergeometric_tail(hits: float, rows: float, positives: float, size: float) -> float:
    """The chance that `size` rows drawn at random hold at least so many of the positives: Fisher's test."""
    share, drawn = positives / max(rows, 1), size / max(rows, 1)
    mean = size * share
    variance = max(mean * (1 - share) * (1 - drawn), 0)
    # Further from the mean than this, a chance is 0 in floating point.
    reach = 40 * math.sqrt(variance) + 500
    if variance > _LARGE_VARIANCE:
        # The signed root of the likelihood ratio is normal, about minus a sixth of the skewness.
        excess = min(max(hits - 0.5 - mean, -reach), reach)
        expected = np.array([mean, rows - positives - size + mean, size - mean, positives - mean])
        moves = np.array([excess, excess, -excess, -excess]) / expected
        root = math.sqrt(max(2 * expected @ ((1 + moves) * np.log1p(moves) - moves), 0))
        skewness = (1 - 2 * share) * (1 - 2 * drawn) / math.sqrt(variance)
        return _normal_tail(math.copysign(root, excess) + skewness / 6)
    least, most = max(size + positives - rows, 0, int(mean - reach)), min(size, positives, int(mean + reach))
    counts = np.arange(least, most, dtype=np.float64)
    ratios = (positives - counts) * (size - counts) / ((counts + 1) * (rows - positives - size + counts + 1))
    logs = np.append(0.0, np.log(ratios).cumsum())
    masses = np.exp(logs - logs.max())
    return float(masses[max(int(hits - least), 0) :].sum() / masses.sum())


def poisson_mean(count: int, tail: float) -> float:
    """The mean at which a small count, or more, has a chance of `tail`, which is under a half."""
    # Newton's method on the logarithms rises steadily from where the tail's first term alone is enough.
    log_mean = log_first = (math.log(tail) + math.lgamma(count + 1)) / count
    for _ in range(8):
        mean = math.exp(log_mean)
        series = 1 + sum(accumulate((mean / (count + step) for step in range(1, 40)), operator.mul))
        log_mean += (log_first - log_mean + (mean - math.log(series)) / count) * series
    return math.exp(log_mean)
