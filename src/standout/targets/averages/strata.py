"""The strata that known drivers and earlier findings split the rows into, and the target's values in each.

A bin is the rows of one stratum whose values lie in one narrow interval. Tests and residuals need only each
bin's count and sum, so they never touch a row.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.rows.partitions import Derived, Description, Partition, Rows, RowValues, only_reads
from standout.rows.scope import own_part
from standout.search.cuts import Ecdf, fine_grid
from standout.stats.binning import find_bins
from standout.stats.calibration import WINSORISED_SHARE
from standout.stats.histogram import Histogram

_BINS = 128


@dataclass(frozen=True)
class ByBin:
    """Gives each row its bin's entry of a table."""

    bins: Derived
    table: Floats

    def __call__(self, partition: Partition) -> Floats:
        return self.table.take(self.bins(partition))


class Strata:
    """`histogram` is by the strata of the findings so far, and `start` by those before the first."""

    def __init__(self, rows: Rows, values: RowValues, first: Ints | None = None) -> None:
        """`first` has the stratum that each row starts in."""
        self.rows, self.values = rows, values
        ecdf = Ecdf.of(*rows.sample(values))
        edges = ecdf.values[fine_grid(ecdf, _BINS)]
        self._limits = _winsorising_limits(ecdf)
        self.bins = rows.derive(_first_bins, values, edges, first)
        stratum = np.arange(1 if first is None else first.max() + 1).repeat(len(edges) + 1)
        self._keep(stratum, stratum, rows.total(_bin_sums, self.bins, values, (), len(stratum)))

    def inside(self, conditions: Description) -> Floats:
        """Each bin's [count, sum] over the rows that meet the conditions."""
        return self.rows.total(_bin_sums, self.bins, self.values, conditions, len(self.histogram.stratum))

    def absorb(self, conditions: Description) -> None:
        """Split every stratum into its rows inside and outside a finding."""
        inside, stratum = self.inside(conditions), self.histogram.stratum
        self.rows.each(_split, self.bins, conditions, len(stratum))
        halves = np.append(2 * stratum, 2 * stratum + 1)
        self._keep(halves, np.tile(self.start.stratum, 2), np.hstack([self.sums - inside, inside]))

    def by_bin(self, table: Floats) -> ByBin:
        return ByBin(self.bins, table)

    def _keep(self, stratum: Ints, start: Ints, sums: Floats) -> None:
        used = sums[0] > 0
        self.rows.each(_renumber, self.bins, (used.cumsum() - 1).astype(np.int32))
        self.sums = sums[:, used]
        means = self.sums[1] / self.sums[0]
        stratum, start = (np.unique(each[used], return_inverse=True)[1] for each in (stratum, start))
        self.histogram = Histogram(stratum, self.sums[0], means, means.clip(*self._limits))
        self.start = self.histogram._replace(stratum=start)


def _winsorising_limits(ecdf: Ecdf) -> tuple[float, float]:
    values, below = ecdf
    rows = below[-1]

    def place(rank: float) -> int:
        return min(int(below.searchsorted(rank, "right")) - 1, len(values) - 1)

    median = place(rows / 2)
    under, over = below[median], rows - below[median + 1]
    return values[place(WINSORISED_SHARE * under)], values[place(rows - 1 - int(WINSORISED_SHARE * over))]


def _first_bins(
    partition: Partition, values: RowValues, edges: Floats, first: Ints | None
) -> NDArray[np.int32]:
    bins = np.empty(len(partition), np.int32)
    find_bins(values(partition), edges, bins)
    return bins if first is None else bins + (own_part(partition, first) * (len(edges) + 1)).astype(np.int32)


@only_reads
def _bin_sums(
    partition: Partition, bins: Derived, values: RowValues, conditions: Description, count: int
) -> Floats:
    members = partition.members(conditions) if conditions else slice(None)
    own, amounts = bins(partition)[members].astype(np.intp), values(partition)[members]
    weights = None if partition.weights is None else partition.weights[members]
    amounts = amounts if weights is None else amounts * weights
    return np.array([np.bincount(own, weights, count), np.bincount(own, amounts, count)], np.float64)


def _split(partition: Partition, bins: Derived, conditions: Description, count: int) -> None:
    bins(partition)[:] += partition.inside(conditions) * np.int32(count)


def _renumber(partition: Partition, bins: Derived, numbers: NDArray[np.int32]) -> None:
    bins(partition)[:] = numbers.take(bins(partition))
