"""Sift the descriptions of `sdmap`'s tables by their sums, so that few are judged on the rows.

After its tally, a row adds to the tables:

    STUDENT       its value, its square, and whether it is a high
    MEDIAN        whether it reaches each of about a dozen tiers of the highs, several to a word
    GENERALISING  its value
"""

import math
from typing import NamedTuple

import numpy as np

from standout.execution.arrays import Floats, Ints, Words
from standout.execution.kernel import inner_step, lean_kernel, step
from standout.execution.machine import peek
from standout.search.choices import NOT, hole, unpacked
from standout.search.counting import Plan
from standout.search.scanning import ChoiceLists, Scratch, each_line
from standout.search.sorted_rows.bounds import by_highs
from standout.search.sorted_rows.layout import SortedRows
from standout.search.sorted_rows.scores import FLAT_VARIANCE, GENERALISING, MEDIAN, STUDENT, RowQuality, judge
from standout.search.top import Top, rank_needed

_MOST_TIERS = 12


class Sieve(NamedTuple):
    width: int  # The words of a row's sums.
    count_bits: int
    square_unit: float
    tier_tops: Floats  # Rising. The other qualities have one tier.
    alone: Floats  # [leaf]: at most the mean of that choice on its own.


Sifting = tuple[RowQuality, SortedRows, Sieve, Top, Words]
"""The last is room for `judge`."""


