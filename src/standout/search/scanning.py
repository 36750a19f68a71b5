"""Read every description out of conditional tables, by running sums."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from standout.execution.arrays import Ints
from standout.execution.kernel import inner_step, lean_kernel, step
from standout.execution.machine import claim, peek
from standout.search.choices import NOT, RANGE, hole, packed, path_cost, unpacked
from standout.search.closed_forms import RATIO, SUM, ratio_is_within_reach
from standout.search.counting import NONE, Plan
from standout.search.ranking import Ranking, gate_needed, plain, weight
from standout.search.top import Top, bar, offer

Context = TypeVar("Context")


class ChoiceLists(NamedTuple):
    """The choices to try on each column; those of column c are at starts[c] to starts[c + 1]."""

    splits: Ints  # For a table's outer and inner column.
    split_starts: Ints
    leaves: Ints  # For the columns of its bins.
    leaf_starts: Ints
    range_ends: Ints  # The ranges of those columns are not listed. They end below this code.


class Scratch(NamedTuple):
    """One thread's scratch space, and the two counters that all threads share."""

    path: Ints
    slab: Ints
    line: Ints
    running: Ints
    next_job: Ints
    stop: Ints


@step
def _accumulate(table: Ints, codes: int, width: int) -> None:
    for code in range(1, codes):
        previous, current = table[(code - 1) * width : code * width], table[code * width : (code + 1) * width]
        for i in range(width):
            current[i] += previous[i]


@step
def _extract(table: Ints, width: int, choice: int, part: Ints) -> None:
    """Fill `part` with what a choice covers of a table that has been accumulated over its first axis."""
    _, form, low, high = unpacked(choice)
    whole = table[(high - 1) * width : high * width]
    for i in range(width):
        part[i] = whole[i]
    gap, resume = hole(low, high) if form == NOT else (0, low)
    for code, sign in ((resume - 1, -1), (gap - 1, 1)):
        if code >= 0:
            other = table[code * width : (code + 1) * width]
            for i in range(width):
                part[i] += sign * other[i]


@step
def _promises(ranking: Ranking, bins: Ints, reach: float, needed: float) -> bool:
    """Whether any union of bins can reach `needed`. By Cauchy-Schwarz, s ≤ √(n·Σ s²/n) over its bins."""
    field = (1 << ranking.count_bits) - 1
    if SUM <= ranking.form <= RATIO:
        for side in range(2 if ranking.two_sided else 1):
            if ratio_is_within_reach(
                ranking.form, ranking.terms, side, bins, field, ranking.min_size, needed
            ):
                return True
        return False
    above = below = 0.0
    for i in range(0, len(bins), 2):
        total = float(bins[i + 1])
        square = total * total / max(bins[i] & field, 1)
        above += square if total > 0 else 0.0
        below += square if total < 0 else 0.0
    squares = max(above, below) if ranking.two_sided else above
    return math.sqrt(squares) * reach * (1 + 1e-12) >= needed


@step
def _has_high_rows(ranking: Ranking, bins: Ints, needed: float) -> bool:
    """Whether `min_size` rows can have a mean of `needed`. They must then exceed a lower one by enough."""
    field, lower, surplus = (1 << ranking.count_bits) - 1, 0.9 * needed, 0.0
    for i in range(0, len(bins), 2):
        total = abs(bins[i + 1]) if ranking.two_sided else bins[i + 1]
        surplus += max(total - lower * (bins[i] & field), 0.0)
    return surplus * (1 + 1e-9) >= (needed - lower) * ranking.min_size


@inner_step
def _scan_column(
    ranking: Ranking,
    top: Top,
    lists: ChoiceLists,
    scratch: Scratch,
    bins: Ints,
    column: int,
    length: int,
    needed: float,
) -> None:
    field, running = (1 << ranking.count_bits) - 1, scratch.running
    for i in range(len(bins)):
        running[i + 2] = running[i] + bins[i]
    whole = running[len(bins)] & field
    listed, ends = (
        lists.leaves[lists.leaf_starts[column] : lists.leaf_starts[column + 1]],
        lists.range_ends[column],
    )
    # The listed choices come first, and then for each code the ranges that start there.
    for start in range(max(ends - 1, 1)):
        for i in range(ends - 1 - start if start else len(listed)):
            choice = packed(column, RANGE, start, start + 1 + i) if start else listed[i]
            _, form, low, high = unpacked(choice)
            gap, resume = hole(low, high) if form == NOT else (0, low)
            tally = running[2 * high] - running[2 * resume] + running[2 * gap]
            total = running[2 * high + 1] - running[2 * resume + 1] + running[2 * gap + 1]
            size = tally & field
            if ranking.min_size <= size < whole and plain(ranking, size, total) >= needed:
                scratch.path[length - 1] = choice
                sums = (size, total, (tally >> ranking.count_bits) & field, tally)
                offer(ranking, top, sums, scratch.path, length)
        if start and peek(scratch.stop, 0):
            return


