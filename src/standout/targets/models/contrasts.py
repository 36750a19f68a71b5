"""Test a model's statistic inside a subgroup against the other rows of the same cells.

Each group of rows has its own fit, and its error comes from its own rows' influence on that fit. So nothing
is assumed to be equal between groups but the statistic itself. docs/model-targets.md has the evidence.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats
from standout.patterns.conditions import Condition
from standout.rows.partitions import Partition, Rows, only_reads
from standout.stats.significance import from_student, unskewed
from standout.table.column import Column
from standout.targets.averages.units import Units
from standout.targets.models.base import Estimate, Groups, Model, Profile, Statistic

Source = Callable[[Partition], Floats]

_FEWEST_ROWS = 4
_STRATUM_ROWS = 12
# One far outlier gives a skew near 1, and the correction for that would hide any difference at all.
_LEAST_AFTER_SKEW = 0.65


@dataclass(frozen=True)
class Split:
    """Groups the rows by cell and by whether they meet the conditions; and by stratum, if `merged` is given.

    merged[cell and side, stratum] is the number of such rows' group.
    """

    conditions: Sequence[Condition]
    by_cell: bool
    merged: Groups | None = None

    def __call__(self, partition: Partition) -> Groups:
        inside = partition.inside(self.conditions)
        side = 2 * partition.cells + inside if self.by_cell else inside.astype(np.intp)
        return side if self.merged is None else self.merged[side, partition.strata]


class Layout(NamedTuple):
    """For each of a split's groups: twice its cell, plus 1 if it lies inside the subgroup."""

    split: Split
    side: Groups

    @classmethod
    def of(cls, conditions: Sequence[Condition], cells: int) -> "Layout":
        return cls(Split(conditions, cells > 1), np.arange(2 * cells))

    def stratified(self, rows: Rows, strata: int) -> "Layout":
        """The strata that have too few rows on one side of a cell share a fit there."""
        if strata == 1:
            return self
        counts = rows.total(_stratum_counts, self.split, (len(self.side), strata))
        own_fit = np.where(counts >= _STRATUM_ROWS, np.arange(1, strata + 1), 0)
        keys = own_fit + self.side[:, None] * (strata + 1)
        used = np.unique(keys[counts > 0])
        return Layout(replace(self.split, merged=used.searchsorted(keys)), used // (strata + 1))


class Error(NamedTuple):
    variance: float
    skew: float
    freedom: float


@dataclass(frozen=True)
class Tester:
    """`data` gives a partition's data."""

    rows: Rows
    units: Units | None = None
    data: Source = attrgetter("values")

    def sums(self, model: Model, layout: Layout) -> Floats:
        return self.rows.total(_group_sums, model, self.data, layout)

    @np.errstate(all="ignore")
    def z(self, model: Model, layout: Layout, sign: int) -> float:
        """The normal deviate of a difference with this sign, which a profile ignores."""
        sums = self.sums(model, layout)
        if isinstance(model, Statistic):
            return self._statistic_z(model, layout, sign, sums)
        assert isinstance(model, Profile)
        chi2, direction = model.contrast(sums[:, 1::2], sums[:, ::2])
        if chi2 is None or self.units:
            # The best of all directions has a χ² distribution, as in Scheffé's test.
            robust = max(self.z(Projection(model, direction), layout, 1), 0.0) ** 2
            chi2 = robust if chi2 is None else min(chi2, robust)
        return float(model.as_normal(chi2))

    @np.errstate(all="ignore")
    def error(self, model: Statistic, split: Split, sums: Floats, factors: Floats) -> Error:
        """The error of the sum of the groups' values, each times its factor."""
        shares = np.where(factors != 0, factors**2 / model.estimate(sums).weight, 0)
        unit = (self.units.column, self.units.count) if self.units else None
        totals = self.rows.total(_influences, model, self.data, split, sums, factors, shares, unit)
        variance, cubes, first, second = _powers(totals[0], totals[1], None) if unit else totals
        if not (variance > 0 and second > 0):
            return Error(0.0, 0.0, first**2 / second - 1 if second > 0 else 0.0)
        freedom = first**2 / second - 1
        return Error(variance * (1 + 1 / max(freedom, 0.5) if unit else 1), cubes / variance**1.5, freedom)

    def _statistic_z(self, model: Statistic, layout: Layout, sign: int, sums: Floats) -> float:
        value, _, weight = model.estimate(sums)
        usable = np.isfinite(value) & (sums[0] >= _FEWEST_ROWS) & (weight >= model.least_weight * (1 - 1e-9))
        value, weight = np.where(usable, value, 0), np.where(usable, weight, 0)
        side, cell = layout.side, layout.side // 2
        sides = np.bincount(side, weight, 2 * cell.max() + 2).reshape(-1, 2)
        # Each cell's difference counts as in Mantel and Haenszel's test.
        factors = np.nan_to_num(sides[:, ::-1] / sides.sum(axis=1, keepdims=True) * [-sign, sign])
        factors = factors.ravel()[side] * weight
        if not factors.any():
            return 0.0
        common = (np.bincount(cell, weight * value) / sides.sum(axis=1))[cell]
        # A count that is high by chance also has a high variance, which would hide it.
        calmer = np.sqrt(np.fmin(model.shape((2 * common + value) / 3) / model.shape(value), 1.0))
        variance, skew, freedom = self.error(model, layout.split, sums, factors * calmer)
        difference = float(factors @ value)
        if abs(difference) <= 1e-11 * (np.abs(factors) @ np.abs(value)):
            return 0.0
        t = difference / math.sqrt(max(variance, 1e-24 * difference**2))
        if t > 0:
            t = max(unskewed(t, skew), _LEAST_AFTER_SKEW * t)
        return from_student(t, freedom)


class Projection(Statistic):
    """A profile's terms, weighed into one number, and the mean of that."""

    def __init__(self, profile: Profile, direction: Floats) -> None:
        self.profile, self.direction = profile, direction

    def read(self, columns: Sequence[Column]) -> Floats:
        return self.profile.read(columns)

    def figures(self, sums: Floats) -> Sequence[float]:
        return [sums[1] / sums[0]]

    def terms(self, data: Floats) -> Sequence[Floats]:
        return [self.profile.along(data, self.direction)]

    def estimate(self, sums: Floats, noise: float = 0.0) -> Estimate:
        return Estimate(sums[1] / sums[0], 1 / sums[0], sums[0])

    def influence(self, data: Floats, group: Groups, sums: Floats) -> tuple[Floats, Floats]:
        size = sums[0, group]
        return (self.terms(data)[0] - sums[1, group] / size) / (size - 1), 1 / size


@only_reads
def _group_sums(partition: Partition, model: Model, data: Source, layout: Layout) -> Floats:
    return model.sums(data(partition), partition.weights, layout.split(partition), len(layout.side))


def _stratum_counts(partition: Partition, split: Split, shape: tuple[int, int]) -> Floats:
    cells = split(partition) * shape[1] + partition.strata
    return np.bincount(cells, partition.weights, math.prod(shape)).reshape(shape).astype(np.float64)


@np.errstate(all="ignore")
@only_reads
def _influences(
    partition: Partition,
    model: Statistic,
    data: Source,
    split: Split,
    sums: Floats,
    factors: Floats,
    shares: Floats,
    unit: tuple[str, int] | None,
) -> Floats:
    """`_powers` of the rows' influences and shares; or with units, the sums of those by unit."""
    group = split(partition)
    moves, parts = model.influence(data(partition), group, sums)
    own = factors[group]
    moves, parts = np.where(own != 0, moves * own, 0), np.where(own != 0, parts * shares[group], 0)
    if unit is None:
        return _powers(moves, parts, partition.weights)
    codes = partition.columns[unit[0]].values
    return np.array([np.bincount(codes, partition.weighted(each), unit[1]) for each in (moves, parts)])


def _powers(moves: Floats, parts: Floats, weights: NDArray[Any] | None) -> Floats:
    squares, counted = (
        (moves * moves, parts) if weights is None else (moves * moves * weights, parts * weights)
    )
    return np.array([squares.sum(), (squares * moves).sum(), counted.sum(), (counted * parts).sum()])
