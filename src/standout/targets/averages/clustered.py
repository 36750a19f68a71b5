"""The tests of a share or a mean, where the rows of one patient or stretch of time are not independent."""

import math
from functools import partial
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from standout.execution.arrays import Floats
from standout.rows.partitions import Description, Outside, Partition, Rows, RowValues, ones, only_reads
from standout.rows.units import Units
from standout.stats.calibration import CLUSTER_ROBUST_SHARE, SKEW_BY_CHANCE
from standout.stats.histogram import Histogram
from standout.stats.significance import from_student
from standout.stats.variance import Products, UnitVariance
from standout.targets.averages.strata import Strata

# The robust test needs many blocks of time for its power, and leaves slow drift to the first test. That
# cannot see the drift of one series among several that share their dates, so those get longer blocks.
_BLOCKS_OF_ONE_SERIES, _BLOCKS_OF_SEVERAL = 256, 40
_ROWS_OF_ONE_SERIES = 2.5
_ROWS_FOR_A_LEVEL = 5
_STEPS_FOR_A_LEVEL = 4
_TAILS = np.array([0.05, 0.1, 0.2])
_TAIL_DEVIATES = -np.array([NormalDist().inv_cdf(each) for each in _TAILS])


class Plain(NamedTuple):
    """A subgroup's deviates if its rows were independent.

    A t takes a rare event's variance from the very count that is high, and so understates the evidence.
    `credit` is by how much it does among independent rows.
    """

    differs: float
    adds: float
    credit: float = 1.0


class Clustered:
    """`scores` and `inside` have an entry for each bin of the strata."""

    def __init__(self, strata: Strata, units: Units, is_share: bool) -> None:
        self.strata, self._ways = strata, [_OneWay(strata, each, is_share) for each in units.every]

    def whitened(self, histogram: Histogram, scores: Floats) -> RowValues:
        """The scores less part of their unit's mean. Those are uncorrelated, so no unit is lucky."""
        values: RowValues = self.strata.by_bin(scores)
        for way in self._ways:
            squares = self.strata.rows.total(_products, ones, values)[2]
            shifts, factor = way.variance.whitening(way.sums(values), float(squares))
            values = partial(_whitened, values, way.units, shifts, factor)
        return values

    def deviates(
        self,
        histogram: Histogram,
        conditions: Description,
        inside: Floats,
        sign: int,
        plain: Plain,
    ) -> tuple[float, float]:
        """What is left of the `plain` deviates, which took the rows as independent."""
        each = [way.deviates(histogram, conditions, inside, sign, plain) for way in self._ways]
        differs, adds = np.min(each, axis=0).tolist()
        return differs, adds


class _OneWay:
    def __init__(self, strata: Strata, units: Units, is_share: bool) -> None:
        self.strata, self.units, self.sums = strata, units, partial(units.sums, strata.rows)
        self.sizes, self.is_share = self.sums(partial(_unweighted, ones)), is_share
        self.variance = UnitVariance(self.sizes, units.patterns)

    def deviates(
        self,
        histogram: Histogram,
        conditions: Description,
        inside: Floats,
        sign: int,
        plain: Plain,
    ) -> tuple[float, float]:
        scores, shares = sign * histogram.scores(), histogram.shares(inside)
        rows, membership = self.strata.rows, partial(_membership, self.strata.by_bin(shares), conditions)
        products = np.array([inside @ (1 - shares), inside @ scores, histogram.counts @ scores**2])
        if rows.has_sampling_weights:
            products = rows.total(_products, membership, self.strata.by_bin(scores))
        whole = Products(*map(float, products))
        if not whole.ae > 0:
            return 0.0, 0.0
        contrast, totals = self.sums(partial(_unweighted, membership)), self.sums(self.strata.by_bin(scores))
        normality = plain.differs / (whole.ae / math.sqrt(whole.aa * whole.ee / self.sizes.sum()))
        # A group of small sampling weights varies less than the rows as a whole suggest.
        z = self.variance.z(
            contrast, totals, whole, normality if rows.has_sampling_weights else min(normality, 1.0)
        )
        if self.units.kind == "copies":
            # Copies tell nothing new of the target's shape, so both tests lose the same part.
            return z, z * plain.adds / plain.differs
        second = sign * self._robust_z(histogram, membership, plain.credit) / CLUSTER_ROBUST_SHARE
        second = min(second, z)
        if second < plain.adds and _names_units(self.units, conditions):
            # A store or some days that are named need not be many, if they are outliers among the others.
            skew, outlier = self._skew(sign, contrast, totals), z
            if skew is not None:
                # The units' own skew takes in that of their rows.
                linear = z if self.is_share else self.variance.z(contrast, totals, whole)
                outlier = _unskewed(linear, skew, len(totals))
            second = max(second, min(plain.adds, outlier))
        return max(z, second), second

    def _robust_z(self, histogram: Histogram, membership: RowValues, credit: float) -> float:
        """The cluster-robust t of the subgroup's contrast, as a normal deviate."""
        by_bin = self.strata.by_bin
        means, weights = by_bin(histogram.means()), by_bin(1 / histogram.spreads())
        parts = self.sums(partial(_contrast, membership, self.strata.values, means, weights))
        leverages = self.sums(partial(_leverage, membership, weights))
        fewest = _BLOCKS_OF_ONE_SERIES if self.sizes.mean() < _ROWS_OF_ONE_SERIES else _BLOCKS_OF_SEVERAL
        parts, leverages = self.units.in_blocks(np.array([parts, leverages]), fewest)
        if not leverages.sum() > 0:
            return 0.0
        squares = np.square(parts - parts.sum() * leverages / leverages.sum()).sum()
        freedom = leverages.sum() ** 2 / np.square(leverages).sum() - 1
        return from_student(credit * float(parts.sum()) / math.sqrt(max(squares, 1e-300)), freedom)

    def _skew(self, sign: int, contrast: Floats, totals: Floats) -> float | None:
        """The σ of a log-normal as skewed as the mean of so many other units. None if they are too few."""
        own = contrast.clip(0)
        is_other = (own == 0) & (self.sizes >= max(np.median(self.sizes) / 2, _ROWS_FOR_A_LEVEL))
        if is_other.sum() < 1 / _TAILS[0] or not own.any():
            return None
        means = (totals / self.sizes)[is_other]
        if self.is_share:
            # A share's z is on about this scale, where its spread does not depend on its level.
            means = sign * np.arcsin(
                np.sqrt((self.sums(self.strata.values) / self.sums(ones))[is_other].clip(0, 1))
            )
        below, above = (np.abs(np.quantile(means, each) - np.median(means)) for each in (_TAILS, 1 - _TAILS))
        skew = float(np.mean(np.log((above + 1e-9) / (below + 1e-9)) / _TAIL_DEVIATES))
        return (
            min(skew - SKEW_BY_CHANCE / math.sqrt(len(means)), 2.0) * math.sqrt(own @ own) / float(own.sum())
        )


