"""The search and the tests of a share or a mean, where rows have sampling weights.

Both first take a row of weight w for w rows, which gives the right figures but too little variance. They
then divide by the root of the subgroup's design effect, as in Rao and Scott's correction.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.rows.partitions import Description, Partition, Rows, RowValues, only_reads
from standout.search.problem import KernelObjective
from standout.search.statistics import Statistics
from standout.stats.histogram import Histogram
from standout.targets.averages.strata import Strata

_LEAST_OF_KISH = 0.25
_LARGEST = 2.0**62


def design_effect(strata: Strata, histogram: Histogram, conditions: Description, inside: Floats) -> float:
    """How many times larger the variance of the subgroup's contrast is than if its weights were counts.

    Kish's takes the weights to be unrelated to the target. This lets each row count by its own score, but
    trusts that only so far, since the few heavy rows with a rare outcome may be missing by chance.
    """
    shares, scores = strata.by_bin(histogram.shares(inside)), strata.by_bin(histogram.scores())
    (plain, plain_own), (kish, own) = strata.rows.total(_variances, conditions, shares, scores)
    return max(own / plain_own, _LEAST_OF_KISH * kish / plain) if plain_own > 0 else 1.0


def effective_rows(
    rows: Rows, target: RowValues, conditions: Description, level: float
) -> tuple[float, float, float]:
    """A subgroup's weight, how many unweighted rows its mean is worth, and its error's degrees of freedom."""
    (weight, squares), (square_weights, weighted_squares) = rows.total(_moments, target, conditions, level)
    kish = weight**2 / square_weights
    return weight, weight * squares / weighted_squares if weighted_squares > 0 else kish, kish - 1


@dataclass(frozen=True)
class SampledObjective:
    """Ranks a group as `plain` ranks one of as many rows with the same weighted mean.

    Where evidence is what counts, that group has its effective size and its design-based z instead.
    """

    plain: KernelObjective

    @property
    def statistics(self) -> Statistics:
        return self.plain.statistics

    @property
    def min_size(self) -> int:
        return self.plain.min_size

    @property
    def max_size(self) -> int:
        return self.plain.max_size

    @property
    def slack(self) -> float:
        return self.plain.slack

    def rank(self, sums: Ints, costs: Floats) -> Floats:
        statistics, total, scaled = self.statistics, self.statistics.rows.size, sums.copy()
        sizes, weights = statistics.rows.sizes(sums), statistics.weights(sums)
        if self.plain.ranking.by_evidence:
            inside, outside = (statistics.square_weights(each) for each in (sums, statistics.whole - sums))
            variances = (1 - weights / total) ** 2 * inside + (weights / total) ** 2 * outside
            kish = np.maximum(weights**2 / np.maximum(inside, 1e-12), 1)
            effective = np.where(sizes < total, np.minimum(kish, sizes), total).astype(np.int64)
            scaled[:, 0] += effective - sizes
            factors = np.sqrt(effective * (1 - effective / total) / np.maximum(variances, 1e-12))
        else:
            factors = sizes / np.maximum(weights, 1e-12)
        scaled[:, 1] = (sums[:, 1] * factors).clip(-_LARGEST, _LARGEST)
        ranks = self.plain.ranking._replace(min_size=1).rank(scaled, costs)
        return np.where(sizes >= self.min_size, ranks, -np.inf)


@only_reads
def _variances(partition: Partition, conditions: Description, shares: RowValues, scores: RowValues) -> Floats:
    return _by_weight(partition, (partition.inside(conditions) - shares(partition)) ** 2, scores(partition))


@only_reads
def _moments(partition: Partition, target: RowValues, conditions: Description, level: float) -> Floats:
    return _by_weight(partition, partition.inside(conditions), target(partition) - level)


def _by_weight(partition: Partition, parts: NDArray[Any], residuals: Floats) -> Floats:
    """The sums of the parts, and of those times the squared residuals: by weight, and by squared weight."""
    weighted = partition.for_figures(np.array([parts, parts * residuals**2]))
    return np.array([weighted.sum(axis=1), partition.for_figures(weighted).sum(axis=1)])
