"""Turn typed columns into the numbers that k-means sees. Fitted on a sample, and applied to any rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError, Setting
from standout.execution.arrays import Floats, Ints
from standout.patterns.conditions import Condition
from standout.patterns.spelling import loose_spelling
from standout.patterns.values import DAY
from standout.table.column import Column, Value

MOST_LEVELS = 32
_SKEWED = 1.0
# The quantile of the positive values at which log(1 + x / unit) starts to bend: without and with many zeros.
# A sharp bend would reduce a mostly zero column to "zero or not", and flatten the tail where hot spots lie.
_KNEES = 0.05, 0.75
_MANY_ZEROS = 0.25
_LEAST_VARIANCE = 0.1
# A cell further out than this many times the fitted range counts as lying there. If the fit itself meets
# an infinite cell, the range is the limit, or that cell would dwarf every other distance.
_REACH = 1000
# Distances are squared and summed, which must not overflow.
_LARGEST = 1e140


@dataclass(frozen=True)
class Scaled:
    """A number, date or ordered level as one coordinate, and a second if cells were missing in the fit.

    The coordinate is (x / unit − centre) / spread, with log(1 + x / unit) for x / unit if `logged`, held
    between `low` and `high`. A missing cell lies at `fill`. `weight` then multiplies both coordinates.
    """

    column: str
    unit: float = 1.0
    logged: bool = False
    centre: float = 0.0
    spread: float = 1.0
    low: float = -_LARGEST
    high: float = _LARGEST
    fill: float = 0.0
    missing_weight: float = 0.0
    weight: float = 1.0
    order: tuple[Value, ...] = ()

    saved_as = "scaled"

    @property
    def width(self) -> int:
        return 1 + (self.missing_weight != 0)

    @np.errstate(over="ignore")
    def coordinates(self, column: Column) -> Floats:
        """NaN for a missing cell, and not yet held between the limits."""
        cells = column.values
        if self.order:
            cells = positions(column, self.order).astype(np.float64)
            cells[cells < 0] = np.nan
        cells = cells / self.unit
        if self.logged:
            np.log1p(np.maximum(cells, 0, out=cells), out=cells)
        cells -= self.centre
        cells /= self.spread
        return np.asarray(cells)

    def write(self, column: Column, out: Floats) -> None:
        missing = np.isnan(self.coordinates(column).clip(self.low, self.high, out=out[0]))
        out[0, missing] = self.fill
        out[1:] = missing * self.missing_weight
        out *= self.weight


@dataclass(frozen=True)
class Indicators:
    """A category as a coordinate for each level: its weight on the rows that have it, else 0.

    A level that is not listed is 0 in all of them.
    """

    column: str
    levels: tuple[Value, ...]
    weight: float
    has_missing: bool = False

    saved_as = "indicators"

    @property
    def width(self) -> int:
        return len(self.levels) + self.has_missing

    def write(self, column: Column, out: Floats) -> None:
        np.equal.outer(
            np.arange(len(self.levels)), positions(column, self.levels), out=out[: len(self.levels)]
        )
        out[len(self.levels) :] = column.missing()
        out *= self.weight


@dataclass(frozen=True)
class Terms:
    """Lists or free text as a coordinate for each common tag or word: its weight on the rows that have it."""

    column: str
    conditions: tuple[Condition, ...]
    weight: float

    saved_as = "terms"

    @property
    def width(self) -> int:
        return len(self.conditions)

    def write(self, column: Column, out: Floats) -> None:
        out[:] = [each.mask(column) for each in self.conditions]
        out *= self.weight


Feature = Scaled | Indicators | Terms


def positions(column: Column, levels: Sequence[Value]) -> NDArray[np.int32]:
    """Each cell's place among some levels, or -1. Another table numbers its levels in its own way."""
    places = {str(level): place for place, level in enumerate(levels)}
    own = list(map(str, column.levels))
    if absent := places.keys() - own:
        spelling = loose_spelling(own)
        spelled = {spelling(level): places[level] for level in sorted(absent)}
        places = {level: spelled.get(spelling(level), -1) for level in own} | places
    lookup = np.array([*(places.get(level, -1) for level in own), -1], np.int32)
    return np.asarray(lookup[column.values])


