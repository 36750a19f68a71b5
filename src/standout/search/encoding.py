"""Decide a column's codes and conditions from its values and the user's options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache, partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError
from standout.execution.arrays import Floats, Ints
from standout.patterns.conditions import Equals, Range
from standout.patterns.values import coerce, roundest, to_number
from standout.rows.scope import Scope, Summary
from standout.search import cuts
from standout.search.axis import Axis, bare
from standout.search.choices import EQUAL, MAX_CODES, NOT, RANGE, THRESHOLD, pack, unpack
from standout.search.cuts import Ecdf
from standout.search.entropy import entropy_cuts
from standout.stats.binning import FEW_LEVELS, level_counts, levels_present
from standout.table.column import Column

Bins = Literal["auto", "all"] | int | Sequence[object]

MANY_LEVELS = 64
_COMMON_SHARE = 0.01
_AUTO_DISJOINT_BINS = 5
_TUNING_BINS = 4096


@dataclass(frozen=True)
class AxisOptions:
    """The options that decide which conditions exist."""

    numeric: str = "ranges"
    nominal: str = "negations"
    bins: Bins | Mapping[str, Bins] = "auto"
    ignore_values: Literal["first"] | Mapping[str, Sequence[object]] = field(default_factory=dict)
    min_size: int = 1
    cuts: str = "frequency"
    saves_memory: bool = False


def make_axis(
    column: Column, weights: Ints | None, options: AxisOptions, classes: Ints | None = None
) -> Axis:
    """The axis of a column whose cells each stand for `weights` rows. Entropy cuts need the `classes`."""
    axis = (
        _coded_axis(column, weights, options)
        if column.coded
        else _numeric_axis(column, weights, options, classes)
    )
    axis = _without_ignored(axis, options) if options.ignore_values else axis
    if options.nominal == "sets" and column.kind == "category":
        _, form, codes, _ = unpack(axis.listed)
        codes = codes[(form == EQUAL) & (codes < axis.present)]
        axis.set_codes = codes if len(codes) > 2 else codes[:0]
    return axis


def summarised_axis(scope: Scope, column: Column, summary: Summary, options: AxisOptions) -> Axis:
    """The axis of a column of which the summary is only a sample."""
    bins = options.bins.get(column.name) if isinstance(options.bins, Mapping) else options.bins

    def axis_of(summary: Summary) -> Axis:
        return make_axis(replace(column, values=summary.values), summary.counts, options)

    def beside_cuts(summary: Summary) -> Floats:
        axis = axis_of(summary)
        return axis.starts if axis.ends is None else np.append(axis.starts, axis.ends)

    def rounded(below: Floats, above: Floats) -> Floats:
        return np.array(list(map(partial(roundest, column), below.tolist(), above.tolist())))

    if bins == "all" or isinstance(bins, int):
        summary = scope.sharpened(column, summary, None if bins == "all" else beside_cuts)
    axis = axis_of(summary)
    if not summary.is_exact and axis.ends is not None:
        # Other rows lie between the sample's values, so the cuts must be the very ones that are printed.
        axis.starts[1:], axis.ends = rounded(axis.ends[:-1], axis.starts[1:]), None
        if axis.fine:
            fine = rounded(*axis.fine)
            axis.fine = np.nextafter(fine, -np.inf), fine
    return axis


def _without_ignored(axis: Axis, options: AxisOptions) -> Axis:
    column = axis.column
    if isinstance(options.ignore_values, str):
        ignored = set(column.levels[:1])
    else:
        ignored = {coerce(column, value) for value in options.ignore_values.get(column.name, ())}
    if not ignored:
        return axis
    conditions = {choice: axis.condition(choice) for choice in axis.choices().tolist()}
    kept = [
        choice
        for choice, condition in conditions.items()
        # A number's cuts name no value, but an ordered column's do.
        if ignored.isdisjoint(condition.named_values) or (isinstance(condition, Range) and not column.coded)
        if axis.shown(condition) not in {Equals(column.name, value) for value in ignored}
    ]
    return replace(axis, listed=np.array(kept, np.int64), ranges=False)


def plain_axis(column: Column, options: AxisOptions) -> Axis | None:
    """The axis of a column whose few levels all occur and have no order, as most do. None for any other."""
    count = len(column.levels)
    if not 1 < count <= FEW_LEVELS or (column.kind == "ordered" and options.numeric != "bins" and count > 2):
        return None
    occurring = levels_present(column.values)
    if occurring >> 1 != (1 << count) - 1:
        return None
    has_missing = bool(occurring & 1)
    listed, lookup, starts = _every_level(count, has_missing, options.nominal != "values" and count > 2)
    return Axis(bare(column), count, has_missing, listed, False, lookup, starts)


def _coded_axis(column: Column, weights: Ints | None, options: AxisOptions) -> Axis:
    if weights is None and (axis := plain_axis(column, options)):
        return axis
    counts = level_counts(column, weights)
    has_missing, counts = bool(counts[0]), counts[1:]
    levels = counts.nonzero()[0]
    is_banded = column.kind == "ordered" and options.numeric != "bins" and len(levels) > 2
    negates = options.nominal != "values" and len(levels) > 2
    lookup = np.zeros(len(counts) + 1, np.int32)
    if is_banded:
        few = len(levels) <= MANY_LEVELS
        if not few:
            below = np.append(0, counts[levels].cumsum()).astype(np.int64)
            levels = levels[np.append(0, cuts.quantile_grid(Ecdf(levels.astype(float), below)))]
        lookup[:-1] = levels[1:].searchsorted(np.arange(len(counts)), "right")
        lookup[-1] = len(levels)
        listed, ranges = _listed(len(levels), has_missing, "thresholds"), options.numeric == "ranges"
        starts = levels.astype(float)
        return Axis(
            bare(column),
            len(levels),
            has_missing,
            listed,
            ranges,
            lookup,
            starts,
            names_values=few and ranges,
        )

    present = len(levels)
    negated = np.arange(present if negates else 0)
    if present > MANY_LEVELS:
        # Levels too rare to name share the last code. "Not this rare level" would say nothing.
        common = counts >= _COMMON_SHARE * counts.sum()
        levels = (common | (counts >= options.min_size)).nonzero()[0]
        negated = common[levels].nonzero()[0][: len(negated)]
        present = min(present, len(levels) + 1)
        lookup[:] = len(levels)
    _check_codes(column, present)
    lookup[levels] = np.arange(len(levels))
    lookup[-1] = present
    listed = _level_choices(len(levels), present, has_missing, negated)
    return Axis(bare(column), present, has_missing, listed, lookup=lookup, starts=levels.astype(float))


def _level_choices(named: int, present: int, has_missing: bool, negated: Ints) -> Ints:
    missing = np.array([pack(0, EQUAL, present, present + 1)] * has_missing, np.int64)
    codes = np.arange(named)
    return np.concatenate([pack(0, EQUAL, codes, codes + 1), missing, pack(0, NOT, negated, present)])


@cache
def _every_level(count: int, has_missing: bool, negates: bool) -> tuple[Ints, NDArray[np.int32], Floats]:
    """The choices, lookup and starts that columns share whose few levels are their codes."""
    listed = _level_choices(count, count, has_missing, np.arange(count * negates))
    return listed, np.arange(count + 1, dtype=np.int32), np.arange(count, dtype=float)


def _numeric_axis(column: Column, weights: Ints | None, options: AxisOptions, classes: Ints | None) -> Axis:
    bins = options.bins.get(column.name, "auto") if isinstance(options.bins, Mapping) else options.bins
    distribution = Ecdf.of(column.values, weights)
    values = distribution.values
    has_missing = bool(distribution.below[-1] < (len(column.values) if weights is None else weights.sum()))
    style = "bins" if options.numeric == "bins" else "thresholds"
    ranges = options.numeric == "ranges"
    if not isinstance(bins, str | int):
        starts = np.array([-np.inf, *sorted({to_number(column, coerce(column, cut)) for cut in bins})])
        listed = _listed(len(starts), has_missing, style)
        return Axis(bare(column), len(starts), has_missing, listed, ranges, starts=starts)

    if bins == "all" or not len(values):
        at = np.arange(1, len(values))
    elif classes is not None:
        at = entropy_cuts(
            values, column.values, classes, weights, bins if isinstance(bins, int) else len(values)
        )
    elif options.cuts == "width":
        at = cuts.equal_width(distribution, bins if isinstance(bins, int) else cuts.GRID_BINS)
    elif isinstance(bins, int) or style == "bins":
        at = cuts.equal_frequency(distribution, bins if isinstance(bins, int) else _AUTO_DISJOINT_BINS)
    else:
        at = cuts.quantile_grid(distribution)
    present = len(at) + 1
    _check_codes(column, present)
    if not len(values):
        return Axis(bare(column), 1, True, _listed(1, False, style), starts=np.zeros(1))
    starts, ends = values[np.append(0, at)], values[np.append(at - 1, -1)]
    nameable = present == len(values) and bool(np.isfinite(values[[0, -1]]).all())
    if nameable and (style == "bins" or present == 1 or (present == 2 and ranges)):
        style, ranges = "values", False
    axis = Axis(
        bare(column), present, has_missing, _listed(present, has_missing, style), ranges, None, starts, ends
    )
    axis.names_values = nameable and ranges and present <= cuts.FEW_VALUES
    axis.distinct, axis.supervised = len(values), classes is not None
    if bins == "auto" and options.cuts == "frequency" and style == "thresholds" and present < len(values):
        if len(values) <= _TUNING_BINS:
            is_dear = options.saves_memory and 8 * len(values) > len(column.values)
            axis.fine = cuts.Neighbours(column.values) if is_dear else (values[:-1], values[1:])
        else:
            fine = cuts.union(at, cuts.fine_grid(distribution, _TUNING_BINS))
            axis.fine = values[fine - 1], values[fine]
    return axis


@lru_cache(maxsize=256)
def _listed(present: int, has_missing: bool, style: str) -> Ints:
    codes = np.arange(present)
    if style == "values":
        listed = pack(0, EQUAL, codes, codes + 1)
    elif style == "bins":
        inner = (codes > 0) & (codes < present - 1)
        listed = pack(0, np.where(inner, RANGE, THRESHOLD), codes, codes + 1)[: present if present > 1 else 0]
    else:
        listed = np.append(pack(0, THRESHOLD, 0, codes[1:]), pack(0, THRESHOLD, codes[1:], present))
    return np.sort(np.append(listed, pack(0, EQUAL, present, present + 1)) if has_missing else listed)


def _check_codes(column: Column, codes: int) -> None:
    if codes >= MAX_CODES - 1:
        raise InputError(
            f"Column {column.name!r} has {codes:,} values to search; the limit is {MAX_CODES - 2:,}."
        )
