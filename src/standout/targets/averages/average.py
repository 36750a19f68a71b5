"""A share or a mean, loaded into the partitions: its figures, and the statistics that the search adds up."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from standout.errors import InputError
from standout.execution.arrays import Floats, Ints, Words
from standout.execution.kernel import lean_kernel
from standout.execution.machine import lowest_bit, popcount
from standout.patterns.conditions import Condition
from standout.rows.partitions import Partition, Rows, as_bits, only_reads
from standout.search.choices import Path
from standout.search.counting import NONE, padded
from standout.table.column import Value
from standout.targets.averages.qualities import Overall, Quality
from standout.targets.outcome import numbers


class Mean:
    """Partitions hold y / 2^power − centre, so 1e300 cannot overflow and 1e9 + 0.1 keeps its digits."""

    def __init__(self, rows: Rows, value: Value | None) -> None:
        self.rows, self.value, self.power, self.centre = rows, value, 0, 0.0
        if value is None:
            low, high = _extremes(rows, _outcome)
            self.power = math.frexp(max(-low, high))[1]
            low, high = math.ldexp(low, -self.power), math.ldexp(high, -self.power)
            self.centre = low if high - low < abs(low) else 0.0
        self.level = float(rows.total(_load, value, self.power, self.centre)[0]) / rows.size
        binary = value is not None
        variance = (
            self.level * (1 - self.level) if binary else rows.total(_squares, self.level)[0] / rows.size
        )
        self.overall = Overall(
            rows.size, self.in_units(self.level), math.ldexp(math.sqrt(variance), self.power), binary
        )

    def in_units(self, level: float) -> float:
        """A mean of the loaded target, in the user's units."""
        return math.ldexp(level + self.centre, self.power)

    def require_lift(self) -> None:
        if abs(self.overall.mean) <= 1e-14 * self.overall.deviation:
            raise InputError("The target's mean is 0, so lift is undefined. Use quality='gain'.")

    def quality(self, quality: Quality, size: int, level: float, direction: str) -> float:
        """A subgroup's quality from its mean of the loaded target."""
        # The two means are added up in different orders, and their last bits must not count as a difference.
        gain = level - self.level if abs(level - self.level) > 1e-15 * abs(level) else 0.0
        return quality.of(size, math.ldexp(gain, self.power), self.overall, direction)

    def sums(self, conditions: Sequence[Condition], subsets: Sequence[Path]) -> tuple[Floats, Floats]:
        """The size and the loaded target's sum of each subset of the conditions, given by their positions."""
        sums = self.rows.total(_subset_sums, conditions, padded(subsets), self.overall.binary)
        return sums[0], sums[1]

    def measure(self, descriptions: Sequence[Sequence[Condition]]) -> tuple[Floats, Floats]:
        """`sums` for whole descriptions, none of them empty."""
        positions: dict[Condition, int] = {}
        subsets = [
            tuple(positions.setdefault(each, len(positions)) for each in part) for part in descriptions
        ]
        return self.sums(list(positions), subsets)


class Scale(NamedTuple):
    """The search's whole numbers are the values, less their mean, times `factor`."""

    factor: float
    deviation: float
    level: float


def load_statistics(
    rows: Rows, source: Callable[[Partition], Floats], counts_positives: bool, place: int = 1
) -> Scale:
    """Give each row its tally and, as the statistic at `place`, its value as a centred whole number.

    Sums of whole numbers are exact, so no result depends on the order of rows, threads or files.
    They take all the bits that a sum over every row leaves: 42 of them for a million rows.
    """
    low, high = _extremes(rows, source, keep=True)
    factor = math.ldexp(1.0, min(62 - rows.count_bits, 52) - max(math.frexp(high - low)[1], -900))
    centre = int(rows.total(_quantise, low, factor, rows.count_bits, counts_positives)[0]) // rows.size
    squares = rows.total(_centre, centre, place)[0]
    return Scale(factor, math.sqrt(squares / rows.size) if high > low else 0.0, low + centre / factor)


def _outcome(partition: Partition) -> Floats:
    return partition.outcomes[0].values


def _extremes(rows: Rows, source: Callable[[Partition], Floats], keep: bool = False) -> tuple[float, float]:
    lows, highs = zip(*rows.each(_own_extremes, source, keep), strict=True)
    return min(lows), max(highs)


def _own_extremes(
    partition: Partition, source: Callable[[Partition], Floats], keep: bool
) -> tuple[float, float]:
    values = source(partition)
    if keep:
        partition.pending = values
    return float(values.min()), float(values.max())


def _load(partition: Partition, value: Value | None, power: int, centre: float) -> Floats:
    partition.target = numbers(partition.outcomes[0], value)
    if value is None:
        partition.target = np.ldexp(partition.target, -power) - centre
    return np.array([partition.weighted(partition.target).sum()])


@only_reads
def _squares(partition: Partition, level: float) -> Floats:
    return np.array([partition.weighted(np.square(partition.target - level)).sum()])


def _quantise(
    partition: Partition, low: float, factor: float, count_bits: int, counts_positives: bool
) -> Ints:
    is_new = not hasattr(partition, "stats")
    if is_new:
        partition.stats = np.zeros((len(partition), 2), np.int64)
    if is_new or counts_positives:
        partition.stats[:, 0] = partition.tallies(
            count_bits, partition.target == 1 if counts_positives else None
        )
    partition.pending = np.rint((partition.pending - low) * factor).astype(np.int64)
    return np.array([partition.weighted(partition.pending).sum()])


def _centre(partition: Partition, centre: int, place: int) -> Floats:
    centred = partition.pending - centre
    del partition.pending
    if place == partition.stats.shape[1]:
        partition.stats = np.pad(partition.stats, ((0, 0), (0, 2)))
    partition.stats[:, place] = partition.weighted(centred)
    return np.array([partition.weighted(np.square(centred, dtype=np.float64)).sum()])


@only_reads
def _subset_sums(
    partition: Partition, conditions: Sequence[Condition], subsets: Ints, binary: bool
) -> Floats:
    bits = np.array([partition.bits(condition) for condition in conditions])
    sums = np.zeros((2, len(subsets)))
    weights = np.zeros(0) if partition.weights is None else partition.weights.astype(np.float64)
    positives = as_bits(partition.target == 1) if binary and not len(weights) else np.zeros(0, np.uint64)
    cover = np.empty(bits.shape[1], np.uint64)
    _add_subsets(bits, subsets, partition.weighted(partition.target), weights, positives, cover, sums)
    return sums


@lean_kernel
def _add_subsets(
    bits: Words, subsets: Ints, amounts: Floats, weights: Floats, positives: Words, cover: Words, sums: Floats
) -> None:
    for i in range(len(subsets)):
        for position, which in enumerate(subsets[i]):
            if which != NONE:
                own = bits[which]
                for word in range(len(cover)):
                    cover[word] = cover[word] & own[word] if position else own[word]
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
