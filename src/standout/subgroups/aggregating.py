"""Count what charts need: the rows that subgroups share, and a numeric target's spread in each.

Percentiles do not add up over partitions, but counts do. Rows are counted in fine bins, and inside a bin
a subgroup's values are taken to lie as the population's do. The fine counts are then dropped.
"""

import math
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints, Words
from standout.execution.kernel import lean_kernel
from standout.execution.machine import lowest_bit, popcount
from standout.execution.run import Run
from standout.patterns.aggregates import (
    FEWEST_ROWS,
    MOST_SUBGROUPS,
    PERCENTILES,
    Aggregates,
    Description,
    Spread,
)
from standout.patterns.subgroup import Subgroup
from standout.rows.partitions import Partition, Rows, first_outcome, only_reads, quick
from standout.rows.scope import Scope
from standout.search.counting import intersect
from standout.search.cuts import Ecdf
from standout.stats.binning import find_bins
from standout.stats.shapley import numbered

_BARS = 25
_TAIL = 0.005
_LARGEST = 1e307  # The next round number must still be finite.
_TAILS = 0.5 ** np.arange(5.5, 14, 0.5)
_GRID = np.concatenate([[_TAIL, 1 - _TAIL], np.linspace(0, 1, 49), _TAILS, 1 - _TAILS])
_SHARES = np.array(PERCENTILES) / 100
_NONE = np.zeros(0, np.int64)


def aggregate(
    rows: Rows, subgroups: Sequence[Subgroup], names: Sequence[Subgroup], has_spread: bool
) -> Aggregates:
    """The figures of the first few `subgroups`, kept under the descriptions that `names` have."""
    subgroups = subgroups[:MOST_SUBGROUPS]
    if len(subgroups) < (1 if has_spread else 2):
        return Aggregates()
    count, own = len(subgroups), [each.conditions for each in subgroups]
    descriptions = tuple(each.conditions for each in names[:count])
    if not has_spread:
        return Aggregates(descriptions, tuple(map(tuple, rows.total(_count_shared, own).tolist())))

    values, below = Ecdf.of(*rows.sample(first_outcome))
    places = below.searchsorted(_GRID * (rows.size - 1), "right") - 1
    reach = [*values[places[:2]].tolist(), *(each.mean for each in subgroups)]
    edges = _round_edges(max(min(reach), -_LARGEST), min(max(reach), _LARGEST), values[places])
    bars = values.searchsorted(edges)
    bars[0], bars[-1] = 0, len(values)
    # A value on the grid has a bin to itself, so that a much repeated one is never blurred.
    cuts = np.concatenate([places, places + 1, bars])
    cuts.sort()
    cuts = cuts[np.append(True, cuts[1:] > cuts[:-1])]
    table = rows.total(_count, own, values[cuts[1:-1]])

    ranks = np.zeros((2 * count + 1, len(cuts)), np.int64)  # All rows, then each inside, then each outside.
    ranks[0] = below[cuts]
    table[:, count:].cumsum(axis=1, out=ranks[1 : count + 1, 1:])
    ranks[count + 1 :] = ranks[0] - ranks[1 : count + 1]
    found = np.zeros((len(ranks), len(_SHARES)), np.int64)
    _rank_percentiles(ranks, _SHARES, found)
    boxes = list(map(tuple, values[below[1:].searchsorted(found, "right")].tolist()))
    under = ranks[: count + 1, cuts.searchsorted(bars)]
    counts = list(map(tuple, (under[:, 1:] - under[:, :-1]).tolist()))
    spreads = tuple(
        Spread(counts[at], boxes[at], boxes[count + at] if rows.size - each.size >= FEWEST_ROWS else ())
        if each.size >= FEWEST_ROWS
        else None
        for at, each in enumerate(subgroups, 1)
    )
    shared = tuple(map(tuple, table[:, :count].tolist()))
    if rows.size < FEWEST_ROWS:
        return Aggregates(descriptions, shared)
    return Aggregates(descriptions, shared, edges, Spread(counts[0], boxes[0]), spreads)


