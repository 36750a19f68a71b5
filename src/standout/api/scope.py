"""The rows that a call is about: those that have a target, a weight, and lie `within`."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError
from standout.patterns.conditions import Condition, Equals, Range
from standout.patterns.mask import mask
from standout.patterns.parse import parse
from standout.patterns.subgroup import Subgroup
from standout.table.column import Column
from standout.table.read import column_from
from standout.table.table import Table
from standout.targets.models.base import Target

MAX_WEIGHT = 10**10


@dataclass(frozen=True)
class Scope:
    table: Table
    outcomes: list[Column]
    weights: NDArray[np.int64] | None
    within: tuple[Condition, ...]
    kept: NDArray[np.intp] | None  # None if every row is.
    notes: list[str]

    def cut(self, column: Column) -> Column:
        return column if self.kept is None else column.take(self.kept)

    def whole_description(self, conditions: tuple[Condition, ...]) -> tuple[Condition, ...]:
        """The `within` conditions and a subgroup's own, joined where two are on one column."""
        own = {condition.column: condition for condition in conditions}
        joined = [_joined(outer, own.get(outer.column)) for outer in self.within]
        absorbed = {outer.column for outer, both in zip(self.within, joined, strict=True) if both}
        outers = (both or outer for outer, both in zip(self.within, joined, strict=True))
        return (
            *dict.fromkeys(outers),
            *(condition for condition in conditions if condition.column not in absorbed),
        )


def in_scope(subgroup: Subgroup, scope: Scope) -> Subgroup:
    """With the `within` conditions, so that it selects the same rows of the whole table."""
    if not scope.within:
        return subgroup
    conditions = scope.whole_description(subgroup.conditions)
    parts = dict(zip((each.column for each in subgroup.conditions), subgroup.contributions, strict=False))
    contributions = [parts.pop(each.column, 0.0) for each in reversed(conditions)] if parts else []
    return replace(
        subgroup,
        conditions=conditions,
        contributions=tuple(reversed(contributions)),
        alternatives=tuple(
            replace(each, conditions=scope.whole_description(each.conditions))
            for each in subgroup.alternatives
        ),
    )


def is_name(target: object) -> bool:
    return not hasattr(target, "__len__") or isinstance(target, str)


def target_column(table: Table, target: object) -> Column:
    """A column of the table, or an array with a value for each of its rows."""
    if isinstance(target, Target):
        raise InputError(
            f"This needs a column or an array, not a model target such as {type(target).__name__}."
        )
    if is_name(target):
        return table.column(str(target))
    name = getattr(target, "name", None)
    column = column_from(name if isinstance(name, str) and name else "target", target)
    if len(column.values) != len(table):
        raise InputError(
            f"The target has {len(column.values):,} values, but the data has {len(table):,} rows."
        )
    return column


def read_weights(table: Table, name: str) -> NDArray[np.int64]:
    column = table.column(name)
    counts = column.values
    if column.kind != "number" or not (counts >= 0).all():
        raise InputError(
            f"The weights in {name!r} must be counts of rows: numbers of at least 0, with none missing."
        )
    if counts.sum() > MAX_WEIGHT:
        raise InputError(
            f"The weights in {name!r} add up to {counts.sum():.3g} rows, and the limit is {MAX_WEIGHT:,}."
        )
    if (counts != np.floor(counts)).any():
        raise InputError(
            f"The weights in {name!r} must be whole numbers of rows. For events per unit of exposure, "
            "use the target standout.Rate(events, exposure)."
        )
    return counts.astype(np.int64)


def find_scope(table: Table, outcomes: list[Column], weights: str | None, within: str | None) -> Scope:
    if not len(table):
        raise InputError("The table has no rows.")
    conditions = () if within is None else parse(within, table)
    kept, notes = mask(conditions, table), []
    if not kept.any():
        raise InputError(f"No row meets within={within!r}.")
    for outcome in outcomes:
        lacking = int(np.count_nonzero(outcome.missing() & kept))
        if lacking:
            kept &= ~outcome.missing()
            notes.append(f"Left out {lacking:,} row{'s' * (lacking > 1)} with no value of {outcome.name!r}.")
        if not kept.any():
            raise InputError(
                f"The target {outcome.name!r} is empty{f' where {within}' if conditions else ''}."
            )
    counts = None if weights is None else read_weights(table, weights)
    if counts is not None:
        kept &= counts > 0
        if not kept.any():
            raise InputError(f"The weights in {weights!r} are all 0.")
        counts = counts[kept] if counts[kept].max() > 1 else None
    rows = None if kept.all() else kept.nonzero()[0]
    return Scope(
        table,
        [each if rows is None else each.take(rows) for each in outcomes],
        counts,
        conditions,
        rows,
        notes,
    )


def _joined(outer: Condition, inner: Condition | None) -> Condition | None:
    """One condition for both, given that the inner one was found among rows that meet the outer."""
    if isinstance(inner, Equals):
        return inner
    if not (isinstance(outer, Range) and isinstance(inner, Range)):
        return None
    place = outer.order.index if outer.order else lambda value: value
    if inner.low is not None and (outer.low is None or place(inner.low) > place(outer.low)):
        outer = replace(outer, low=inner.low, includes_low=inner.includes_low)
    if inner.high is not None and (outer.high is None or place(inner.high) <= place(outer.high)):
        outer = replace(outer, high=inner.high, includes_high=inner.includes_high)
    return outer
