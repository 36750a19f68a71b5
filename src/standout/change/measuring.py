"""The figures of some segments, from the sums of their rows."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from standout import figures
from standout.change.arithmetic import Division, divide_mean, divide_total
from standout.change.comparing.comparison import ComparedRows
from standout.change.comparing.layout import Layout
from standout.change.comparing.observations import Codes
from standout.change.comparing.periods import named_period
from standout.change.records import Metric, Segment
from standout.execution.arrays import Floats
from standout.patterns.conditions import Conditions
from standout.table.column import Kind, Value

_UNEQUAL = 1.02


class Sums(NamedTuple):
    """Each is [side, segment], with the rest last."""

    rows: Floats
    exposure: Floats
    amount: Floats
    has_both_signs: bool


def sums_of(comparison: ComparedRows, segment: Codes, count: int) -> Sums:
    seen = comparison.seen
    rows, exposure, amount = seen.sums(segment, count + 1, seen.copies, seen.exposure, seen.amount)
    return Sums(rows, exposure, amount, bool(seen.amount.min() < 0 < seen.amount.max()))


def divide(metric: Metric, sums: Sums) -> Division:
    if metric.measure == "mean":
        return divide_mean(sums.exposure, sums.amount)
    return divide_total(sums.exposure, sums.amount, sums.has_both_signs)


@np.errstate(all="ignore")
def measured(
    metric: Metric,
    sums: Sums,
    descriptions: Sequence[Conditions],
    kinds: Mapping[str, Kind],
) -> tuple[float, list[Segment]]:
    """What moved everywhere, and the segments with the rest last."""
    everywhere, mix, rate = divide(metric, sums)
    own = sums.amount / sums.exposure if metric.measure == "mean" else sums.amount
    shares = sums.exposure / sums.exposure.sum(axis=1, keepdims=True)
    levels = [[each if math.isfinite(each) else None for each in side] for side in own.tolist()]
    segments = [
        Segment(
            conditions,
            before=levels[0][at],
            after=levels[1][at],
            size_before=round(sums.rows[0, at]),
            size_after=round(sums.rows[1, at]),
            share_before=float(shares[0, at]),
            share_after=float(shares[1, at]),
            mix=float(np.append(mix, 0)[at]),
            rate=float(np.append(rate, 0)[at]),
            kinds={each.column: kinds[each.column] for each in conditions},
        )
        for at, conditions in enumerate([*descriptions, ()])
    ]
    return everywhere, segments


def _days_named(values: Sequence[Value]) -> float:
    """Those of labels such as "2024-02", or else 0."""
    periods = [named_period(each) if isinstance(each, str) else None for each in values]
    return sum((each.end - each.start).days for each in periods if each) if all(periods) else 0


def length_notes(comparison: ComparedRows, layout: Layout, before: float, after: float) -> list[str]:
    """A total over more days is larger for no other reason."""
    sides = comparison.sides.records
    lengths, unit = [side.days for side in sides if side.days], "day"
    seen = layout.seen
    if not lengths and seen.day is not None and layout.has_dates:
        lengths = [len(np.unique(seen.day[side])) for side in (~seen.is_after, seen.is_after)]
    elif not lengths and all(named := [_days_named(side.chosen) for side in sides]):
        lengths = named
    elif not lengths and comparison.sides.growth != 1:
        lengths, unit = [len(side.chosen) for side in sides], "value"
    if not lengths or max(lengths) < _UNEQUAL * min(lengths):
        return []
    lengths, unit = (
        ([24 * each for each in lengths], "hour") if unit == "day" and min(lengths) < 1 else (lengths, unit)
    )
    old, new = before / lengths[0], after / lengths[1]
    write = figures.amounts(old, [new])
    moved = f" ({new / old - 1:+.1%})" if old > 0 <= new else ""
    return [
        f"The sides differ in length: {lengths[0]:,.0f} and {lengths[1]:,.0f} {unit}s. "
        f"Per {unit}, the figure went from {write(old)} to {write(new)}{moved}."
    ]
