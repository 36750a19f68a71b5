"""Where the averages of several numbers differ, taken together."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from standout import figures
from standout.execution.arrays import Floats
from standout.patterns.subgroup import Sides, TargetInfo
from standout.patterns.text import listed
from standout.stats.calibration import WINSORISED_DEVIATIONS
from standout.table.column import Column
from standout.targets.base import Weights
from standout.targets.models.base import Groups, Model, Profile
from standout.targets.models.numbers import number
from standout.targets.models.target import ManyColumns
from standout.targets.wording import (
    DistanceWording,
    Dots,
    Writer,
)


def _side_by_side(one: float, other: float) -> tuple[str, str]:
    """Two numbers with the digits that the larger needs, and enough to tell them apart."""
    write = figures.amounts(max(one, other, key=abs), [one, other])
    return write(one), write(other)


def _largest_gap(target: TargetInfo, fit: Sides) -> str:
    at = int(np.abs(np.subtract(fit.inside, fit.outside)[len(target.labels) :]).argmax())
    inside, outside = _side_by_side(fit.inside[at], fit.outside[at])
    return f"the average {target.labels[at]} is {inside}, against {outside}"


def _means(target: TargetInfo, fit: Sides, write: Writer) -> Dots:
    count = len(target.labels)
    texts = list(zip(*map(_side_by_side, fit.inside[:count], fit.outside), strict=True))
    places = Sides(fit.inside[count:], fit.outside[count:])
    axis = "Standard deviations from the overall mean"
    return Dots("Each mean, inside and outside", axis, target.labels, places, texts)


class Means(ManyColumns):
    """The Mahalanobis distance of several columns' means from those in all rows.

    >>> import standout
    >>> parts = {"mould": ["old"] * 30 + ["new"] * 90, "width": [5, 6, 7] * 10 + [3, 4, 5] * 30}
    >>> parts["height"] = [8, 9] * 15 + [9, 10] * 45
    >>> standout.find_subgroups(parts, standout.Means("width", "height"))[0].description
    'mould = old'
    """

    streams = False
    condensing_bins = 1
    wording = DistanceWording(
        "distance",
        "The distance from the means in all rows, in standard deviations (Mahalanobis).",
        "Several means at once",
        ("Number",),
        draw=_means,
        largest=_largest_gap,
        verb="differ",
    )

    def model(self, columns: Sequence[Column], weights: Weights, value: object) -> Model:
        return Centroid(columns, weights)


class Whitened(Profile):
    """The means of some `numbers`. Its data are those made uncorrelated, with a variance of 1 in all rows."""

    @abstractmethod
    def numbers(self, columns: Sequence[Column]) -> Floats: ...

    def __init__(self, columns: Sequence[Column], weights: Weights) -> None:
        data = self.numbers(columns)
        covariance = np.cov(data, fweights=weights, ddof=0)
        self.centre, self.spreads = np.average(data, 1, weights), np.sqrt(covariance.diagonal())
        self.spreads[self.spreads < 1e-12] = 1.0
        variances, axes = np.linalg.eigh(covariance / np.outer(self.spreads, self.spreads))
        kept = variances > 1e-10
        self.whiten = (axes[:, kept] / np.sqrt(variances[kept])).T / self.spreads
        self.restore = axes[:, kept] * np.sqrt(variances[kept]) * self.spreads[:, None]
        self.freedom = int(kept.sum())

    def read(self, columns: Sequence[Column]) -> Floats:
        return np.asarray(self.whiten @ (self.numbers(columns) - self.centre[:, None]))

    def terms(self, data: Floats) -> Sequence[Floats]:
        return [*data, np.einsum("ij,ij->j", data, data)]

    def winsorised(self, data: Floats, region: Groups, sums: Floats) -> Floats:
        means = sums[1:-1] / sums[0]
        variances, axes = np.linalg.eigh(np.eye(self.freedom) - means @ sums[1:-1].T / sums[0].sum())
        data = (axes / np.sqrt(np.maximum(variances, 1e-9))).T @ (data - means[:, region])
        most = WINSORISED_DEVIATIONS + np.sqrt(self.freedom) - 1
        return np.asarray(data * (most / np.maximum(np.linalg.norm(data, axis=0), most)))

    def levelled_terms(self, data: Floats, region: Groups, sums: Floats) -> Sequence[Floats]:
        return self.terms(data - (sums[1:-1] / sums[0])[:, region])

    def statistic(self, sums: Floats, whole: Floats) -> Floats:
        return np.sqrt(_squared_distance(sums, whole))

    def chi2(self, inside: Floats, outside: Floats, whole: Floats) -> Floats:
        return np.asarray(_squared_distance(inside, whole) * inside[0] * whole[0] / outside[0])

    def deviate(self, inside: Floats, outside: Floats, whole: Floats, noise: float) -> Floats:
        common, own, rest = map(self._variance, (whole, inside, outside))
        variance = np.maximum((own * outside[0] + rest * inside[0]) / whole[0], np.maximum(common, 1e-6))
        return self.as_normal(self.chi2(inside, outside, whole) / variance)

    def contrast(self, inside: Floats, outside: Floats) -> tuple[None, Floats]:
        regions = inside + outside
        means = regions[1:-1] / regions[0]
        within = (1 + 1e-9) * np.eye(self.freedom) - means @ regions[1:-1].T / regions[0].sum()
        return None, np.asarray(np.linalg.solve(within, inside[1:-1].sum(axis=1) - means @ inside[0]), float)

    def _variance(self, sums: Floats) -> Floats:
        squares = sums[-1] - np.einsum("ij,ij->j", sums[1:-1], sums[1:-1]) / sums[0]
        return np.asarray(squares / (sums[0] * self.freedom))


def _squared_distance(sums: Floats, whole: Floats) -> Floats:
    gaps = sums[1:-1] / sums[0] - whole[1:-1] / whole[0]
    return np.asarray(np.einsum("ij,ij->j", gaps, gaps))


class Centroid(Whitened):
    def __init__(self, columns: Sequence[Column], weights: Weights) -> None:
        self.variables = [number(column, "column") for column in columns]
        self.labels = tuple(each.name for each in self.variables)
        self.title = f"means of {listed(self.labels, 'and')}"
        super().__init__(columns, weights)

    def figures(self, sums: Floats) -> Sequence[float]:
        """Each column's mean, and then how many standard deviations each lies from that in all rows."""
        gaps = self.restore @ (sums[1:-1] / sums[0])
        means = (each.in_units(level) for each, level in zip(self.variables, self.centre + gaps, strict=True))
        return [*means, *(gaps / self.spreads)]

    def numbers(self, columns: Sequence[Column]) -> Floats:
        return np.array([each.read(column) for each, column in zip(self.variables, columns, strict=True)])
