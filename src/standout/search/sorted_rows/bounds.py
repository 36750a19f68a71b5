"""How high a subgroup, or any part of it, can rank. docs/qualities.md proves these bounds.

None is below 0. `general` is at most the highest mean of the subgroup's generalisations.
"""

import math

import numpy as np

from standout.execution.arrays import Floats, Ints, Words
from standout.execution.kernel import lean_kernel, step
from standout.execution.machine import lowest_bit, popcount
from standout.execution.vectors import BLOCK_WORDS, common_bits, weighted_bits
from standout.search.sorted_rows.layout import (
    BOTTOM,
    HALF_WIDTH_SQUARED,
    MIDDLE,
    MIDDLE_SQUARED,
    TOP,
    SortedRows,
    narrow,
)
from standout.search.sorted_rows.scores import GENERALISING, MEDIAN, STUDENT, RowQuality, word_sum

_NARROW_BLOCK = 0.1  # A block whose values differ by less than this share is counted at once.


@step
def by_highs(quality: RowQuality, rows: SortedRows, highs: int, size: int, general: float) -> float:
    """For any part of `size` rows that has at most `highs` highs."""
    weights, least = quality.weights, quality.min_size
    if quality.kind == MEDIAN:
        return float(weights[min(2 * highs, size)] * rows.highest * (2 * highs >= least))
    if quality.kind == STUDENT:
        return by_counts(quality, rows, highs, max(least - highs, 0), general)
    return float(highs * max(rows.highest - general, 0.0) * max(weights[max(highs, least)], weights[size]))


@step
def by_counts(quality: RowQuality, rows: SortedRows, highs: int, lows: int, general: float) -> float:
    """For a subgroup of these counts. If the target has two values, that is its quality."""
    size = highs + lows
    weight, total = quality.weights[size], highs * rows.highest + lows * rows.highest_low
    if quality.kind == MEDIAN:
        return float(weight * rows.highest * (highs >= lows))
    if quality.kind == GENERALISING:
        return float(weight * max(total - size * general, 0.0))
    spread = max((rows.highest - rows.highest_low) ** 2 * highs * lows, 1e-30)
    return min(max(total, 0.0) * math.sqrt(max(size - 1, 1) / spread), highs * (rows.highest / quality.gap))


@step
def by_lows(quality: RowQuality, rows: SortedRows, highs: int, lows: int, general: float) -> float:
    """For a subgroup with at most so many highs, and at least so many lows."""
    if quality.kind == MEDIAN:
        return by_highs(quality, rows, highs, len(quality.weights) - 1, general) * (highs >= lows)
    return (
        by_counts(quality, rows, highs, lows, general)
        if quality.kind == STUDENT or rows.is_binary
        else math.inf
    )


@step
def may_reach(
    quality: RowQuality, rows: SortedRows, one: Words, other: Words, size: int, general: float, needed: float
) -> bool:
    """Whether the rows in both sets may rank at `needed`, by the ends of the words that they lie in."""
    weight = quality.weights[size]
    if rows.is_binary or needed <= 0:
        return True
    if quality.kind == GENERALISING:
        return bool(weight * (word_sum(one, other, rows.words[TOP]) - size * general) >= needed)
    if quality.kind == MEDIAN:
        last = 0
        while last < rows.split and weight * rows.words[TOP, last] >= needed:
            last += BLOCK_WORDS
        count = common_bits(one, other, 0, last)
        while last and 2 * count >= size and weight * rows.words[TOP, last - 1] < needed:
            last -= 1
            count -= popcount(one[last] & other[last])
        return 2 * count >= size
    # Moving each row to its word's middle moves the root of the sum of squares by at most `error`.
    # The highs come first, and often suffice: raising the lows to 0 only raises t.
    total = squares = widths = 0
    for first, last in ((0, rows.split), (rows.split, len(one))):
        total += weighted_bits(one, other, first, last, rows.words[MIDDLE])
        squares += weighted_bits(one, other, first, last, rows.words[MIDDLE_SQUARED])
        widths += weighted_bits(one, other, first, last, rows.words[HALF_WIDTH_SQUARED])
        spread, error = math.sqrt(max(squares - float(total) ** 2 / size, 0.0)), math.sqrt(widths)
        if weight * (total + math.sqrt(size) * error) < needed * (spread - error):
            return False
    return True


