"""The negative binomial distribution, for kernels.

`shape` is k, and `odds` is the scale b, so the mean is k·b. Tails are summed from the far end and
never found by subtraction, so they stay exact however small they are.
"""

import math

from standout.execution.kernel import step

_SHORT_PRODUCT = 24
_TOLERANCE = 1e-13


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
    # Wallis's recurrence, scaled so that the latest denominator is 1.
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
    return 1 - mass * fraction if lower else mass * fraction
