"""The rows of a large table that a call is about, and small tables that stand in for them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError
from standout.execution.arrays import Floats
from standout.patterns.conditions import Condition, Conditions, Differs, Equals, Missing, Range
from standout.patterns.mask import mask
from standout.patterns.parse import parse
from standout.rows.large import table as large
from standout.rows.large.keys import Binned, Key
from standout.rows.large.moments import matching_points
from standout.rows.large.table import GroupSums, LargeTable
from standout.rows.markers import markers_in
from standout.rows.scope import scope_notes
from standout.rows.weights import read_weights
from standout.table.column import TEXT_KINDS, Column
from standout.table.frames.column_source import ColumnSource
from standout.table.names import counted
from standout.table.table import Table

_FEW_VALUES = 64
_FEWEST_PREVIEWED = 0.2  # Of the preview's rows. With fewer in scope, another is drawn.
_FAR_FROM_ZERO = 1000  # Times the spread, beyond which squares would lose the digits that matter.


class Condensed(NamedTuple):
    """A few weighted rows with the same weight, means and covariances as all the rows in each cell.

    `keys` has each key's value in these rows, and `outcomes` the variables. `sizes` is what each counts for
    in a size: its weight, unless that is a sampling weight.
    """

    keys: list[Any]
    outcomes: list[Column]
    sizes: Floats
    weights: Floats

    def size(self, rows: NDArray[np.bool_]) -> int:
        return round(float(self.sizes[rows].sum()))


@dataclass
class LargeScope:
    """The rows that meet `within`, and have each of the variables and a weight.

    `height` counts them, and `weight` adds them up. `census` is all of them, condensed.
    A variable of many values is condensed in so many `bins`. If it `keeps_sign`, one that is never
    negative stays so, at the price of a little of its variance near 0.
    `markers` are the numbers that count as missing in each variable. With None, a preview decides.
    """

    table: LargeTable
    variables: Sequence[str]
    within: Conditions = ()
    weights: str | None = None
    bins: int = 32
    keeps_sign: bool = False
    markers: Mapping[str, tuple[float, ...]] | None = field(default_factory=dict)
    are_sampling: bool = False

    def __post_init__(self) -> None:
        named = (each.column for each in self.within)
        self.columns = [*self.variables, *filter(None, [self.weights]), *named]
        preview = self.table.preview(self.columns)
        if self.markers is None:
            self.markers = found_markers(map(preview.column, self.variables))
        if self.weights is not None:
            read_weights(preview, self.weights)
        self._state_scope(self.markers)
        rows = mask(self.where, preview)
        if rows.mean() < _FEWEST_PREVIEWED:
            self._count(self.table.tally([[self._faults]], (), self.within, self.weights)[0])
            preview = self.table.draw({self.where: large.PREVIEW_ROWS / self.height}, self.columns).table
            rows = mask(self.where, preview)
        self._plan_condensing([preview.column(name).take(rows) for name in self.variables])
        weights = np.ones(1) if self.weights is None else preview.column(self.weights).values[rows]
        self._efficiency = float(weights.mean() ** 2 / np.square(weights).mean())
        (cells,) = self.table.tally([[self._faults, *self._keys]], self._centres, self.within, self.weights)
        self._count(cells)
        self.census = self._condensed(cells.take(cells.keys[0] == len(self._faults)))

    @property
    def size(self) -> int:
        return self.height if self.are_sampling else round(self.weight)

    def effective_counts(self, table: Condensed) -> Floats:
        """In place of sampling weights, the numbers of unweighted rows that would be as precise, by Kish."""
        return (table.weights * float(self.height * self._efficiency / self.weight)).round()

    def has_few_values(self, name: str) -> bool:
        """Whether condensed rows hold the variable's own values."""
        return name in self._keys

    def condense(
        self, groupings: Sequence[Sequence[Key]], plain: Sequence[Sequence[Key]] = ()
    ) -> tuple[list[Condensed], list[GroupSums]]:
        """The rows condensed by each grouping, and the cells of the `plain` ones as they are."""
        every = [*([*keys, *self._keys] for keys in groupings), *plain]
        cells = self.table.tally(every, self._centres, self.where, self.weights)
        return list(map(self._condensed, cells[: len(groupings)])), cells[len(groupings) :]

    def _state_scope(self, markers: Mapping[str, Sequence[float]]) -> None:
        """`where` selects the rows. `_faults` are reasons to leave one out, each in one of `_steps`."""
        self.where: Conditions = self.within
        faults: dict[Condition, int] = {}
        for step, name in enumerate(self.variables):
            own = markers.get(name, ())
            self.where += (Range(name), *(Differs(name, each) for each in own))
            faults |= dict.fromkeys([Missing(name), *(Equals(name, each) for each in own)], step)
        if (weights := self.weights) is not None:
            self.where += (Range(weights, 0, includes_low=False),)
            lacking = (Missing(weights), Range(weights, high=0), Equals(weights, 0))
            faults |= {each: len(self.variables) + step for step, each in enumerate(lacking)}
        self._faults: tuple[Conditions, ...] = tuple((each,) for each in faults)
        self._steps = np.array([*faults.values(), len(self.variables) + 3])

    def _plan_condensing(self, examples: list[Column]) -> None:
        self._examples, self._keys = examples, [_key(column, self.bins) for column in examples]
        binned = [column for column in examples if column.name not in self._keys]
        self._centres = {column.name: _centre(column.values) for column in binned}
        is_floored = (column.values.min() >= 0 and not self._centres[column.name] for column in binned)
        self._floored = np.fromiter(is_floored, np.bool_) & self.keeps_sign

    def _count(self, cells: GroupSums) -> None:
        """From cells whose first key is the fault of their rows, if they have one."""
        rows = np.bincount(self._steps[cells.keys[0]], cells.rows, self._steps[-1] + 1).astype(np.int64)
        unweighted, negative, _, self.height = rows[-4:].tolist()
        self.weight = float(cells.weights[cells.keys[0] == len(self._faults)].sum())
        if negative or not np.isfinite(self.weight):
            raise InputError(f"The weights in {self.weights!r} must be finite numbers from 0.")
        left = [int(rows[start:].sum()) for start in range(len(self.variables) + 1)]
        within = " and ".join(each.text for each in self.within) or None
        self.notes = scope_notes([*left, self.height, self.height], self.variables, self.weights, within)
        if unweighted:
            self.notes.insert(0, f"Left out {counted(unweighted, 'row')} with no weight in {self.weights!r}.")

    def _condensed(self, cells: GroupSums) -> Condensed:
        for name, sums in zip(self._centres, cells.sums, strict=True):
            if not np.isfinite(sums).all():
                raise InputError(f"The target {name!r} has infinite values, so it has no mean.")
        owners, weights, points = matching_points(cells.weights, cells.sums, cells.products, self._floored)
        values = {
            name: own + centre for (name, centre), own in zip(self._centres.items(), points, strict=True)
        }
        own = cells.take(owners)
        first = len(own.keys) - len(self._keys)
        outcomes = [
            Column(example.name, example.kind, values[example.name]) if example.name in values else key
            for example, key in zip(self._examples, own.keys[first:], strict=True)
        ]
        sizes = weights * own.rows / own.weights if self.are_sampling else weights
        return Condensed(own.keys[:first], outcomes, sizes, weights)


