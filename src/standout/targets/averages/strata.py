"""Strata of rows that can fairly be compared with each other, and the target's values in each.

A bin is the rows of one stratum whose values lie in one narrow interval. Tests and residuals need only each
bin's count and sum, so they never touch a row.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.rows.partitions import Derived, Description, Partition, Rows, RowValues, only_reads
from standout.rows.scope import own_part
from standout.search.cuts import Ecdf, fine_grid
from standout.stats.binning import find_bins
from standout.stats.calibration import WINSORISED_SHARE
from standout.stats.histogram import LEAST_COUNT, Histogram

_BINS = 128


@dataclass(frozen=True)
class ByBin:
    """Gives each row its bin's entry of a table."""

    bins: Derived
    table: Floats

    def __call__(self, partition: Partition) -> Floats:
        return self.table.take(self.bins(partition))


@dataclass(frozen=True)
class Strata:
    """`sums` is each bin's [count, sum]. `start` is the `histogram` with the strata as they first were."""

    rows: Rows
    values: RowValues
    bins: Derived
    sums: Floats
    histogram: Histogram
    start: Histogram

    @classmethod
    def of(
        cls, rows: Rows, values: RowValues, first: Ints | None = None, kept: Sequence[float] = ()
    ) -> "Strata":
        """`first` has the stratum that each row starts in. Winsorising stops short of the `kept` values."""
        ecdf = Ecdf.of(*rows.sample(values))
        edges = ecdf.values[fine_grid(ecdf, _BINS)]
        bins = rows.derive(_first_bins, values, edges, first)
        stratum = np.arange(1 if first is None else first.max() + 1).repeat(len(edges) + 1)
        sums = rows.total(_bin_sums, bins, values, (), len(stratum))
        limits = (*_winsorising_limits(ecdf), *kept)
        return cls._of_used(rows, values, bins, sums, (stratum, stratum), (min(limits), max(limits)))

    def inside(self, conditions: Description) -> Floats:
        """Each bin's [count, sum] over the rows that meet the conditions."""
        return self.rows.total(_bin_sums, self.bins, self.values, conditions, self.sums.shape[1])

    def split(self, conditions: Description) -> "Strata":
        """With every stratum in two: its rows that meet the conditions, and the others."""
        inside, (stratum, _, _, winsorised) = self.inside(conditions), self.histogram
        return self._of_used(
            self.rows,
            self.values,
            self.rows.derive(_split, self.bins, conditions, len(stratum)),
            np.hstack([self.sums - inside, inside]),
            (np.append(2 * stratum, 2 * stratum + 1), np.tile(self.start.stratum, 2)),
            (winsorised.min(), winsorised.max()),
        )

    def by_bin(self, table: Floats) -> ByBin:
        return ByBin(self.bins, table)

    @classmethod
    def _of_used(
        cls,
        rows: Rows,
        values: RowValues,
        bins: Derived,
        sums: Floats,
        strata: tuple[Ints, Ints],
        limits: tuple[float, float],
    ) -> "Strata":
        """Without the empty bins. `strata` has each bin's stratum now, and at the start."""
        used = sums[0] > LEAST_COUNT
        if not used.all():
            rows.each(_renumber, bins, (used.cumsum() - 1).astype(np.int32))
        sums = sums[:, used]
        means = sums[1] / sums[0]
        now, start = (np.unique(each[used], return_inverse=True)[1] for each in strata)
        histogram = Histogram(now, sums[0], means, means.clip(*limits))
        return cls(rows, values, bins, sums, histogram, histogram._replace(stratum=start))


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
    weights = None if partition.figure_weights is None else partition.figure_weights[members]
    amounts = amounts if weights is None else amounts * weights
    return np.array([np.bincount(own, weights, count), np.bincount(own, amounts, count)], np.float64)


def _split(partition: Partition, bins: Derived, conditions: Description, count: int) -> NDArray[np.int32]:
    return np.asarray(bins(partition) + partition.inside(conditions) * np.int32(count))


def _renumber(partition: Partition, bins: Derived, numbers: NDArray[np.int32]) -> None:
    bins(partition)[:] = numbers.take(bins(partition))
