"""Where to cut a column of numbers.

A cut is the position of the first distinct value above it, so bins are closed below and open above.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from standout.execution.arrays import Floats, Ints

GRID_BINS = 12
FEW_VALUES = 16
_TAILS = np.array([0.0001, 0.001, 0.003, 0.01, 0.03])
_TAIL_ROWS = 12
_BEFORE_ALL = np.array([-1])


@dataclass(frozen=True, eq=False)
class Neighbours(Sequence[Floats]):
    """The values below and above each cut between a column's distinct values, sorted anew each time.

    Kept for every column, they would nearly double the memory of a short table of very many.
    """

    cells: Floats

    def __len__(self) -> int:
        return 2

    def __getitem__(self, side: Any) -> Any:
        span = (slice(-1), slice(1, None))[side]
        return Ecdf.of(self.cells).values[span]


class Ecdf(NamedTuple):
    """An empirical distribution: the distinct values in order.

    below[i] rows lie below values[i], and below[-1] counts them all.
    """

    values: Floats
    below: Ints

    @classmethod
    def of(cls, cells: Floats, weights: Ints | None = None) -> "Ecdf":
        order = None if weights is None else cells.argsort()
        ordered = np.sort(cells) if order is None else cells[order]
        ordered = ordered[: ordered.searchsorted(np.nan)]
        changes = np.ones(len(ordered) + 1, np.bool_)
        np.not_equal(ordered[1:], ordered[:-1], out=changes[1:-1])
        starts = changes.nonzero()[0]
        values = ordered if len(starts) > len(ordered) else ordered[starts[:-1]]
        return cls(values, starts if weights is None else np.append(0, weights[order].cumsum())[starts])

    def cuts_at(self, ranks: Floats) -> Ints:
        """The distinct cuts that have most nearly these numbers of rows below them."""
        after = self.below[1:-1].searchsorted(np.ceil(ranks).astype(np.int64)) + 1
        cuts = union(after - (self.below[after] - ranks > ranks - self.below[after - 1]))
        return cuts[(cuts > 0) & (cuts < len(self.values))]


def union(*cuts: Ints) -> Ints:
    """`np.unique` hashes, which for these nearly sorted arrays takes ten times as long."""
    ordered = np.concatenate([_BEFORE_ALL, *cuts])
    ordered.sort()
    return ordered[1:][ordered[1:] > ordered[:-1]]


def equal_frequency(distribution: Ecdf, bins: int) -> Ints:
    """Close each bin when one more value would take it further from rows / bins.

    This is rsubgroup's rule, except that the largest value can start a bin too.
    """
    below, count = distribution.below, len(distribution.values)
    if count <= bins:
        return np.arange(1, count)
    rows, cuts = below.item(-1), [0]
    while len(cuts) < bins:
        limit = 2 * (rows + bins * below.item(cuts[-1]))
        cut = bisect_right(
            range(count), limit, cuts[-1] + 1, key=lambda i: bins * (below.item(i) + below.item(i + 1))
        )
        if cut == count:
            break
        cuts.append(cut)
    return np.array(cuts[1:], np.int64)


def equal_width(distribution: Ecdf, bins: int) -> Ints:
    """Equal steps from the lowest finite value to the highest. Empty bins vanish."""
    values = distribution.values
    finite = values[np.isfinite(values)]
    if not len(finite):
        return np.arange(1, len(values))
    shares = np.linspace(0, 1, min(bins, 1_000_000) + 1)[1:-1]
    edges = finite[0] * (1 - shares) + finite[-1] * shares
    # A value that lies on an edge belongs above it, whatever the last bits of the edge say.
    cuts = union(values.searchsorted(edges - 1e-12 * np.abs(finite[[0, -1]]).max()))
    return cuts[(cuts > 0) & (cuts < len(values))]


def quantile_grid(distribution: Ecdf) -> Ints:
    """Twelve bins of equal frequency, and cuts far out in both tails."""
    count, rows = len(distribution.values), distribution.below[-1]
    if count <= FEW_VALUES:
        return np.arange(1, count)
    tails = _TAILS[_TAILS * rows >= _TAIL_ROWS] * rows
    ends = distribution.cuts_at(np.concatenate([tails, rows - tails]))
    if count < rows:
        # A value that fills many bins counts as one, so that a mostly-zero column keeps its other cuts.
        capped = np.minimum(distribution.below[1:] - distribution.below[:-1], max(rows // GRID_BINS, 1))
        distribution = distribution._replace(below=np.append(0, capped.cumsum()))
    return union(ends, distribution.cuts_at(np.arange(1, GRID_BINS) * (distribution.below[-1] / GRID_BINS)))


def fine_grid(distribution: Ecdf, bins: int) -> Ints:
    """Every cut if there are at most `bins`. Otherwise that many, and ever closer ones towards both ends."""
    count, rows = len(distribution.values), distribution.below[-1]
    if count <= bins:
        return np.arange(1, count)
    tails = (rows / 16) ** np.linspace(0, 1, bins // 8)
    return distribution.cuts_at(np.concatenate([np.linspace(0, rows, bins), tails, rows - tails]))
