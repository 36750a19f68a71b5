"""The kernel of BSD: depth first through the branches of a `Stack`.

Each level keeps the conditions that are still worth adding, the most promising first. A condition is
combined only with those before it, so the first branches are small and raise the bar early, and the
weak conditions, whose intersections fail at once, get the long lists.

A target of two values has rows that are "highs" and "lows". Most qualities rise with the highs and fall with
the lows, and a subgroup cannot shed all its lows: each further condition takes away at most as many as it
takes from the parent. That bounds a branch far better than its highs alone.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints, Words
from standout.execution.kernel import inner_step, lean_kernel, step
from standout.execution.machine import claim, lowest_bit, peek, popcount
from standout.execution.vectors import BLOCK_WORDS, aligned_words, common_bits, mask_below, weighted_bits
from standout.search.bitsets import Bitsets
from standout.search.choices import path_cost, unpacked
from standout.search.closed_forms import INFORMATION, POWER, RATIO, SUM, even_sum
from standout.search.ranking import Ranking, Z, plain, upper_bound
from standout.search.top import Top, bar, offer

_TIER_WORK = 25
_WORDS_AT_FIRST = 3 * BLOCK_WORDS
_TABLE_BITS = 8
_WORK_BETWEEN_TABLES, _RISE_BETWEEN_TABLES = 40_000, 1.02
_WHICH, _SIZE, _HIGHS = range(3)
NEXT_BRANCH, GAVE_UP = range(2)


class Stack(NamedTuple):
    """One thread's state. Level L describes the node with L conditions."""

    covers: Words  # [level, word]
    kept: Ints  # [level, place, (which bitset, size with it, highs with it)]
    bounds: Floats  # [level, place]
    lows: NDArray[np.uint32]  # [level, place], padded for `mask_below`. All 0 unless the quality is monotone.
    lengths: Ints
    places: Ints  # The child being searched.
    path: Ints
    tiers: Floats  # [(counts, highest sums, lowest sums), tier]
    shortlist: Ints  # [(sibling's place, highs), candidate] for the node being expanded.
    most_lows: Ints  # [highs >> shift]: with more lows than this, no subgroup gets in.
    shift: int
    largest: Ints  # Room for a number for each level.
    shared: Ints
    stop: Ints


def new_stack(sets: Bitsets, ranking: Ranking, depth: int, shared: Ints, stop: Ints) -> Stack:
    count, shift = len(sets.choices), max(sets.high_rows.bit_length() - _TABLE_BITS, 0)
    covers, kept = aligned_words(depth, len(sets.everyone)), np.empty((depth, count, 3), np.int64)
    covers[0] = sets.everyone
    # The last level keeps no children, so its list serves as the root's siblings: every choice.
    kept[-1], kept[-1, :, _WHICH] = 0, np.arange(count)
    lengths, places, path, largest = np.zeros((4, depth), np.int64)
    return Stack(
        covers,
        kept,
        np.empty((depth, count)),
        np.zeros((depth, count + 64), np.uint32),
        lengths,
        places,
        path,
        np.empty((3, len(sets.lows))),
        np.empty((2, count), np.int64),
        np.full((sets.high_rows >> shift) + 1, ranking.total),
        shift,
        largest,
        shared,
        stop,
    )


def step_work(height: int) -> float:
    """About how many nanoseconds one intersection takes."""
    return 12 + height / 400


_step_work = step(step_work)


@step
def _count_and_sum(cover: Words, bits: Words, values: Ints) -> tuple[int, int]:
    """The rows in both sets, and their sum if each had its word's value."""
    count = total = 0
    for word in range(len(cover)):
        rows = popcount(cover[word] & bits[word])
        count += rows
        total += rows * values[word]
    return count, total


