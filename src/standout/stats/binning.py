"""One pass over a column's cells: count its levels, or turn the cells into codes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.execution.kernel import lean_kernel, step
from standout.execution.machine import add_pair
from standout.table.column import Column

FEW_LEVELS = 62
_MOST_BUCKETS = 16_384
_LANES = np.ones(4, np.int64)


def level_counts(column: Column, weights: Ints | None) -> NDArray[Any]:
    """The rows with a missing cell, and then with each level."""
    if weights is not None:
        return np.bincount(column.values + 1, weights, len(column.levels) + 1)
    counts = np.zeros((len(column.levels) + 1, 4), np.int64)
    _count_levels(_read_only(column.values), counts)
    return counts @ _LANES


def _read_only(cells: NDArray[Any]) -> NDArray[Any]:
    # Read-only and writable arrays would each have their own compiled copy of a kernel.
    cells = np.ascontiguousarray(cells).view()
    cells.flags.writeable = False
    return cells


@lean_kernel
def _count_levels(cells: NDArray[np.int32], counts: Ints) -> None:
    # Four counters take turns, so that a run of one level does not wait on its own last store.
    for row in range(len(cells)):
        counts[np.uint32(cells[row] + 1), row & 3] += 1


@lean_kernel
def levels_present(cells: NDArray[np.int32]) -> int:
    """Bit 0 says whether a cell is missing, and bit i + 1 whether level i occurs, of at most `FEW_LEVELS`."""
    present = 0
    for row in range(len(cells)):
        present |= 1 << (cells[row] + 1)
    return present


@lean_kernel
def look_up(cells: NDArray[np.int32], table: NDArray[np.int32], codes: NDArray[np.integer]) -> None:
    """Write each cell's entry of the table, whose last entry is for -1."""
    last = np.uint32(len(table) - 1)
    changes = 0
    for level in range(len(table)):
        changes += table[level] != level
    if changes:
        for row in range(len(cells)):
            codes[row] = table[min(np.uint32(cells[row]), last)]
    else:
        # This is compiled to vector instructions.
        for row in range(len(cells)):
            codes[row] = min(np.uint32(cells[row]), last)


def find_bins(cells: Floats, edges: Floats, bins: NDArray[np.integer]) -> None:
    """Write how many edges are at or below each cell, or len(edges) + 1 for a missing one."""
    padded = np.full(2 * len(edges) + 1, np.nan)
    padded[: len(edges)] = edges
    wide: NDArray[Any] = bins if bins.dtype == np.int32 else np.empty(len(cells), np.int32)
    buckets = min(len(cells) // 8, 16 * len(edges), _MOST_BUCKETS) + 1
    _find_bins(_read_only(cells), padded, np.zeros(buckets + 1, np.int32), wide)
    bins[:] = wide


def sums_by_bin(cells: Floats, edges: Floats, stats: Ints) -> Ints:
    """The rows' statistics added up by the bins of `find_bins`."""
    bins, sums = np.empty(len(cells), np.int32), np.zeros((len(edges) + 2, stats.shape[1]), np.int64)
    find_bins(cells, edges, bins)
    _add_by_bin(bins, _read_only(stats), sums.reshape(-1))
    return sums


@lean_kernel
def _add_by_bin(bins: NDArray[np.int32], stats: Ints, sums: Ints) -> None:
    width = stats.shape[1]
    for stat in range(0, width, 2):
        for row in range(len(bins)):
            add_pair(sums, bins[row] * width + stat, stats[row, stat], stats[row, stat + 1])


@step
def _bucket(value: float, origin: float, scale: float, last: float) -> int:
    """It never falls as the value rises. NaN has the first."""
    place = (value - origin) * scale
    place = place if place > 0 else 0.0
    return int(np.uint32(np.int32(place if place < last else last)))


@lean_kernel
def _find_bins(cells: Floats, padded: Floats, firsts: NDArray[np.int32], bins: NDArray[np.int32]) -> None:
    """Equal buckets span the edges, so a cell is compared only with the few edges in its own."""
    count, last, most = len(padded) // 2, len(firsts) - 2.0, 0
    origin, scale = padded[0], last / (padded[max(count - 1, 0)] - padded[0])
    for edge in padded[:count]:
        firsts[_bucket(edge, origin, scale, last) + 1] += 1
    for bucket in range(1, len(firsts)):
        most = max(most, firsts[bucket])
        firsts[bucket] += firsts[bucket - 1]
    widest = 1
    while 2 * widest <= most:
        widest *= 2
    # A binary search, one level at a time for a block of cells, has no branch to mispredict.
    for start in range(0, len(cells), 1024):
        block, found, reach = cells[start : start + 1024], bins[start : start + 1024], widest
        for i in range(len(block)):
            found[i] = _bucket(block[i], origin, scale, last)
        for i in range(len(block)):
            found[i] = firsts[np.uint32(found[i])]
        while reach:
            for i in range(len(block)):
                found[i] += reach * (block[i] >= padded[np.uint32(found[i] + reach - 1)])
            reach >>= 1
        for i in range(len(block)):
            found[i] = found[i] if block[i] == block[i] else count + 1
