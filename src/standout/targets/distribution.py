"""Where the whole distribution of one column differs: the mix of its classes, or the shape of a number."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout import figures
from standout.errors import InputError, whole_number
from standout.execution.arrays import Floats
from standout.patterns.subgroup import Sides, TargetInfo
from standout.patterns.text import value_text
from standout.patterns.values import roundest, to_value
from standout.table.column import Column, Value
from standout.targets.base import Weights
from standout.targets.models.base import Groups, Model, Profile
from standout.targets.models.numbers import require_varying
from standout.targets.models.target import ModelTarget
from standout.targets.wording import (
    DistanceWording,
    Dots,
    Writer,
    written,
)

MAX_CLASSES = 60


def _largest_gap(target: TargetInfo, fit: Sides) -> str:
    at = int(np.subtract(fit.inside, fit.outside).argmax())
    inside, outside = figures.percent(fit.inside[at]), figures.percent(fit.outside[at])
    return f"{inside} are {target.labels[at]}, against {outside}"


def _shares(target: TargetInfo, fit: Sides, write: Writer) -> Dots:
    title = f"The {target.name}, inside and outside"
    return Dots(title, "Share of its rows", target.labels, fit, written(fit, figures.percent), "~%")


@dataclass(frozen=True, eq=False)
class Distribution(ModelTarget):
    """The Hellinger distance of a column's distribution from that in all rows.

    A number is cut into `bins` equally frequent bins first.

    >>> import standout
    >>> trips = {"city": ["Delft"] * 60 + ["Leeds"] * 140}
    >>> trips["by"] = ["bike", "bike", "bus"] * 20 + ["car", "bus"] * 70
    >>> standout.find_subgroups(trips, standout.Distribution("by"))[0].description
    'city = Delft'
    """

    column: object
    bins: int = 10

    condensing_bins = 256
    pulls_in_strays = False
    wording = DistanceWording(
        "Hellinger",
        "The distance from the distribution in all rows: 0 if equal, 1 if disjoint.",
        "A whole distribution",
        ("Column",),
        decimals=3,
        draw=_shares,
        largest=_largest_gap,
    )

    def model(self, columns: Sequence[Column], weights: Weights, value: object) -> Model:
        require_varying(columns[0], "target")
        return Shares(columns[0], weights, whole_number("A Distribution's bins", self.bins, 2, MAX_CLASSES))


class Shares(Profile):
    def __init__(self, column: Column, weights: Weights, bins: int) -> None:
        self.title, self.bins = f"distribution of {column.name}", None if column.coded else bins
        values, counts = np.unique(column.values, return_counts=True)
        if column.coded and len(values) > MAX_CLASSES:
            raise InputError(
                f"The target {column.name!r} has {len(values):,} classes, and the limit of a Distribution is "
                f"{MAX_CLASSES}. Merge the rare ones, or pass the column's name to search each class in turn."
            )
        if column.coded or len(values) <= bins:
            self.starts = values[1:]
            self.labels = tuple(value_text(to_value(column, each)) for each in values.tolist())
        else:
            if weights is not None:
                counts = np.bincount(values.searchsorted(column.values), weights)
            below = counts.cumsum() * bins
            firsts = below.searchsorted(np.arange(1, bins) * counts.sum()) + 1
            firsts = np.unique(firsts.clip(1, len(values) - 1))
            self.starts = np.array([roundest(column, *values[at - 1 : at + 1]) for at in firsts])
            cuts = [value_text(to_value(column, start)) for start in self.starts.tolist()]
            between = (f"{low} to under {high}" for low, high in pairwise(cuts))
            self.labels = (f"under {cuts[0]}", *between, f"{cuts[-1]} or more")
        self.freedom = len(self.starts)

    @property
    def settings(self) -> dict[str, Value]:
        return {} if self.bins in (None, Distribution.bins) else {"bins": self.bins or 0}

    def read(self, columns: Sequence[Column]) -> Floats:
        return self.starts.searchsorted(columns[0].values, "right")[None].astype(np.float64)

    def terms(self, data: Floats) -> Sequence[NDArray[Any]]:
        return [data[0] == code for code in range(self.freedom + 1)]

    def sums(self, data: Floats, weights: Weights, group: Groups, count: int) -> Floats:
        counts = np.bincount(data[0].astype(np.intp) * count + group, weights, (self.freedom + 1) * count)
        return np.vstack([np.bincount(group, weights, count), counts.reshape(-1, count)], dtype=np.float64)

    def levelled_terms(self, data: Floats, region: Groups, sums: Floats) -> Sequence[Floats]:
        shifts = sums[1:].sum(axis=1, keepdims=True) / sums[0].sum() - sums[1:] / sums[0]
        return [term + shift[region] for term, shift in zip(self.terms(data), shifts, strict=True)]

    def statistic(self, sums: Floats, whole: Floats) -> Floats:
        gaps = np.sqrt(np.maximum(sums[1:], 0) / sums[0]) - np.sqrt(whole[1:] / whole[0])
        return np.asarray(np.sqrt(np.einsum("ij,ij->j", gaps, gaps) / 2))

    def chi2(self, inside: Floats, outside: Floats, whole: Floats) -> Floats:
        """The G statistic, which a few rows of a rare class do not inflate as they do Pearson's."""
        shares = np.maximum(whole[1:] / whole[0], 1e-300)
        return np.maximum(_g(inside[1:], shares * inside[0]) + _g(outside[1:], shares * outside[0]), 0)

    def contrast(self, inside: Floats, outside: Floats) -> tuple[float, Floats]:
        shares = (inside[1:] + outside[1:]) / (inside[0] + outside[0])
        mixed = (inside[0] > 0) & (outside[0] > 0)
        seen = [(side[1:] @ mixed)[:, None] for side in (inside, outside)]
        due = [(shares @ (side[0] * mixed))[:, None] + 1e-300 for side in (inside, outside)]
        odds = (seen[0] + 0.5) / (due[0] + 0.5) * (due[1] + 0.5) / (seen[1] + 0.5)
        return float((_g(seen[0], due[0]) + _g(seen[1], due[1]))[0]), np.log(odds[:, 0])

    def along(self, data: Floats, direction: Floats) -> Floats:
        return np.asarray(direction[data[0].astype(np.intp)])

    def figures(self, sums: Floats) -> Sequence[float]:
        return list(sums[1:] / sums[0])


def _g(counts: Floats, expected: Floats) -> Floats:
    counts = np.maximum(counts, 1e-100)
    return np.asarray(2 * np.einsum("ij,ij->j", counts, np.log(counts / expected)))
