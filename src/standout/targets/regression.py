"""Where the slope of a least-squares line differs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from standout.execution.arrays import Floats
from standout.patterns.subgroup import Sides, TargetInfo
from standout.stats.calibration import WINSORISED_DEVIATIONS
from standout.table.column import Column
from standout.targets.base import Weights
from standout.targets.models.base import Estimate, Groups, Model
from standout.targets.models.numbers import number
from standout.targets.models.pairs import USUAL_REACH, Moments, Pair
from standout.targets.models.target import ModelTarget
from standout.targets.wording import (
    Curves,
    Points,
    Wording,
    Writer,
)


def _lines(target: TargetInfo, fit: Sides, write: Writer) -> Curves:
    def line(side: Sequence[float]) -> Points:
        # Results of format 1 lack the two ends.
        x, y, spread_x, spread_y, r, *ends = side
        ends = ends or [x - USUAL_REACH * spread_x, x + USUAL_REACH * spread_x]
        return [(end, y + (end - x) / spread_x * r * spread_y) for end in ends]

    remark = "Each line spans the usual x of its rows."
    return Curves("The line, inside and outside", remark, target.columns, line(fit.inside), line(fit.outside))


@dataclass(frozen=True, eq=False)
class Regression(ModelTarget):
    """The slope of `y` on `x`. Each subgroup has its own intercept and its own noise level.

    >>> import standout
    >>> days = {"shop": ["a"] * 4 + ["b"] * 4, "price": [1, 2, 3, 4] * 2, "sold": [9, 5, 7, 3, 5, 7, 4, 6]}
    >>> shop = standout.score_subgroup(days, standout.Regression("price", "sold"), where="shop = a")
    >>> round(shop.mean, 2)
    -1.6
    """

    x: object
    y: object

    wording = Wording(
        "slope",
        "How much y rises in those rows when x rises by 1.",
        "The slope of a line",
        ("Predictor (x)", "Response (y)"),
        draw=_lines,
    )

    def model(self, columns: Sequence[Column], weights: Weights, value: object) -> Model:
        x, y = number(columns[0], "x"), number(columns[1], "y")
        model = Slope(x, y, f"slope of {y.name} on {x.name}")
        model.x_range = (0.0, 1.0) if x.is_flag else (columns[0].values.min(), columns[0].values.max())
        model.is_tested_winsorised = not (x.is_flag or y.is_flag)
        return model


class Slope(Pair):
    needs = "at least 3 rows, and more than one value of x"
    pools_variance = False
    x_range = (-np.inf, np.inf)

    def figures(self, sums: Floats) -> Sequence[float]:
        """As for any pair, and then where to start and stop drawing the line: never beyond the data."""
        x, _, spread_x, *_ = figures = super().figures(sums)
        ends = np.clip([x - USUAL_REACH * spread_x, x + USUAL_REACH * spread_x], *self.x_range)
        return *figures, *ends.tolist()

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

    def baselines(self, data: Floats, stratum: Groups, sums: Floats) -> Sequence[Floats]:
        return [
            Moments.of(sums).whitened(data, stratum)[1].clip(-WINSORISED_DEVIATIONS, WINSORISED_DEVIATIONS)
        ]

    def recentred(self, data: Floats, stratum: Groups, sums: Floats) -> Floats:
        return np.array(Moments.of(sums).centred(data, stratum))

    def winsorised(self, data: Floats, region: Groups, sums: Floats) -> Floats:
        return np.array(Moments.of(sums).whitened(data, region)).clip(
            -WINSORISED_DEVIATIONS, WINSORISED_DEVIATIONS
        )

    def levelled_terms(self, data: Floats, region: Groups, sums: Floats) -> Sequence[Floats]:
        return self.terms(Moments.of(sums).whitened(data, region))
