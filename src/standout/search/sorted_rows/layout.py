"""The rows by falling target, as bitsets. The values have 0 where a subgroup starts to be high.

    | highs: above 0 | zeros | below 0 |       each padded to whole blocks of words

The rows of a word have nearly the same value, so counting bits nearly gives a subgroup's figures. In a thin
tail a word is left part empty, so that it spans at most half a standard deviation.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from standout.execution.arrays import Floats, Ints, Words, dot
from standout.execution.kernel import lean_kernel, step
from standout.execution.vectors import BLOCK_WORDS, aligned_words
from standout.rows.partitions import as_bits
from standout.search.bitsets import mark_below
from standout.search.choices import NOT, hole, unpacked
from standout.search.counting import Codes
from standout.search.encoded import Encoded

TOP, BOTTOM, MIDDLE, MIDDLE_SQUARED, HALF_WIDTH_SQUARED = range(5)
_WORDS_A_DEVIATION = 2
_COARSE_BITS = 20
_KEY_SEED = np.random.SeedSequence(0)


class SortedRows(NamedTuple):
    """One side of a search. "Lows" are all the rows that are not highs."""

    below: Words  # [offsets[column] + column + code, word]: the rows with a lower code.
    offsets: Ints
    everyone: Words
    positives: Words  # The rows that `min_positives` counts.
    values: Floats  # [word, bit]
    words: Ints  # [TOP to HALF_WIDTH_SQUARED, word]. From MIDDLE on, in units of `coarse`.
    keys: Ints  # [half, word]: the multipliers of a set's fingerprint.
    split: int  # The first word of the lows.
    highest: float
    highest_low: float
    lowest: float
    mean: float
    coarse: float
    is_binary: bool
    sign: int  # -1 if the values are negated. They then rise within each word.

    def upside_down(self) -> "SortedRows":
        values = -self.values[::-1]
        return _described(
            self.below[:, ::-1].copy(),
            self.offsets,
            self.everyone[::-1].copy(),
            self.positives[::-1].copy(),
            values,
            self.keys[:, ::-1].copy(),
            -self.mean,
            -self.sign,
        )

    def fingerprint(self) -> int:
        """That of all the rows. It adds up over disjoint sets."""
        halves = np.array([self.everyone & np.uint64(0xFFFFFFFF), self.everyone >> np.uint64(32)])
        return int((halves.astype(np.int64) * self.keys).sum())

    def least_gap(self) -> float:
        """The least difference between two values. The rows must not be upside down."""
        if self.is_binary:
            return self.highest - self.lowest
        steps = self.values.ravel()[:-1] - self.values.ravel()[1:]
        return float(np.where(steps > 0, steps, np.inf).min())

    def bitsets(self, choices: Ints) -> Words:
        bits = aligned_words(len(choices), len(self.everyone))
        _fill(self, choices, bits)
        return bits


def sort_rows(encoded: Encoded, values: Floats, weights: Ints | None, positives: Ints | None) -> SortedRows:
    """A row of weight 3 is laid out three times. No sum of values may reach 2⁶²."""
    is_high = values == values.max()
    is_binary = np.count_nonzero(is_high) + np.count_nonzero(values == values.min()) == len(values)
    order = np.append(is_high.nonzero(), (~is_high).nonzero()) if is_binary else (-values).argsort()
    if weights is not None:
        order = order.repeat(weights[order])
    ordered = values[order]
    mean, (order, everyone) = float(ordered.mean()), _padded(order, ordered)
    space = encoded.space
    below = np.empty((space.offsets[-1] + len(space.axes), len(everyone)), np.uint64)
    for column, codes in enumerate(encoded.by_axis()):
        first = space.offsets.item(column) + column
        _mark(codes.take(order), everyone, below[first : first + space.sizes.item(column) + 1])
    keys = np.random.PCG64(_KEY_SEED).random_raw((2, len(everyone))).view(np.int64)
    counted = everyone if positives is None else as_bits(positives[order] > 0)
    return _described(below, space.offsets, everyone, counted, values[order].reshape(-1, 64), keys, mean, 1)


def _padded(order: Ints, ordered: Floats) -> tuple[Ints, Words]:
    """Each position's row, and the positions that hold one. Padding repeats the row before."""
    rising, width = ordered[::-1], math.sqrt(dot(ordered, ordered) / len(ordered)) / _WORDS_A_DEVIATION or 1.0
    edges = width * np.arange(math.floor(ordered[-1] / width), math.ceil(ordered[0] / width) + 1)
    zones = [
        len(order) - int(start) for start in (rising.searchsorted(0, "right"), rising.searchsorted(0), 0)
    ]
    ends = np.union1d(len(order) - rising.searchsorted(edges), zones)
    parts, filled, used = [], [], 0
    for start, end in pairwise([0, *ends[ends > 0].tolist()]):
        spare = -(used + end - start) % (64 * BLOCK_WORDS if end in zones else 64)
        parts += [order[start:end], order[end - 1].repeat(spare)]
        filled += [end - start, spare]
        used += end - start + spare
    return np.concatenate(parts), as_bits(np.resize([True, False], len(filled)).repeat(filled))


def _described(
    below: Words,
    offsets: Ints,
    everyone: Words,
    positives: Words,
    values: Floats,
    keys: Ints,
    mean: float,
    sign: int,
) -> SortedRows:
    tops, bottoms = (values[:, 0], values[:, -1])[::sign]
    highest, lowest, split = tops.item(0), bottoms.item(-1), int(np.count_nonzero(tops > 0))
    bits = min(_COARSE_BITS, (61 - values.size.bit_length()) // 2)
    coarse = math.ldexp(max(highest, -lowest), -bits)
    middles, halves = np.rint((tops + bottoms) / (2 * coarse)), np.ceil((tops - bottoms) / (2 * coarse)) + 1
    words = np.array([np.ceil(tops), np.floor(bottoms), middles, middles**2, halves**2], np.int64)
    is_binary = highest > 0 and bool(((tops == bottoms) & ((tops == highest) | (tops == lowest))).all())
    highest_low = min(tops.item(min(split, len(tops) - 1)), 0.0)
    figures = max(highest, 0.0), highest_low, lowest, mean, coarse
    return SortedRows(
        below, offsets, everyone, positives, values, words, keys, split, *figures, is_binary, sign
    )


@step
def narrow(rows: SortedRows, within: Words, choice: int, cover: Words) -> None:
    """Fill `cover` with the rows of `within` that meet a choice."""
    column, form, low, high = unpacked(choice)
    gap, resume = hole(low, high) if form == NOT else (0, low)
    first = rows.offsets[column] + column
    all_below, resumed, before = rows.below[first + high], rows.below[first + resume], rows.below[first + gap]
    for word in range(len(cover)):
        cover[word] = within[word] & (all_below[word] ^ resumed[word] ^ before[word])


@lean_kernel
def _mark(ordered: Codes, everyone: Words, below: Words) -> None:
    mark_below(ordered, everyone, below)


@lean_kernel
def _fill(rows: SortedRows, choices: Ints, bits: Words) -> None:
    for i in range(len(choices)):
        narrow(rows, rows.everyone, choices[i], bits[i])