def _unskewed(z: float, skew: float, freedom: int) -> float:
    """A deviate on the scale of logarithms, if the values are log-normal with σ = `skew`."""
    if skew <= 0:
        return z
    t = math.sqrt(freedom * math.expm1(min(z * z / freedom, 100)))
    return min(
        z, from_student((math.log1p(t * math.sqrt(math.expm1(skew**2))) + skew**2 / 2) / skew, freedom)
    )


def _names_units(units: Units, conditions: Description) -> bool:
    """Whether it names units, or times and nothing else. One plant's bad week may be its own drift."""
    are_named = [each.column == units.column for each in conditions if not isinstance(each, Outside)]
    return any(are_named) and (units.patterns is None or all(are_named))


def unit_reach(rows: Rows, units: Units, values: RowValues) -> list[float]:
    """The values that winsorising must keep, or the worst store would look like the second worst."""
    kept = []
    for each in units.every:
        sizes, sums = each.sums(rows, ones), each.sums(rows, values)
        spread = math.sqrt(
            max(float(rows.total(_sum_of_squares, values) - sums @ (sums / sizes)), 0) / rows.size
        )
        if each.patterns is not None and sizes.mean() < _ROWS_FOR_A_LEVEL:
            sizes, sums = (np.convolve(own, np.ones(_STEPS_FOR_A_LEVEL), "valid") for own in (sizes, sums))
        if each.kind != "copies" and len(means := (sums / sizes)[sizes >= _ROWS_FOR_A_LEVEL]):
            kept += [means.min() - spread, means.max() + spread]
    return kept


def effective_size(
    rows: Rows, units: Units, target: RowValues, conditions: Description, level: float, squares: float
) -> tuple[float, float]:
    """How many independent rows a subgroup's mean is worth, and the degrees of freedom of its error."""
    found = []
    for each in units.every:
        sizes = each.in_blocks(each.sums(rows, partial(_within, conditions, ones, 0.0)))
        size, count = sizes.sum(), float(sizes.sum() ** 2 / np.square(sizes).sum())
        residuals = each.in_blocks(each.sums(rows, partial(_within, conditions, target, level)))
        if count < _ROWS_FOR_A_LEVEL and _names_units(each, conditions):
            # It names its few units, so the interval is for their own mean.
            found.append((size, size - 1))
        else:
            together = np.square(residuals).sum() * count / max(count - 1, 0.5)
            found.append((min(size * squares / together, size) if together > 0 else count, count - 1))
    return min(found)


@only_reads
def _sum_of_squares(partition: Partition, values: RowValues) -> Floats:
    return np.array(partition.for_figures(values(partition) ** 2).sum())


@only_reads
def _products(partition: Partition, contrast: RowValues, scores: RowValues) -> Floats:
    """`Products`, where a sampling weight is part of its row's score."""
    a, e = contrast(partition), scores(partition) * (1 if partition.sampling is None else partition.sampling)
    return np.asarray(partition.weighted(np.array([a * a, a * e, e * e])).sum(axis=1))


def _unweighted(values: RowValues, partition: Partition) -> Floats:
    """Values that a weighted sum adds up as if there were no sampling weights."""
    return values(partition) if partition.sampling is None else values(partition) / partition.sampling


def _whitened(scores: RowValues, units: Units, shifts: Floats, factor: float, partition: Partition) -> Floats:
    shift = _unweighted(lambda own: shifts[units.codes(own)], partition)
    return np.asarray((scores(partition) - shift) * factor)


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
