"""Sift descriptions by Student's t, which needs a sum of squares too and has no bound on a group's parts."""

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.execution.kernel import lean_kernel
from standout.search.choices import NOT, hole, unpack, unpacked
from standout.search.statistics import Statistics


def may_reach_t(
    statistics: Statistics,
    histograms: Ints,
    offsets: Ints,
    choices: Ints,
    needed: float,
    min_size: int,
    sides: int,
) -> NDArray[np.bool_]:
    """For each of the histograms [parent, bin, statistic], whether any choice may have a t of `needed`.

    The first term is the target, and the last its squared z-score. With one of `sides`, t must be positive.
    """
    hopeful = np.ones(len(histograms), np.bool_)
    if needed > 0 and len(choices):
        last = len(statistics.factors)
        scales = 1 / statistics.deviation, 1 / statistics.factors.item(-1), statistics.origins.item(-1)
        limits = last, (1 << statistics.rows.count_bits) - 1, min_size, sides
        columns, _, _, highs = unpack(choices)
        starts = np.flatnonzero(np.diff(columns, prepend=-1))
        parts = np.column_stack(
            [
                starts,
                np.append(starts[1:], len(choices)),
                offsets[columns[starts]],
                np.maximum.reduceat(highs, starts),
            ]
        )
        running = np.zeros((histograms.shape[1] + 1, 3))
        _sift(histograms, choices, parts, scales, limits, needed**2 * (1 - 1e-3), running, hopeful)
    return hopeful


@lean_kernel
def _sift(
    histograms: Ints,
    choices: Ints,
    parts: Ints,
    scales: tuple[float, float, float],
    limits: tuple[int, int, int, int],
    square: float,
    running: Floats,
    hopeful: NDArray[np.bool_],
) -> None:
    """With n rows, a sum s and a sum of squares q, t² is s²(n − 1) / (n·q − s²). It must reach `square`.

    `parts` has, for each column, where its choices start and stop, its first bin and its number of codes.
    """
    last, field, min_size, sides = limits
    for parent in range(len(histograms)):
        bins, reaches = histograms[parent], False
        for part in range(len(parts)):
            first_choice, last_choice, first, codes = parts[part]
            # By Cauchy-Schwarz, t² is at most Σ s²/w over the bins, where w is a bin's own sum of squares.
            above = below = 0.0
            for code in range(codes):
                size = float(bins[first + code, 0] & field)
                total = bins[first + code, 1] * scales[0]
                squares = bins[first + code, last] * scales[1] + size * scales[2]
                running[code + 1, 0] = running[code, 0] + size
                running[code + 1, 1] = running[code, 1] + total
                running[code + 1, 2] = running[code, 2] + squares
                most = size * total * total / max(size * squares * (1 - 1e-9) - total * total, 1e-30)
                above += most if total > 0 else 0.0
                below += most if total < 0 else 0.0
            if max(above, below if sides == 2 else 0.0) < square:
                continue
            for i in range(first_choice, last_choice):
                _, form, low, high = unpacked(choices[i])
                gap, resume = hole(low, high) if form == NOT else (0, low)
                end, start, before = np.uint64(high), np.uint64(resume), np.uint64(gap)
                size = running[end, 0] - running[start, 0] + running[before, 0]
                total = running[end, 1] - running[start, 1] + running[before, 1]
                squares = running[end, 2] - running[start, 2] + running[before, 2]
                spread = size * squares - total * total
                reaches |= (
                    (total * total * (size - 1) >= square * spread)
                    & (spread > 0.5e-9 * size * (squares + size))
                    & (size >= min_size)
                    & ((total > 0) | (sides == 2))
                )
            if reaches:
                break
        hopeful[parent] = reaches