def common_levels(column: Column) -> tuple[Value, ...]:
    """The levels that occur, or the most common of very many, in the column's order."""
    counts = np.bincount(column.values + 1)[1:]
    common = np.sort((-counts).argsort(kind="stable")[:MOST_LEVELS])
    return tuple(column.levels[code] for code in common if counts[code])


def fit_feature(column: Column, scale: str, terms: Sequence[Condition] = ()) -> Feature:
    """`terms` are the tags or words that stand for the column, if it is made of them."""
    if terms:
        shares = np.array([each.mask(column).mean() for each in terms])
        return Terms(column.name, tuple(terms), _weight(shares, scale))
    if column.kind in ("category", "boolean"):
        return _indicators(column, scale)
    feature = Scaled(column.name, order=column.levels)
    cells = feature.coordinates(column)
    feature = replace(feature, missing_weight=math.sqrt(2) * bool(np.isnan(cells).any()))
    finite = np.isfinite(cells)
    if not finite.any():
        return replace(feature, low=-1.0, high=1.0)
    if scale == "none":
        feature = _unscaled(feature, column, cells[finite])
    else:
        may_log = scale == "auto" and column.kind in ("number", "duration")
        feature = _standardised(feature, cells[finite], may_log)
    cells = feature.coordinates(column)[finite]
    reach = 0.0 if np.isinf(column.values).any() else _REACH * (float(np.ptp(cells)) or 1.0)
    low, high = float(cells.min()) - reach, float(cells.max()) + reach
    return replace(feature, low=low, high=high, fill=float(cells.mean()))


def matrix(features: Sequence[Feature], columns: Sequence[Column]) -> Floats:
    """[row, coordinate], stored a coordinate at a time."""
    out = np.empty((sum(feature.width for feature in features), len(columns[0].values)))
    start = 0
    for feature, column in zip(features, columns, strict=True):
        feature.write(column, out[start : start + feature.width])
        start += feature.width
    return out.T


def owners_of(features: Sequence[Feature]) -> Ints:
    """The place of each coordinate's feature."""
    return np.arange(len(features)).repeat([feature.width for feature in features])


def _indicators(column: Column, scale: str) -> Indicators:
    levels, missing = common_levels(column), column.missing()
    shares = np.append(np.bincount(positions(column, levels) + 1)[1:], missing.sum()) / len(missing)
    return Indicators(column.name, levels, _weight(shares, scale), bool(missing.any()))


def _weight(shares: Floats, scale: str) -> float:
    """What gives yes/no coordinates a total variance of 1, as a number gets, unless nearly all rows agree."""
    return 1.0 if scale == "none" else math.pow(max(float(shares @ (1 - shares)), _LEAST_VARIANCE), -0.5)


def _unscaled(feature: Scaled, column: Column, cells: Floats) -> Scaled:
    if np.abs(cells).max() > _LARGEST:
        raise InputError(
            f"Column {column.name!r} has numbers too large to cluster with ", Setting("scale", "none"), "."
        )
    return feature if column.kind in ("number", "ordered") else replace(feature, unit=float(DAY))


def _standardised(feature: Scaled, cells: Floats, may_log: bool) -> Scaled:
    # A power of two divides without rounding, and keeps squares from overflowing or vanishing.
    unit = math.ldexp(0.5, math.frexp(np.abs(cells).max())[1])
    logged = may_log and cells.min() >= 0 and _skewness(cells / unit) > _SKEWED
    if logged:
        # Unlike log(1 + x), this gives the same clusters for dollars as for cents.
        knee = _KNEES[bool(np.mean(cells == 0) > _MANY_ZEROS)]
        unit = max(float(np.quantile(cells[cells > 0], knee, method="lower")), unit * 1e-300, 1e-300)
    cells = np.log1p(cells / unit) if logged else cells / unit
    return replace(
        feature, unit=unit, logged=bool(logged), centre=float(cells.mean()), spread=float(cells.std()) or 1.0
    )


def _skewness(cells: NDArray[Any]) -> float:
    deviations = cells - cells.mean()
    squares = deviations * deviations
    return float((squares * deviations).mean() / squares.mean() ** 1.5) if squares.any() else 0.0
