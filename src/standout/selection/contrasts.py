"""Test a model's statistic inside a subgroup against the other rows of the same cells.

Each group of rows has its own fit, and its error comes from its own rows' influence on that fit. So nothing
is assumed to be equal between groups but the statistic itself. docs/model-targets.md has the evidence.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.patterns.conditions import Condition
from standout.search.rows import Floats, Partition, Rows
from standout.selection.significance import from_student
from standout.selection.units import Units
from standout.table.column import Column
from standout.targets.models.base import Estimate, Groups, Model, Profile, Statistic

_FEWEST_ROWS = 4
_STRATUM_ROWS = 40


@dataclass(frozen=True)
class Split:
    """Groups the rows by cell, and by whether they meet the conditions.

    With a `column` of the code matrix, they are also grouped by which of the conditions they meet, and by
    the column's code: `strata` says which group each such combination belongs to.
    """

    conditions: Sequence[Condition]
    by_cell: bool = True
    column: int | None = None
    strata: NDArray[np.intp] | None = None

    def __call__(self, partition: Partition) -> Groups:
        group = partition.atoms.astype(np.intp) if self.by_cell else np.zeros(len(partition), np.intp)
        if self.column is None:
            return 2 * group + partition.inside(self.conditions)
        met = sum(partition.inside([each]) * (1 << place) for place, each in enumerate(self.conditions))
        group = (group << len(self.conditions)) + met
        return group if self.strata is None else self.strata[group, partition.codes[:, self.column]]


class Layout(NamedTuple):
    """The cell of each of a split's groups, and whether it lies inside the subgroup."""

    split: Split
    cell: Groups
    is_inside: NDArray[np.bool_]

    @classmethod
    def of(cls, conditions: Sequence[Condition], cells: int) -> "Layout":
        groups = np.arange(2 * cells)
        return cls(Split(conditions, cells > 1), groups // 2, groups % 2 == 1)

    @classmethod
    def along(
        cls, rows: Rows, conditions: Sequence[Condition], cells: int, column: int, codes: int
    ) -> "Layout":
        """Strata of neighbouring codes of a column, each with enough rows for a fit of its own."""
        length = len(conditions)
        counts = rows.total(_code_counts, Split(conditions, True, column), (cells << length, codes))
        strata = np.zeros(counts.shape, np.intp)
        for own, stratum in zip(counts, strata, strict=True):
            filled, left = 0.0, own.sum()
            for code in own.nonzero()[0].tolist():
                if filled >= _STRATUM_ROWS and left >= _STRATUM_ROWS / 2:
                    stratum[code], filled = 1, 0.0
                filled, left = filled + own[code], left - own[code]
        strata[:, 0] = counts.any(axis=1)
        parents = strata.nonzero()[0]
        split = Split(conditions, True, column, strata.cumsum().reshape(counts.shape) - 1)
        return cls(split, parents >> length, (parents + 1) % (1 << length) == 0)


class Error(NamedTuple):
    variance: float
    skew: float
    freedom: float


def group_sums(
    partition: Partition, model: Model, split: Callable[[Partition], Groups], count: int
) -> Floats:
    return model.sums(partition.values, partition.weights, split(partition), count)


@dataclass(frozen=True)
class Tester:
    rows: Rows
    units: Units | None = None

    def sums(self, model: Model, layout: Layout) -> Floats:
        return self.rows.total(group_sums, model, layout.split, len(layout.cell))

    @np.errstate(all="ignore")
    def z(self, model: Model, layout: Layout, sign: int, sums: Floats | None = None) -> float:
        """The normal deviate of a difference with this sign, which a profile ignores."""
        sums = self.sums(model, layout) if sums is None else sums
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
    def error(
        self, model: Statistic, split: Callable[[Partition], Groups], sums: Floats, factors: Floats
    ) -> Error:
        """The error of the sum of the groups' values, each times its factor."""
        shares = np.where(factors != 0, factors**2 / model.estimate(sums).weight, 0)
        unit = self.units and (self.units.column, self.units.count)
        totals = self.rows.total(_influences, model, split, sums, factors, shares, unit)
        variance, cubes, first, second = _powers(totals[0], totals[1], None) if unit else totals
        if not (variance > 0 and second > 0):
            return Error(0.0, 0.0, first**2 / second - 1 if second > 0 else 0.0)
        freedom = first**2 / second - 1
        return Error(variance * (1 + 1 / max(freedom, 0.5) if unit else 1), cubes / variance**1.5, freedom)

    def _statistic_z(self, model: Statistic, layout: Layout, sign: int, sums: Floats) -> float:
        value, _, weight = model.estimate(sums)
        usable = np.isfinite(value) & (sums[0] >= _FEWEST_ROWS) & (weight >= model.least_weight * (1 - 1e-9))
        value, weight = np.where(usable, value, 0), np.where(usable, weight, 0)
        side = 2 * layout.cell + layout.is_inside
        sides = np.bincount(side, weight, 2 * layout.cell.max() + 2).reshape(-1, 2)
        # Each cell's difference counts as in Mantel and Haenszel's test.
        factors = np.nan_to_num(sides[:, ::-1] / sides.sum(axis=1, keepdims=True) * [-sign, sign])
        factors = factors.ravel()[side] * weight
        if not factors.any():
            return 0.0
        common = (np.bincount(layout.cell, weight * value) / sides.sum(axis=1))[layout.cell]
        # A count that is high by chance also has a high variance, which would hide it.
        calmer = np.sqrt(np.fmin(model.shape((2 * common + value) / 3) / model.shape(value), 1.0))
        variance, skew, freedom = self.error(model, layout.split, sums, factors * calmer)
        difference = float(factors @ value)
        if abs(difference) <= 1e-11 * (np.abs(factors) @ np.abs(value)):
            return 0.0
        t, skew = difference / math.sqrt(max(variance, 1e-24 * difference**2)), min(skew, 0.0)
        if t > 0:
            t += (
                skew * t**2 / 3 + skew**2 * t**3 / 27 + skew / 6
                if skew * t > -3
                else -t - 1 / skew + skew / 6
            )
        return from_student(t, freedom)


class Projection(Statistic):
    """A profile's terms, weighed into one number, and the mean of that."""

    def __init__(self, profile: Profile, direction: Floats) -> None:
        self.profile, self.direction = profile, direction

    def read(self, columns: Sequence[Column]) -> Floats:
        return self.profile.read(columns)

    def figures(self, sums: Floats) -> Sequence[float]:
        return [sums[1] / sums[0]]

    def levelled(self, data: Floats, cell: Groups, sums: Floats) -> Sequence[Floats]:
        return [self.terms(data)[0] - (sums[1] / sums[0])[cell]]

    def terms(self, data: Floats) -> Sequence[Floats]:
        return [self.profile.along(data, self.direction)]

    def estimate(self, sums: Floats, noise: float = 0.0) -> Estimate:
        return Estimate(sums[1] / sums[0], 1 / sums[0], sums[0])

    def influence(self, data: Floats, group: Groups, sums: Floats) -> tuple[Floats, Floats]:
        size = sums[0, group]
        return (self.terms(data)[0] - sums[1, group] / size) / (size - 1), 1 / size


def _code_counts(partition: Partition, split: Split, shape: tuple[int, int]) -> Floats:
    cells = split(partition) * shape[1] + partition.codes[:, split.column]
    return np.bincount(cells, partition.weights, math.prod(shape)).reshape(shape).astype(np.float64)


@np.errstate(all="ignore")
def _influences(
    partition: Partition,
    model: Statistic,
    split: Callable[[Partition], Groups],
    sums: Floats,
    factors: Floats,
    shares: Floats,
    unit: tuple[str, int] | None,
) -> Floats:
    """`_powers` of the rows' influences and shares; or with units, the sums of those by unit."""
    group = split(partition)
    moves, parts = model.influence(partition.values, group, sums)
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
