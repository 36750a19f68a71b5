"""The reach of a 95% interval, for a subgroup that was reported because it passed a test."""

import math
from typing import Any

import numpy as np

from standout.stats.calibration import CORE_REACH
from standout.stats.significance import log_tail
from standout.stats.wilson import PLAIN_Z

_TAIL = 0.025
_ROWS_FOR_AN_END = 20  # With fewer, the last value seen says little of where the values end.


def reaches(z: float, needed: float, is_high: bool, is_graded: bool = False) -> tuple[float, float]:
    """Each end in standard errors from the estimate. The side that faces the population is longer."""
    near = max(_selected_reach(z, needed), CORE_REACH * needed * is_graded)
    return (-near, PLAIN_Z) if is_high else (-PLAIN_Z, near)


def skewed_student(z: float, freedom: float, skew: float) -> float:
    """Student's quantile for a normal one, lengthened on the side of the long tail."""
    # By the Cornish-Fisher expansion, and then the first Edgeworth term.
    t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    return t + skew * (2 * t * t + 1) / 6 if skew * t > 0 else t


def short_of(reach: Any, gap: Any, rows: Any) -> Any:
    """An interval's reach on the side without the long tail, kept short of the last value, `gap` away.

    A few huge values swell the standard error, but are no reason to think that the mean lies the other way.
    """
    half = np.maximum(gap / 2, 1e-300)
    return np.where(
        (reach > half) & (rows >= _ROWS_FOR_AN_END),
        half * (2 - np.exp(1 - np.maximum(reach / half, 1))),
        reach,
    )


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
