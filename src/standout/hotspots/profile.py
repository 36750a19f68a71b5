"""How each cluster differs from the population, column by column, from sums over blocks of rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from standout.execution.arrays import Floats
from standout.hotspots.features import common_levels, positions
from standout.patterns.conditions import Condition, Missing
from standout.patterns.conditions.has import Has
from standout.rows.partitions import Partition, Rows
from standout.table.column import Column, Value


@dataclass(frozen=True)
class Trait:
    """A column's mean, the share of one `level`, of a tag or word that it `has`, or of missing cells.

    `inside` has a figure for each cluster, or None for one that has no such cell. `spread` is the
    population's standard deviation. Dates and times are in microseconds, and `zone` is their time zone.
    """

    column: str
    measure: Literal["mean", "share", "has", "missing"]
    overall: float
    spread: float
    inside: tuple[float | None, ...]
    level: Value | None = None
    zone: str | None = None

    def difference(self, place: int) -> float:
        """How far one cluster lies above the population, in standard deviations."""
        inside = self.inside[place]
        return (inside - self.overall) / self.spread if inside is not None and self.spread else 0.0


def profile(
    rows: Rows,
    sample: Sequence[Column],
    terms: Mapping[str, Sequence[Has]],
    clusters: str,
    codes: Sequence[int],
) -> list[Trait]:
    """The traits of the sample's columns on all rows, for the clusters of some codes in column `clusters`."""
    traits, width = [], max(codes) + 1
    for column in sample:
        if own := terms.get(column.name):
            flags = [*own, Missing(column.name)]
            *counts, missing, sizes = rows.total(_flag_counts, flags, clusters, width)[:, codes]
            shares = (
                _share(column.name, count, sizes, each.term) for each, count in zip(own, counts, strict=True)
            )
            traits += [replace(each, measure="has") for each in shares]
        elif column.coded:
            levels = common_levels(column)
            by_level = rows.total(_level_counts, column.name, levels, clusters, width)[:, codes]
            sizes, missing = by_level.sum(axis=0), by_level[-1]
            traits += [_share(column.name, by_level[at], sizes, level) for at, level in enumerate(levels)]
        else:
            cells = column.values[np.isfinite(column.values)]
            # In these units no square overflows, and 1e9 + 0.1 keeps its digits.
            unit = math.ldexp(0.5, math.frexp(np.abs(cells).max(initial=0))[1])
            origin = float(cells[0] / unit) if len(cells) else 0.0
            sums = rows.total(_moments, column.name, unit, origin, clusters, width)[:, codes]
            sizes, missing, counted, totals, squares = sums
            if counted.any():
                mean = totals.sum() / counted.sum()
                spread = math.sqrt(max(squares.sum() / counted.sum() - mean * mean, 0)) * unit
                means = _ratios(totals + origin * counted, counted, unit)
                traits.append(
                    Trait(column.name, "mean", float(mean + origin) * unit, spread, means, zone=column.zone)
                )
        if missing.any():
            traits.append(_share(column.name, missing, sizes, None))
    return [trait for trait in traits if trait.measure == "mean" or trait.overall]


def _ratios(tops: Floats, bottoms: Floats, unit: float = 1.0) -> tuple[float | None, ...]:
    return tuple(
        float(top / bottom) * unit if bottom else None for top, bottom in zip(tops, bottoms, strict=True)
    )


def _share(name: str, counts: Floats, sizes: Floats, level: Value | None) -> Trait:
    share = float(counts.sum() / sizes.sum())
    spread = math.sqrt(share * (1 - share))
    return Trait(name, "missing" if level is None else "share", share, spread, _ratios(counts, sizes), level)


def _level_counts(part: Partition, name: str, levels: Sequence[Value], clusters: str, width: int) -> Floats:
    """[level, cluster], followed by the other levels and the missing cells."""
    column = part.columns[name]
    places = positions(column, levels)
    places[places < 0] = len(levels)
    cells = (places + column.missing()) * width + part.columns[clusters].values
    return np.bincount(cells, minlength=(len(levels) + 2) * width).reshape(-1, width).astype(np.float64)


def _flag_counts(part: Partition, flags: Sequence[Condition], clusters: str, width: int) -> Floats:
    """[condition, cluster], followed by all the rows."""
    codes = part.columns[clusters].values.astype(np.intp)
    insides = [*(part.inside([each]) for each in flags), part.inside([])]
    return np.array([np.bincount(codes[inside], minlength=width) for inside in insides], np.float64)


def _moments(part: Partition, name: str, unit: float, origin: float, clusters: str, width: int) -> Floats:
    """[rows, missing cells, finite cells, their sum, their squares] of each cluster."""
    codes, cells = part.columns[clusters].values.astype(np.intp), part.columns[name].values / unit - origin
    odd = ~np.isfinite(cells)
    sizes, missing = np.bincount(codes, minlength=width), np.bincount(codes[np.isnan(cells)], minlength=width)
    finite = sizes - np.bincount(codes[odd], minlength=width)
    cells[odd] = 0
    return np.array(
        [sizes, missing, finite, *(np.bincount(codes, each, width) for each in (cells, cells**2))]
    )
