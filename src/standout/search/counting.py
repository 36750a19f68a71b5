"""Count conditional tables: the summed statistics of a subgroup's rows, by the codes of its columns."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Ints, Words
from standout.execution.kernel import lean_kernel, step
from standout.execution.machine import add_pair
from standout.rows.partitions import Derived, Description, Partition, only_reads
from standout.search.choices import NOT, Path, column_of, hole, unpacked
from standout.search.space import Space
from standout.stats.shapley import numbered

Codes = NDArray[np.unsignedinteger]

NONE = -1
# A block's codes and statistics stay in cache while every table of a plan is filled from them.
# Large tables do not stay, so there each one gets many more rows at a time.
_BLOCK_ROWS = 8192
_CELLS_IN_CACHE = 40_000


class Plan(NamedTuple):
    """A batch of tables to count, laid end to end.

    jobs[j] = (parent, outer, inner, first) asks for the table [outer's code, inner's code, bin] over the
    rows that meet parents[parent]. The bins are the codes of columns[first:], end to end. `outer` and
    `inner` are columns too, or NONE for a table that is not split that way.
    """

    parents: Ints  # Padded with NONE.
    jobs: Ints
    starts: Ints  # Each table's first entry.
    columns: Ints
    offsets: Ints  # Each of those columns' first bin.
    sizes: Ints  # The number of codes of every column, and last a 1 for NONE.


def padded(paths: Sequence[Path]) -> Ints:
    width = max(map(len, paths))
    return np.array([path + (NONE,) * (width + 1 - len(path)) for path in paths], np.int64)


def as_paths(descriptions: Sequence[Description]) -> tuple[Description, Ints]:
    """The descriptions' conditions, and each description as a padded path of positions among them."""
    conditions, flat = numbered(descriptions)
    ends, positions = accumulate(map(len, descriptions), initial=0), tuple(flat.tolist())
    return conditions, padded([positions[first:last] for first, last in pairwise(ends)])


@step
def intersect(bits: Words, path: Ints, cover: Words) -> None:
    """Write the rows that are in all the bitsets of a path, which must not be empty."""
    for position, which in enumerate(path):
        if which == NONE:
            return
        own = bits[which]
        for word in range(len(cover)):
            cover[word] = cover[word] & own[word] if position else own[word]


def make_plan(space: Space, parents: Sequence[Path], jobs: Ints, columns: Ints) -> Plan:
    sizes = np.append(space.sizes, 1)
    offsets = np.append(0, sizes[columns].cumsum())
    cells = sizes[jobs[:, 1]] * sizes[jobs[:, 2]] * (offsets[-1] - offsets[jobs[:, 3]])
    return Plan(padded(parents), jobs, np.append(0, cells.cumsum()), columns, offsets, sizes)


def histogram_plan(space: Space, parents: Sequence[Path]) -> Plan:
    """For each parent, one table with a bin for every code of every column."""
    jobs = np.tile([0, NONE, NONE, 0], (len(parents), 1))
    jobs[:, 0] = np.arange(len(parents))
    return make_plan(space, parents, jobs, np.arange(len(space.axes)))


@only_reads
def count_tables(
    partition: Partition, encoded: Derived, statistics: Derived, plan: Plan, inside: Description
) -> Ints:
    codes, stats = encoded(partition), statistics(partition)
    if inside:
        members = partition.members(inside)
        codes, stats = codes.take(members, axis=0), stats.take(members, axis=0)
    tables = np.zeros((plan.starts[-1], stats.shape[1]), np.int64)
    block = _BLOCK_ROWS if len(tables) < _CELLS_IN_CACHE else _BLOCK_ROWS * 16
    _count(codes, stats, plan, np.empty(min(block, max(len(codes), 1)), np.int64), tables.reshape(-1))
    return tables


def choice_sums(histograms: Ints, offsets: Ints, choices: Ints) -> Ints:
    """From [table, bin, statistic] to [table, choice, statistic]. offsets[column] is a column's first bin."""
    running = np.zeros((len(histograms), histograms.shape[1] + 1, histograms.shape[2]), np.int64)
    histograms.cumsum(axis=1, out=running[:, 1:])
    sums = np.empty((len(histograms), len(choices), histograms.shape[2]), np.int64)
    _choice_sums(running, offsets, choices, sums)
    return sums


def block_sums(histograms: Ints, offsets: Ints, choices: Ints) -> Ints:
    """As `choice_sums` for choices in the order of their columns. It reads only those columns' bins."""
    first, last = offsets[column_of(choices[0])], offsets[column_of(choices[-1]) + 1]
    return choice_sums(histograms[:, first:last], offsets - first, choices)


@step
def _select(codes: Codes, parent: Ints, start: int, selected: Ints) -> int:
    """Put the block's rows that meet the parent into `selected`, and return how many there are."""
    count = min(len(selected), len(codes) - start)
    for i in range(count):
        selected[i] = start + i
    for choice in parent:
        if choice == NONE:
            break
        column, form, low, high = unpacked(choice)
        gap, resume = hole(low, high) if form == NOT else (0, low)
        kept = 0
        for i in range(count):
            row = selected[i]
            code = int(codes[np.uint64(row), np.uint64(column)])
            selected[np.uint64(kept)] = row
            kept += ((code < gap) | (code >= resume)) & (code < high)
        count = kept
    return count


@lean_kernel
def _count(codes: Codes, stats: Ints, plan: Plan, selected: Ints, tables: Ints) -> None:
    width = stats.shape[1]
    for start in range(0, len(codes), len(selected)):
        count, selected_for = 0, NONE
        for job in range(len(plan.jobs)):
            parent, outer, inner, first = plan.jobs[job]
            if parent != selected_for:
                count, selected_for = _select(codes, plan.parents[parent], start, selected), parent
            columns, offsets = plan.columns[first:], plan.offsets[first:]
            bins = offsets[-1] - offsets[0]
            inner_stride = 0 if inner == NONE else bins
            outer_stride = 0 if outer == NONE else bins * plan.sizes[inner]
            origin = plan.starts[job] - offsets[0]
            # Unsigned indices spare numba's check for negative ones.
            outer_at, inner_at = np.uint64(max(outer, 0)), np.uint64(max(inner, 0))
            for stat in range(0, width, 2):
                for i in range(count):
                    row = np.uint64(selected[i])
                    line = (
                        origin
                        + outer_stride * int(codes[row, outer_at])
                        + inner_stride * int(codes[row, inner_at])
                    )
                    one, other = stats[row, np.uint64(stat)], stats[row, np.uint64(stat + 1)]
                    for j in range(len(columns)):
                        cell = line + offsets[j] + int(codes[row, np.uint64(columns[j])])
                        add_pair(tables, 2 * cell if width == 2 else cell * width + stat, one, other)


@lean_kernel
def _choice_sums(running: Ints, offsets: Ints, choices: Ints, sums: Ints) -> None:
    for table in range(len(running)):
        for stat in range(running.shape[2]):
            for i in range(len(choices)):
                column, form, low, high = unpacked(choices[i])
                first = offsets[column]
                gap, resume = hole(low, high) if form == NOT else (0, low)
                total = running[table, first + high, stat] - running[table, first + resume, stat]
                if gap:
                    total += running[table, first + gap, stat] - running[table, first, stat]
                sums[table, i, stat] = total
