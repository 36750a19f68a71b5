"""The kernel of BSD: depth first through the branches of a `Stack`.

Each level keeps the conditions that are still worth adding, sorted by falling bound. A condition is
combined only with those before it, so the first branches are small and raise the bar early, and the
weak conditions, whose intersections fail at once, get the long lists.
"""

import math
from typing import NamedTuple

import numpy as np

from standout.execution.arrays import Floats, Ints, Words
from standout.execution.kernel import lean_kernel, step
from standout.execution.machine import claim, lowest_bit, peek, popcount
from standout.search.bitsets import Bitsets
from standout.search.choices import path_cost, unpacked
from standout.search.closed_forms import POWER, SUM, even_sum
from standout.search.ranking import Ranking, Z, plain, upper_bound, weight
from standout.search.top import Top, bar, offer

_TIER_WORK = 25
_WORDS_AT_FIRST = 16
NEXT_BRANCH, GAVE_UP = range(2)


class Stack(NamedTuple):
    """One thread's state. Level L describes the node with L conditions."""

    covers: Words  # [level, word]
    kept: Ints  # [level, place, (which bitset, size with it)]
    bounds: Floats  # [level, place]
    lengths: Ints
    places: Ints  # The child being searched.
    path: Ints
    tiers: Floats  # [(counts, highest sums, lowest sums), tier]
    shared: Ints
    stop: Ints


def step_work(height: int) -> float:
    """About how many nanoseconds one intersection takes."""
    return 12 + height / 400


_step_work = step(step_work)


@step
def _count(cover: Words, bits: Words) -> int:
    count = 0
    for word in range(len(cover)):
        count += popcount(cover[word] & bits[word])
    return count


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
        fingerprint += np.int64(rows & np.uint64(0xFFFFFFFF)) * sets.keys[word, 0]
        fingerprint += np.int64(rows >> np.uint64(32)) * sets.keys[word, 1]
    return fingerprint


@step
def _bound(ranking: Ranking, sets: Bitsets, tiers: Floats) -> float:
    best = 0.0
    for side in range(2 if ranking.two_sided else 1):
        best = max(best, upper_bound(ranking, tiers[0], tiers[1 + side], sets.lows, sets.highs, 1 - 2 * side))
    return best


@step
def _measure_tiers(ranking: Ranking, sets: Bitsets, cover: Words, bits: Words, tiers: Floats) -> None:
    for tier in range(len(sets.lows)):
        first, last = sets.tier_starts[tier], sets.tier_starts[tier + 1]
        # The few words at either end hold the outliers, where a word's extreme is a poor guide.
        if sets.weighted or (not sets.binary and last - first <= 2):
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


@step
def _binary_bound(ranking: Ranking, sets: Bitsets, tiers: Floats, highs: int, lows: int) -> float:
    """The bound of a subgroup with so many rows of each of the target's two values."""
    is_concave = ranking.form == POWER and (0 <= ranking.exponent <= 1 or ranking.exponent == Z)
    if is_concave and not ranking.two_sided and ranking.min_size <= highs <= ranking.max_size:
        return float(highs * sets.highs[0] * weight(ranking, float(highs)))
    tiers[0, 0], tiers[0, 1] = highs, lows
    tiers[1, 0] = tiers[2, 0] = highs * sets.highs[0]
    tiers[1, 1] = tiers[2, 1] = lows * sets.lows[1]
    return _bound(ranking, sets, tiers)


@step
def _fewest_highs(ranking: Ranking, sets: Bitsets, tiers: Floats, needed: float) -> int:
    """How many rows of a binary target's higher value a subgroup needs for its bound to reach `needed`."""
    low, high = 0, 64 * sets.tier_starts[1]
    while low < high:
        middle = (low + high) // 2
        is_enough = _binary_bound(ranking, sets, tiers, middle, ranking.total) >= needed
        low, high = (low, middle) if is_enough else (middle + 1, high)
    return low


