"""A share or a mean on some rows: its figures under any conditions."""

import math
from collections.abc import Sequence

import numpy as np

from standout.errors import InputError, Setting
from standout.execution.arrays import Floats, Ints, Words
from standout.execution.kernel import lean_kernel
from standout.execution.machine import lowest_bit, popcount
from standout.patterns.conditions import Condition
from standout.patterns.design import Wild
from standout.rows.partitions import (
    Description,
    Outside,
    Partition,
    Rows,
    RowValues,
    as_bits,
    only_reads,
    quick,
)
from standout.rows.units import Units
from standout.search.counting import as_paths, intersect
from standout.stats.selected import short_of, skewed_student
from standout.stats.shapley import Subsets
from standout.stats.wilson import PLAIN_Z, wilson
from standout.table.column import Value
from standout.targets.averages.clustered import effective_size
from standout.targets.averages.qualities import Overall
from standout.targets.averages.sampled import effective_rows
from standout.targets.outcome import numbers

_SKEWED = 0.05  # The skewness of a mean.


class Average:
    """The share of `value`, or with None the mean.

    `target` holds y / 2^power − centre, so 1e300 cannot overflow and 1e9 + 0.1 keeps its digits. A "level"
    is a mean of that, and `in_units` turns it into the user's figure.

    `wild` values count in a subgroup's mean. But `level` and `overall` are without them, and in `tested`
    they are replaced by that level.
    """

    def __init__(self, rows: Rows, value: Value | None, wild: Wild | None = None) -> None:
        self.rows, self.value, self.power, self.centre = rows, value, 0, 0.0
        self.is_never_negative = True
        if value is None:
            ends = np.array(rows.each(_extremes))
            low, high = float(ends.min()), float(ends.max())
            self.is_never_negative = low >= 0
            self.power = math.frexp(max(-low, high))[1]
            low, high = math.ldexp(low, -self.power), math.ldexp(high, -self.power)
            self.centre = low if high - low < abs(low) else 0.0
        self.target = rows.derive(_scaled, value, self.power, self.centre)
        self.level = float(rows.total(sum_of, self.target, ())[0]) / rows.size
        self.tested, self.mean_of_all = self.target, self.in_units(self.level)
        if wild:
            self.level = self.as_level(wild.mean)
            self.tested = rows.derive(_without_wild, self.target, wild, self.level)
        binary = value is not None
        variance = (
            self.level * (1 - self.level)
            if binary
            else rows.total(_moments, self.tested, (), self.level)[0] / rows.size
        )
        self.overall = Overall(
            rows.size, self.in_units(self.level), math.ldexp(math.sqrt(variance), self.power), binary
        )

    def in_units(self, level: float) -> float:
        return math.ldexp(level + self.centre, self.power)

    def as_level(self, figure: float) -> float:
        return math.ldexp(figure, -self.power) - self.centre

    def require_lift(self) -> None:
        if abs(self.overall.mean) <= 1e-14 * self.overall.deviation:
            raise InputError(
                "The target's mean is 0, so lift is undefined. Use ", Setting("quality", "gain"), "."
            )

    def gains(self, levels: Floats) -> Floats:
        """How far each level lies above the population's, in the user's units."""
        # The two means are added up in different orders, and their last bits must not count as a difference.
        gains = levels - self.level
        return np.ldexp(np.where(np.abs(gains) > 1e-15 * np.abs(levels), gains, 0.0), self.power)

    def measure(
        self, descriptions: Sequence[Description], values: RowValues | None = None
    ) -> tuple[Floats, Floats]:
        """The size and the sum of `target`, or of other `values`, of each description. None may be empty.

        With sampling weights, the sum is the size times the weighted mean.
        """
        return self._sums(*as_paths(descriptions), values)

    def subset_levels(self, descriptions: Sequence[Description]) -> list[tuple[int, Floats]]:
        """Each description's size, and the level of each subset of it, as `Subsets` orders them."""
        if not descriptions:
            return []
        subsets, sizes, levels = self._of_subsets(descriptions)
        return list(zip(sizes, np.split(levels[subsets.places], subsets.starts[1:-1]), strict=True))

    def explained(self, descriptions: Sequence[Description]) -> list[tuple[int, float, tuple[float, ...]]]:
        """Each description's size, its level, and each condition's Shapley value in the user's units."""
        if not descriptions:
            return []
        subsets, sizes, levels = self._of_subsets(descriptions)
        parts = subsets.shapley_values(levels - self.level)
        if self.power:
            parts = [tuple(np.ldexp(own, self.power).tolist()) for own in parts]
        return list(zip(sizes, levels[subsets.wholes].tolist(), parts, strict=True))

    def _of_subsets(
        self, descriptions: Sequence[Description]
    ) -> tuple[Subsets[Condition | Outside], list[int], Floats]:
        """The descriptions' subsets, the descriptions' sizes, and the subsets' levels."""
        subsets = Subsets(descriptions)
        sizes, sums = self._sums(subsets.items, subsets.members[1:])
        levels = np.concatenate([[self.level], sums / np.maximum(sizes, 1)])
        return subsets, sizes[subsets.wholes - 1].astype(np.int64).tolist(), levels

    def interval(
        self,
        conditions: Description,
        size: float,
        level: float,
        reaches: tuple[float, float] = (-PLAIN_Z, PLAIN_Z),
        units: Units | None = None,
    ) -> tuple[float, float]:
        """Wilson's interval, or Student's corrected for skew, so many standard errors each way."""
        squares, cubes = self.rows.total(_moments, self.target, conditions, level)
        effective, freedom = size, size - 1
        if self.rows.has_sampling_weights:
            size, effective, freedom = effective_rows(self.rows, self.target, conditions, level)
        if units:
            among_units = effective_size(self.rows, units, self.target, conditions, level, squares)
            effective, freedom = min((effective, freedom), among_units)
        if self.overall.binary:
            low, high = (float(wilson(level, effective, reach)) for reach in reaches)
            return max(min(low, level), 0.0), min(max(high, level), 1.0)
        variance = math.ldexp(self.overall.deviation, -self.power) ** 2
        if squares < 1e-24 * variance * size:
            # Equal values do not prove that there are no others, so one row gets the population's spread.
            squares, cubes = variance, 0.0
        error = math.sqrt(squares / size / max(effective - 1, 1))
        skew = cubes / size / (squares / size) ** 1.5 / math.sqrt(effective)
        low, high = (level + error * skewed_student(reach, max(freedom, 1), skew) for reach in reaches)
        if abs(skew) > _SKEWED:
            ends = np.array(self.rows.each(_ends, self.target, conditions))
            if skew > 0:
                low = level - float(short_of(level - low, level - ends[:, 0].min(), effective))
            else:
                high = level + float(short_of(high - level, ends[:, 1].max() - level, effective))
        return self.in_units(low), self.in_units(high)

    def _sums(
        self, conditions: Description, subsets: Ints, values: RowValues | None = None
    ) -> tuple[Floats, Floats]:
        """The size and the sum of each subset of the conditions, given by their padded positions."""
        arguments = values or self.target, conditions, subsets, self.overall.binary and not values
        weights, sums = self.rows.total(_subset_sums, *arguments, True)
        if not self.rows.has_sampling_weights:
            return weights, sums
        sizes = self.rows.total(_subset_sums, *arguments, False)[0]
        return sizes, sums * sizes / np.maximum(weights, 1e-300)


