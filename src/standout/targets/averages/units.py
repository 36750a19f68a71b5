"""Rows that belong to the same patient or lot are not independent. This allows for that."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from standout.execution.arrays import Floats
from standout.patterns.conditions import Condition
from standout.rows.partitions import Partition, Rows, only_reads
from standout.stats.significance import from_student
from standout.targets.averages.strata import Cells

Source = Callable[[Partition], Floats]

_MOST_CORRELATION = 0.99


class Units:
    """The units named by a coded column with no missing cell."""

    def __init__(self, rows: Rows, column: str, count: int) -> None:
        self.rows, self.column, self.count = rows, column, count
        self.sizes = self._sums(_ones)

    def correlation(self, cells: Cells, scores: Floats) -> float:
        """How strongly the scores of two rows of one unit go together."""
        squares, pairs = cells.counts @ scores**2, self.sizes @ (self.sizes - 1)
        if not (squares > 0 and pairs > 0):
            return 0.0
        products = np.square(self._sums(partial(_of_atoms, scores))).sum() - squares
        return float(np.clip(products / pairs / (squares / self.rows.size), 0, _MOST_CORRELATION))

    def whitened(self, cells: Cells, scores: Floats) -> Source:
        """The scores less part of their unit's mean. Those are uncorrelated, so no unit is lucky."""
        correlation = self.correlation(cells, scores)
        removed = 1 - np.sqrt((1 - correlation) / (1 + (self.sizes - 1) * correlation))
        shifts = removed * self._sums(partial(_of_atoms, scores)) / self.sizes
        return partial(_whitened, scores, self.column, shifts, 1 / math.sqrt(1 - correlation))

    def design_effect(
        self, cells: Cells, scores: Floats, conditions: Sequence[Condition], inside: Floats
    ) -> float:
        """How many times larger the variance of the subgroup's contrast is than for independent rows."""
        shares = cells.shares(inside)
        squares = inside @ (1 - shares)
        correlation = self.correlation(cells, scores)
        together = np.square(self._sums(partial(_membership, shares, conditions))).sum()
        return float(1 - correlation + correlation * together / squares) if squares > 0 else 1.0

    def robust_z(self, cells: Cells, conditions: Sequence[Condition], inside: Floats) -> float:
        """The cluster-robust t of the subgroup's contrast, as a normal deviate."""
        shares, weights = cells.shares(inside), 1 / cells.spreads()
        means = cells.means()
        parts = self._sums(partial(_contrast, shares, conditions, means, weights))
        leverages = self._sums(partial(_leverage, shares, conditions, weights))
        if not leverages.sum() > 0:
            return 0.0
        squares = np.square(parts - parts.sum() * leverages / leverages.sum()).sum()
        freedom = leverages.sum() ** 2 / np.square(leverages).sum() - 1
        return from_student(float(parts.sum()) / math.sqrt(max(squares, 1e-300)), freedom)

    def effective_size(
        self, conditions: Sequence[Condition], level: float, size: float, squares: float
    ) -> tuple[float, float]:
        """How many independent rows a subgroup's mean is worth, and the degrees of freedom of its error."""
        sizes = self._sums(partial(_within, conditions, None))
        units = float(sizes.sum() ** 2 / np.square(sizes).sum())
        together = (
            np.square(self._sums(partial(_within, conditions, level))).sum() * units / max(units - 1, 0.5)
        )
        return (min(size * squares / together, size) if together > 0 else units), units - 1

    def _sums(self, source: Source) -> Floats:
        return self.rows.total(_unit_sums, source, self.column, self.count)


@only_reads
def _unit_sums(partition: Partition, source: Source, column: str, count: int) -> Floats:
    units = partition.columns[column].values
    return np.bincount(units, partition.weighted(source(partition)), count).astype(np.float64)


def _ones(partition: Partition) -> Floats:
    return np.ones(len(partition))


def _of_atoms(table: Floats, partition: Partition) -> Floats:
    return table[partition.atoms]


def _whitened(scores: Floats, column: str, shifts: Floats, factor: float, partition: Partition) -> Floats:
    return np.asarray((scores[partition.atoms] - shifts[partition.columns[column].values]) * factor)


def _membership(shares: Floats, conditions: Sequence[Condition], partition: Partition) -> Floats:
    return partition.inside(conditions) - shares[partition.atoms]


def _contrast(
    shares: Floats, conditions: Sequence[Condition], means: Floats, weights: Floats, partition: Partition
) -> Floats:
    residuals = (partition.values - means[partition.atoms]) * weights[partition.atoms]
    return _membership(shares, conditions, partition) * residuals


def _leverage(
    shares: Floats, conditions: Sequence[Condition], weights: Floats, partition: Partition
) -> Floats:
    return _membership(shares, conditions, partition) ** 2 * weights[partition.atoms]


def _within(conditions: Sequence[Condition], level: float | None, partition: Partition) -> Floats:
    return np.where(partition.inside(conditions), 1.0 if level is None else partition.target - level, 0.0)
