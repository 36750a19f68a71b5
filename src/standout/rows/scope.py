"""The rows that a call is about: those that have a target, a weight, and lie `within`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError
from standout.execution.run import Run
from standout.patterns.conditions import Condition, Equals, Range
from standout.patterns.mask import mask
from standout.patterns.parse import parse
from standout.patterns.subgroup import Subgroup
from standout.rows.partitions import Rows
from standout.search.axis import Axis
from standout.search.encoding import Rules, make_axis
from standout.table.column import Column
from standout.table.read import column_from
from standout.table.screening import skip_reason
from standout.table.table import Table
from standout.targets.averages.units import Units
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

    @property
    def height(self) -> int:
        return len(self.outcomes[0].values)

    @property
    def size(self) -> int:
        return self.height if self.weights is None else int(self.weights.sum())

    def cut(self, column: Column) -> Column:
        return column if self.kept is None else column.take(self.kept)

    def skip_reason(self, column: Column) -> str | None:
        """This and the next two take columns that are `cut`."""
        return skip_reason(column, self.height)

    def axis(self, column: Column, rules: Rules, classes: NDArray[np.int64] | None) -> Axis:
        return make_axis(column, self.weights, rules, classes)

    def rows(self, columns: Sequence[Column], groups: str | None, run: Run) -> tuple[Rows, Units | None]:
        if groups is None:
            return Rows(columns, self.outcomes, self.weights, run), None
        column = self.cut(self.table.column(groups))
        known = np.unique(column.values[~column.missing()])
        count = len(known) + int(column.missing().sum())
        require_units(column.name, count)
        units = Column(column.name, "category", unit_codes(column, known, len(known)))
        rows = Rows([*columns, units], self.outcomes, self.weights, run)
        return rows, Units(rows, column.name, count)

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
    if (
        isinstance(target, list | tuple)
        and 1 < len(target) < len(table)
        and all(isinstance(each, str) and each in table.columns for each in target)
    ):
        raise InputError(f"For several targets at once, use standout.Means{tuple(target)!r}.")
    name = getattr(target, "name", None)
    column = column_from(name if isinstance(name, str) and name else "target", target)
    if len(column.values) != len(table):
        raise InputError(
            f"The target has {len(column.values):,} values, but the data has {len(table):,} rows."
        )
    return column


def _read_weights(table: Table, name: str) -> NDArray[np.int64]:
    column = table.column(name)
    counts = column.values
    if column.kind != "number" or not (counts >= 0).all():
        raise InputError(
            f"The weights in {name!r} must be counts of rows: numbers of at least 0, with none missing."
        )
    _check_total(name, counts.sum())
    if (counts != np.floor(counts)).any():
        raise InputError(
            f"The weights in {name!r} must be whole numbers of rows. For events per unit of exposure, "
            "use the target standout.Rate(events, exposure)."
        )
    return counts.astype(np.int64)


def find_scope(table: Table, outcomes: list[Column], weights: str | None, within: str | None) -> Scope:
    if hasattr(table, "scope"):  # It is read in batches.
        return table.scope(outcomes, weights, within)  # type: ignore[no-any-return]
    if not len(table):
        raise InputError("The table has no rows.")
    conditions = () if within is None else parse(within, table)
    kept, counts, left = kept_rows(table, outcomes, weights, conditions)
    notes = scope_notes(left, [each.name for each in outcomes], weights, within)
    counts = counts[kept] if counts is not None and left[-1] > left[-2] else None
    rows = None if kept.all() else kept.nonzero()[0]
    outcomes = [each if rows is None else each.take(rows) for each in outcomes]
    return Scope(table, outcomes, counts, conditions, rows, notes)


def kept_rows(
    table: Table, outcomes: Sequence[Column], weights: str | None, conditions: tuple[Condition, ...]
) -> tuple[NDArray[np.bool_], NDArray[np.int64] | None, list[int]]:
    """The rows in scope, and all the rows' weights.

    Last, how many rows the conditions leave, then each outcome, then the weights; and what those weigh.
    """
    kept = mask(conditions, table)
    left = [int(np.count_nonzero(kept))]
    for outcome in outcomes:
        kept &= ~outcome.missing()
        left.append(int(np.count_nonzero(kept)))
    if weights is None:
        return kept, None, left + left[-1:] * 2
    counts = _read_weights(table, weights)
    kept &= counts > 0
    return kept, counts, [*left, int(np.count_nonzero(kept)), int(counts[kept].sum())]


def scope_notes(
    left: list[int], outcomes: Sequence[str], weights: str | None, within: str | None
) -> list[str]:
    """What the counts of `kept_rows` mean. It raises if no row is left."""
    if not left[0]:
        raise InputError(f"No row meets within={within!r}.")
    notes = []
    for name, before, after in zip(outcomes, left, left[1:], strict=False):
        if not after:
            raise InputError(f"The target {name!r} is empty{f' where {within}' if within else ''}.")
        if lacking := before - after:
            notes.append(f"Left out {lacking:,} row{'s' * (lacking > 1)} with no value of {name!r}.")
    if not left[-1]:
        raise InputError(f"The weights in {weights!r} are all 0.")
    if weights is not None:
        _check_total(weights, left[-1])
    return notes


def unit_codes(column: Column, known: NDArray[Any], first_new: int) -> NDArray[np.int32]:
    """Each row's place among the `known` units. A row with no unit is a unit of its own."""
    codes, missing = known.searchsorted(column.values).astype(np.int32), column.missing()
    codes[missing] = first_new + np.arange(missing.sum())
    return codes


def require_units(name: str, count: int) -> None:
    if count < 2:
        raise InputError(f"groups={name!r} puts every row in one unit, so nothing can be tested.")


def _check_total(name: str, total: float) -> None:
    if total > MAX_WEIGHT:
        raise InputError(
            f"The weights in {name!r} add up to {total:.3g} rows, and the limit is {MAX_WEIGHT:,}."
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
