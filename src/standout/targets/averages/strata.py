"""The cells that earlier findings split the rows into, and the target's distribution in each.

An atom is the rows of one cell whose values fall in one narrow bin. Tests and residuals need only each
atom's count and sum, so they never touch a row.
"""

from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.patterns.conditions import Condition
from standout.rows.partitions import Partition, Rows, only_reads
from standout.search.cells import find_bins
from standout.search.cuts import Distribution, fine_grid

_BINS = 128
# Of the rows on each side of the median, this share is pulled in for the search and its test.
_CLIPPED = 0.03
_PRIOR_ROWS = 10


class Cells(NamedTuple):
    """For each atom: its cell, its rows, and its mean as it is and with the extremes pulled in."""

    cell: Ints
    counts: Floats
    values: Floats
    clipped: Floats

    def centred(self, values: Floats) -> Floats:
        means = np.bincount(self.cell, self.counts * values) / np.bincount(self.cell, self.counts)
        residuals = values - means[self.cell]
        # What rounding leaves of a cell with one value must not look like a difference.
        return np.where(np.abs(residuals) > 1e-13 * np.abs(values), residuals, 0.0)

    def means(self) -> Floats:
        """Each atom's cell's mean."""
        return self.values - self.centred(self.values)

    def shares(self, inside: Floats) -> Floats:
        """The share of each atom's cell that lies in a subgroup, given each atom's rows in it."""
        return np.asarray(np.bincount(self.cell, inside) / np.bincount(self.cell, self.counts))[self.cell]

    def spreads(self) -> Floats:
        """Each atom's cell's standard deviation, drawn towards the common one."""
        squares = np.bincount(self.cell, self.counts * self.centred(self.clipped) ** 2)
        common = squares.sum() / self.counts.sum() or 1.0
        variances = (squares + _PRIOR_ROWS * common) / (np.bincount(self.cell, self.counts) + _PRIOR_ROWS)
        return np.sqrt(np.maximum(variances, common / 4))[self.cell]

    def scores(self) -> Floats:
        """Residuals in units of their cell's spread, so that a noisy cell does not attract the search."""
        return self.centred(self.clipped) / self.spreads()


class Strata:
    """`cells` are those of the findings so far, and `start` those before the first."""

    def __init__(self, rows: Rows, first_cells: int) -> None:
        """Partitions hold their `values`, and as `atoms` which of `first_cells` cells each row starts in."""
        self.rows = rows
        distribution = Distribution.of(*rows.sample(attrgetter("values")))
        edges = distribution.values[fine_grid(distribution, _BINS)]
        self._limits = _clipping_limits(distribution)
        rows.each(_bin_values, edges)
        cell = np.arange(first_cells).repeat(len(edges) + 1)
        self._keep(cell, cell, rows.total(_atom_sums, (), len(cell)))

    def inside(self, conditions: Sequence[Condition]) -> Floats:
        """Each atom's [count, sum] over the rows that meet the conditions."""
        return self.rows.total(_atom_sums, conditions, len(self.cells.cell))

    def absorb(self, conditions: Sequence[Condition]) -> None:
        """Split every cell into its rows inside and outside a finding."""
        inside = self.inside(conditions)
        self.rows.each(_split, conditions, len(self.cells.cell))
        cell = np.append(2 * self.cells.cell, 2 * self.cells.cell + 1)
        self._keep(cell, np.tile(self.start.cell, 2), np.hstack([self.sums - inside, inside]))

    def source(self, residuals: Floats) -> Callable[[Partition], Floats]:
        """A function that gives each row of a partition its atom's entry."""
        return partial(_look_up, residuals)

    def exact_residuals(self) -> Callable[[Partition], Floats]:
        """A function that gives each row of a partition its own value, less its cell's mean."""
        return partial(_less, self.cells.means())

    def _keep(self, cell: Ints, start: Ints, sums: Floats) -> None:
        used = sums[0] > 0
        self.rows.each(_renumber, (used.cumsum() - 1).astype(np.int32))
        self.sums = sums[:, used]
        values = self.sums[1] / self.sums[0]
        cell, start = (np.unique(each[used], return_inverse=True)[1] for each in (cell, start))
        self.cells = Cells(cell, self.sums[0], values, values.clip(*self._limits))
        self.start = self.cells._replace(cell=start)


def _clipping_limits(distribution: Distribution) -> tuple[float, float]:
    values, below = distribution
    rows = below[-1]

    def place(rank: float) -> int:
        return min(int(below.searchsorted(rank, "right")) - 1, len(values) - 1)

    median = place(rows / 2)
    under, over = below[median], rows - below[median + 1]
    return values[place(_CLIPPED * under)], values[place(rows - 1 - int(_CLIPPED * over))]


def _bin_values(partition: Partition, edges: Floats) -> None:
    bins = np.empty(len(partition), np.int32)
    find_bins(partition.values, edges, bins)
    partition.atoms = partition.atoms * np.int32(len(edges) + 1) + bins


@only_reads
def _atom_sums(partition: Partition, conditions: Sequence[Condition], count: int) -> Floats:
    members = partition.members(conditions) if conditions else slice(None)
    atoms, values = partition.atoms[members].astype(np.intp), partition.values[members]
    weights = None if partition.weights is None else partition.weights[members]
    amounts = values if weights is None else values * weights
    return np.array([np.bincount(atoms, weights, count), np.bincount(atoms, amounts, count)], np.float64)


def _split(partition: Partition, conditions: Sequence[Condition], count: int) -> None:
    partition.atoms += partition.inside(conditions) * np.int32(count)


def _renumber(partition: Partition, numbers: NDArray[np.int32]) -> None:
    partition.atoms = numbers.take(partition.atoms)


def _look_up(table: Floats, partition: Partition) -> Floats:
    return table.take(partition.atoms)


def _less(means: Floats, partition: Partition) -> Floats:
    return partition.values - means.take(partition.atoms)
