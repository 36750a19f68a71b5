"""Compare repeated units with themselves.

Where customers differ, a segment's mean moves whenever its big spenders happen to come more often. That
noise drops out if each customer's later rows are compared with the same customer's earlier ones.
"""

import numpy as np

from standout.change.comparing.observations import Codes, Mask, Observations
from standout.change.evidence.clustered import Contrast
from standout.change.evidence.noise import Pairs
from standout.execution.arrays import Floats

_LEAST_LEVEL = 0.25  # Of the usual amount. It keeps a unit near zero from counting for too much.


@np.errstate(all="ignore")
def contrast(seen: Observations, unit: Codes, quarter: Codes, by_ratio: bool) -> Contrast:
    """How the segment's units moved, less how the rest's did: Mantel and Haenszel's shift or log ratio."""
    part, side, count = quarter // 2, seen.is_after.view(np.int8), int(unit.max()) + 1
    stratum = unit + count * part
    (before, after), (old, new) = seen.sums(stratum, 3 * count, seen.exposure, seen.amount)
    later = np.nan_to_num(after / (before + after))
    terms = np.array([new * (1 - later), old * later, before * later])
    # Large amounts are the noisier, so a unit counts for less as its level, without the rest's move, is high.
    gained, had, weight = terms[:, :count].sum(axis=1)
    steady = new * had / gained if by_ratio else new - after * (gained - had) / weight
    sizes = np.abs(np.nan_to_num((old + steady) / (before + after)))
    trust = 1 / (sizes + _LEAST_LEVEL * np.abs(seen.amount).sum() / seen.volume.sum())
    gained, had, weight = (terms * trust).reshape(3, 3, -1).sum(axis=2)
    if by_ratio:
        moves, bases = np.log(gained / had), had
        steady = seen.amount / np.exp(moves[part] * side)
    else:
        moves, bases = (gained - had) / weight, weight
        steady = seen.amount - moves[part] * side * seen.volume
    levels = np.bincount(stratum, steady, 3 * count) / (before + after)
    factors = (side - later[stratum]) * trust[stratum] * ([-1, 1, 0] / bases)[part]
    influence = np.nan_to_num(factors * (steady - levels[stratum] * seen.volume), posinf=0, neginf=0)
    leverage = np.nan_to_num(factors / trust[stratum], posinf=0, neginf=0) ** 2 * seen.volume
    difference = float(moves[1] - moves[0])
    return Contrast(difference if np.isfinite(difference) else 0.0, influence, leverage)


@np.errstate(all="ignore")
def levelled(seen: Observations, unit: Codes, rest: Mask, allows_ratio: bool) -> Floats:
    """The amounts had all units of the rest the same level, by which the search can rank a segment."""
    count, side = int(unit.max()) + 1, seen.is_after.view(np.int8)
    exposure, amount = seen.sums(unit, count, seen.volume * rest, seen.amount * rest)
    (before, after), (old, new), both = exposure, amount, exposure.all(axis=0)
    if both.sum() < 2:
        return seen.amount
    later = np.nan_to_num(after / (before + after))
    gained, had = new @ (1 - later), old @ later
    if allows_ratio and gained * had > 0 and not Pairs(amount, exposure).fit(both).is_shift:
        ratio, shift = gained / had, 0.0
    else:
        ratio, shift = 1.0, (gained - had) / (before @ later)
    totals, volumes = old + new - shift * after, before + ratio * after
    gaps = np.nan_to_num(totals / volumes - totals.sum() / volumes.sum())
    return np.asarray(seen.amount - gaps[unit] * np.array([1, ratio])[side] * seen.volume)
