"""How much of some values each axis explains, from one pass over the rows."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.execution.kernel import lean_kernel
from standout.search.axis import Axis
from standout.search.counting import Codes
from standout.search.space import Space
from standout.stats.significance import from_chi2
from standout.subgroups.drivers.drawing import DriverRows

_FEWEST_ROWS = 5


def has_scale(axis: Axis) -> bool:
    """Whether the axis's codes lie in an order."""
    return axis.present > 2 and (axis.is_derived or axis.column.kind == "ordered" or not axis.column.coded)


class Screen(NamedTuple):
    """By axis: the sum of squares that it explains beyond chance, and two normal deviates of that.

    One is for a `trend`, and one for any differences between its bins. By bin: the values' mean, and the
    weight that the second test gives to the bin.
    """

    explained: Floats
    trend: Floats
    uneven: Floats
    means: Floats
    contrast: Floats


class Screener:
    """It works on bins: each axis's codes, merged where they have few rows. All axes' bins lie end to end.

    `starts` has each axis's first bin, and `ranks` each bin's place on its axis's scale.
    """

    def __init__(self, space: Space, drawn: DriverRows) -> None:
        self._drawn, self._offsets = drawn, space.offsets
        counts, weights = self._by_code(drawn.copies, drawn.weights).T
        owner = np.arange(len(space.axes)).repeat(space.sizes[:-1])
        code = np.arange(len(owner)) - space.offsets[owner]
        is_present = code < np.array([axis.present for axis in space.axes])[owner]
        on_scale = is_present & np.array(list(map(has_scale, space.axes)))[owner]
        # Every axis's codes hold all the rows, so this is the share of them below the middle of each code.
        middle = (counts.cumsum() - counts / 2) / drawn.size - owner
        pieces = np.clip(np.sqrt(drawn.size) / 2, 2, 100).round()
        keys = np.where(on_scale, (middle * pieces).astype(np.int64), np.where(is_present, code, 1 << 23))
        keys[~on_scale & (counts < _FEWEST_ROWS)] = 1 << 24
        keys += owner << 25
        distinct = np.unique(keys[counts > 0])
        self._bin = distinct.searchsorted(keys).clip(max=len(distinct) - 1)
        self._owner = distinct >> 25
        self.starts = self._owner.searchsorted(np.arange(len(space.axes) + 1))
        self.freedom = np.diff(self.starts) - 1
        self._weights = np.maximum(self._by_bin(weights), 1e-300)
        self._noise = self._by_bin(self._by_code(drawn.noise, drawn.noise)[:, 0])
        scale_weights = self._by_bin(weights * on_scale)
        ranks = self._by_bin(weights * on_scale * middle) / self._weights
        centres = self._by_axis(ranks * scale_weights) / np.maximum(self._by_axis(scale_weights), 1e-300)
        ranks = np.where(scale_weights > 0, ranks - centres[self._owner], 0)
        self.ranks = np.where(np.abs(ranks) > 1e-9, ranks, 0)

    def bins(self, axis: int) -> Ints:
        """Each row's bin."""
        return self._bin[self._offsets[axis] :].take(self._drawn.codes[:, axis])

    def simple_contrasts(self, axis: int, screen: Screen) -> list[tuple[Floats, int]]:
        """By bin, a trend and a bend, or else the best level; each with the number it was chosen from."""
        own, freedom = slice(self.starts[axis], self.starts[axis + 1]), int(self.freedom[axis])
        if freedom > 1 and self.ranks[own].any():
            return [(self.ranks, 1), (self.ranks**2, 1)]
        best = own.start + (screen.contrast * screen.means * self._weights)[own].argmax()
        return [(1.0 * (np.arange(len(self.ranks)) == best), freedom + (freedom > 1))]

    def screen(self, values: Floats) -> Screen:
        drawn, ranks, by_axis = self._drawn, self.ranks, self._by_axis
        squares = drawn.noise * values * values
        sums, own = map(self._by_bin, self._by_code(drawn.weights * values, squares).T)
        # A bin's own variance is too low if it missed its rare values, and the common one if it is noisy.
        variances = np.maximum(np.maximum(own, self._noise * squares.sum() / drawn.noise.sum()), 1e-300)
        by_chance = squares.sum() / drawn.weights.sum()
        along = by_axis(ranks * sums) ** 2
        explained = np.maximum(
            by_axis(sums * sums / self._weights) - self.freedom * by_chance,
            along / np.maximum(by_axis(ranks * ranks * self._weights), 1e-300) - by_chance,
        )
        trend = from_chi2(along / np.maximum(by_axis(ranks * ranks * variances), 1e-300), 1)
        uneven = from_chi2(by_axis(sums * sums / variances), np.maximum(self.freedom, 1))
        return Screen(explained, trend, uneven, sums / self._weights, sums / variances)

    def _by_code(self, one: Floats, other: Floats) -> Floats:
        return sums_by_code(self._drawn.codes, self._offsets, one, other)

    def _by_bin(self, by_code: Floats) -> Floats:
        return np.bincount(self._bin, by_code, self.starts[-1]).astype(np.float64, copy=False)

    def _by_axis(self, by_bin: Floats) -> Floats:
        return np.add.reduceat(by_bin, self.starts[:-1])


def sums_by_code(codes: NDArray[Any], offsets: Ints, one: Floats, other: Floats) -> Floats:
    """[code, 2]: two sums for each code of each axis. `offsets` has each axis's first code, and their end."""
    sums = np.zeros((offsets[-1], 2))
    _add_by_code(codes, offsets[:-1], one, other, sums.reshape(-1))
    return sums


@lean_kernel
def _add_by_code(codes: Codes, offsets: Ints, one: Floats, other: Floats, sums: Floats) -> None:
    for row in range(len(codes)):
        first, second = one[row], other[row]
        for axis in range(len(offsets)):
            at = np.uint64(2 * (offsets[axis] + int(codes[row, axis])))
            sums[at] += first
            sums[at + np.uint64(1)] += second
