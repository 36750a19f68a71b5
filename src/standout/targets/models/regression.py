"""Where the slope of a least-squares line differs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from standout.table.column import Column
from standout.targets.models.base import CLIP, Estimate, Floats, Groups, Model, Target, Weights
from standout.targets.models.pairs import Moments, Pair
from standout.targets.models.variables import number

_PRIOR_ROWS = 10


@dataclass(frozen=True, eq=False)
class Regression(Target):
    """The slope of `y` on `x`. Each subgroup has its own intercept and its own noise level."""

    x: object
    y: object

    def model(self, columns: Sequence[Column], weights: Weights, value: object) -> Model:
        x, y = number(columns[0], "x"), number(columns[1], "y")
        return Slope(x, y, f"slope of {y.name} on {x.name}")


class Slope(Pair):
    needs = "at least 3 rows, and more than one value of x"
    pools_variance = False

    def estimate(self, sums: Floats, noise: float = 0.0) -> Estimate:
        moments = Moments.of(sums, noise)
        slope = moments.xy / moments.xx
        slope[moments.size < 3] = np.nan
        squares = np.maximum(moments.yy - slope * moments.xy, moments.floor)
        return Estimate(slope, squares / ((moments.size - 2) * moments.xx), moments.xx)

    def shown(self, value: Floats) -> Floats:
        return value * (self.y.unit / self.x.unit)

    def influence(self, data: Floats, group: Groups, sums: Floats) -> tuple[Floats, Floats]:
        """The exact change on leaving the row out, as in the HC3 standard error."""
        moments = Moments.of(sums)
        x, y = moments.centred(data, group)
        pull = x / moments.xx[group]
        free = np.maximum((1 - 1 / moments.size)[group] - pull * x, 1e-6)
        return pull * (y - (moments.xy / moments.xx)[group] * x) / free, pull * x

    def tamed(self, data: Floats, cell: Groups, sums: Floats) -> Floats:
        return np.array(self._residuals(data, cell, sums)).clip(-CLIP, CLIP)

    def levelled(self, data: Floats, cell: Groups, sums: Floats) -> Sequence[Floats]:
        return self.terms(self._residuals(data, cell, sums))

    def _residuals(self, data: Floats, cell: Groups, sums: Floats) -> tuple[Floats, Floats]:
        """x and the residual of y, each in units of its cell's spread."""
        moments = Moments.of(sums)
        x, y = moments.centred(data, cell)
        slope = np.nan_to_num(moments.xy / moments.xx)
        squares = np.maximum(moments.yy - slope * moments.xy, moments.floor)
        common = squares.sum() / moments.size.sum()
        variance = np.maximum((squares + _PRIOR_ROWS * common) / (moments.size + _PRIOR_ROWS), common / 16)
        scale = np.nan_to_num(np.sqrt(moments.size / moments.xx))
        return x * scale[cell], (y - slope[cell] * x) * (variance**-0.5)[cell]
