"""What the search adds up: a few whole numbers for each row.

Sums of whole numbers are exact, so no result depends on the order of rows, threads or files. The first is
the row's tally, three fields that add up in one 64-bit word:

    | a random fingerprint | positives (only with min_positives) | rows (count_bits wide) |

Equal sums of tallies therefore mean equal sets of rows. The others are the target's terms, scaled to take
all the bits that a sum over every row leaves: 42 of them for a million rows.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints, Words
from standout.execution.kernel import lean_kernel, step
from standout.execution.machine import lowest_bit
from standout.rows.partitions import (
    Derived,
    Description,
    Outside,
    Partition,
    Rows,
    RowValues,
    figure_weights,
    only_reads,
    quick,
)
from standout.stats.binning import sums_by_bin

Terms = Callable[[Partition], Sequence[NDArray[Any]] | NDArray[Any]]
"""Gives [term, row] of a partition."""

_NO_WEIGHTS, _NO_HITS = np.zeros(0, np.int64), np.zeros(0, np.bool_)
_EVERYONE = np.zeros(0, np.uint64)  # In place of a bitset.


@dataclass(frozen=True)
class Statistics:
    """`array` is [row, statistic]. A term's statistic is (term − origin) × factor × the row's weight.

    `whole` has the sums over all rows. `deviation` is the first term's, in its whole numbers, if centred.
    Where the terms are weighted by sampling weights, the last two statistics are those and their squares,
    times `weight_factor`. With a `stride`, sums are estimated from one row in so many.
    """

    rows: Rows
    array: Derived
    whole: Ints
    factors: Floats
    origins: Floats
    deviation: float = 0.0
    weight_factor: float = 0.0
    stride: int = 1

    def counted(self, conditions: Description) -> Description:
        """The rows of a description that its sums are made from."""
        return (*conditions, Outside((), self.stride)) if self.stride > 1 else conditions

    def sums(self, conditions: Description) -> Ints:
        return self.rows.total(_sums, self.array, self.counted(conditions)) * self.stride

    def by_bin(self, conditions: Description, grids: Sequence[tuple[str, Floats]]) -> list[Ints]:
        """The sums of a description's rows, by the bins between each named column's edges, missing last."""
        sums = self.rows.total(_sums_by_bin, self.array, self.counted(conditions), grids) * self.stride
        return np.split(sums, np.cumsum([len(edges) + 2 for _, edges in grids[:-1]], dtype=np.intp))

    def only(self, conditions: Description) -> "Statistics":
        """The same, with all other rows counting for nothing in any subgroup. They remain part of `whole`."""
        return replace(self, array=self.rows.derive(_only, self.array, conditions))

    def floats(self, sums: Ints) -> Floats:
        """From [group, statistic] to [size and then each term less its origin, group]."""
        floats: Floats = np.multiply(
            sums.T[: len(self.factors) + 1], 1 / np.append(1, self.factors)[:, None], order="C"
        )
        floats[0] = self.weights(sums)
        return floats

    def weights(self, sums: Ints) -> NDArray[Any]:
        """What a group's sums are divided by to give means: its rows, or their sampling weights."""
        return sums[..., -2] / self.weight_factor if self.weight_factor else self.rows.sizes(sums)

    def square_weights(self, sums: Ints) -> Floats:
        return sums[..., -1] / self.weight_factor


def load_statistics(
    rows: Rows,
    terms: Terms,
    *,
    centred: bool = False,
    positives: RowValues | None = None,
    for_figures: bool = False,
) -> Statistics:
    """Turn each row's terms into whole numbers, which add up to about 0 if `centred`.

    Sampling weights count only `for_figures`, which no kernel can then rank.
    """
    raw = rows.derive(_stacked, terms)
    ends = rows.each(_extremes, raw)
    lows, highs = reduce(np.minimum, [own[0] for own in ends]), reduce(np.maximum, [own[1] for own in ends])
    origins = lows if centred else np.zeros(len(lows))
    powers = [max(math.frexp(each)[1], -900) for each in np.maximum(highs - origins, origins - lows).tolist()]
    # Terms that are not centred share one factor, and so one rounding error.
    bits = min(62 - rows.count_bits, 52)
    factors = np.array([math.ldexp(1.0, bits - (each if centred else max(powers))) for each in powers])
    array = rows.derive(_quantised, raw, origins, factors, rows.count_bits, positives)
    weight_factor = 0.0
    if for_figures and rows.has_sampling_weights:
        weight_factor = math.ldexp(1.0, 62 - 2 * rows.count_bits)
        array = rows.derive(_with_sampling, array, weight_factor)
    whole = rows.total(_sums, array, ())
    if not centred:
        return Statistics(rows, array, whole, factors, origins, 0.0, weight_factor)
    centres = whole[1 : len(factors) + 1] // rows.size
    whole[1 : len(factors) + 1] -= centres * rows.size
    squares = rows.total(_centre, array, centres, bool(weight_factor))[0]
    deviation = math.sqrt(squares / rows.size) if highs[0] > lows[0] else 0.0
    return Statistics(rows, array, whole, factors, origins + centres / factors, deviation, weight_factor)


@dataclass(frozen=True)
class Together:
    """Several values for each row, as `Terms`."""

    values: Sequence[RowValues]

    def __call__(self, partition: Partition) -> Sequence[NDArray[Any]]:
        return [each(partition) for each in self.values]


