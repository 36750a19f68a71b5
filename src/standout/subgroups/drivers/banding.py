"""Divide a driver into a few bands that a reader can take in: round ranges, or the categories that matter."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.patterns.aggregates import FEWEST_ROWS
from standout.patterns.conditions import Condition, Equals, Missing
from standout.patterns.text import spoken, value_text
from standout.patterns.values import roundest, to_value
from standout.search.axis import Axis, FlagAxis
from standout.search.choices import EQUAL, pack, unpack
from standout.stats.additive import sum_of_squares
from standout.stats.binning import find_bins
from standout.subgroups.drivers.drawing import DriverRows
from standout.subgroups.drivers.screening import has_scale
from standout.table.column import Column

_MOST_RANGES, _FEW_VALUES, _MOST_CATEGORIES = 6, 6, 20
_LEAST_SHARE = 0.03
# One more cut must add this share of what the others explain, and this χ².
_LEAST_GAIN, _LEAST_CHI2 = 0.015, 7.0
# A rounder cut may lose this share of what the first cut explains, or what chance might; but within limits.
_ROUNDING_LOSS, _ROUNDING_CHI2, _MOST_LOSS = 0.05, 3.0, 0.25


@dataclass(frozen=True)
class Banding:
    """Each band's label and conditions, and how to tell a cell's band. The first `ordered` lie on a scale.

    A cell is coded by the `edges` between ranges, or else by the axis. `lookup` has each code's band.
    """

    axis: Axis
    bands: Sequence[tuple[str, tuple[Condition, ...]]]
    lookup: Ints
    ordered: int = 0
    edges: Floats | None = None

    def codes(self, cells: NDArray[Any]) -> NDArray[np.int32]:
        codes = np.empty(len(cells), np.int32)
        if self.edges is None:
            self.axis.encode(cells, codes)
        else:
            find_bins(cells, self.edges, codes)
        return codes


def banding(axis: Axis, cells: NDArray[Any], codes: Ints, values: Floats, drawn: DriverRows) -> Banding:
    """Bands that show how the values change. `codes` are the axis's own."""
    if isinstance(axis, FlagAxis):
        return Banding(axis, [(axis.flag.label, (axis.flag,)), ("the others", ())], np.array([1, 0]))
    if not (axis.is_derived or axis.column.coded):
        return _ranges(axis, cells, values, drawn)
    if has_scale(axis):
        return _runs(axis, np.where(codes < axis.present, codes, np.nan), values, drawn)
    return _categories(axis, codes, values, drawn)


def _ranges(axis: Axis, cells: Floats, values: Floats, drawn: DriverRows) -> Banding:
    column, scale = axis.column, _Scale(cells, values, drawn)
    edges = np.array(scale.cuts(column))
    ends = [None, *(to_value(column, edge) for edge in edges.tolist()), None]
    places = [0, *scale.values.searchsorted(edges).tolist(), len(scale.values)]
    is_whole = column.kind == "number" and bool((scale.values == np.rint(scale.values)).all())
    bands: list[tuple[str, tuple[Condition, ...]]] = []
    for (low, high), (start, stop) in zip(pairwise(ends), pairwise(places), strict=True):
        # A sample may lack some values, but the axis knows how many there are.
        if stop - start == 1 and len(scale.values) == axis.distinct and np.isfinite(scale.values[start]):
            only = to_value(column, scale.values[start])
            bands.append((spoken(only), (Equals(column.name, only),)))
        else:
            bands.append((_range_label(low, high, is_whole), (axis.between(low, high),)))
    ordered = len(bands) if len(edges) and len(scale.values) > 2 else 0
    bands.append(("missing", (Missing(column.name),)))
    return Banding(axis, bands, np.arange(len(bands)), ordered, edges)


def _range_label(low: Any, high: Any, is_whole: bool) -> str:
    is_timed = isinstance(high if low is None else low, date | time)
    # Midnight needs no clock, on whichever zone's it is.
    low, high = (
        end.date() if isinstance(end, datetime) and end.time() == time() else end for end in (low, high)
    )
    if low is None:
        return "not missing" if high is None else f"{'before' if is_timed else 'under'} {spoken(high)}"
    if high is None:
        return f"{spoken(low)} or {'later' if is_timed else 'more'}"
    if is_whole and isinstance(low, int) and isinstance(high, int):
        return spoken(low) if high - low == 1 else f"{spoken(low)} to {spoken(high - 1)}"
    return f"{spoken(low)} to {'before' if is_timed else 'under'} {spoken(high)}"


def _runs(axis: Axis, codes: Floats, values: Floats, drawn: DriverRows) -> Banding:
    """Neighbouring levels of an ordered column, or of a calendar."""
    cuts = list(map(int, _Scale(codes, values, drawn).cuts(keeps_few=not axis.is_derived)))
    bands: list[tuple[str, tuple[Condition, ...]]] = []
    for start, stop in pairwise([0, *cuts, axis.present]):
        if axis.is_derived:
            condition = axis.one_of(range(start, stop))
            bands.append((condition.label, (condition,)))
            continue
        low, high = (
            to_value(axis.column, axis.starts[at]) if 0 < at < axis.present else None for at in (start, stop)
        )
        within = axis.between(low, high)
        names = list(map(value_text, within.levels()))
        bands.append((names[0] if len(names) == 1 else f"{names[0]} to {names[-1]}", (within,)))
    lookup = np.append(np.searchsorted(cuts, np.arange(axis.present), "right"), len(bands))
    ordered = len(bands) if cuts and not axis.is_derived else 0
    return Banding(axis, [*bands, ("missing", (Missing(axis.name),))], lookup, ordered)


