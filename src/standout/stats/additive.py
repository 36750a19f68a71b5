"""Take an additive model out of some values, one column at a time (backfitting)."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats
from standout.execution.kernel import lean_kernel


class Piecewise(NamedTuple):
    """One column's part of the model: a level in each of its bins and, if it is a number, a slope there.

    `offsets` has each row's number less its bin's mean. `scales` is [bin, 2]: one over the bin's weight, and
    one over its offsets' sum of squares. Either is 0 where there is nothing to fit.
    """

    bins: NDArray[np.int32]
    offsets: Floats
    weights: Floats
    scales: Floats

    @classmethod
    def of(cls, bins: NDArray[Any], weights: Floats, numbers: Floats | None = None) -> Self:
        sizes, offsets = np.bincount(bins, weights), np.zeros(len(bins))
        sums = np.column_stack([sizes, 0 * sizes])
        if numbers is not None:
            numbers = scaled(numbers)
            offsets = numbers - (np.bincount(bins, weights * numbers) / np.maximum(sizes, 1e-300))[bins]
            squares = np.bincount(bins, weights * offsets * offsets)
            sums[:, 1] = np.where(squares > 1e-22 * sizes, squares, 0)
        scales = np.divide(1, sums, out=np.zeros_like(sums), where=sums > 0)
        return cls(bins.astype(np.int32), offsets, weights, scales)

    @property
    def freedom(self) -> int:
        return int(np.count_nonzero(self.scales)) - 1

    def take_out(self, values: Floats, fit: Floats | None = None) -> float:
        """Subtract the best fit from `values`, add it to `fit`, and return the sum of squares that went."""
        step = np.zeros_like(self.scales)
        gone = _take_out(self.bins, self.offsets, self.weights, self.scales, values, step)
        if fit is not None:
            fit += step
        return gone

    def predict(self, fit: Floats) -> Floats:
        return np.asarray(fit[:, 0].take(self.bins) + fit[:, 1].take(self.bins) * self.offsets)


def scaled(numbers: Floats) -> Floats:
    """The numbers from 0 to 1. Infinite ones lie at the ends, and missing ones at 0."""
    finite = numbers[np.isfinite(numbers)]
    low, high = (finite.min() / 2, finite.max() / 2) if len(finite) else (0.0, 0.0)
    return np.asarray(np.fmin(np.fmax(numbers / 2, low), high) - low) / (high - low or 1.0)


def backfit(terms: Sequence[Piecewise], values: Floats, tolerance: float, sweeps: int) -> Floats:
    """Take the terms out in turn, until a sweep removes under this share of what is left.

    The first term is the new one: the values are free of the others already. Its fit is returned.
    """
    first, *others = terms
    fit = np.zeros_like(first.scales)
    gone = first.take_out(values, fit)
    enough = tolerance * max(sum_of_squares(values, first.weights), 0.01 * gone)
    for _ in range(sweeps if others else 0):
        if sum(term.take_out(values) for term in others) + first.take_out(values, fit) <= enough:
            break
    return fit


def sum_of_squares(values: Floats, weights: Floats) -> float:
    return float(np.einsum("i,i,i->", values, values, weights))


@lean_kernel
def _take_out(
    bins: NDArray[np.int32], offsets: Floats, weights: Floats, scales: Floats, values: Floats, fit: Floats
) -> float:
    for row in range(len(bins)):
        at, amount = np.uint32(bins[row]), weights[row] * values[row]
        fit[at, 0] += amount
        fit[at, 1] += amount * offsets[row]
    gone = 0.0
    for each in range(len(fit)):
        for part in range(2):
            gone += fit[each, part] ** 2 * scales[each, part]
            fit[each, part] *= scales[each, part]
    for row in range(len(bins)):
        at = np.uint32(bins[row])
        values[row] -= fit[at, 0] + fit[at, 1] * offsets[row]
    return gone
