"""Where a condition can be moved to. Each place comes as text, so the page never writes a condition."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from standout.patterns.conditions import Condition, Range
from standout.patterns.values import to_number
from standout.subgroups.breakdown import round_cuts
from standout.table.column import Column, Value

_cuts_by_column: WeakKeyDictionary[Column, list[Value]] = WeakKeyDictionary()


def merged(one: Condition, other: Condition, column: Column) -> Range | None:
    """The one range that two on the same column make, unless no value lies in both."""
    if not (isinstance(one, Range) and isinstance(other, Range) and one.column == other.column):
        return None
    lows = [
        (to_number(column, each.low), not each.includes_low, each.low)
        for each in (one, other)
        if each.low is not None
    ]
    highs = [
        (to_number(column, each.high), each.includes_high, each.high)
        for each in (one, other)
        if each.high is not None
    ]
    start, excludes_low, low = max(lows, default=(-math.inf, False, None))
    stop, includes_high, high = min(highs, default=(math.inf, False, None))
    if start > stop:
        return None
    return Range(column.name, low, high, not excludes_low, includes_high, one.order or other.order)


def moves(condition: Condition, column: Column, found: Sequence[Condition]) -> dict[str, Any]:
    """A `slider` for a range, and `choices` for any other condition. A range with no end has both.

    A slider also stops at the cuts of the conditions that the search `found`.
    """
    offered: dict[str, Any] = {}
    if isinstance(condition, Range) and (column.kind == "ordered" or not column.coded):
        ranges = [each for each in found if isinstance(each, Range) and each.column == column.name]
        cuts = [*_cuts(column), *(end for each in ranges for end in each.named_values)]
        offered["slider"] = _slider(replace(condition, order=column.levels), column, cuts)
    if others := condition.choices(column):
        offered["choices"] = [each.text for each in (others if condition in others else [condition, *others])]
    return offered


def _cuts(column: Column) -> list[Value]:
    if column not in _cuts_by_column:
        _cuts_by_column[column] = round_cuts(column)
    return _cuts_by_column[column]


def _slider(span: Range, column: Column, places: Sequence[Value]) -> dict[str, Any]:
    """Each end's position among the stops, and the condition that results at each stop where it may be.

    The first stop is no lower end, and the last no upper end.
    """
    cuts = {to_number(column, cut): cut for cut in [*places, *span.named_values]}
    stops = [None, *(cuts[number] for number in sorted(cuts)), None]
    last = len(stops) - 1
    low = 0 if span.low is None else stops.index(span.low)
    high = last if span.high is None else stops.index(span.high)
    lows = [replace(span, low=stop).text for stop in stops[: max(high, low + 1)]]
    highs = [replace(span, high=stop).text for stop in stops[min(low + 1, high) :]]
    return {
        "last": last,
        "low": {"at": low, "first": 0, "conditions": lows},
        "high": {"at": high, "first": min(low + 1, high), "conditions": highs},
    }