def tier_starts(quality: RowQuality, values: Floats, count_bits: int, floor: float) -> Floats:
    """The lowest value of each of the median's tiers.

    To rank at a known `floor`, each size needs a median of its own, and the tiers span those evenly.
    """
    count, highs = min(3 * (63 // count_bits), _MOST_TIERS), np.sort(values[values > 0])
    if floor > 0:
        largest, smallest = floor * (1 - 1e-6) / quality.weights[[-1, quality.min_size]]
        top = highs[-min(quality.min_size, len(highs)) :].min(initial=smallest)
        places = highs.searchsorted(np.geomspace(largest, max(top, largest), count, endpoint=False))
    else:
        places = ((1 - np.linspace(1, 0, count, endpoint=False) ** 2) * len(highs)).astype(np.intp)
    return np.unique(highs[places[places < len(highs)]])


def table_terms(
    quality: RowQuality, values: Floats, count_bits: int, floor: float
) -> tuple[list[Ints], Sieve]:
    """What each row adds after its tally, before any weight."""
    unit, tops = float(np.abs(values).max()), np.array([max(values.max(), 0.0)])
    if quality.kind == MEDIAN:
        starts, each = tier_starts(quality, values, count_bits, floor), 63 // count_bits
        tiers = starts.searchsorted(values, "right")
        table, tops = (
            np.zeros((1 if len(starts) <= each else 3, len(starts) + 1), np.int64),
            np.zeros(len(starts) + 2),
        )
        for tier in range(len(starts)):
            table[tier // each, tier + 1 :] += 1 << tier % each * count_bits
        np.maximum.at(tops, tiers, values)
        terms, tops = list(table.take(tiers, axis=1)), tops[1 : 1 + max(len(starts), 1)]
    else:
        terms = [np.rint(values).astype(np.int64)]
    if quality.kind == STUDENT:
        terms += [np.rint(values**2 / unit).astype(np.int64), (values > 0).astype(np.int64)]
    return terms, Sieve(len(terms) + 1, count_bits, unit, tops, np.zeros(0))


@step
def _sums(sieve: Sieve, kind: int, bins: Ints, code: int, tier: int) -> tuple[int, int, int]:
    """A bin's size; its sum, or its rows that reach a tier; and for t its sum of squares."""
    field, at = (1 << sieve.count_bits) - 1, np.uint64(code * sieve.width)
    if kind == MEDIAN:
        word, place = divmod(tier, 63 // sieve.count_bits)
        return bins[at] & field, bins[at + np.uint64(1 + word)] >> place * sieve.count_bits & field, 0
    return bins[at] & field, bins[at + np.uint64(1)], bins[at + np.uint64(2)] if kind == STUDENT else 0


@step
def _choice_sums(running: Ints, choice: int) -> tuple[int, int, int]:
    """From the running totals of `_sums`."""
    _, form, low, high = unpacked(choice)
    gap, resume = hole(low, high) if form == NOT else (0, low)
    end, start = running[np.uint64(3 * high) :], running[np.uint64(3 * resume) :]
    before = running[np.uint64(3 * gap) :]
    return end[0] - start[0] + before[0], end[1] - start[1] + before[1], end[2] - start[2] + before[2]


@step
def _column_may_reach(
    quality: RowQuality,
    sieve: Sieve,
    bins: Ints,
    tier: int,
    sizes: tuple[int, int],
    level: float,
    needed: float,
) -> bool:
    """Whether any union of the bins, of a size between `sizes`, may reach `needed`.

    `level` is the parent's mean, or its share that reaches the tier.
    """
    (least, most), codes, surplus = sizes, len(bins) // sieve.width, 0.0
    if quality.kind == MEDIAN:
        # Half the union's rows reach the tier, so it has this much of a surplus over any lower share.
        share = min(level / 2 + 0.25, 0.5)
        for code in range(codes):
            size, count, _ = _sums(sieve, MEDIAN, bins, code, tier)
            surplus += max(count - share * size, 0.0)
        return surplus * (1 + 1e-9) >= least * (0.5 - share)
    if quality.kind == GENERALISING:
        # The sum needed is concave in the size, so it lies above any line flatter than its chord.
        at_least, at_most, over_line = needed / quality.weights[least], needed / quality.weights[most], 0.0
        slope = (at_most - at_least) / max(most - least, 1)
        slope -= 0.1 * abs(slope)
        for code in range(codes):
            size, total, _ = _sums(sieve, GENERALISING, bins, code, 0)
            excess = total - size * (level - 1)
            surplus += max(excess, 0.0) ** 2 / max(size, 1)
            over_line += max(excess - size * slope, 0.0)
        is_over_line = over_line * (1 + 1e-9) >= at_least - least * slope
        return bool(is_over_line and surplus >= min(at_least**2 / least, at_most**2 / most))
    # A little of the squares about 0 joins each bin's own, or a bin of equal values would pass by itself.
    ridge = least / (least - 1 + needed * needed)
    for code in range(codes):
        size, total, squares = _sums(sieve, STUDENT, bins, code, 0)
        gain = max(float(total + size), 0.0) ** 2
        surplus += gain * size / max((1 + ridge) * size * sieve.square_unit * (squares - size) - gain, 1e-9)
    return needed <= 1 or 2 * surplus >= needed * needed


@step
def _may_reach(
    quality: RowQuality, sieve: Sieve, size: int, total: int, squares: int, general: float, needed: float
) -> bool:
    if quality.kind == MEDIAN:
        return 2 * total >= size
    if quality.kind == GENERALISING:
        return bool(quality.weights[np.uint64(size)] * (total - size * (general - 1)) >= needed)
    # Each row's value and square were rounded by up to half a unit.
    gain, own = float(total + size), size * sieve.square_unit
    spread = own * (squares - 4 * size) - gain * gain
    is_flat = spread + 10 * size * own <= FLAT_VARIANCE * own * squares
    return gain > 0 and gain * gain * (size - 1) >= needed * needed * spread and not is_flat


@inner_step
def _scan_column(
    sifting: Sifting,
    lists: ChoiceLists,
    scratch: Scratch,
    bins: Ints,
    column: int,
    length: int,
    tier: int,
    sizes: tuple[int, int],
    level: float,
) -> None:
    quality, rows, sieve, top, covers = sifting
    running, needed = scratch.running[sieve.width :], rank_needed(top, length + 1)
    running[0] = running[1] = running[2] = 0
    for code in range(len(bins) // sieve.width):
        own = _sums(sieve, quality.kind, bins, code, tier)
        for stat in range(3):
            running[3 * code + 3 + stat] = running[3 * code + stat] + own[stat]
    for i in range(lists.leaf_starts[column], lists.leaf_starts[column + 1]):
        size, total, squares = _choice_sums(running, lists.leaves[np.uint64(i)])
        general = max(level, sieve.alone[np.uint64(i)]) if quality.kind == GENERALISING and length else 0.0
        if not sizes[0] <= size <= sizes[1]:
            continue
        if needed <= 0 or _may_reach(quality, sieve, size, total, squares, general, needed):
            scratch.path[length] = lists.leaves[i]
            judge(quality, rows, top, scratch.path, length + 1, covers, needed)
            needed = rank_needed(top, length + 1)
            if peek(scratch.stop, 0):
                break


@inner_step
def _scan_line(
    sifting: Sifting, lists: ChoiceLists, scratch: Scratch, plan: Plan, first: int, length: int
) -> None:
    """Judge what may refine the `length` choices in scratch.path, whose histogram is in scratch.line."""
    quality, rows, sieve, top, _ = sifting
    kind, width, origin, line = quality.kind, sieve.width, plan.offsets[first], scratch.line
    sums = scratch.running[:width]
    for stat in range(width):
        sums[stat] = 0
        for code in range(plan.offsets[first + 1] - origin):
            sums[stat] += line[code * width + stat]
    whole, needed = sums[0] & (1 << sieve.count_bits) - 1, rank_needed(top, length + 1)
    most = min(whole - 1, top.max_size)
    if kind == STUDENT and by_highs(quality, rows, sums[3], whole, 0.0) < needed:
        return
    for tier in range(len(sieve.tier_tops) if needed > 0 else 1):
        # The smallest size at which this tier's top is enough. The tiers before it took the larger ones.
        least, level = quality.min_size, _sums(sieve, kind, sums, 0, tier)[1] / max(whole, 1)
        if kind == GENERALISING:
            level = max(level - 1, 0.0)
        elif needed > 0:
            enough = needed / sieve.tier_tops[tier]
            enough = enough * quality.gap if kind == STUDENT else (enough / quality.weights[1]) ** 2
            least = max(least, math.ceil(min(enough * (1 - 1e-9), whole)))
        if least > most or (needed > 0 and kind == MEDIAN and 2 * level * whole + 0.5 < least):
            continue
        for j in range(first, len(plan.columns)):
            bins = line[width * (plan.offsets[j] - origin) : width * (plan.offsets[j + 1] - origin)]
            if needed <= 0 or _column_may_reach(quality, sieve, bins, tier, (least, most), level, needed):
                _scan_column(
                    sifting, lists, scratch, bins, plan.columns[j], length, tier, (least, most), level
                )
        most = least - 1


@lean_kernel
def sift_tables(sifting: Sifting, lists: ChoiceLists, scratch: Scratch, plan: Plan, tables: Ints) -> None:
    """As `scan_tables`, for the sums of a `Sieve`."""
    each_line(_scan_line, sifting, sifting[2].width, lists, scratch, plan, tables)
