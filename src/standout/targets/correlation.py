"""Where two numbers move together differently."""

import math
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

_NEARLY_ONE = 1 - 1e-10


def _ellipses(target: TargetInfo, fit: Sides, write: Writer) -> Curves:
    def ellipse(side: Sequence[float]) -> Points:
        x, y, spread_x, spread_y, r = side
        lag, angles = math.acos(max(min(r, 1), -1)), (step * math.pi / 30 for step in range(61))
        return [
            (x + USUAL_REACH * spread_x * math.cos(at), y + USUAL_REACH * spread_y * math.cos(at + lag))
            for at in angles
        ]

    remark = "Each ellipse holds most of its rows. A thinner one is more correlated."
    return Curves("Where the rows lie", remark, target.columns, ellipse(fit.inside), ellipse(fit.outside))


@dataclass(frozen=True, eq=False)
class Correlation(ModelTarget):
    """Pearson's correlation of `x` and `y`.

    >>> import standout
    >>> days = {"shop": ["a"] * 4 + ["b"] * 4, "price": [1, 2, 3, 4] * 2, "sold": [9, 7, 8, 6, 5, 7, 4, 6]}
    >>> shop = standout.score_subgroup(days, standout.Correlation("price", "sold"), where="shop = a")
    >>> round(shop.mean, 2)
    -0.8
    """

    x: object
    y: object

    wording = Wording(
        "r",
        "Pearson's correlation in those rows, from -1 to 1.",
        "A correlation",
        ("First number", "Second number"),
        decimals=3,
        draw=_ellipses,
    )

    def model(self, columns: Sequence[Column], weights: Weights, value: object) -> Model:
        x, y = number(columns[0], "x"), number(columns[1], "y")
        model = Pearson(x, y, f"correlation of {x.name} and {y.name}")
        model.is_tested_winsorised = not (x.is_flag or y.is_flag)
        return model


class Pearson(Pair):
    """Values are on Fisher's scale, where their variance does not depend on them."""

    needs = "at least 4 rows, and more than one value of x and of y"
    pools_variance = False

    def estimate(self, sums: Floats, noise: float = 0.0) -> Estimate:
        r, weight = _r(Moments.of(sums, noise)), sums[0] - 3
        return Estimate(0.5 * np.log((1 + r) / (1 - r)), 1 / weight, weight)

    def shown(self, value: Floats) -> Floats:
        return np.tanh(value)

    def influence(self, data: Floats, group: Groups, sums: Floats) -> tuple[Floats, Floats]:
        x, rest, r = _whitened(data, group, sums)
        size = sums[0, group]
        # In the two principal directions, the influence is a difference of two squares.
        y = r * x + np.sqrt(1 - r * r) * rest
        major, minor = (x + y) ** 2 / (2 + 2 * r), (x - y) ** 2 / (2 - 2 * r)
        left = np.maximum(size - 1 - major, 1e-3) / np.maximum(size - 1 - minor, 1e-3)
        return -0.5 * np.log(left), (0.5 + (major + minor) / 4) / size

    def baselines(self, data: Floats, stratum: Groups, sums: Floats) -> Sequence[Floats]:
        levels = np.clip(
            Moments.of(sums).whitened(data, stratum), -WINSORISED_DEVIATIONS, WINSORISED_DEVIATIONS
        )
        return [*levels, *np.abs(levels)]

    def recentred(self, data: Floats, stratum: Groups, sums: Floats) -> Floats:
        x, rest, r = _whitened(data, stratum, sums)
        return np.array([x, r * x + np.sqrt(1 - r * r) * rest])

    def winsorised(self, data: Floats, region: Groups, sums: Floats) -> Floats:
        x, rest, r = _whitened(data, region, sums)
        return np.array([x, r * x + np.sqrt(1 - r * r) * rest]) * (
            WINSORISED_DEVIATIONS / np.maximum(np.hypot(x, rest), WINSORISED_DEVIATIONS)
        )

    def levelled_terms(self, data: Floats, region: Groups, sums: Floats) -> Sequence[Floats]:
        x, rest, _ = _whitened(data, region, sums)
        common = np.nan_to_num(_r(Moments.of(sums))) @ sums[0] / sums[0].sum()
        return self.terms((x, common * x + np.sqrt(1 - common**2) * rest))


def _r(moments: Moments) -> Floats:
    r = moments.xy / np.sqrt(moments.xx * moments.yy)
    r[(moments.yy <= moments.floor) | (moments.size < 4)] = np.nan
    return np.asarray(r.clip(-_NEARLY_ONE, _NEARLY_ONE))


def _whitened(data: Floats, group: Groups, sums: Floats) -> tuple[Floats, Floats, Floats]:
    """x, and what it leaves of y, each with variance 1 in its group; and the group's correlation."""
    moments = Moments.of(sums)
    (x, y), r = moments.centred(data, group), _r(moments)
    scales = np.where(np.isnan(r), 0, np.sqrt(moments.size / [moments.xx, moments.yy * (1 - r * r)]))
    slope = np.nan_to_num(moments.xy / moments.xx)
    return x * scales[0, group], (y - slope[group] * x) * scales[1, group], np.nan_to_num(r)[group]
