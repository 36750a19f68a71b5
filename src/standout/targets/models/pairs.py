"""The six sums of two numbers."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats
from standout.table.column import Column
from standout.targets.base import Weights
from standout.targets.models.base import Groups, Statistic
from standout.targets.models.numbers import Variable

# A centred sum of squares this far below the plain one is only what rounding left.
_ROUNDING = 1e-12
_PRIOR_ROWS = 10

USUAL_REACH = math.sqrt(3)
"""Evenly spread values end this many standard deviations from their mean."""


class Moments(NamedTuple):
    """Means, and centred sums of products. `xx` is NaN if x is constant; `yy` is 0 below `floor`."""

    size: Floats
    x: Floats
    y: Floats
    xx: Floats
    xy: Floats
    yy: Floats
    floor: Floats

    @classmethod
    def of(cls, sums: Floats, noise: float = 0.0) -> Self:
        size, sum_x, sum_y, squares_x, products, squares_y = sums[:6]
        x, y, rounding = sum_x / size, sum_y / size, size * noise + 1e-200
        xx = squares_x - sum_x * x
        xx[xx <= rounding + _ROUNDING * squares_x] = np.nan
        return cls(
            size, x, y, xx, products - sum_x * y, squares_y - sum_y * y, rounding + _ROUNDING * squares_y
        )

    def centred(self, data: Floats, group: Groups) -> tuple[Floats, Floats]:
        return data[0] - self.x[group], data[1] - self.y[group]

    def line(self) -> tuple[Floats, Floats]:
        """Each group's slope, and its residuals' standard deviation drawn towards the common one."""
        slope = np.nan_to_num(self.xy / self.xx)
        squares = np.maximum(self.yy - slope * self.xy, self.floor)
        common = squares.sum() / self.size.sum()
        return slope, np.sqrt((squares + _PRIOR_ROWS * common) / (self.size + _PRIOR_ROWS))

    def whitened(self, data: Floats, group: Groups) -> tuple[Floats, Floats]:
        """x and the residual of y, each in units of its group's spread."""
        (x, y), (slope, spread) = self.centred(data, group), self.line()
        return x * np.nan_to_num(np.sqrt(self.size / self.xx))[group], (y - slope[group] * x) / spread[group]


class Pair(Statistic):
    def __init__(self, x: Variable, y: Variable, title: str) -> None:
        self.x, self.y, self.title = x, y, title

    def read(self, columns: Sequence[Column]) -> Floats:
        return np.array([self.x.read(columns[0]), self.y.read(columns[1])])

    def terms(self, data: Floats | Sequence[Floats]) -> Sequence[Floats]:
        x, y = data
        return x, y, x * x, x * y, y * y

    def sides(self, data: Floats, weights: Weights, masks: Iterable[NDArray[np.bool_]]) -> Iterator[Floats]:
        terms = np.array([np.ones(data.shape[1]), *self.terms(data)]) * (1 if weights is None else weights)
        return (terms @ np.array([~mask, mask], np.float64).T for mask in masks)

    def figures(self, sums: Floats) -> Sequence[float]:
        """The two means, the two standard deviations, and the correlation."""
        size, x, y, xx, xy, yy, floor = (float(each[0]) for each in Moments.of(sums[:, None]))
        yy = max(yy, floor)
        spreads = self.x.unit * math.sqrt(xx / size), self.y.unit * math.sqrt(yy / size)
        return self.x.in_units(x), self.y.in_units(y), *spreads, xy / math.sqrt(xx) / math.sqrt(yy)
