"""How unlikely a mean is under the target's own distribution: the large-deviation rate, as a table."""

import math

import numpy as np

from standout.execution.arrays import Floats
from standout.execution.kernel import step

_POINTS = 128
_TILTS = np.geomspace(1e-3, 1e3, 80)
# Fourth powers put most points near a mean of zero, where a rare target needs them.
_PLACES = np.linspace(0, 1, _POINTS + 1) ** 4

FLAT = np.zeros((2, _POINTS + 2))
"""The table of a ranking that never looks at it."""


def rate_table(values: Floats, counts: Floats) -> Floats:
    """For means above and below zero: I(x)/x² at `_PLACES` of the largest mean, and then that mean.

    The values must be centred. I(x) = max over θ of θx − log E[exp(θ·value)].
    """
    shares = counts / counts.sum()
    deviation = math.sqrt(shares @ values**2)
    table = np.empty_like(FLAT)
    for row, signed in zip(table, (values / deviation, -values / deviation), strict=True):
        top = signed.max()
        tilts = _TILTS / math.sqrt(top)
        tilted = np.exp(np.outer(tilts, signed - top)) * shares
        masses = tilted.sum(axis=1)
        means = np.maximum.accumulate((tilted * signed).sum(axis=1) / masses)
        rates = tilts * (means - top) - np.log(masses)
        row[:-1] = (
            np.exp(np.interp(np.log(_PLACES * top + 1e-300), np.log(means), np.log(rates / means**2)))
            / deviation**2
        )
        row[-1] = top * deviation
    return table


@step
def surprise(table: Floats, size: float, total: int) -> float:
    """size · I(total / size), in nats."""
    side = 0 if total > 0 else 1
    mean = abs(total) / size
    place = min(math.sqrt(math.sqrt(mean / table[side, -1])), 1.0) * _POINTS
    below = min(int(place), _POINTS - 1)
    ratio = table[side, below] + (place - below) * (table[side, below + 1] - table[side, below])
    return float(ratio * mean * mean * size)
