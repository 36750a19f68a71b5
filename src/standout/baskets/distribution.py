"""The negative binomial distribution, for kernels.

`shape` is k, and `odds` is the scale b, so the mean is k·b. Tails are summed from the far end and
never found by subtraction, so they stay exact however small they are.
"""

import math

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.execution.kernel import lean_kernel, step
from standout.stats.distributions import beta_fraction

_SHORT_PRODUCT = 24
_beta_fraction = step(beta_fraction)


@step
def mass_at(count: int, shape: float, odds: float) -> float:
    """P[X = count]."""
    share, log_none = odds / (1 + odds), -shape * math.log1p(odds)
    if count <= _SHORT_PRODUCT:
        mass = math.exp(log_none)
        for below in range(count):
            mass *= (shape + below) * share / (below + 1)
        return mass
    log_ways = math.lgamma(shape + count) - math.lgamma(shape) - math.lgamma(count + 1.0)
    return math.exp(log_ways + log_none + count * math.log(share))


@step
def tail_from(count: int, shape: float, odds: float, mass: float) -> float:
    """P[X >= count], given the mass at `count`: the incomplete beta function, as a continued fraction."""
    a, b, x = float(count), shape, odds / (1 + odds)
    # The fraction converges quickly only beyond the bulk. Short of it, the lower tail does.
    lower = x * (a + b + 2) > a + 1
    if lower:
        a, b, x, mass = b, a, 1 / (1 + odds), mass * a / b
    fraction = _beta_fraction(a, b, x)
    return 1 - mass * fraction if lower else mass * fraction


def shares_above(counts: Ints, shape: float, odds: float) -> Floats:
    """P[X > count] for each count."""
    shares = np.empty(len(counts))
    _fill_shares(counts.astype(np.int64), float(shape), float(odds), shares)
    return shares


def quantiles(shares: Floats, shape: float, odds: float) -> Ints:
    """The least count at or below which each share lies."""
    counts = np.empty(len(shares), np.int64)
    # By Markov's inequality, none is above the mean divided by the share that is left.
    reach = 1 << int(shape * odds / (1 - shares.max(initial=0))).bit_length()
    _fill_quantiles(shares, float(shape), float(odds), reach, counts)
    return counts


@lean_kernel
def _fill_quantiles(shares: Floats, shape: float, odds: float, reach: int, counts: Ints) -> None:
    for i in range(len(shares)):
        counts[i], stride = 0, reach
        while stride:
            count = counts[i] + stride
            if tail_from(count, shape, odds, mass_at(count, shape, odds)) > 1 - shares[i]:
                counts[i] = count
            stride >>= 1


@lean_kernel
def _fill_shares(counts: Ints, shape: float, odds: float, shares: Floats) -> None:
    for i in range(len(counts)):
        shares[i] = tail_from(counts[i] + 1, shape, odds, mass_at(counts[i] + 1, shape, odds))