@step
def _sort(kept: Ints, bounds: Floats, length: int) -> None:
    """Shell sort by falling bound. NumPy's sorts take seconds to compile."""
    gap = length
    while gap > 1:
        gap = max(gap * 5 // 13, 1)
        for i in range(gap, length):
            bound, which, size, place = bounds[i], kept[i, 0], kept[i, 1], i
            while place >= gap and bounds[place - gap] < bound:
                bounds[place] = bounds[place - gap]
                kept[place, 0], kept[place, 1] = kept[place - gap, 0], kept[place - gap, 1]
                place -= gap
            bounds[place], kept[place, 0], kept[place, 1] = bound, which, size


@step
def _expand(ranking: Ranking, top: Top, sets: Bitsets, stack: Stack, level: int, fewest_highs: int) -> float:
    """Offer the children of the node at `level`, and keep those worth refining. Return the work done."""
    cover, field, length = stack.covers[level], (1 << ranking.count_bits) - 1, 0
    siblings, place = stack.kept[level - 1], stack.places[level - 1]
    whole = siblings[place, 1] if level else ranking.total
    column = unpacked(stack.path[level - 1])[0] if level else -1
    cost = path_cost(top.costs, stack.path, level)
    needed, split = bar(ranking, top, cost, level + 1), sets.tier_starts[1]
    each = _step_work(64 * len(cover))
    work, is_last = each * (place + 4), level + 1 == len(stack.path)
    # Rows of the lower value only lower the quality, so a hopeless count of them need not be finished.
    gives_up = is_last and fewest_highs > 0 and (ranking.exponent <= 1 or ranking.exponent == Z)
    # At most this many of a sibling's rows lie outside this node.
    outside = (stack.kept[level - 2, stack.places[level - 2], 1] if level > 1 else ranking.total) - whole
    for i in range(place if level else len(sets.choices)):
        which = siblings[i, 0] if level else i
        if unpacked(sets.choices[which])[0] == column:
            continue
        bits, tally, highs = sets.bits[which], 0, 0
        if sets.weighted:
            tally, total = _walk(sets, cover, bits, 0, len(cover))
            size = tally & field
            work += 2 * size
        elif sets.binary:
            highs = _count(cover[:split], bits[:split])
            if highs < fewest_highs:
                continue
            least = siblings[i, 1] - outside
            if gives_up and least > highs:
                total = highs * sets.extremes[0, 0] + (least - highs) * sets.extremes[1, -1]
                if plain(ranking, least, total) < needed:
                    continue
            size, first, words, quality = highs, split, _WORDS_AT_FIRST if gives_up else len(cover), needed
            total = highs * sets.extremes[0, 0]
            while first < len(cover) and quality >= needed:
                lows = _count(cover[first : first + words], bits[first : first + words])
                size, total = size + lows, total + lows * sets.extremes[1, -1]
                first, words = first + words, 3 * words
                if first < len(cover):
                    quality = plain(ranking, size, total)
            if first < len(cover):
                continue
        else:
            size, total = _count_and_sum(cover, bits, sets.extremes[0])
            if ranking.two_sided:
                lowest = _count_and_sum(cover, bits, sets.extremes[1])[1]
                # The sum at which both sides are as good: 0, unless the quality is the sum itself.
                middle = size * even_sum(ranking.terms) if ranking.form == SUM else 0.0
                total = total if total - middle >= middle - lowest else lowest
        # If one of the last two conditions changes nothing, a shorter description has the same rows.
        if size < ranking.min_size or size == whole or (level > 0 and size == siblings[i, 1]):
            continue
        quality = plain(ranking, size, total)
        if quality >= needed and size <= ranking.max_size:
            stack.path[level] = sets.choices[which]
            own_cost = path_cost(top.costs, stack.path, level + 1)
            if quality >= bar(ranking, top, own_cost, level + 1):
                if not sets.weighted and (ranking.min_positives or not sets.binary):
                    tally, total = _walk(sets, cover, bits, 0, len(cover))
                work += 2 * size
                sums = (size, total, (tally >> ranking.count_bits) & field, _fingerprint(sets, cover, bits))
                offer(ranking, top, sums, stack.path, level + 1)
                needed = bar(ranking, top, cost, level + 1)
        if not is_last:
            if sets.binary and len(sets.lows) == 2 and not sets.weighted:
                bound = _binary_bound(ranking, sets, stack.tiers, highs, size - highs)
            else:
                _measure_tiers(ranking, sets, cover, bits, stack.tiers)
                bound = _bound(ranking, sets, stack.tiers)
            work += each + _TIER_WORK * len(sets.lows)
            if bound >= needed:
                stack.kept[level, length, 0], stack.kept[level, length, 1] = which, size
                stack.bounds[level, length] = bound
                length += 1
    _sort(stack.kept[level], stack.bounds[level], length)
    stack.lengths[level], stack.places[level] = length, 0
    return float(work)


@lean_kernel
def search_branches(
    ranking: Ranking, top: Top, sets: Bitsets, stack: Stack, root_only: bool, budget: float
) -> float:
    """Expand the root, or search the branches that this thread claims. Return the budget left."""
    level, fewest_highs, known_for = 0, 0, -math.inf
    cuts_early = sets.binary and len(sets.lows) == 2 and not (ranking.two_sided or sets.weighted)
    while True:
        if not root_only:
            place = stack.places[level] + 1 if level else claim(stack.shared, NEXT_BRANCH)
            needed = bar(ranking, top, 0.0, level + 2)
            if place >= stack.lengths[level] or stack.bounds[level, place] < needed:
                if level == 0:
                    return budget
                level -= 1
                continue
            if budget < 0:
                claim(stack.shared, GAVE_UP)
            if peek(stack.stop, 0) or peek(stack.shared, GAVE_UP):
                return budget
            which = stack.kept[level, place, 0]
            stack.places[level], stack.path[level] = place, sets.choices[which]
            cover, bits, child = stack.covers[level], sets.bits[which], stack.covers[level + 1]
            for word in range(len(cover)):
                child[word] = cover[word] & bits[word]
            level += 1
            if cuts_early and needed != known_for:
                fewest_highs, known_for = _fewest_highs(ranking, sets, stack.tiers, needed), needed
        budget -= _expand(ranking, top, sets, stack, level, fewest_highs)
        if root_only:
            return budget
