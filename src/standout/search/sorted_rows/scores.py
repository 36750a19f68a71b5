"""The exact quality of a description, read from its sorted rows."""

import math
from typing import NamedTuple

import numpy as np

from standout.execution.arrays import Floats, Ints, Words
from standout.execution.kernel import step
from standout.execution.machine import lowest_bit, popcount
from standout.execution.vectors import BLOCK_WORDS, common_bits, weighted_bits
from standout.search.sorted_rows.layout import BOTTOM, TOP, SortedRows, narrow
from standout.search.top import Top, insert

STUDENT, MEDIAN, GENERALISING = range(3)
FLAT_VARIANCE = 1e-9
"""A subgroup has no t if its variance is under this share of its mean square plus the population's."""


class RowQuality(NamedTuple):
    """A subgroup of n rows has the quality weights[n] times:

    STUDENT       its sum, over the root of its sum of squares about its mean
    MEDIAN        its median
    GENERALISING  its sum, less n times the highest mean of any subset of its conditions
    """

    kind: int
    weights: Floats
    min_size: int
    min_positives: int
    variance: float  # The population's.
    gap: float  # The least difference between two values.


@step
def word_sum(one: Words, other: Words, numbers: Ints) -> int:
    """The sum of the rows in both sets, if each had its word's number."""
    return weighted_bits(one, other, 0, len(one), numbers)


@step
def _moments(rows: SortedRows, cover: Words) -> tuple[float, float]:
    """The sum and the sum of squares."""
    if rows.is_binary:
        highs, lows = (
            common_bits(cover, cover, 0, rows.split),
            common_bits(cover, cover, rows.split, len(cover)),
        )
        high, low = rows.highest, rows.lowest
        return highs * high + lows * low, highs * high * high + lows * low * low
    total = squares = 0.0
    for word in range(len(cover)):
        bits, values = cover[word], rows.values[word]
        if bits and values[0] == values[63]:
            part = popcount(bits) * values[0]
            total, squares, bits = total + part, squares + part * values[0], np.uint64(0)
        while bits:
            value = values[np.uint64(lowest_bit(bits))]
            total, squares = total + value, squares + value * value
            bits &= bits - np.uint64(1)
    return total, squares


@step
def _median(rows: SortedRows, cover: Words, size: int) -> float:
    before, both = 0, 0.0
    for word in range(0, len(cover), BLOCK_WORDS):
        count = common_bits(cover, cover, word, word + BLOCK_WORDS)
        if 2 * (before + count) >= size:
            break
        before += count
    for place in ((size - 1) >> 1, size >> 1):
        while before + popcount(cover[word]) <= place:
            word, before = word + 1, before + popcount(cover[word])
        bits = cover[word]
        for _ in range(place - before if rows.sign > 0 else popcount(bits) - 1 - place + before):
            bits &= bits - np.uint64(1)
        both += rows.values[word, lowest_bit(bits)]
    return both / 2


@step
def _meet(rows: SortedRows, path: Ints, subset: int, covers: Words) -> None:
    """Fill covers[0] with the rows that meet a `subset` of the choices, given as bits. The next is spare."""
    within, turn = rows.everyone, popcount(np.uint64(subset)) - 1 & 1
    while subset:
        narrow(rows, within, path[lowest_bit(np.uint64(subset))], covers[turn])
        within, turn, subset = covers[turn], 1 - turn, subset & subset - 1


@step
def _best_general_mean(rows: SortedRows, path: Ints, length: int, covers: Words, too_high: float) -> float:
    """The highest mean of a proper subset of the choices, or any mean of one that is above `too_high`."""
    cover, best, least = covers[0], 0.0, 0.0
    # Counting bits finds which subsets can be the best. Only those are then read row by row.
    for is_exact in range(1 if rows.is_binary else 0, 2):
        for subset in range((1 << length) - 2, 0, -1):
            _meet(rows, path, subset, covers)
            size = common_bits(cover, cover, 0, len(cover))
            if not is_exact:
                least = max(least, word_sum(cover, cover, rows.words[BOTTOM]) / size)
            elif rows.is_binary or word_sum(cover, cover, rows.words[TOP]) / size >= least:
                least = best = max(best, _moments(rows, cover)[0] / size)
            if least > too_high:
                return least
    return best


@step
def judge(
    quality: RowQuality, rows: SortedRows, top: Top, path: Ints, length: int, covers: Words, needed: float
) -> int:
    """List a description if it is good enough, and return its size. `covers` has room for four bitsets."""
    cover = covers[0]
    _meet(rows, path, (1 << length) - 1, covers)
    size = common_bits(cover, cover, 0, len(cover))
    if size > top.max_size or common_bits(cover, rows.positives, 0, len(cover)) < quality.min_positives:
        return 0
    weight, score = quality.weights[size], 0.0
    if quality.kind == MEDIAN:
        score = weight * _median(rows, cover, size)
        if score < needed:
            return 0
    total, squares = _moments(rows, cover)
    # A unit a row is within rounding, which must not break a tie at zero.
    excess = total - size * rows.mean if abs(total - size * rows.mean) > size else 0.0
    if quality.kind == STUDENT:
        spread = squares - total * total / size
        if spread <= FLAT_VARIANCE * (squares + size * quality.variance):
            return size
        score = weight * excess / math.sqrt(spread)
    if quality.kind == GENERALISING:
        if weight * excess < needed:
            return size
        gain = excess - size * _best_general_mean(
            rows, path, length, covers[2:], (excess - needed / weight) / size + 1
        )
        score = weight * gain if abs(gain) > size else 0.0
    if score >= needed:
        fingerprint = 0
        for word in range(len(cover)):
            fingerprint += np.int64(cover[word] & np.uint64(0xFFFFFFFF)) * rows.keys[0, word]
            fingerprint += np.int64(cover[word] >> np.uint64(32)) * rows.keys[1, word]
        insert(top, score, size, -1 if excess * rows.sign < 0 else 1, fingerprint, path, length)
    return size