@quick
def _stacked(partition: Partition, terms: Terms) -> NDArray[Any]:
    own = terms(partition)
    stacked = np.ascontiguousarray(own[0][None] if len(own) == 1 else own, np.float64)
    return stacked if stacked.flags.writeable else stacked.copy()


@quick
@only_reads
def _extremes(partition: Partition, raw: Derived) -> tuple[Floats, Floats]:
    return np.minimum.reduce(raw(partition), 1), np.maximum.reduce(raw(partition), 1)


@quick
def _quantised(
    partition: Partition,
    raw: Derived,
    origins: Floats,
    factors: Floats,
    count_bits: int,
    positives: RowValues | None,
) -> Ints:
    terms = raw(partition)
    partition.release(raw.key)
    array = np.empty((len(partition), len(terms) // 2 * 2 + 2), np.int64)  # Kernels add two at a time.
    weights = _NO_WEIGHTS if partition.weights is None else partition.weights
    hits = _NO_HITS if positives is None else positives(partition) == 1
    _fill(terms, origins, factors, weights, hits, partition.start, count_bits, array.reshape(-1))
    return array


@step
def scrambled(number: int) -> int:
    """SplitMix64's hash."""
    mixed = np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(mixed ^ (mixed >> np.uint64(31))))


@lean_kernel
def _fill(
    terms: Floats,
    origins: Floats,
    factors: Floats,
    weights: Ints,
    positives: NDArray[np.bool_],
    start: int,
    count_bits: int,
    array: Ints,
) -> None:
    """`array` is flat. The usual case has a loop of its own, which is compiled to vector instructions."""
    width = len(terms) // 2 * 2 + 2
    if width == 2 and len(terms) and not len(weights) and not len(positives):
        own, origin, factor = terms[0], origins[0], factors[0]
        for row in range(len(own)):
            array[2 * row] = (scrambled(start + row) << count_bits) + 1
            array[2 * row + 1] = np.int64(np.rint((own[row] - origin) * factor))
        return
    for row in range(len(array) // width):
        weight, tally, sums = (
            weights[row] if len(weights) else 1,
            scrambled(start + row),
            array[row * width :],
        )
        if len(positives):
            tally = (tally << count_bits) + weight * positives[row]
        sums[0], sums[width - 1] = (tally << count_bits) + weight, 0
        for term in range(len(terms)):
            sums[term + 1] = np.int64(np.rint((terms[term, row] - origins[term]) * factors[term])) * weight


def _only(partition: Partition, array: Derived, conditions: Description) -> Ints:
    own = array(partition).copy()
    # As one item a row, which NumPy clears many times faster.
    own.view(f"V{own[0].nbytes}")[partition.members([Outside((tuple(conditions),))])] = bytes(own[0].nbytes)
    return own


def _with_sampling(partition: Partition, plain: Derived, factor: float) -> Ints:
    own, weights = plain(partition), figure_weights(partition)
    weighted = np.column_stack([own[:, 1:] * weights[:, None], weights * factor, weights**2 * factor])
    return np.column_stack([own[:, 0], np.rint(weighted).astype(np.int64)])


@quick
def _centre(partition: Partition, array: Derived, centres: Ints, for_figures: bool) -> Floats:
    """Take the centres off, and return the first term's sum of squares."""
    own, weights = array(partition), partition.figure_weights if for_figures else partition.weights
    return np.array([_take_off(centres, _NO_WEIGHTS if weights is None else weights, own)])


@lean_kernel
def _take_off(centres: Ints, weights: NDArray[Any], array: Ints) -> float:
    squares = 0.0
    # Short runs round less than one long sum, and need not wait for each other.
    for first in range(0, len(array), 32):
        run, part = array[first : first + 32], 0.0
        own = weights[first : first + 32]
        for term in range(len(centres)):
            centre, place = centres[term], np.uint64(term + 1)
            for row in range(len(run)):
                run[row, place] -= np.int64(centre * own[row]) if len(own) else centre
        for row in range(len(run)):
            part += float(run[row, 1]) ** 2 / own[row] if len(own) else float(run[row, 1]) ** 2
        squares += part
    return squares


@quick
@only_reads
def _sums(partition: Partition, array: Derived, conditions: Description) -> Ints:
    own = array(partition)
    sums = np.zeros(own.shape[1], np.int64)
    _add_rows(own, partition.cover(conditions) if conditions else _EVERYONE, sums)
    return sums


@lean_kernel
def _add_rows(array: Ints, bits: Words, sums: Ints) -> None:
    for first in range(0, len(sums), 2):
        one = other = 0
        for place in range(0 if len(bits) else len(array)):
            one += array[place, np.uint64(first)]
            other += array[place, np.uint64(first + 1)]
        for word in range(len(bits)):
            rows = bits[word]
            while rows:
                row = np.uint64(64 * word + lowest_bit(rows))
                one += array[row, np.uint64(first)]
                other += array[row, np.uint64(first + 1)]
                rows &= rows - np.uint64(1)
        sums[first], sums[first + 1] = one, other


@only_reads
def _sums_by_bin(
    partition: Partition,
    array: Derived,
    conditions: Description,
    grids: Sequence[tuple[str, Floats]],
) -> Ints:
    members = partition.members(conditions) if conditions else slice(None)
    own = array(partition).take(members, axis=0) if isinstance(members, np.ndarray) else array(partition)
    return np.concatenate(
        [sums_by_bin(partition.columns[name].values[members], edges, own) for name, edges in grids]
    )