@step
def _walk(sets: Bitsets, cover: Words, bits: Words, first: int, last: int) -> tuple[int, int]:
    """The exact tally and sum of the rows in both sets, over some words."""
    tally = total = 0
    for word in range(first, last):
        rows, stats = cover[word] & bits[word], sets.stats[64 * word : 64 * word + 64]
        while rows:
            row = np.uint64(lowest_bit(rows))
            tally += stats[row, 0]
            total += stats[row, 1]
            rows &= rows - np.uint64(1)
    return tally, total


@step
def _fingerprint(sets: Bitsets, cover: Words, bits: Words) -> int:
    fingerprint = 0
    for word in range(len(cover)):
        rows = cover[word] & bits[word]
        fingerprint += np.int64(rows & np.uint64(0xFFFFFFFF)) * sets.keys[0, word]
        fingerprint += np.int64(rows >> np.uint64(32)) * sets.keys[1, word]
    return fingerprint


@step
def _bound(ranking: Ranking, sets: Bitsets, tiers: Floats) -> float:
    best = 0.0
    for side in range(2 if ranking.two_sided else 1):
        best = max(best, upper_bound(ranking, tiers[0], tiers[1 + side], sets.lows, sets.highs, 1 - 2 * side))
    return best


@step
def _is_mean(ranking: Ranking) -> bool:
    return ranking.exponent == 0 and not ranking.two_sided


