"""Qualities that are no power of the size, yet follow from a subgroup's size and sum, for kernels.

Each reads a table with a row for the high side and one for the low. A row turns the search's centred sum
back into an amount, which for a share is the positives, and then holds the formula's own numbers:

    amount = ±sum × row[_UNIT] + size × row[_MEAN]
    a ratio = (a·amount + b·size + c) / (d·amount + e·size + f)
"""

import math
from collections.abc import Sequence

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.execution.kernel import step

POWER, SUM, RATIO, INFORMATION = range(4)
"""The forms of a quality. `POWER` is that of ranking.py, and the last two need a share."""

_UNIT, _MEAN, _A, _B, _C, _D, _E, _F = range(8)
NO_TERMS = np.zeros((2, _F + 1))


def terms_row(unit: float, mean: float, numbers: Sequence[float]) -> list[float]:
    return [unit, mean, *numbers] + [0.0] * (_F + 1 - _A - len(numbers))


def information_numbers(unit: float, positives: float, rows: float, two_sided: bool) -> list[float]:
    """The numbers of `INFORMATION`: first the a and b of `information_weight`, then the population's counts.

    A divergence KL(p, p0) over (p − p0)² is convex in p, so on each side of p0 it peaks at an end.
    """
    share = positives / rows
    near = 1 / (2 * share * (1 - share))
    up, down = (max(near, -math.log(own) / (1 - own) ** 2) for own in (share, 1 - share))
    scale = unit**2 / (rows * math.log(2)) * (1 + 1e-9)
    inside, outside = (max(up, down),) * 2 if two_sided else (up, down)
    return [inside * scale, outside * scale, positives, rows]


@step
def information_weight(terms: Floats, size: float) -> float:
    """The information gain of a subgroup with the sum s is at most the square of s times this."""
    return math.sqrt(terms[0, _A] / size + terms[0, _B] / (terms[0, _D] - size))


@step
def amount_of(form: int, terms: Floats, side: int, size: float, total: float) -> float:
    amount = (1 - 2 * side) * total * terms[side, _UNIT] + size * terms[side, _MEAN]
    if form == SUM:
        # Rounding leaves under one unit a row, which must not break a tie at zero.
        return float(amount) if abs(amount) > size * terms[side, _UNIT] else 0.0
    return float(np.rint(amount))


@step
def even_sum(terms: Floats) -> float:
    """The centred sum, for each row, at which both sides have the same amount."""
    return float((terms[1, _MEAN] - terms[0, _MEAN]) / (2 * terms[0, _UNIT]))


@step
def ratio(terms: Floats, side: int, size: float, amount: float) -> float:
    above = terms[side, _A] * amount + terms[side, _B] * size + terms[side, _C]
    return float(above / (terms[side, _D] * amount + terms[side, _E] * size + terms[side, _F]))


@step
def information(terms: Floats, side: int, size: float, amount: float) -> float:
    """In bits, with the sign of the difference from the population."""
    positives, rows, nats = terms[side, _C], terms[side, _D], 0.0
    for corner in range(4):
        row, own = (size, amount) if corner < 2 else (rows - size, positives - amount)
        column, cell = (positives, own) if corner & 1 else (rows - positives, row - own)
        if cell > 0:
            nats += cell * math.log(cell * rows / (row * column))
    return math.copysign(max(nats, 0.0) / (rows * math.log(2)), amount * rows - size * positives)


@step
def ratio_is_within_reach(
    form: int, terms: Floats, side: int, bins: Ints, field: int, least: int, needed: float
) -> bool:
    """Whether `least` or more rows, a union of bins, can reach a ratio.

    That is a linear inequality, so each bin helps or not.
    """
    per_amount, per_row = (
        terms[side, _A] - needed * terms[side, _D],
        terms[side, _B] - needed * terms[side, _E],
    )
    surplus = terms[side, _C] - needed * terms[side, _F]
    if surplus >= 0:  # No rows at all would do, so each row earns a reward, and `least` rewards are due.
        reward = (1.5 * surplus + 0.5 * abs(per_amount)) / least  # Any is valid. This one prunes well.
        per_row, surplus = per_row + reward, surplus - reward * least * (1 - 1e-9)
    for i in range(0, len(bins), 2):
        size = float(bins[i] & field)
        amount = amount_of(form, terms, side, size, float(bins[i + 1]))
        surplus += max(per_amount * amount + per_row * size, 0.0)
    return not surplus < 0
