"""Where two numbers move together differently."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from standout.execution.arrays import Floats
from standout.table.column import Column
from standout.targets.models.base import CLIP, Estimate, Groups, Model, Target, Weights
from standout.targets.models.pairs import Moments, Pair
from standout.targets.models.variables import number

_NEARLY_ONE = 1 - 1e-10


@dataclass(frozen=True, eq=False)
class Correlation(Target):
    """Pearson's correlation of `x` and `y`."""

    x: object
    y: object

    def model(self, columns: Sequence[Column], weights: Weights, value: object) -> Model:
        x, y = number(columns[0], "x"), number(columns[1], "y")
        model = Pearson(x, y, f"correlation of {x.name} and {y.name}")
        model.is_tested_tamed = not (x.is_flag or y.is_flag)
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

    def background(self, data: Floats, stratum: Groups, sums: Floats) -> Sequence[Floats]:
        levels = np.clip(Moments.of(sums).whitened(data, stratum), -CLIP, CLIP)
        return [*levels, *np.abs(levels)]

    def recentred(self, data: Floats, stratum: Groups, sums: Floats) -> Floats:
        x, rest, r = _whitened(data, stratum, sums)
        return np.array([x, r * x + np.sqrt(1 - r * r) * rest])

    def tamed(self, data: Floats, cell: Groups, sums: Floats) -> Floats:
        x, rest, r = _whitened(data, cell, sums)
        return np.array([x, r * x + np.sqrt(1 - r * r) * rest]) * (CLIP / np.maximum(np.hypot(x, rest), CLIP))

    def levelled(self, data: Floats, cell: Groups, sums: Floats) -> Sequence[Floats]:
        x, rest, _ = _whitened(data, cell, sums)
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
