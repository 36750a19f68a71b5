"""Look for two columns that matter only together, as in an XOR. A beam sees nothing in either alone."""

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.rows.partitions import Derived, Partition, only_reads
from standout.search.choices import NOT, Path, unpack
from standout.search.encoded import Encoded
from standout.search.statistics import Statistics

MOST_AXES = 3000

_SEEDS = 3
_MOST_ROWS = 20_000
_MOST_PRODUCTS = 1e10


def pair_seeds(encoded: Encoded, statistics: Statistics) -> list[Path]:
    """Conditions to start a beam from: one of each of the pairs whose interaction is strongest.

    Each axis is cut in two as evenly as it allows, and one matrix product then tries every pair of axes.
    The statistics must be centred, with the target as their first term.
    """
    space, rows = encoded.space, encoded.rows
    if not 2 <= len(space.axes) <= MOST_AXES:
        return []
    choices, _ = space.joined([axis.listed for axis in space.axes])
    choices = choices[unpack(choices)[1] != NOT]
    sums = encoded.choice_sums(statistics, choices)
    shares = rows.sizes(sums) / rows.size
    order = np.abs(shares - 0.5).argsort(kind="stable")
    evenest = order[np.unique(unpack(choices[order])[0], return_index=True)[1]]
    halves, shares = choices[evenest], shares[evenest]
    stride = int(max(rows.height / _MOST_ROWS, rows.height * len(halves) ** 2 / _MOST_PRODUCTS)) + 1
    products = rows.total(_products, encoded.codes, statistics.array, halves, shares, stride)
    np.fill_diagonal(products, 0)
    strongest = np.abs(products).max(axis=1).argsort(kind="stable")[::-1][: 2 * _SEEDS]
    return [(choice,) for choice in halves[strongest].tolist()]


@only_reads
def _products(
    partition: Partition, codes: Derived, statistics: Derived, halves: Ints, shares: Floats, stride: int
) -> NDArray[np.float32]:
    """[axis, axis]: the target's sum, with each row's sign and size from its standardised halves of both."""
    axes, _, low, high = unpack(halves)
    sampled = partition.sample(stride)
    own = codes(partition)[sampled][:, axes]
    spread = np.sqrt(np.maximum(shares * (1 - shares), 0.05))
    inside, outside = (([[1], [0]] - shares) / spread).astype(np.float32)
    sides = np.where((own >= low) & (own < high), inside, outside)
    return np.asarray((sides.T * statistics(partition)[sampled, 1].astype(np.float32)) @ sides)
