"""Where the slope of a least-squares line differs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from standout.execution.arrays import Floats
from standout.table.column import Column
from standout.targets.models.base import CLIP, Estimate, Groups, Model, Target, Weights
from standout.targets.models.pairs import Moments, Pair
from standout.targets.models.variables import number


@dataclass(frozen=True, eq=False)
class Regression(Target):
    """The slope of `y` on `x`. Each subgroup has its own intercept and its own noise level."""

    x: object
    y: object

    def model(self, columns: Sequence[Column], weights: Weights, value: object) -> Model:
        x, y = number(columns[0], "x"), number(columns[1], "y")
        model = Slope(x, y, f"slope of {y.name} on {x.name}")
        model.is_tested_tamed = not (x.is_flag or y.is_flag)
        return model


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

    def deviate(self, inside: Floats, outside: Floats, whole: Floats, noise: float) -> Floats:
        """As a likelihood ratio. Student's t grows faster, and would chase a group's luckiest part."""
        t, size = super().deviate(inside, outside, whole, noise), np.minimum(inside[0], outside[0])
        return np.asarray(np.copysign(np.sqrt(size * np.log1p(t * t / size)), t))

    def influence(self, data: Floats, group: Groups, sums: Floats) -> tuple[Floats, Floats]:
        """The exact change on leaving the row out, as in the HC3 standard error."""
        moments = Moments.of(sums)
        x, y = moments.centred(data, group)
        pull = x / moments.xx[group]
        free = np.maximum((1 - 1 / moments.size)[group] - pull * x, 1e-6)
        return pull * (y - (moments.xy / moments.xx)[group] * x) / free, pull * x

    def background(self, data: Floats, stratum: Groups, sums: Floats) -> Sequence[Floats]:
        return [Moments.of(sums).whitened(data, stratum)[1].clip(-CLIP, CLIP)]

    def recentred(self, data: Floats, stratum: Groups, sums: Floats) -> Floats:
        return np.array(Moments.of(sums).centred(data, stratum))

    def tamed(self, data: Floats, cell: Groups, sums: Floats) -> Floats:
        return np.array(Moments.of(sums).whitened(data, cell)).clip(-CLIP, CLIP)

    def levelled(self, data: Floats, cell: Groups, sums: Floats) -> Sequence[Floats]:
        return self.terms(Moments.of(sums).whitened(data, cell))