@step
def _telling_words(sets: Bitsets, needed: float) -> int:
    """Four times the words that reach a mean, in whole blocks, or 0. The rest can only lower that mean."""
    words = BLOCK_WORDS
    while words < len(sets.everyone) and sets.extremes[0, words // 4] >= needed:
        words += BLOCK_WORDS
    return words if words < len(sets.everyone) else 0


@step
def _measure_tiers(ranking: Ranking, sets: Bitsets, cover: Words, bits: Words, tiers: Floats) -> None:
    above = 0.0
    for tier in range(len(sets.lows)):
        first, last = sets.tier_starts[tier], sets.tier_starts[tier + 1]
        above += tiers[0, tier - 1] if tier else 0.0
        if _is_mean(ranking) and above >= ranking.min_size:  # The highest rows alone have the highest mean.
            tiers[0, tier] = 0
            continue
        # The few words at either end hold the outliers, where a word's extreme is a poor guide.
        if sets.weighted or last - first <= 2:
            tally, total = _walk(sets, cover, bits, first, last)
            tiers[0, tier], tiers[1, tier], tiers[2, tier] = (
                tally & ((1 << ranking.count_bits) - 1),
                total,
                total,
            )
            continue
        for side in range(2 if ranking.two_sided else 1):
            count, total = _count_and_sum(
                cover[first:last], bits[first:last], sets.extremes[side, first:last]
            )
            tiers[0, tier], tiers[1 + side, tier] = count, total


def falls_with_lows(ranking: Ranking, sets: Bitsets) -> bool:
    """Whether, wherever it is above 0, the plain quality rises with the highs and falls with the lows."""
    is_concave = ranking.form == POWER and (0 <= ranking.exponent <= 1 or ranking.exponent == Z)
    is_served = is_concave or ranking.form == INFORMATION or (ranking.form == RATIO and not ranking.two_sided)
    return is_served and sets.high_rows > 0


_is_monotone = step(falls_with_lows)


@step
def _sum(sets: Bitsets, highs: int, lows: int) -> int:
    return int(highs * sets.extremes[0, 0] + lows * sets.extremes[1, -1])


@step
def _plain_of_highs(ranking: Ranking, sets: Bitsets, highs: int, lows: int) -> float:
    """The plain quality on the side of the highs. The other side has a search of its own."""
    total = _sum(sets, highs, lows)
    is_other = ranking.two_sided and (total > 0) != (sets.extremes[0, 0] > sets.extremes[1, -1])
    return plain(ranking, highs + lows, 0 if is_other else total)


@step
def _binary_bound(ranking: Ranking, sets: Bitsets, tiers: Floats, highs: int, lows: int) -> float:
    """The bound of a subgroup with so many rows of each of the target's two values."""
    tiers[0, 0], tiers[0, 1] = highs, lows
    tiers[1, 0] = tiers[2, 0] = highs * sets.highs[0]
    tiers[1, 1] = tiers[2, 1] = lows * sets.lows[1]
    return _bound(ranking, sets, tiers)


@step
def _tabulate(ranking: Ranking, sets: Bitsets, stack: Stack, needed: float) -> None:
    """Fill `most_lows` by bisection. One step for all entries at a time lets their square roots overlap."""
    table, low_rows, reach = stack.most_lows, ranking.total - sets.high_rows, 1
    for entry in range(len(table)):
        table[entry] = -1
    while 2 * reach <= low_rows + 1:
        reach *= 2
    while reach:
        for entry in range(len(table)):
            highs, lows = min((entry + 1 << stack.shift) - 1, sets.high_rows), table[entry] + reach
            is_enough = _plain_of_highs(ranking, sets, highs, lows) >= needed
            table[entry] += reach * (is_enough & (lows <= low_rows))
        reach >>= 1
    for entry in range(len(table)):
        # So few highs make a large enough subgroup only with too many lows.
        if (entry + 1 << stack.shift) + table[entry] <= ranking.min_size:
            table[entry] = -1


@step
def _bound_by_lows(ranking: Ranking, sets: Bitsets, stack: Stack, level: int, parent_lows: int) -> None:
    """Bound each child by its highs, and the lows that the siblings before it cannot take away."""
    kept, bounds = stack.kept[level], stack.bounds[level]
    largest, removable = stack.largest[: len(stack.path) - level - 1], 0
    for i in range(len(largest)):
        largest[i] = 0
    for place in range(stack.lengths[level]):
        highs = kept[place, _HIGHS]
        stack.lows[level, place] = lows = kept[place, _SIZE] - highs
        most = min(highs, ranking.max_size)
        least = max(lows - removable, ranking.min_size - most, 0)
        bounds[place] = max(_plain_of_highs(ranking, sets, most, least), 0.0)
        # Each further condition is another sibling, so only the few largest removals count.
        removable += keep_largest(largest, parent_lows - lows)


@step
def keep_largest(largest: Ints, value: int) -> int:
    """Put a value among the largest so far, and return how much their sum grows."""
    dropped = value
    for i in range(len(largest)):
        largest[i], dropped = max(largest[i], dropped), min(largest[i], dropped)
    return value - dropped


@step
def sort_by_bound(kept: Ints, bounds: Floats, length: int) -> None:
    """Shell sort by falling bound. NumPy's sorts take seconds to compile."""
    gap = length
    while gap > 1:
        gap = max(gap * 5 // 13, 1)
        for i in range(gap, length):
            bound, own, place = bounds[i], (kept[i, 0], kept[i, 1], kept[i, 2]), i
            while place >= gap and bounds[np.uint64(place - gap)] < bound:
                to, at = np.uint64(place), np.uint64(place - gap)
                bounds[to] = bounds[at]
                kept[to, 0], kept[to, 1], kept[to, 2] = kept[at, 0], kept[at, 1], kept[at, 2]
                place -= gap
            bounds[place] = bound
            kept[place, 0], kept[place, 1], kept[place, 2] = own


@step
def _shortlist(sets: Bitsets, stack: Stack, level: int, shed: int) -> int:
    """List the siblings that are worth adding to the node at `level`, and return how many there are.

    A child keeps all but `shed` of its sibling's lows.
    """
    siblings, lows, (places, counts) = (
        stack.kept[level - 1],
        stack.lows[level - 1],
        (stack.shortlist[0], stack.shortlist[1]),
    )
    column, end = (
        (unpacked(stack.path[level - 1])[0], stack.places[level - 1]) if level else (-1, len(siblings))
    )
    own = siblings[end, _HIGHS] if level else sets.high_rows
    limit = min(max(stack.most_lows[own >> stack.shift] + shed + 1, 0), 0xFFFFFFFF)
    cover, split, length = stack.covers[level], sets.tier_starts[1] if sets.high_rows else 0, 0
    for first in range(0, end, 64):
        hopeful = mask_below(lows, first, limit) & ~np.uint64(0) >> np.uint64(max(first + 64 - end, 0))
        while hopeful:
            at = np.uint64(first + lowest_bit(hopeful))
            hopeful &= hopeful - np.uint64(1)
            which = np.uint64(siblings[at, _WHICH])
            highs = common_bits(cover, sets.bits[which], 0, split)
            places[np.uint64(length)], counts[np.uint64(length)] = at, highs
            may_get_in = max(int(lows[at]) - shed, 0) <= stack.most_lows[np.uint64(highs >> stack.shift)]
            length += may_get_in & (unpacked(sets.choices[which])[0] != column)
    return length


@step
def _lows_of(ranking: Ranking, sets: Bitsets, stack: Stack, level: int) -> int:
    if level == 0:
        return ranking.total - sets.high_rows
    node = stack.kept[level - 1, stack.places[level - 1]]
    return int(node[_SIZE] - node[_HIGHS])


@inner_step
def _expand(ranking: Ranking, top: Top, sets: Bitsets, stack: Stack, level: int) -> float:
    """Offer the children of the node at `level`, and keep those worth refining. Return the work done."""
    cover, field, length = stack.covers[level], (1 << ranking.count_bits) - 1, 0
    siblings, place = stack.kept[level - 1], stack.places[level - 1]
    whole = siblings[place, _SIZE] if level else ranking.total
    cost = path_cost(top.costs, stack.path, level)
    needed, split = bar(ranking, top, cost, level + 1), sets.tier_starts[1]
    each, is_last = _step_work(64 * len(cover)), level + 1 == len(stack.path)
    own_lows, shed = _lows_of(ranking, sets, stack, level), ranking.total
    if is_last and level:
        shed = _lows_of(ranking, sets, stack, level - 1) - own_lows
    count, is_monotone = _shortlist(sets, stack, level, shed), _is_monotone(ranking, sets)
    work = each * (count + 4)
    if sets.high_rows:  # Counting bits alone is quicker, but the shortlist took a look at every sibling.
        work = 0.4 * work + place * (1 + split / BLOCK_WORDS)
    telling = _telling_words(sets, needed) if is_last and _is_mean(ranking) and needed > 0 else 0
    for candidate in range(count):
        i, highs, tally = np.uint64(stack.shortlist[0, candidate]), 0, 0
        which = np.uint64(siblings[i, _WHICH])
        bits, may_list = sets.bits[which], True
        if sets.high_rows:
            highs = stack.shortlist[1, candidate]
            most = stack.most_lows[np.uint64(highs >> stack.shift)]
            # At the last level, a count of lows that is already too high need not be finished.
            first = min(split + _WORDS_AT_FIRST, len(cover)) if is_last else len(cover)
            lows = common_bits(cover, bits, split, first)
            while first < len(cover) and lows <= most:
                last = min(3 * first - 2 * split, len(cover))
                lows, first = lows + common_bits(cover, bits, first, last), last
            may_list = lows <= most
            if is_last and not may_list:
                continue
            size, total = highs + lows, _sum(sets, highs, lows)
        elif sets.weighted:
            tally, total = _walk(sets, cover, bits, 0, len(cover))
            size = tally & field
            work += 2 * size
        else:
            if telling:
                size = common_bits(cover, bits, 0, telling)
                if weighted_bits(cover, bits, 0, telling, sets.extremes[0]) < needed * max(size, 1):
                    work -= 0.7 * each
                    continue
            size, total = _count_and_sum(cover, bits, sets.extremes[0])
            if ranking.two_sided:
                lowest = _count_and_sum(cover, bits, sets.extremes[1])[1]
                # The sum at which both sides are as good: 0, unless the quality is the sum itself.
                middle = size * even_sum(ranking.terms) if ranking.form == SUM else 0.0
                total = total if total - middle >= middle - lowest else lowest
        # If one of the last two conditions changes nothing, a shorter description has the same rows.
        if size < ranking.min_size or size == whole or (level > 0 and size == siblings[i, _SIZE]):
            continue
        quality = plain(ranking, size, total) if may_list else -math.inf
        if quality >= needed and size <= ranking.max_size:
            stack.path[level] = sets.choices[which]
            own_cost = path_cost(top.costs, stack.path, level + 1)
            if quality >= bar(ranking, top, own_cost, level + 1):
                if not sets.weighted and (ranking.min_positives or not sets.high_rows):
                    tally, total = _walk(sets, cover, bits, 0, len(cover))
                    work += 2 * size
                work += 3 * each
                sums = (size, total, (tally >> ranking.count_bits) & field, _fingerprint(sets, cover, bits))
                offer(ranking, top, sums, stack.path, level + 1)
                needed = bar(ranking, top, cost, level + 1)
        if not is_last:
            if is_monotone:
                bound = float(highs)  # It only sets the order. `_bound_by_lows` needs that first.
            elif sets.high_rows:
                bound = _binary_bound(ranking, sets, stack.tiers, highs, size - highs)
            else:
                _measure_tiers(ranking, sets, cover, bits, stack.tiers)
                bound = _bound(ranking, sets, stack.tiers)
                work += each + _TIER_WORK * len(sets.lows)
            if is_monotone or bound >= needed:
                child = stack.kept[level, length]
                child[_WHICH], child[_SIZE], child[_HIGHS] = which, size, highs
                stack.bounds[level, length] = bound
                length += 1
    stack.lengths[level], stack.places[level] = length, 0
    if length:
        # Children come in their siblings' order. Where they have no grandchildren, that is good enough.
        if not (is_monotone and level and level + 2 == len(stack.path)):
            sort_by_bound(stack.kept[level], stack.bounds[level], length)
        if is_monotone:
            _bound_by_lows(ranking, sets, stack, level, own_lows)
    return float(work)


@lean_kernel
def search_branches(
    ranking: Ranking, top: Top, sets: Bitsets, stack: Stack, root_only: bool, budget: float
) -> float:
    """Expand the root, or search the branches that this thread claims. Return the budget left."""
    level, tabulated, since_table = 0, 0.0, math.inf
    while True:
        if not root_only:
            place = stack.places[level] + 1 if level else claim(stack.shared, NEXT_BRANCH)
            needed = bar(ranking, top, 0.0, level + 2) if place < stack.lengths[level] else math.inf
            while place < stack.lengths[level] and stack.bounds[level, place] < needed:
                place = place + 1 if level else claim(stack.shared, NEXT_BRANCH)
            if place >= stack.lengths[level]:
                if level == 0:
                    return budget
                level -= 1
                continue
            if budget < 0:
                claim(stack.shared, GAVE_UP)
            if peek(stack.stop, 0) or peek(stack.shared, GAVE_UP):
                return budget
            which = stack.kept[level, place, _WHICH]
            stack.places[level], stack.path[level] = place, sets.choices[which]
            cover, bits, child = stack.covers[level], sets.bits[which], stack.covers[level + 1]
            for word in range(len(cover)):
                child[word] = cover[word] & bits[word]
            level += 1
            # The bar only rises, so a table for an earlier one is still safe.
            if since_table > _WORK_BETWEEN_TABLES and _is_monotone(ranking, sets):
                since_table, lowest = 0.0, bar(ranking, top, 0.0, 1)
                if lowest > _RISE_BETWEEN_TABLES * tabulated:
                    _tabulate(ranking, sets, stack, lowest)
                    tabulated = lowest
        work = _expand(ranking, top, sets, stack, level)
        budget, since_table = budget - work, since_table + work
        if root_only:
            return budget
