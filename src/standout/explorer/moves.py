"""Where a condition can be moved to. Each place comes as text, so the page never writes a condition."""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from standout.explorer.columns import commonest
from standout.patterns.conditions import Condition, Differs, Equals, Missing, Range, named_values
from standout.patterns.text import condition_text
from standout.patterns.values import to_number
from standout.search.encoding import Bins, Rules, make_axis
from standout.table.column import Column, Value

_GRIDS: tuple[Bins, ...] = (36, "auto")
_LEVELS = 50
_cuts_by_column: WeakKeyDictionary[Column, list[Value]] = WeakKeyDictionary()


def moves(condition: Condition, column: Column) -> dict[str, Any]:
    """A `slider` for a range, and `choices` for a condition on one value. A range with no end has both."""
    offered: dict[str, Any] = {}
    if isinstance(condition, Range) and column.kind not in ("category", "boolean"):
        offered["slider"] = _slider(replace(condition, order=column.levels), column)
        if named_values(condition):
            return offered
    others: list[Condition] = [Range(column.name)]
    if column.coded:
        levels = [column.levels[at] for at, count in commonest(column, _LEVELS) if count]
        others = [Equals(column.name, level) for level in levels]
        others += [Differs(column.name, level) for level in levels if len(levels) > 2]
    elif isinstance(condition, Equals | Differs):
        others = [replace(condition, value=each) for each in _values(column)]
    others += [Missing(column.name)] * bool(column.missing().any())
    choices = others if condition in others else [condition, *others]
    return offered | {"choices": list(map(condition_text, choices))}


def _values(column: Column) -> list[Value]:
    axis = make_axis(column, None, Rules(numeric="bins", bins=_LEVELS))
    return [each.value for each in map(axis.condition, axis.listed.tolist()) if isinstance(each, Equals)]


def _cuts(column: Column) -> list[Value]:
    """Round numbers near the column's quantiles, or its levels. The search's own grid adds the tails."""
    if column not in _cuts_by_column:
        axes = [make_axis(column, None, Rules(numeric="thresholds", bins=bins)) for bins in _GRIDS]
        conditions = (axis.condition(choice) for axis in axes for choice in axis.listed.tolist())
        _cuts_by_column[column] = [
            each.low for each in conditions if isinstance(each, Range) and each.low is not None
        ]
    return _cuts_by_column[column]


def _slider(span: Range, column: Column) -> dict[str, Any]:
    """Each end's position among the stops, and the condition that results at each stop where it may be.

    The first stop is no lower end, and the last no upper end.
    """
    cuts = {to_number(column, cut): cut for cut in [*_cuts(column), *named_values(span)]}
    stops = [None, *(cuts[number] for number in sorted(cuts)), None]
    last = len(stops) - 1
    low = 0 if span.low is None else stops.index(span.low)
    high = last if span.high is None else stops.index(span.high)
    lows = [condition_text(replace(span, low=stop)) for stop in stops[: max(high, low + 1)]]
    highs = [condition_text(replace(span, high=stop)) for stop in stops[min(low + 1, high) :]]
    return {
        "last": last,
        "low": {"at": low, "first": 0, "conditions": lows},
        "high": {"at": high, "first": min(low + 1, high), "conditions": highs},
    }