@inner_step
def _scan_line(
    context: tuple[Ranking, Top], lists: ChoiceLists, scratch: Scratch, plan: Plan, first: int, length: int
) -> None:
    """Offer each refinement of the `length` choices in scratch.path, whose histogram is in scratch.line."""
    ranking, top = context
    origin, tally = plan.offsets[first], 0
    for cell in range(plan.offsets[first + 1] - origin):
        tally += scratch.line[2 * cell]
    size = tally & ((1 << ranking.count_bits) - 1)
    if size <= ranking.min_size:
        return
    # √n·w(n) only rises or only falls, so it peaks at the smallest or the largest size.
    smallest, largest = float(ranking.min_size), float(min(size, ranking.max_size))
    reach = max(
        math.sqrt(smallest) * weight(ranking, smallest), math.sqrt(largest) * weight(ranking, largest)
    )
    cost = path_cost(top.costs, scratch.path, length)
    needed = bar(ranking, top, cost, length + 1)
    # Behind a gate, the quality alone prunes nothing until the list is full of subgroups that pass.
    for_gate = reach * gate_needed(ranking, top.floor[0], cost, largest)
    hope = max(needed, for_gate) if for_gate > 0 else needed
    is_mean = ranking.exponent == 0 and needed > 0
    for j in range(first, len(plan.columns)):
        bins = scratch.line[2 * (plan.offsets[j] - origin) : 2 * (plan.offsets[j + 1] - origin)]
        if _promises(ranking, bins, reach, hope) and (not is_mean or _has_high_rows(ranking, bins, needed)):
            _scan_column(ranking, top, lists, scratch, bins, plan.columns[j], length + 1, needed)


@inner_step
def each_line(
    scan_line: Callable[[Context, ChoiceLists, Scratch, Plan, int, int], None],
    context: Context,
    width: int,
    lists: ChoiceLists,
    scratch: Scratch,
    plan: Plan,
    tables: Ints,
) -> None:
    """Scan each histogram, of `width` sums a bin, in the tables that this thread claims and overwrites."""
    whole = packed(0, 0, 0, 1)
    while True:
        job = claim(scratch.next_job, 0)
        if job >= len(plan.jobs):
            return
        parent, outer, inner, first = plan.jobs[job]
        known = 0
        while plan.parents[parent, known] != NONE:
            scratch.path[known] = plan.parents[parent, known]
            known += 1
        line = width * (plan.offsets[-1] - plan.offsets[first])
        slab = line * plan.sizes[inner]
        table = tables[width * plan.starts[job] : width * plan.starts[job + 1]]
        _accumulate(table, plan.sizes[outer], slab)
        # An axis that is NONE has a single code, which the choice `whole` covers.
        for i in range(1 if outer == NONE else lists.split_starts[outer + 1] - lists.split_starts[outer]):
            scratch.path[known] = whole if outer == NONE else lists.splits[lists.split_starts[outer] + i]
            _extract(table, slab, scratch.path[known], scratch.slab)
            _accumulate(scratch.slab, plan.sizes[inner], line)
            place = known + (outer != NONE)
            for j in range(1 if inner == NONE else lists.split_starts[inner + 1] - lists.split_starts[inner]):
                scratch.path[place] = whole if inner == NONE else lists.splits[lists.split_starts[inner] + j]
                _extract(scratch.slab, line, scratch.path[place], scratch.line)
                scan_line(context, lists, scratch, plan, first, place + (inner != NONE))
                if peek(scratch.stop, 0):
                    return


@lean_kernel
def scan_tables(
    ranking: Ranking, top: Top, lists: ChoiceLists, scratch: Scratch, plan: Plan, tables: Ints
) -> None:
    """Offer every description in the tables."""
    each_line(_scan_line, (ranking, top), 2, lists, scratch, plan, tables)
