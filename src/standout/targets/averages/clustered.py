"""The tests of a share or a mean, where the rows of one patient or lot are not independent."""

import math
from functools import partial

import numpy as np

from standout.execution.arrays import Floats
from standout.rows.partitions import Description, Partition, Rows, RowValues
from standout.rows.units import Units
from standout.stats.histogram import Histogram
from standout.stats.significance import from_student
from standout.targets.averages.strata import Strata

_MOST_CORRELATION = 0.99


class Clustered:
    """`scores` and `inside` have an entry for each bin of the strata."""

    def __init__(self, strata: Strata, units: Units) -> None:
        self.strata, self.units, self._sums = strata, units, partial(units.sums, strata.rows)
        self.sizes = self._sums(_ones)

    def correlation(self, histogram: Histogram, scores: Floats) -> float:
        """How strongly the scores of two rows of one unit go together."""
        squares, pairs = histogram.counts @ scores**2, self.sizes @ (self.sizes - 1)
        if not (squares > 0 and pairs > 0):
            return 0.0
        products = np.square(self._sums(self.strata.by_bin(scores))).sum() - squares
        return float(np.clip(products / pairs / (squares / self.strata.rows.size), 0, _MOST_CORRELATION))

    def whitened(self, histogram: Histogram, scores: Floats) -> RowValues:
        """The scores less part of their unit's mean. Those are uncorrelated, so no unit is lucky."""
        correlation, own = self.correlation(histogram, scores), self.strata.by_bin(scores)
        removed = 1 - np.sqrt((1 - correlation) / (1 + (self.sizes - 1) * correlation))
        shifts = removed * self._sums(own) / self.sizes
        return partial(_whitened, own, self.units, shifts, 1 / math.sqrt(1 - correlation))

    def design_effect(
        self, histogram: Histogram, scores: Floats, conditions: Description, inside: Floats
    ) -> float:
        """How many times larger the variance of the subgroup's contrast is than for independent rows."""
        shares = histogram.shares(inside)
        squares = inside @ (1 - shares)
        correlation = self.correlation(histogram, scores)
        together = np.square(self._sums(partial(_membership, self.strata.by_bin(shares), conditions))).sum()
        return float(1 - correlation + correlation * together / squares) if squares > 0 else 1.0

    def robust_z(self, histogram: Histogram, conditions: Description, inside: Floats) -> float:
        """The cluster-robust t of the subgroup's contrast, as a normal deviate."""
        by_bin = self.strata.by_bin
        membership = partial(_membership, by_bin(histogram.shares(inside)), conditions)
        means, weights = by_bin(histogram.means()), by_bin(1 / histogram.spreads())
        parts = self._sums(partial(_contrast, membership, self.strata.values, means, weights))
        leverages = self._sums(partial(_leverage, membership, weights))
        if not leverages.sum() > 0:
            return 0.0
        squares = np.square(parts - parts.sum() * leverages / leverages.sum()).sum()
        freedom = leverages.sum() ** 2 / np.square(leverages).sum() - 1
        return from_student(float(parts.sum()) / math.sqrt(max(squares, 1e-300)), freedom)


def effective_size(
    rows: Rows, units: Units, target: RowValues, conditions: Description, level: float, squares: float
) -> tuple[float, float]:
    """How many independent rows a subgroup's mean is worth, and the degrees of freedom of its error."""
    sizes = units.sums(rows, partial(_within, conditions, _ones, 0.0))
    size, count = sizes.sum(), float(sizes.sum() ** 2 / np.square(sizes).sum())
    residuals = units.sums(rows, partial(_within, conditions, target, level))
    together = np.square(residuals).sum() * count / max(count - 1, 0.5)
    return (min(size * squares / together, size) if together > 0 else count), count - 1


def _ones(partition: Partition) -> Floats:
    return np.ones(len(partition))


def _whitened(scores: RowValues, units: Units, shifts: Floats, factor: float, partition: Partition) -> Floats:
    return np.asarray((scores(partition) - shifts[units.codes(partition)]) * factor)


def _membership(shares: RowValues, conditions: Description, partition: Partition) -> Floats:
    return np.asarray(partition.inside(conditions) - shares(partition))


def _contrast(
    membership: RowValues, values: RowValues, means: RowValues, weights: RowValues, partition: Partition
) -> Floats:
    return np.asarray(membership(partition) * (values(partition) - means(partition)) * weights(partition))


def _leverage(membership: RowValues, weights: RowValues, partition: Partition) -> Floats:
    return np.asarray(membership(partition) ** 2 * weights(partition))


def _within(conditions: Description, values: RowValues, level: float, partition: Partition) -> Floats:
    return np.where(partition.inside(conditions), values(partition) - level, 0.0)
