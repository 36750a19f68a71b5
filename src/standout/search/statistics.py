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
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.rows.partitions import (
    Derived,
    Description,
    Partition,
    Rows,
    RowValues,
    figure_weights,
    only_reads,
)
from standout.stats.binning import sums_by_bin

Terms = Callable[[Partition], Sequence[NDArray[Any]] | NDArray[Any]]
"""Gives [term, row] of a partition."""

_ROWS_IN_CACHE = 8192


@dataclass(frozen=True)
class Statistics:
    """`array` is [row, statistic]. A term's statistic is (term − origin) × factor × the row's weight.

    `whole` has the sums over all rows. `deviation` is the first term's, in its whole numbers, if centred.
    Where the terms are weighted by sampling weights, the last two statistics are those and their squares,
    times `weight_factor`.
    """

    rows: Rows
    array: Derived
    whole: Ints
    factors: Floats
    origins: Floats
    deviation: float = 0.0
    weight_factor: float = 0.0

    def sums(self, conditions: Description) -> Ints:
        return self.rows.total(_sums, self.array, conditions)

    def by_bin(self, conditions: Description, grids: Sequence[tuple[str, Floats]]) -> list[Ints]:
        """The sums of a description's rows, by the bins between each named column's edges, missing last."""
        sums = self.rows.total(_sums_by_bin, self.array, conditions, grids)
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
    ends = np.array(rows.each(_extremes, raw))
    lows, highs = ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)
    origins = lows if centred else np.zeros(len(lows))
    powers = np.frexp(np.maximum(highs - origins, origins - lows))[1].clip(-900)
    # Terms that are not centred share one factor, and so one rounding error.
    factors = np.ldexp(
        1.0, min(62 - rows.count_bits, 52) - (powers if centred else powers * 0 + powers.max())
    )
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


def _stacked(partition: Partition, terms: Terms) -> NDArray[Any]:
    own = terms(partition)
    return own[0][None] if len(own) == 1 else np.asarray(own)


@only_reads
def _extremes(partition: Partition, raw: Derived) -> Floats:
    return np.array([raw(partition).min(axis=1), raw(partition).max(axis=1)], np.float64)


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
    array = np.zeros((len(partition), len(terms) // 2 * 2 + 2), np.int64)  # Kernels add two at a time.
    array[:, 0] = _tallies(partition, count_bits, positives)
    for start in range(0, len(partition), _ROWS_IN_CACHE):
        block = slice(start, start + _ROWS_IN_CACHE)
        array[block, 1 : len(terms) + 1] = np.rint((terms[:, block] - origins[:, None]) * factors[:, None]).T
    if partition.weights is not None:
        array[:, 1:] *= partition.weights[:, None]
    return array


def _only(partition: Partition, array: Derived, conditions: Description) -> Ints:
    return np.asarray(array(partition) * partition.inside(conditions)[:, None])


def _tallies(partition: Partition, count_bits: int, positives: RowValues | None) -> Ints:
    tallies = np.random.PCG64(partition.start).random_raw(len(partition)).view(np.int64)
    if positives is not None:
        tallies <<= count_bits
        tallies += partition.weighted(positives(partition) == 1)
    tallies <<= count_bits
    tallies += 1 if partition.weights is None else partition.weights
    return tallies


def _with_sampling(partition: Partition, plain: Derived, factor: float) -> Ints:
    own, weights = plain(partition), figure_weights(partition)
    weighted = np.column_stack([own[:, 1:] * weights[:, None], weights * factor, weights**2 * factor])
    return np.column_stack([own[:, 0], np.rint(weighted).astype(np.int64)])


def _centre(partition: Partition, array: Derived, centres: Ints, for_figures: bool) -> Floats:
    """Take the centres off, and return the first term's sum of squares."""
    own, weights = array(partition), partition.figure_weights if for_figures else partition.weights
    for place, centre in enumerate(centres.tolist(), 1):
        own[:, place] -= centre if weights is None else (centre * weights).astype(np.int64, copy=False)
    squares = np.square(own[:, 1], dtype=np.float64)
    return np.array([(squares if weights is None else squares / weights).sum()])


@only_reads
def _sums(partition: Partition, array: Derived, conditions: Description) -> Ints:
    own = array(partition)
    return np.asarray(
        np.einsum("ij->j", own.take(partition.members(conditions), axis=0) if conditions else own)
    )


@only_reads
def _sums_by_bin(
    partition: Partition, array: Derived, conditions: Description, grids: Sequence[tuple[str, Floats]]
) -> Ints:
    members = partition.members(conditions) if conditions else slice(None)
    own = array(partition).take(members, axis=0) if isinstance(members, np.ndarray) else array(partition)
    return np.concatenate(
        [sums_by_bin(partition.columns[name].values[members], edges, own) for name, edges in grids]
    )
