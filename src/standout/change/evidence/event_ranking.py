"""How the search ranks a segment of events. The test in `events.py` is stricter, and has the last word."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from standout.change.evidence.base import Aspect, ChangeObjective, Departure
from standout.execution.arrays import Floats
from standout.execution.kernel import lean_kernel, step
from standout.stats.calibration import MIX_IMPORTANCE

FEWEST_ON_A_SIDE = 3
_STILL = 0.1


class Scale(NamedTuple):
    """Amounts are in standard deviations from the overall mean, and `zero` is where 0 lies on that scale.

    `growth` is that of the rows if nothing changed.
    """

    zero: float
    growth: float
    is_mean: bool
    allows_ratio: bool


@dataclass(frozen=True, kw_only=True)
class EventObjective(ChangeObjective):
    """The terms are the effective rows before and after, then the amount before and after, and its squares.

    Where the amounts are less their units' levels, a last term has them as they were. `inflation` says
    how many times noisier each aspect is than its rows suggest.
    """

    scale: Scale
    inflation: dict[Aspect, float]
    may_overstate = True

    def departure(self, aspect: Aspect, inside: Floats, outside: Floats) -> Departure:
        found = np.empty((4, inside.shape[1]))
        (_volumes if aspect is Aspect.VOLUME else _rates)(inside, outside, self.scale, found)
        importance = np.minimum(MIX_IMPORTANCE * found[3], 1)
        return Departure(found[0] / self.inflation[aspect], found[1], found[2], importance)


def g_nats(before: float, after: float, other_before: float, other_after: float) -> float:
    """Half the G statistic of some rows' counts on the two sides, against those of others."""
    later = (after + other_after) / (before + after + other_before + other_after)
    nats = 0.0
    for old, new in ((before, after), (other_before, other_after)):
        nats += old * math.log(old / (old + new) / (1 - later)) if old > 1e-9 else 0.0
        nats += new * math.log(new / (old + new) / later) if new > 1e-9 else 0.0
    return nats


def most_nats(before: float, after: float) -> float:
    """Nothing is rarer than one way of dealing some rows out to the sides, however little they vary."""
    fewer = min(before, after)
    return fewer * math.log((before + after) / fewer)


_g_nats, _most_nats = step(g_nats), step(most_nats)


@step
def _amount(sums: Floats, i: int) -> float:
    return float(sums[5, i] if len(sums) > 5 else sums[2, i] + sums[3, i])


@lean_kernel
def _volumes(inside: Floats, outside: Floats, scale: Scale, found: Floats) -> None:
    """Fill `found` with each group's nats, effect, movement, and the square of its mean's gap."""
    for i in range(inside.shape[1]):
        before, after, other_before, other_after = inside[0, i], inside[1, i], outside[0, i], outside[1, i]
        has_rest = min(other_before, other_after) > 1e-6
        own = (after + 0.5) / (before + 0.5) / scale.growth
        others = (other_after + 0.5) / (other_before + 0.5) / scale.growth
        gap = 1.0
        if len(inside) > 2:
            level = _amount(inside, i) / (before + after)
            other_level = _amount(outside, i) / (other_before + other_after)
            gap = level - other_level if scale.is_mean else (level - scale.zero) / math.hypot(1, scale.zero)
        movement = abs(math.log(own) / math.log(others))
        # Most of the rows, if they stood still, are what everything else is compared with.
        is_segment = has_rest and not (movement < _STILL and before + after > other_before + other_after)
        found[0, i] = _g_nats(before, after, other_before, other_after) if is_segment else -math.inf
        found[1, i], found[2, i], found[3, i] = own - others, movement, gap * gap


@step
def _moments(sums: Floats, i: int) -> tuple[float, float, float, float]:
    """The mean before and after, and the variance of each."""
    old, new = sums[2, i] / sums[0, i], sums[3, i] / sums[1, i]
    squares = max(sums[4, i] - old * sums[2, i] - new * sums[3, i], 1e-6 * sums[4, i]) + 0.01
    variance = squares / (sums[0, i] + sums[1, i] - 2)
    return old, new, variance / sums[0, i], variance / sums[1, i]


@lean_kernel
def _rates(inside: Floats, outside: Floats, scale: Scale, found: Floats) -> None:
    """As `_volumes`, by Student's t of the difference between the two moves."""
    for i in range(inside.shape[1]):
        found[0, i], found[1, i], found[2, i], found[3, i] = -math.inf, 0.0, 0.0, 1.0
        if min(inside[0, i], inside[1, i], outside[0, i], outside[1, i]) < FEWEST_ON_A_SIDE - 0.5:
            continue
        old, new, old_error, new_error = _moments(inside, i)
        other_old, other_new, other_old_error, other_new_error = _moments(outside, i)
        effect = (new - old) - (other_new - other_old)
        square = effect * effect / (old_error + new_error + other_old_error + other_new_error)
        if scale.allows_ratio:
            ratio = (other_new - scale.zero) / (other_old - scale.zero)
            size = (old - scale.zero) / (other_old - scale.zero)
            by_ratio = new - scale.zero - ratio * (old - scale.zero)
            variance = (
                old_error * ratio**2 + new_error + size**2 * (other_old_error * ratio**2 + other_new_error)
            )
            # Anything between an equal shift and an equal ratio is moving alike.
            if effect * by_ratio <= 0:
                square = 0.0
            elif by_ratio * by_ratio < square * variance:
                square = by_ratio * by_ratio / variance
        freedom = min(inside[0, i] + inside[1, i], outside[0, i] + outside[1, i]) - 2
        found[0, i] = min(freedom / 2 * math.log1p(square / freedom), _most_nats(inside[0, i], inside[1, i]))
        found[1, i], found[2, i] = effect, abs((new - old) / (other_new - other_old))
