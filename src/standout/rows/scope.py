"""The rows that a call is about: those that have a target, a weight, and lie `within`.

`RowSource` and `Scope` are all that code above this folder knows of a table's rows. The classes here hold
them in memory, and those in `batches` answer the same questions of files and clusters.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError, Setting
from standout.execution.arrays import Floats, Ints
from standout.execution.run import Run
from standout.patterns.conditions import Condition
from standout.patterns.mask import mask
from standout.patterns.parse import parse
from standout.rows.partitions import Partition, Rows
from standout.rows.units import Units, unit_codes
from standout.rows.weights import as_counts, check_total, read_weights
from standout.table.column import Column
from standout.table.screening import Skip
from standout.table.table import Table


class Summary(NamedTuple):
    """A column's values, NaN among them, and the rows that each stands for (None for one each)."""

    values: NDArray[Any]
    counts: Ints | None
    is_exact: bool  # Otherwise the values are a sample and the extremes, and the counts are estimates.
    sample: NDArray[Any]  # Cells in which every value occurs, in about the proportions of the whole.


class Scope(Protocol):
    """`size` counts weights, and `height` does not. Methods take columns of `table`."""

    table: Table
    within: tuple[Condition, ...]
    notes: list[str]
    height: int
    size: int

    def outcome_sample(self) -> tuple[list[Column], Ints | None]:
        """Rows of the target's columns to set it up on, and their weights. Each extreme and level occurs."""

    def summary(self, column: Column) -> Summary | Skip: ...

    def sharpened(
        self, column: Column, summary: Summary, near: Callable[[Summary], Floats] | None
    ) -> Summary:
        """A summary that is exact everywhere, or at least beside the values that `near` picks from it."""

    def rows(self, columns: Sequence[Column], run: Run, is_quick: bool = False) -> Rows:
        """The rows, with these columns at least. `is_quick` if all passes over them will be `quick`."""

    def attach(self, rows: Rows, column: Column) -> None:
        """Give the rows one more column, which has a cell for each row of the whole table."""

    def units(self, rows: Rows, name: str) -> Units: ...


class RowSource(Protocol):
    """A table, wherever its rows live. Where they are not in memory, `table` has only names and types."""

    table: Table
    height: int
    in_memory: bool

    def scope(
        self, outcomes: Sequence[Column], weights: str | None, within: str | None, are_sampling: bool = False
    ) -> Scope: ...

    def sample(self, names: Sequence[str], run: Run) -> list[Column | Skip]:
        """The same rows of each column: all of them if they fit. Take it before the `scope`."""


class MemorySource:
    in_memory = True

    def __init__(self, table: Table) -> None:
        self.table, self.height = table, len(table)

    def scope(
        self, outcomes: Sequence[Column], weights: str | None, within: str | None, are_sampling: bool = False
    ) -> "MemoryScope":
        if not self.height:
            raise InputError("The table has no rows.")
        conditions = () if within is None else parse(within, self.table)
        kept, counts, left = kept_rows(self.table, outcomes, weights, conditions, are_sampling)
        notes = scope_notes(left, [each.name for each in outcomes], weights, within)
        *_, height, size = left
        sampling = counts[kept] if counts is not None and are_sampling else None
        counts = counts[kept] if counts is not None and size > height else None
        rows = None if height == self.height else kept.nonzero()[0]
        outcomes = [each if rows is None else each.take(rows) for each in outcomes]
        return MemoryScope(self.table, conditions, notes, height, size, outcomes, counts, rows, sampling)

    def sample(self, names: Sequence[str], run: Run) -> list[Column | Skip]:
        return [*self.table.load(names, run)]


@dataclass
class MemoryScope:
    table: Table
    within: tuple[Condition, ...]
    notes: list[str]
    height: int
    size: int
    outcomes: list[Column]
    weights: Ints | None
    kept: NDArray[np.intp] | None  # The rows' places in the table, or None if it has no others.
    sampling: Floats | None = None
    _cut: WeakKeyDictionary[Column, Column] = field(default_factory=WeakKeyDictionary, init=False)

    def cut(self, column: Column) -> Column:
        if self.kept is None:
            return column
        if (own := self._cut.get(column)) is None:
            own = self._cut[column] = column.take(self.kept)
        return own

    def outcome_sample(self) -> tuple[list[Column], Ints | None]:
        return self.outcomes, self.weights

    def summary(self, column: Column) -> Summary:
        cells = self.cut(column).values
        return Summary(cells, self.weights, True, cells)

    def sharpened(
        self, column: Column, summary: Summary, near: Callable[[Summary], Floats] | None
    ) -> Summary:
        return summary

    def rows(self, columns: Sequence[Column], run: Run, is_quick: bool = False) -> Rows:
        return Rows.of(
            list(map(self.cut, columns)), self.outcomes, self.weights, run, is_quick
        ).with_sampling(self.sampling)

    def attach(self, rows: Rows, column: Column) -> None:
        rows.each(_attach, self.cut(column))

    def units(self, rows: Rows, name: str) -> Units:
        column = self.cut(self.table.column(name))
        known = np.unique(column.values[~column.missing()])
        codes = unit_codes(column, known, len(known))
        return Units(column.name, rows.derive(own_part, codes), len(known) + int(column.missing().sum()))


def own_part(partition: Partition, values: NDArray[Any]) -> NDArray[Any]:
    """A partition's part of an array of all the rows."""
    return values[partition.span]


def _attach(partition: Partition, column: Column) -> None:
    partition.add(column.take(partition.span))


def kept_rows(
    table: Table,
    outcomes: Sequence[Column],
    weights: str | None,
    conditions: tuple[Condition, ...],
    are_sampling: bool = False,
) -> tuple[NDArray[np.bool_], NDArray[Any] | None, list[int]]:
    """The rows in scope, and all the rows' weights.

    Last, how many rows the conditions leave, then each outcome, then the weights; and what those weigh.
    """
    kept = mask(conditions, table)
    left = [int(np.count_nonzero(kept)) if conditions else len(kept)]
    for outcome in outcomes:
        kept &= ~outcome.missing()
        left.append(int(np.count_nonzero(kept)))
    if weights is None:
        return kept, None, left + left[-1:] * 2
    given = read_weights(table, weights)
    kept &= given > 0
    height = int(np.count_nonzero(kept))
    if are_sampling:
        return kept, given, [*left, height, height]
    counts = as_counts(given, weights)
    return kept, counts, [*left, height, int(counts[kept].sum())]


def scope_notes(
    left: list[int], outcomes: Sequence[str], weights: str | None, within: str | None
) -> list[str]:
    """What the counts of `kept_rows` mean. It raises if no row is left."""
    if not left[0]:
        raise InputError("No row meets ", Setting("within", within), ".")
    notes = []
    for name, before, after in zip(outcomes, left, left[1:], strict=False):
        if not after:
            raise InputError(f"The target {name!r} is empty{f' where {within}' if within else ''}.")
        if lacking := before - after:
            notes.append(f"Left out {lacking:,} row{'s' * (lacking > 1)} with no value of {name!r}.")
    if not left[-1]:
        raise InputError(f"The weights in {weights!r} are all 0.")
    if weights is not None:
        check_total(weights, left[-1])
    return notes
