"""Conditions as bitsets over the rows, sorted by falling target.

After that sort, the rows of one 64-bit word have nearly the same value, so popcounts alone bound a
subgroup's sum. If the target has two values, each starts a new block of words, and that bound is exact:

    | highs, padded to whole blocks | lows, padded to whole blocks |
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints, Words
from standout.execution.kernel import lean_kernel, step
from standout.execution.vectors import BLOCK_WORDS, aligned_words, mask_below
from standout.search.choices import NOT, hole, unpacked
from standout.search.counting import Codes
from standout.search.problem import Problem
from standout.search.statistics import scrambled

Order = NDArray[np.uint32]
_Room = tuple[Order, Order, Codes, Words]

_TIER_ENDS = np.array([0, 0.004, 0.015, 0.05, 0.12, 0.25, 0.45, 0.7, 0.92, 1])
_CELLS_FOR_THREADS = 5_000_000
_WORDS_AT_A_TIME = 32
_FEW_CODES = 32
_BLOCK_ROWS = 64 * BLOCK_WORDS


class Bitsets(NamedTuple):
    choices: Ints
    bits: Words  # [choice, word]
    everyone: Words
    stats: Ints  # [position, (tally, sum)]
    extremes: Ints  # [(highest, lowest), word]
    tier_starts: Ints  # In words.
    lows: Floats
    highs: Floats
    keys: Ints  # [half, word]: the multipliers of a set's fingerprint.
    high_rows: int  # If counting bits gives exact sums, the rows with the higher value. Otherwise 0.
    weighted: bool

    def fingerprint(self) -> int:
        """That of all the rows. Like a tally, it adds up over disjoint sets."""
        halves = np.array([self.everyone & np.uint64(0xFFFFFFFF), self.everyone >> np.uint64(32)])
        return int((halves.astype(np.int64) * self.keys).sum())

    def lows_first(self) -> "Bitsets":
        """For a target of two values, the same words in reverse, so that the lows take the highs' part."""
        bits, words = aligned_words(*self.bits.shape), len(self.everyone)
        bits[:] = self.bits[:, ::-1]
        return self._replace(
            bits=bits,
            everyone=self.everyone[::-1].copy(),
            stats=self.stats if len(self.stats) == 1 else np.concatenate(np.split(self.stats, words)[::-1]),
            extremes=self.extremes[:, ::-1].copy(),
            tier_starts=words - self.tier_starts[::-1],
            keys=self.keys[:, ::-1].copy(),
            high_rows=int(np.bitwise_count(self.everyone).sum()) - self.high_rows,
        )