@quick
@only_reads
def sum_of(partition: Partition, values: RowValues, conditions: Description) -> Floats:
    amounts = partition.for_figures(values(partition))
    return np.array([(amounts[partition.members(conditions)] if conditions else amounts).sum()])


@quick
@only_reads
def _extremes(partition: Partition) -> tuple[float, float]:
    values = partition.outcomes[0].values
    return values.min(), values.max()


@only_reads
def _ends(partition: Partition, target: RowValues, conditions: Description) -> tuple[float, float]:
    values = target(partition)[partition.inside(conditions)]
    return values.min(initial=np.inf), values.max(initial=-np.inf)


@quick
def _scaled(partition: Partition, value: Value | None, power: int, centre: float) -> Floats:
    target = numbers(partition.outcomes[0], value)
    return np.ldexp(target, -power) - centre if value is None else target


def _without_wild(partition: Partition, target: RowValues, wild: Wild, level: float) -> Floats:
    values = partition.outcomes[0].values
    return np.where((values < wild.low) | (values > wild.high), level, target(partition))


@only_reads
def _moments(partition: Partition, target: RowValues, conditions: Description, level: float) -> Floats:
    members = partition.members(conditions) if conditions else slice(None)
    deviations = target(partition)[members] - level
    weights = partition.figure_weights
    squares = deviations**2 if weights is None else deviations**2 * weights[members]
    return np.array([squares.sum(), (squares * deviations).sum()])


@quick
@only_reads
def _subset_sums(
    partition: Partition,
    target: RowValues,
    conditions: Description,
    subsets: Ints,
    binary: bool,
    is_weighted: bool,
) -> Floats:
    bits, values = np.array([partition.bits(condition) for condition in conditions]), target(partition)
    sums = np.zeros((2, len(subsets)))
    given = partition.figure_weights if is_weighted else None
    weights = np.zeros(0) if given is None else given.astype(np.float64)
    positives = as_bits(values == 1) if binary and not len(weights) else np.zeros(0, np.uint64)
    cover = np.empty(bits.shape[1], np.uint64)
    _add_subsets(bits, subsets, partition.for_figures(values), weights, positives, cover, sums)
    return sums


@lean_kernel
def _add_subsets(
    bits: Words, subsets: Ints, amounts: Floats, weights: Floats, positives: Words, cover: Words, sums: Floats
) -> None:
    for i in range(len(subsets)):
        intersect(bits, subsets[i], cover)
        count = hits = 0
        for word in range(len(cover)):
            count += popcount(cover[word])
        for word in range(len(positives)):
            hits += popcount(cover[word] & positives[word])
        size, total = 0.0 if len(weights) else float(count), float(hits)
        for word in range(0 if len(positives) else len(cover)):
            rows, part = cover[word], 0.0
            while rows:
                row = np.uint64(64 * word + lowest_bit(rows))
                part += amounts[row]
                if len(weights):
                    size += weights[row]
                rows &= rows - np.uint64(1)
            total += part
        sums[0, i], sums[1, i] = size, total