@step
def by_words(
    quality: RowQuality, rows: SortedRows, one: Words, other: Words, size: int, general: float
) -> float:
    """For any part of the rows in both sets. Its best rows are the first ones, each at its word's top."""
    weights, least = quality.weights, quality.min_size
    if rows.is_binary or quality.kind == STUDENT:
        return math.inf
    tops, word, count, total, best = rows.words[TOP], 0, 0, 0.0, 0.0
    while word < rows.split and tops[np.uint64(word)] > general:
        at, end = np.uint64(word), word + BLOCK_WORDS
        value = tops[at] - general
        if word % BLOCK_WORDS == 0 and tops[at] - tops[np.uint64(end - 1)] < _NARROW_BLOCK * value:
            more, word = common_bits(one, other, word, end), end
        else:
            more, word = popcount(one[at] & other[at]), word + 1
        first, count, total = max(count, least), count + more, total + more * value
        if quality.kind == MEDIAN:
            best = max(best, weights[min(2 * count, size)] * value * (2 * count >= least))
            rest = weights[size] * value
        elif count >= least:
            at_first = (total - (count - first) * value) * weights[np.uint64(first)]
            best = max(best, total * weights[np.uint64(count)], at_first)
            rest = (total + (size - count) * value) * weights[size]
        else:
            continue
        if rest <= best:  # Not even all the other rows at this value would raise it.
            return best
    if quality.kind == MEDIAN:
        return best
    return float(max(best, total * max(weights[max(count, least)], weights[size])))


@step
def has_close_highs(
    quality: RowQuality, rows: SortedRows, one: Words, other: Words, size: int, needed: float, room: Floats
) -> bool:
    """Whether the rows in both sets have `min_size` highs as nearly equal as a t of `needed` takes.

    `room` must hold their highs.
    """
    least, count = max(quality.min_size, 2), 0
    # If fewer than `least` of a part's rows lie within this share of its mean, its t is below `needed`.
    reach = math.sqrt(max(least * (least - 1), size * (size - 1) / max(size - least + 1, 1))) / needed
    if reach >= 1:
        return True
    for word in range(rows.split):
        bits, values = one[word] & other[word], rows.values[word]
        place = count if rows.sign > 0 else count + popcount(bits) - 1
        count += popcount(bits)
        while bits:
            room[np.uint64(place)] = values[np.uint64(lowest_bit(bits))]
            place, bits = place + rows.sign, bits & bits - np.uint64(1)
    for last in range(least - 1, count):
        if room[np.uint64(last)] * (1 + reach) >= room[np.uint64(last - least + 1)] * (1 - reach):
            return True
    return False


@step
def by_removed(quality: RowQuality, rows: SortedRows, size: int, removed: int) -> float:
    """For a part of `size` rows, one of whose conditions shuts out at most `removed` rows under the highest.

    With n rows, its mean is at most removed / (n + removed) of the target's range above that without it.
    """
    weights, least = quality.weights, quality.min_size
    best = min(max(removed, least), size)
    reach = max(math.sqrt(least) * weights[least], math.sqrt(size) * weights[size])
    return float(reach * math.sqrt(best) * removed / (best + removed) * (rows.highest - rows.lowest))


@lean_kernel
def bound_children(
    quality: RowQuality, rows: SortedRows, within: Words, choices: Ints, cover: Words, bounds: Floats
) -> None:
    """For any refinement of the rows of `within` that meet each choice."""
    for i in range(len(choices)):
        narrow(rows, within, choices[i], cover)
        highs, size = common_bits(cover, cover, 0, rows.split), common_bits(cover, cover, 0, len(cover))
        if size >= quality.min_size:
            own = word_sum(cover, cover, rows.words[BOTTOM]) / size if quality.kind == GENERALISING else 0.0
            general = max(own, 0.0)
            bounds[i] = min(
                by_highs(quality, rows, highs, size, general),
                by_words(quality, rows, cover, cover, size, general),
            )
