"""Each segment's figure over time, for its chart."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from standout.change.comparing.comparison import ComparedRows
from standout.change.comparing.metric import observe
from standout.change.comparing.observations import Codes
from standout.change.records import History
from standout.patterns.values import DAY, HOUR

_MOST_STEPS = 130
_FEWEST_STEPS = 8
_HISTORY = 24
_UNITS = {"minute": HOUR / 60, "hour": HOUR, "day": DAY, "week": 7 * DAY, "month": 30 * DAY, "year": math.inf}


def timeline(comparison: ComparedRows, segment_of: Callable[[Codes], Codes], count: int) -> History | None:
    """Over the two sides; or where they have few dates, as in a monthly table, over the time before too.

    `segment_of` gives the segments of some rows of the table, where `count` stands for the rest.
    """
    calendar, table, metric = comparison.sides.calendar, comparison.table, comparison.metric
    if calendar is None:
        return None
    by, place, seen = calendar.column, comparison.place, comparison.seen
    moments = table.column(by.name).values
    sides = seen.is_after.astype(np.intp)
    span = sum(side.days or 0 for side in comparison.sides.records) * DAY
    inside = sum(
        len(calendar.moments[each.mask(replace(by, values=calendar.moments))])
        for side in comparison.sides.conditions
        for each in side
    )
    if inside < _FEWEST_STEPS:
        own = moments[place]
        last = int(calendar.moments.searchsorted(own.max(), "right"))
        first = min(calendar.moments[max(last - _HISTORY, 0)], own.min())
        wider = np.flatnonzero(comparison.usable & (moments >= first) & (moments <= own.max()))
        sides = np.full(len(table), 2)
        sides[place] = seen.is_after
        place, sides, span = wider, sides[wider], own.max() - first
        columns = [table.column(name).take(place) for name in (metric.name, metric.per) if name]
        weights = None if comparison.weights is None else comparison.weights[place]
        seen = observe(metric, columns, weights, None, sides == 1)
    unit = next(
        unit
        for unit, length in _UNITS.items()
        if min(span / length, max(inside, _HISTORY) if length >= DAY else math.inf) <= _MOST_STEPS
        and (length >= DAY or by.kind == "datetime")
    )
    starts, step = calendar.steps(moments[place], unit)
    sums = seen.sums(
        step + len(starts) * segment_of(place), len(starts) * (count + 1), None, seen.exposure, seen.amount
    )
    rows, exposure, amount = sums.sum(axis=1).reshape(3, count + 1, -1)
    with np.errstate(all="ignore"):
        values = amount / exposure if metric.measure == "mean" else amount
    side_of = np.zeros(len(starts), np.intp)
    side_of[step] = sides
    used = np.flatnonzero(rows.any(axis=0))[-2 * _MOST_STEPS :].tolist()
    if len(used) < 3:
        return None
    return History(
        tuple(starts[at] if _UNITS[unit] < DAY else starts[at].date() for at in used),
        tuple(None if side_of[at] == 2 else int(side_of[at]) for at in used),
        tuple(tuple(each if math.isfinite(each) else None for each in own[used].tolist()) for own in values),
    )
