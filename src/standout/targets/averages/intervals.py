"""A 95% interval for the mean of a subgroup that was reported because it passed a test."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from standout.patterns.conditions import Condition
from standout.rows.partitions import Partition, only_reads
from standout.stats.significance import log_tail
from standout.stats.wilson import PLAIN_Z, wilson
from standout.targets.averages.average import Mean
from standout.targets.averages.units import Units
from standout.targets.goals import Pick

_TAIL = 0.025


def interval(
    pick: Pick, size: float, level: float, expected: float, mean: Mean, units: Units | None
) -> tuple[float, float]:
    """Wilson's interval, or Student's corrected for skew, stretched on the side that faces the population."""
    squares, cubes = mean.rows.total(_moments, pick.conditions, level)
    effective, freedom = (
        units.effective_size(pick.conditions, level, size, squares) if units else (size, size - 1)
    )
    near = selected_reach(pick.z, pick.needed_z)
    reaches = (-near, PLAIN_Z) if level > expected else (-PLAIN_Z, near)
    # The test has already ruled out the expected mean and all beyond it.
    least, most = (expected, math.inf) if level > expected else (-math.inf, expected)
    if mean.overall.binary:
        low, high = (float(wilson(level, effective, reach)) for reach in reaches)
        return max(min(low, level), least, 0.0), min(max(high, level), most, 1.0)
    variance = math.ldexp(mean.overall.deviation, -mean.power) ** 2
    if squares < 1e-24 * variance * size:
        # Equal values do not prove that there are no others, so one row gets the population's spread.
        squares, cubes = variance, 0.0
    error = math.sqrt(squares / size / max(effective - 1, 1))
    skew = cubes / size / (squares / size) ** 1.5 / math.sqrt(effective)
    low, high = (level + error * _skewed(_student(reach, max(freedom, 1)), skew) for reach in reaches)
    return mean.in_units(max(low, least)), mean.in_units(min(high, most))


def selected_reach(z: float, needed: float) -> float:
    """How many standard errors below z the true deviate may lie, given that only z > needed is reported.

    It never takes more than `needed`, which covers every description at once.
    """
    low, high = PLAIN_Z, max(needed, PLAIN_Z)
    for _ in range(20):
        middle = (low + high) / 2
        too_short = log_tail(middle) - log_tail(max(middle - (z - needed), -20)) > math.log(_TAIL)
        low, high = (middle, high) if too_short else (low, middle)
    return high


def _student(z: float, freedom: float) -> float:
    """Student's quantile for a normal one, by the Cornish-Fisher expansion."""
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


def _skewed(t: float, skew: float) -> float:
    """Lengthen the side on which the long tail lies, by the first Edgeworth term."""
    return t + skew * (2 * t * t + 1) / 6 if skew * t > 0 else t


@only_reads
def _moments(partition: Partition, conditions: Sequence[Condition], level: float) -> NDArray[np.float64]:
    members = partition.members(conditions)
    deviations = partition.target[members] - level
    squares = deviations**2 if partition.weights is None else deviations**2 * partition.weights[members]
    return np.array([squares.sum(), (squares * deviations).sum()])