def found_markers(columns: Iterable[Column]) -> dict[str, tuple[float, ...]]:
    found = {column.name: markers_in(column.values) for column in columns if column.kind == "number"}
    return {name: own for name, own in found.items() if own}


def parse_for(table: LargeTable, text: str, others: Iterable[str] = ()) -> Conditions:
    """A description's conditions. `others` are columns that will be needed next, to save a scan."""
    # An odd name is escaped in a description.
    named = [name for name in table.columns if name in text or not name.isidentifier()]
    preview = table.preview([*named, *others])
    known = {
        name: preview.column(name) for name in named if name in preview.columns and _has_column(preview, name)
    }
    try:
        return parse(text, _bare(table, known))
    except InputError:
        # It may name a level that is too rare to be in a sample.
        texts = [name for name, own in known.items() if own.kind in TEXT_KINDS or own.missing().all()]
        texts = [name for name in texts if 2 * len(known[name].levels) < len(preview) or name in text]
        cells = table.tally([[name] for name in texts]) if texts else []
        return parse(text, _bare(table, known | {own.keys[0].name: own.keys[0] for own in cells}))


def _has_column(table: Table, name: str) -> bool:
    return table.searchable(name) or table.holds_tags(name)


def _bare(table: LargeTable, known: Mapping[str, Column]) -> Table:
    """Every column with one cell, so that a misspelt name gets its advice."""
    columns = []
    for name in table.columns:
        column = known.get(name) or Column(name, "number", np.zeros(1))
        columns.append(column.take(np.argmin(column.missing(), keepdims=True)))
    return Table(ColumnSource(columns))


def _key(column: Column, bins: int) -> Key:
    """A variable's own values if they are few, and otherwise bins, with a narrow one at each end."""
    values = np.unique(column.values)
    if column.coded or len(values) <= (max(bins, _FEW_VALUES) if bins > 1 else 2):
        return column.name
    shares = np.array([0.001, *np.arange(1, bins) / bins, 0.999] if bins > 1 else [])
    edges = np.quantile(column.values[np.isfinite(column.values)], shares, method="higher")
    return Binned(column.name, tuple(np.unique(edges).tolist()))


def _centre(values: Floats) -> float:
    low, middle, high = np.quantile(values[np.isfinite(values)], [0.01, 0.5, 0.99], method="lower").tolist()
    return float(middle if abs(middle) > _FAR_FROM_ZERO * (high - low) else 0)
