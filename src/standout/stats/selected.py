"""The reach of a 95% interval, for a subgroup that was reported because it passed a test."""

import math

from standout.stats.calibration import CORE_REACH
from standout.stats.significance import log_tail
from standout.stats.wilson import PLAIN_Z

_TAIL = 0.025


def reaches(z: float, needed: float, is_high: bool, is_graded: bool = False) -> tuple[float, float]:
    """Each end in standard errors from the estimate. The side that faces the population is longer."""
    near = max(_selected_reach(z, needed), CORE_REACH * needed * is_graded)
    return (-near, PLAIN_Z) if is_high else (-PLAIN_Z, near)


def skewed_student(z: float, freedom: float, skew: float) -> float:
    """Student's quantile for a normal one, lengthened on the side of the long tail."""
    # By the Cornish-Fisher expansion, and then the first Edgeworth term.
    t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    return t + skew * (2 * t * t + 1) / 6 if skew * t > 0 else t


def _selected_reach(z: float, needed: float) -> float:
    """How many standard errors below z the true deviate may lie, given that only z > needed is reported.

    It never takes more than `needed`, which covers every description at once.
    """
    low, high = PLAIN_Z, max(needed, PLAIN_Z)
    for _ in range(20):
        middle = (low + high) / 2
        too_short = log_tail(middle) - log_tail(max(middle - (z - needed), -20)) > math.log(_TAIL)
        low, high = (middle, high) if too_short else (low, middle)
    return high
