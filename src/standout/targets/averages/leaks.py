"""Spot a column that all but gives the target away."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats
from standout.rows.partitions import Partition, Rows, RowValues
from standout.search.cuts import Ecdf
from standout.search.encoded import Encoded
from standout.search.statistics import Together, load_statistics

LEAK_SHARE = 0.9
_WORTH_A_CLOSER_LOOK = 0.4
_ROWS_PER_BIN = 5
_OUTLYING = 0.01


def leaks(encoded: Encoded, target: RowValues) -> dict[str, float]:
    """The columns that alone explain at least `LEAK_SHARE` of the target's variance, and how much they do."""
    found = _giveaways(encoded, target)
    if not found:
        return found
    # A few outliers can hold nearly all the variance, and then any column with a level for them explains it.
    values, below = Ecdf.of(*encoded.rows.sample(target))
    outlying = 1 + int(_OUTLYING * below[-1])
    low, high = values[below.searchsorted([outlying, below[-1] - 1 - outlying], "right") - 1]
    if low >= high or (low, high) == (values[0], values[-1]):
        return found
    robust = _giveaways(encoded, partial(_winsorised, target, low, high))
    return {name: share for name, share in found.items() if name in robust}


def _winsorised(target: RowValues, low: float, high: float, partition: Partition) -> Floats:
    return target(partition).clip(low, high)


def _giveaways(encoded: Encoded, values: RowValues) -> dict[str, float]:
    space, rows = encoded.space, encoded.rows
    statistics = load_statistics(rows, Together([values]), centred=True)
    shares = _explained(encoded.histogram(statistics), space.offsets[:-1], rows, statistics.deviation)
    found = {}
    for column in np.flatnonzero(shares >= _WORTH_A_CLOSER_LOOK).tolist():
        axis, share = space.axes[column], shares[column]
        if axis.fine:
            edges = axis.fine[1][:: max(1, len(axis.fine[1]) * _ROWS_PER_BIN // rows.size)]
            (bins,) = statistics.by_bin((), [(axis.name, edges)])
            share = max(share, _explained(bins, np.zeros(1, np.int64), rows, statistics.deviation)[0])
        if share >= LEAK_SHARE:
            found[axis.name] = min(float(share), 1.0)
    return found


def _explained(
    bins: NDArray[np.int64], starts: NDArray[np.int64], rows: Rows, deviation: float
) -> NDArray[np.float64]:
    """R² of each run of bins, adjusted for their number."""
    sizes = rows.sizes(bins)
    between = np.add.reduceat((bins[:, 1] / deviation) ** 2 / np.maximum(sizes, 1), starts) / rows.size
    freedom = rows.size - np.add.reduceat(sizes > 0, starts, dtype=np.int64)
    return np.where(freedom >= 10, 1 - (1 - between) * (rows.size - 1) / np.maximum(freedom, 1), 0.0)