def _categories(axis: Axis, codes: Ints, values: Floats, drawn: DriverRows) -> Banding:
    """The levels that move the target most, highest first, and then all the others together."""
    counts, weights, sums = (
        np.bincount(codes, each, axis.size) for each in (drawn.copies, drawn.weights, drawn.weights * values)
    )
    means = sums / np.maximum(weights, 1e-300)
    _, forms, lows, _ = unpack(axis.listed)
    named = lows[forms == EQUAL]
    named = named[counts[named] >= FEWEST_ROWS]
    named = named[np.argsort(-(sums * means)[named], kind="stable")[:_MOST_CATEGORIES]]
    # A few rows that are left over would be given away by subtraction, so they get company.
    if 0 < drawn.size - counts[named].sum() < FEWEST_ROWS and len(named) > 3:
        named = named[:-1]
    named = named[np.argsort(-means[named].round(12), kind="stable")]
    lookup = np.full(axis.size, len(named))
    lookup[named] = np.arange(len(named))
    conditions = [axis.condition(pack(0, EQUAL, code, code + 1)) for code in named.tolist()]
    bands = [("missing" if isinstance(each, Missing) else each.label, (each,)) for each in conditions]
    return Banding(axis, [*bands, ("the others", ())], lookup)


class _Cut(NamedTuple):
    """What a cut at the `best` place explains. From `first` to `last` it does nearly as well."""

    gain: float
    first: int
    best: int
    last: int


class _Scale:
    """A number's distinct `values`, with running sums over the rows below each."""

    def __init__(self, cells: Floats, values: Floats, drawn: DriverRows) -> None:
        order = cells.argsort()[: np.count_nonzero(~np.isnan(cells))]
        cells = cells[order]
        starts = np.flatnonzero(np.append(True, cells[1:] != cells[:-1])[: len(cells)])
        self.values = cells[starts]
        self._counts, self._weights, self._sums = (
            np.append(0, each[order].cumsum())[np.append(starts, len(cells))]
            for each in (drawn.copies, drawn.weights, drawn.weights * values)
        )
        self._by_chance = sum_of_squares(values, drawn.noise) / drawn.weights.sum()
        self._first_gain = 0.0

    def cuts(self, rounded: Column | None = None, keeps_few: bool = True) -> list[float]:
        """Where the bands start. The cut that explains most is made first, at a round value of a column."""
        count, values = len(self.values), self.values
        if keeps_few and count <= _FEW_VALUES and (np.diff(self._counts) >= FEWEST_ROWS).all():
            return list(values[1:].tolist())
        cuts: list[float] = []
        least, explained = _LEAST_SHARE * self._weights[-1], 0.0
        splits = {(0, count): self._split(0, count, least)}
        if not splits[0, count].gain:
            splits = {(0, count): self._split(0, count, 0.0)}
        while len(splits) < _MOST_RANGES:
            start, stop = max(splits, key=lambda part: splits[part].gain)
            gain, first, best, last = splits.pop((start, stop))
            if gain <= (max(_LEAST_GAIN * explained, _LEAST_CHI2 * self._by_chance) if cuts else 0):
                break
            cuts.append(roundest(rounded, values[first - 1], values[last]) if rounded else values[best])
            place, explained = int(values.searchsorted(cuts[-1])), explained + gain
            splits |= {part: self._split(*part, least) for part in ((start, place), (place, stop))}
        return sorted(cuts)

    def _split(self, start: int, stop: int, least: float) -> _Cut:
        """The best cut among these values that leaves `least` weight, and enough rows, on each side."""
        counts, weights, sums = (
            each[start : stop + 1] - each[start] for each in (self._counts, self._weights, self._sums)
        )
        first = max(counts.searchsorted(FEWEST_ROWS), weights.searchsorted(least, "right"))
        end = min(
            counts.searchsorted(counts[-1] - FEWEST_ROWS, "right"), weights.searchsorted(weights[-1] - least)
        )
        if first >= end:
            return _Cut(0.0, 0, 0, 0)
        shares = weights[first:end] / weights[-1]
        gains = (sums[first:end] - shares * sums[-1]) ** 2 / (shares * (1 - shares) * weights[-1])
        best = int(gains.argmax())
        self._first_gain = max(self._first_gain, gains[best])
        loss = min(
            max(_ROUNDING_LOSS * self._first_gain, _ROUNDING_CHI2 * self._by_chance), _MOST_LOSS * gains[best]
        )
        # The places next to the best one, as far as the gain holds up.
        poor = np.concatenate([[-1], np.flatnonzero(gains < gains[best] - loss), [len(gains)]])
        after = poor.searchsorted(best)
        return _Cut(
            float(gains[best]),
            *(int(start + first + at) for at in (poor[after - 1] + 1, best, poor[after] - 1)),
        )
