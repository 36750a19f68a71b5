"""Test a model's statistic inside a subgroup against the other rows of the same regions.

Each group of rows has its own fit, and its error comes from its own rows' influence on that fit. So nothing
is assumed to be equal between groups but the statistic itself. docs/model-targets.md has the evidence.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats
from standout.rows.partitions import Description, Partition, Rows, RowValues, only_reads
from standout.rows.units import Units
from standout.stats.calibration import LEAST_AFTER_SKEW
from standout.stats.significance import from_student, unskewed
from standout.table.column import Column
from standout.targets.models.base import Estimate, Groups, Model, Profile, Statistic
from standout.targets.models.fitted import group_sums
from standout.targets.models.strata import Grouping

_FEWEST_ROWS = 4
_STRATUM_ROWS = 12


@dataclass(frozen=True)
class Split:
    """Groups the rows by region, by whether they meet the conditions, and by any `strata`.

    merged[region and side, stratum] is the number of such rows' group.
    """

    conditions: Description
    regions: Grouping
    strata: Grouping | None = None
    merged: Groups | None = None

    def __call__(self, partition: Partition) -> Groups:
        inside = partition.inside(self.conditions)
        side = (
            2 * self.regions.codes(partition) + inside if self.regions.groups > 1 else inside.astype(np.intp)
        )
        return (
            side
            if self.strata is None or self.merged is None
            else self.merged[side, self.strata.codes(partition)]
        )


class Fits(NamedTuple):
    """The groups that each get a fit of their own. A group's `side` is twice its region, plus 1 if inside."""

    split: Split
    side: Groups

    @classmethod
    def of(cls, conditions: Description, regions: Grouping = Grouping()) -> "Fits":  # noqa: B008
        return cls(Split(conditions, regions), np.arange(2 * regions.groups))

    def stratified(self, rows: Rows, strata: Grouping) -> "Fits":
        """The strata that have too few rows on one side of a region share a fit there."""
        if strata.groups == 1:
            return self
        counts = Grouping(self.split, len(self.side)).crossed_sizes(rows, strata.codes, strata.groups)
        own_fit = np.where(counts >= _STRATUM_ROWS, np.arange(1, strata.groups + 1), 0)
        keys = own_fit + self.side[:, None] * (strata.groups + 1)
        used = np.unique(keys[counts > 0])
        split = replace(self.split, strata=strata, merged=used.searchsorted(keys))
        return Fits(split, used // (strata.groups + 1))


class Error(NamedTuple):
    variance: float
    skew: float
    freedom: float


@dataclass(frozen=True)
class Contrasts:
    rows: Rows
    data: RowValues
    units: Units | None = None

    def sums(self, model: Model, fits: Fits) -> Floats:
        return self.rows.total(group_sums, model, self.data, fits.split, len(fits.side))

    @np.errstate(all="ignore")
    def z(self, model: Model, fits: Fits, sign: int) -> float:
        """The normal deviate of a difference with this sign, which a profile ignores."""
        sums = self.sums(model, fits)
        if isinstance(model, Statistic):
            return self._statistic_z(model, fits, sign, sums)
        assert isinstance(model, Profile)
        sides = sums @ (fits.side[:, None] == np.arange(fits.side.max() // 2 * 2 + 2))
        chi2, direction = model.contrast(sides[:, 1::2], sides[:, ::2])
        if chi2 is None or self.units or self.rows.has_sampling_weights:
            # The best of all directions has a χ² distribution, as in Scheffé's test.
            robust = max(self.z(Projection(model, direction), fits, 1), 0.0) ** 2
            chi2 = robust if chi2 is None else min(chi2, robust)
        return float(model.as_normal(chi2))

    @np.errstate(all="ignore")
    def error(self, model: Statistic, split: Split, sums: Floats, factors: Floats) -> Error:
        """The error of the sum of the groups' values, each times its factor."""
        shares = np.where(factors != 0, factors**2 / model.estimate(sums).weight, 0)
        ways = self.units.every if self.units else [None]
        return max(self._error(model, split, sums, factors, shares, units) for units in ways)

    def _error(
        self,
        model: Statistic,
        split: Split,
        sums: Floats,
        factors: Floats,
        shares: Floats,
        units: Units | None,
    ) -> Error:
        totals = self.rows.total(_influences, model, self.data, split, sums, factors, shares, units)
        totals = units.in_blocks(totals) if units else totals
        variance, cubes, first, second = _powers(totals[0], totals[1], None) if units else totals
        if not (variance > 0 and second > 0):
            return Error(0.0, 0.0, first**2 / second - 1 if second > 0 else 0.0)
        freedom = first**2 / second - 1
        are_few = units or self.rows.has_sampling_weights
        return Error(variance * (1 + 1 / max(freedom, 0.5) if are_few else 1), cubes / variance**1.5, freedom)

    @np.errstate(all="ignore")
    def pooled(self, model: Statistic, fits: Fits, side: int) -> tuple[float, float, Error]:
        """The value of one side's fits together, their weight, and its error."""
        sums = self.sums(model, fits)
        value, weight = _usable(model, sums)
        weight = weight * (fits.side == side)
        factors = weight / weight.sum()
        return float(factors @ value), float(weight.sum()), self.error(model, fits.split, sums, factors)

    def _statistic_z(self, model: Statistic, fits: Fits, sign: int, sums: Floats) -> float:
        value, weight = _usable(model, sums)
        side, region = fits.side, fits.side // 2
        sides = np.bincount(side, weight, 2 * region.max() + 2).reshape(-1, 2)
        # Each region's difference counts as in Mantel and Haenszel's test.
        factors = np.nan_to_num(sides[:, ::-1] / sides.sum(axis=1, keepdims=True) * [-sign, sign])
        factors = factors.ravel()[side] * weight
        if not factors.any():
            return 0.0
        common = (np.bincount(region, weight * value) / sides.sum(axis=1))[region]
        # A count that is high by chance also has a high variance, which would hide it.
        calmer = np.sqrt(np.fmin(model.shape((2 * common + value) / 3) / model.shape(value), 1.0))
        variance, skew, freedom = self.error(model, fits.split, sums, factors * calmer)
        difference = float(factors @ value)
        if abs(difference) <= 1e-11 * (np.abs(factors) @ np.abs(value)):
            return 0.0
        t = difference / math.sqrt(max(variance, 1e-24 * difference**2))
        if t > 0:
            t = max(unskewed(t, skew), LEAST_AFTER_SKEW * t)
        return from_student(t, freedom)


def _usable(model: Statistic, sums: Floats) -> tuple[Floats, Floats]:
    """Each group's value and weight, or 0 for both where it has too little to go on."""
    value, _, weight = model.estimate(sums)
    usable = np.isfinite(value) & (sums[0] >= _FEWEST_ROWS) & (weight >= model.least_weight * (1 - 1e-9))
    return np.where(usable, value, 0), np.where(usable, weight, 0)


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


@np.errstate(all="ignore")
@only_reads
def _influences(
    partition: Partition,
    model: Statistic,
    data: RowValues,
    split: Split,
    sums: Floats,
    factors: Floats,
    shares: Floats,
    units: Units | None,
) -> Floats:
    """`_powers` of the rows' influences and shares; or with units, the sums of those by unit."""
    group = split(partition)
    moves, parts = model.influence(data(partition), group, sums)
    own = factors[group]
    moves, parts = np.where(own != 0, moves * own, 0), np.where(own != 0, parts * shares[group], 0)
    if partition.sampling is not None:
        moves, parts = moves * partition.sampling, parts * partition.sampling**2
    if units is None:
        return _powers(moves, parts, partition.weights)
    codes = units.codes(partition)
    return np.array([np.bincount(codes, partition.weighted(each), units.count) for each in (moves, parts)])


def _powers(moves: Floats, parts: Floats, weights: NDArray[Any] | None) -> Floats:
    squares, counted = (
        (moves * moves, parts) if weights is None else (moves * moves * weights, parts * weights)
    )
    return np.array([squares.sum(), (squares * moves).sum(), counted.sum(), (counted * parts).sum()])