def spread_in(scope: Scope, subgroup: Subgroup) -> Aggregates:
    """What the chart of a numeric target's distribution needs, for a subgroup that no search listed."""
    with Run() as run:
        rows = scope.rows([scope.table.column(each.column) for each in subgroup.conditions], run)
        return aggregate(rows, [subgroup], [subgroup], True)


def _round_edges(low: float, high: float, typical: Floats) -> tuple[float, ...]:
    """Equal bins with round edges, and no narrower than 1 if the values are whole."""
    least = max((high - low) / _BARS, max(-low, high) * 1e-12, 1e-300)
    if (typical == typical.round()).all():
        least = max(least, 1.0)
    power = math.floor(math.log10(least))
    up, down = 10 ** max(power, 0), 10 ** max(-power, 0)
    up *= next(digit for digit in (1, 2, 5, 10, 20) if digit * up / down >= least)
    first, last = (math.floor(each / (up / down) + 1e-9) for each in (low, high))
    # Whole numbers divide to the very number that a file's 0.3 is, which 3 * 0.1 is not.
    return tuple([at * up / down for at in range(first, last + 2)])


@lean_kernel
def _rank_percentiles(ranks: Ints, shares: Floats, found: Ints) -> None:
    """Write each percentile's rank among all rows, given each set's rows below each cut, all rows first."""
    for i in range(len(ranks)):
        own, cut = ranks[i], 0
        for j in range(len(shares) if own[-1] else 0):
            wanted = int(shares[j] * (own[-1] - 1) + 0.5)
            while own[cut + 1] <= wanted:
                cut += 1
            part = (wanted - own[cut] + 0.5) / (own[cut + 1] - own[cut])
            found[i, j] = ranks[0, cut] + int(part * (ranks[0, cut + 1] - ranks[0, cut]))


@quick
@only_reads
def _count_shared(partition: Partition, descriptions: Sequence[Description]) -> Ints:
    return _count(partition, descriptions, None)


@only_reads
def _count(partition: Partition, descriptions: Sequence[Description], edges: Floats | None) -> Ints:
    """For each description, its rows in each of the others, and then in each bin of the target."""
    conditions, positions = numbered(descriptions)
    starts = np.array([0, *accumulate(map(len, descriptions))])
    bits = np.array(list(map(partition.bits, conditions)))
    covers = np.empty((len(descriptions), bits.shape[1]), np.uint64)
    bins = np.empty(0 if edges is None else len(partition), np.int32)
    if edges is not None:
        find_bins(first_outcome(partition), edges, bins)
    table = np.zeros((len(covers), len(covers) + (0 if edges is None else len(edges) + 1)), np.int64)
    weights = _NONE if partition.weights is None else partition.weights
    _add_counts(bits, positions, starts, covers, weights, bins, table)
    return table


@lean_kernel
def _add_counts(
    bits: Words,
    positions: Ints,
    starts: Ints,
    covers: Words,
    weights: Ints,
    bins: NDArray[np.int32],
    table: Ints,
) -> None:
    for i in range(len(covers)):
        one, in_bins = covers[i], table[i, len(covers) :]
        intersect(bits, positions[starts[i] : starts[i + 1]], one)
        for j in range(i + 1):
            other, both = covers[j], 0
            for word in range(0 if len(weights) else len(one)):
                both += popcount(one[word] & other[word])
            for word in range(len(one) if len(weights) else 0):
                rows = one[word] & other[word]
                while rows:
                    both += weights[64 * word + lowest_bit(rows)]
                    rows &= rows - np.uint64(1)
            table[i, j] = table[j, i] = both
        for word in range(len(one) if len(bins) else 0):
            rows = one[word]
            while rows:
                row = np.uint64(64 * word + lowest_bit(rows))
                in_bins[np.uint32(bins[row])] += weights[row] if len(weights) else 1
                rows &= rows - np.uint64(1)
