"""Draw each row's value towards what the columns predict for it, so that a core is chosen less by luck.

A small group's mean is mostly noise, and the hottest of a million small groups is mostly the luckiest. A sum
of single conditions' effects is learnt from all the rows, so it is far steadier. No test or figure uses it.
"""

import math
from dataclasses import replace

import numpy as np

from standout.execution.arrays import Ints
from standout.patterns.conditions import Condition
from standout.rows.partitions import Derived, Partition, Rows
from standout.search.choices import RANGE, unpack
from standout.search.encoded import Encoded
from standout.search.statistics import Statistics
from standout.stats.calibration import SMOOTHING

_STEPS, _LEARNING_RATE = 20, 0.7
_MOST_ROWS = 50_000  # With more, a group of a useful size has a steady mean of its own.


def can_smooth(rows: Rows) -> bool:
    return rows.size <= _MOST_ROWS


def smoothed(encoded: Encoded, statistics: Statistics) -> Statistics:
    """By boosting of single conditions. The statistics must be centred, with the target as their one term."""
    rows, space = encoded.rows, encoded.space
    choices = space.families[0][unpack(space.families[0])[1] < RANGE]
    # What the best of so many columns would gain by chance.
    least = (1 + math.log(space.column_count)) * statistics.deviation**2 / rows.size
    left = statistics  # The residuals of the steps so far.
    for _ in range(_STEPS):
        sums = encoded.choice_sums(left, choices)
        sizes, totals = rows.sizes(sums), sums[:, 1].astype(float)
        gains = totals**2 / np.maximum(sizes * (rows.size - sizes), 1)
        if gains[best := gains.argmax()] <= least:
            break
        steps = np.rint(_LEARNING_RATE * totals[best] / [sizes[best] - rows.size, sizes[best]]).astype(
            np.int64
        )
        left = replace(left, array=rows.derive(_less, left.array, space.condition(int(choices[best])), steps))
    if left is statistics:  # No column says anything alone, so only the rows themselves can tell.
        return statistics
    return replace(statistics, array=rows.derive(_blended, statistics.array, left.array))


def _less(partition: Partition, array: Derived, condition: Condition, steps: Ints) -> Ints:
    """`steps` is what to take off the rows outside and inside the condition."""
    own = array(partition).copy()
    own[:, 1] -= partition.weighted(steps[partition.inside([condition]).view(np.uint8)])
    return own


def _blended(partition: Partition, array: Derived, left: Derived) -> Ints:
    own = array(partition).copy()
    own[:, 1] -= np.rint(SMOOTHING * left(partition)[:, 1]).astype(np.int64)
    return own