def make_bitsets(problem: Problem) -> Bitsets:
    space, rows, run = problem.space, problem.rows, problem.rows.run
    codes, stats = problem.encoded.by_axis(), rows.gather(problem.objective.statistics.array)
    weighted = rows.size > rows.height
    tallies = rows.sizes(stats) if weighted else stats[:, 0]
    if np.count_nonzero(tallies) < len(stats):
        codes, stats = codes.compress(tallies != 0, axis=1), stats[tallies != 0]
    values = stats[:, 1] // rows.sizes(stats) if weighted else stats[:, 1]
    order: Order = np.empty(len(values) + 2 * _BLOCK_ROWS, np.uint32)
    if high_rows := _highs_first(values, order):
        split = _blocks(high_rows)
        tier_starts = np.array([0, split, split + _blocks(len(values) - high_rows)])
        order = order[: 64 * tier_starts[2]]
        ends = (high_rows, 64 * split, 64 * split + len(values) - high_rows)
    else:
        # Workers must agree on the order of ties, whatever their processors.
        falling = values.argsort(stable=bool(problem.portion or run.workers))[::-1]
        order = np.append(falling, falling[-1:].repeat(-len(values) % 64)).astype(np.uint32)
        tier_starts = np.unique(np.ceil(_TIER_ENDS * (len(order) // 64)).astype(np.int64))
        ends = (0, 0, len(values))
    words = len(order) // 64
    everyone, (extremes, keys) = np.empty(words, np.uint64), np.empty((2, 2, words), np.int64)
    lows, highs = np.empty((2, len(tier_starts) - 1))

    choices, starts = space.joined([axis.choices() for axis in space.axes])
    # Where counting bits gives exact sums, the rows are never read one by one.
    is_walked = weighted or not high_rows or bool(problem.ranking and problem.ranking.min_positives)
    sets = Bitsets(
        choices,
        aligned_words(len(choices), words),
        everyone,
        stats.take(order if is_walked else order[:1], axis=0),
        extremes,
        tier_starts,
        lows,
        highs,
        keys,
        0 if weighted else high_rows,
        weighted,
    )
    _describe_words(sets, values, order, ends)
    cells = codes.size + sets.bits.size
    parts = 1 if cells < _CELLS_FOR_THREADS else run.threads

    def fill(part: int) -> None:
        below = np.empty((max(space.sizes.tolist()) + 1, min(words, _WORDS_AT_A_TIME)), np.uint64)
        together, moved = np.empty(len(values), np.uint32), np.empty(64 * below.shape[1], np.uint32)
        room = together, moved, np.empty(len(moved), codes.dtype), below
        _fill(sets, codes, order, space.sizes, starts, part, parts, room)

    run.map(fill, range(parts), small=parts == 1, brief=cells < 10 * _CELLS_FOR_THREADS)
    return sets


def _blocks(rows: int) -> int:
    """The words of the whole blocks that hold so many rows."""
    return -(-rows // _BLOCK_ROWS) * BLOCK_WORDS


@lean_kernel
def _highs_first(values: Ints, order: Order) -> int:
    """If there are just two values, list the rows of each, and return how many have the higher. Otherwise 0.

    Each list is padded to whole blocks with its last row.
    """
    one = other = values[0]
    for row in range(len(values)):
        if values[row] != one:
            other = values[row]
            break
    high, low, highs, lows = max(one, other), min(one, other), 0, 0
    for row in range(len(values)):
        highs += values[row] == high
        lows += values[row] == low
    if high == low or highs + lows < len(values):
        return 0
    next_high, next_low = 0, highs + -highs % _BLOCK_ROWS
    for row in range(len(values)):
        is_high = values[row] == high
        order[np.uint64(next_high if is_high else next_low)] = row
        next_high += is_high
        next_low += not is_high
    for end in (next_high, next_low):
        for position in range(end, end + -end % _BLOCK_ROWS):
            order[position] = order[end - 1]
    return highs


@lean_kernel
def _describe_words(sets: Bitsets, values: Ints, order: Order, ends: tuple[int, int, int]) -> None:
    """Positions hold rows up to ends[0], and again from ends[1] up to ends[2]."""
    for word in range(len(sets.everyone)):
        first = 64 * word
        filled = min((ends[0] if first < ends[1] else ends[2]) - first, 64)
        sets.everyone[word] = ~np.uint64(0) >> np.uint64(64 - filled) if filled > 0 else np.uint64(0)
        for side in range(2):
            sets.extremes[side, word] = values[order[first + 63 * side]]
            sets.keys[side, word] = scrambled(2 * word + side)
    for tier in range(len(sets.lows)):
        sets.highs[tier] = sets.extremes[0, sets.tier_starts[tier]]
        sets.lows[tier] = sets.extremes[1, sets.tier_starts[tier + 1] - 1]


@step
def mark_below(ordered: Codes, everyone: Words, below: Words) -> None:
    """below[code, word] gets the rows with a lower code."""
    last = len(below) - 1
    if last <= _FEW_CODES:
        for code in range(last + 1):
            for word in range(len(everyone)):
                below[code, word] = mask_below(ordered, 64 * word, code) & everyone[word]
        return
    for code in range(last + 1):
        for word in range(len(everyone)):
            below[code, word] = 0
    for position in range(64 * len(everyone)):
        below[int(ordered[position]) + 1, position >> 6] |= np.uint64(1) << np.uint64(position & 63)
    for code in range(last):
        for word in range(len(everyone)):
            below[code + 1, word] = (below[code + 1, word] | below[code, word]) & everyone[word]


@step
def _side_by_side(codes: Codes, first: int, together: Order) -> None:
    """Put each row's codes on as many axes as fit, from `first` on, into one number."""
    last, width = len(codes) - 1, 8 * codes.itemsize
    a, b = codes[first], codes[min(first + 1, last)]
    c, d = codes[min(first + 2, last)], codes[min(first + 3, last)]
    for row in range(len(together)):
        together[row] = ((int(d[row]) << width | c[row]) << width | b[row]) << width | a[row]


@step
def _choose(choices: Ints, below: Words, bits: Words, first: int, last: int) -> None:
    """Write some words of each choice's bitset."""
    for i in range(len(choices)):
        _, form, low, high = unpacked(choices[i])
        gap, resume = hole(low, high) if form == NOT else (0, low)
        own = bits[i, first:last]
        for word in range(len(own)):
            own[word] = below[high, word] ^ below[resume, word] ^ below[gap, word]


@lean_kernel
def _fill(
    sets: Bitsets, codes: Codes, order: Order, sizes: Ints, starts: Ints, part: int, parts: int, room: _Room
) -> None:
    """Make every `parts`-th share of the bitsets. An axis's choices begin at starts[axis].

    Putting rows in order is the slow step, so it moves the codes of several axes at once.
    """
    together, moved, ordered, below = room
    count = together.itemsize // codes.itemsize
    for group in range(part * count, len(codes), parts * count):
        _side_by_side(codes, group, together)
        for first in range(0, len(sets.everyone), below.shape[1]):
            last = first + below.shape[1]
            positions = order[64 * first : 64 * last]
            for position in range(len(positions)):
                moved[position] = together[positions[position]]
            for axis in range(group, min(group + count, len(codes))):
                shift, own = 8 * codes.itemsize * (axis - group) & 31, slice(starts[axis], starts[axis + 1])
                for position in range(len(positions)):
                    ordered[position] = moved[position] >> shift
                mark_below(ordered, sets.everyone[first:last], below[: sizes[axis] + 1])
                _choose(sets.choices[own], below, sets.bits[own], first, last)
