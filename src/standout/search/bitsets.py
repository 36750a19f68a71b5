"""Conditions as bitsets over the rows, sorted by falling target.

After that sort, the rows of one 64-bit word have nearly the same value, so popcounts alone bound a
subgroup's sum. A binary target's negatives start on a new word, which makes that bound exact.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints, Words
from standout.execution.kernel import lean_kernel
from standout.search.choices import NOT, hole, unpacked
from standout.search.problem import Problem

_TIER_ENDS = np.array([0, 0.004, 0.015, 0.05, 0.12, 0.25, 0.45, 0.7, 0.92, 1])
_KEY_SEED = np.random.SeedSequence(0)
_CELLS_FOR_THREADS = 1_000_000


class Bitsets(NamedTuple):
    choices: Ints
    bits: Words  # [choice, word]
    everyone: Words
    stats: Ints  # [position, (tally, sum)]
    extremes: Ints  # [(highest, lowest), word]
    tier_starts: Ints  # In words.
    lows: Floats
    highs: Floats
    keys: Ints  # [word, half]: the multipliers of a set's fingerprint.
    binary: bool
    weighted: bool

    def fingerprint(self) -> int:
        """That of all the rows. Like a tally, it adds up over disjoint sets."""
        halves = np.column_stack([self.everyone & np.uint64(0xFFFFFFFF), self.everyone >> np.uint64(32)])
        return int((halves.astype(np.int64) * self.keys).sum())


def make_bitsets(problem: Problem) -> Bitsets:
    space, run = problem.space, problem.rows.run
    codes, stats = map(problem.rows.gather, (problem.encoded.codes, problem.objective.statistics.array))
    if np.count_nonzero(sizes := problem.rows.sizes(stats)) < len(stats):
        codes, stats = codes[sizes > 0], stats[sizes > 0]
    weighted = problem.rows.size > problem.rows.height
    values = stats[:, 1] // problem.rows.sizes(stats) if weighted else stats[:, 1].copy()
    is_high, is_low = values == values.max(), values == values.min()
    binary = bool((is_high | is_low).all())
    # Workers must agree on the order of ties, whatever their processors.
    stable = bool(problem.portion or run.workers)
    groups = (
        [is_high.nonzero()[0], (~is_high).nonzero()[0]] if binary else [values.argsort(stable=stable)[::-1]]
    )
    # A padding position repeats the row before it, so that each word's extremes are real ones.
    order = np.concatenate([part for rows in groups for part in (rows, rows[-1:].repeat(-len(rows) % 64))])
    filled = np.concatenate([np.arange(len(rows), 0, -64).clip(max=64) for rows in groups])
    words = len(filled)
    extremes = np.array([values[order[::64]], values[order[63::64]]])
    if binary:
        tier_starts = np.array(sorted({0, -(-len(groups[0]) // 64), words}))
    else:
        tier_starts = np.unique(np.ceil(_TIER_ENDS * words).astype(np.int64))

    choices, _ = space.joined([axis.choices() for axis in space.axes])
    bits = np.empty((len(choices), words), np.uint64)
    blocks = 1 if codes.size + bits.size < _CELLS_FOR_THREADS else run.threads

    def fill(block: int) -> None:
        span = np.array([words * block // blocks, words * (block + 1) // blocks])
        _fill(
            codes,
            order,
            filled,
            space.offsets,
            choices,
            span,
            np.empty(space.offsets[-1] + 1, np.uint64),
            bits,
        )

    run.map(fill, range(blocks), small=blocks == 1, brief=codes.size + bits.size < 30 * _CELLS_FOR_THREADS)
    # Counting bits gives a binary target's exact sums, so its rows are never read one by one.
    is_walked = (
        weighted
        or len(tier_starts) != 3
        or not binary
        or bool(problem.ranking and problem.ranking.min_positives)
    )
    return Bitsets(
        choices,
        bits,
        np.uint64(2**64 - 1) >> (64 - filled).astype(np.uint64),
        stats.take(order if is_walked else order[:1], axis=0),
        extremes,
        tier_starts,
        extremes[1, tier_starts[1:] - 1].astype(np.float64),
        extremes[0, tier_starts[:-1]].astype(np.float64),
        np.random.PCG64(_KEY_SEED).random_raw((words, 2)).view(np.int64),
        binary,
        weighted,
    )


@lean_kernel
def _fill(
    codes: NDArray[np.unsignedinteger],
    order: Ints,
    filled: Ints,
    offsets: Ints,
    choices: Ints,
    span: Ints,
    below: Words,
    bits: Words,
) -> None:
    for word in range(span[0], span[1]):
        for cell in range(len(below)):
            below[cell] = 0
        for position in range(filled[word]):
            cells, bit = codes[order[64 * word + position]], np.uint64(1) << np.uint64(position)
            for column in range(len(offsets) - 1):
                below[np.uint64(offsets[column] + int(cells[column]) + 1)] |= bit
        # After a running XOR, two entries differ by the rows whose codes lie between them.
        for cell in range(1, len(below)):
            below[cell] ^= below[cell - 1]
        for i in range(len(choices)):
            column, form, low, high = unpacked(choices[i])
            first = offsets[column]
            gap, resume = hole(low, high) if form == NOT else (0, low)
            bits[i, word] = below[first + high] ^ below[first + resume] ^ below[first + gap] ^ below[first]
