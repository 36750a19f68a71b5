"""Small tables that stand in for one that is too large to load. Each takes one scan.

Where the searched columns have few values, one GROUP BY condenses all the rows, and the search is as good as
on those. Otherwise a sample is searched and tested, and all the rows are condensed by its segments.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.change.comparing.comparison import StandIn, plan_names
from standout.change.comparing.metric import find_markers, read_metric, target_names
from standout.change.comparing.observations import Codes, first_met
from standout.change.comparing.shape import Cells
from standout.change.comparing.sides import TwoSides, choose_sides
from standout.change.options import ChangeOptions
from standout.change.records import Metric
from standout.errors import InputError, Setting
from standout.execution.arrays import Floats
from standout.patterns.conditions import Conditions, Differs, Equals, Range
from standout.patterns.mask import mask
from standout.patterns.parse import parse
from standout.patterns.values import DAY
from standout.rows.large.keys import Binned, Key
from standout.rows.large.moments import matching_points
from standout.rows.large.scope import parse_for
from standout.rows.large.strata import Chances, class_chances, value_chances
from standout.rows.large.table import GroupSums, LargeTable
from standout.rows.weights import kind_of_weights, read_weights
from standout.subgroups import sampled
from standout.table.column import Column
from standout.table.frames.column_source import ColumnSource
from standout.table.names import counted
from standout.table.table import Table

# Columns that a stand-in gains. No heading in a file has these characters.
WEIGHT, ROWS, SEGMENT = "\0weight", "\0rows", "\0segment"

_SAMPLE_CELLS = 10_000_000
_FEWEST_SAMPLED = 20_000
_MOST_GROUPS = 500_000
_ROWS_FOR_A_GROUP = 4  # In the preview. With fewer, the whole table has far more groups than that shows.
_MOST_STEPS = 200
_FEWEST_PREVIEWED = 0.2


@dataclass(frozen=True)
class LargeQuestion:
    """`tables` are the data, and the earlier table if there is one. At least one of them is large."""

    tables: Sequence[Table | LargeTable]
    target: object
    value: object
    options: ChangeOptions

    @cached_property
    def _large(self) -> LargeTable:
        return next(each for each in self.tables if isinstance(each, LargeTable))

    @cached_property
    def _outcomes(self) -> list[str]:
        """The target's columns, and then the plan's."""
        return [*target_names(self.target), *plan_names(self.tables[0].columns, self.target, self.options)]

    @cached_property
    def _has_plan(self) -> bool:
        return len(self._outcomes) > len(target_names(self.target))

    @cached_property
    def _searched(self) -> list[str]:
        options = self.options
        self._large.known([*(options.columns or ()), *(options.ignore or ())])
        left_out = {*self._outcomes, options.by, options.weights, *(options.ignore or ())}
        names = [name for name in options.columns or self._large.columns if name not in left_out]
        return [name for name in names if all(name in each.columns for each in self.tables)]

    @cached_property
    def _columns(self) -> list[str]:
        roles = (self.options.by, self.options.weights, self.options.groups)
        return [*self._outcomes, *self._searched, *(str(each) for each in roles if each not in (None, False))]

    @cached_property
    def scope(self) -> Conditions:
        within = self.options.within
        return () if within is None else parse_for(self._large, within, self._columns)

    @cached_property
    def _preview(self) -> tuple[Table, float]:
        """Some of the rows in scope, and the share of the table that is in scope."""
        large, names = self._large, [*self._columns, *(each.column for each in self.scope)]
        preview = large.preview(names)
        if (share := float(mask(self.scope, preview).mean())) < _FEWEST_PREVIEWED:
            (cells,) = large.tally([[()]], where=self.scope)
            if not (share := float(cells.rows.sum() / large.height)):
                raise InputError("No row meets ", Setting("within", self.options.within), ".")
            preview = large.draw({self.scope: len(preview) / (share * large.height)}, names).table
        kept, present = (
            mask(self.scope, preview),
            [name for name in preview.columns if preview.searchable(name)],
        )
        own = Table(ColumnSource(preview.column(name).take(kept) for name in present), preview.notes)
        own.reading = preview.reading
        return own, share

    @property
    def preview(self) -> Table:
        return self._preview[0]

    @cached_property
    def sides(self) -> TwoSides | None:
        if (by := self.options.by) is None:
            return None
        column = self.preview.column(by)
        # Times are too many to list, and a sample shows which periods they cover.
        if column.kind != "datetime" and 2 * len(np.unique(column.values)) <= len(column.values):
            column = self._large.tally([[by]], where=self.scope)[0].keys[0]
        return choose_sides(column, self.options.before, self.options.after)

    @cached_property
    def metric(self) -> Metric:
        columns = [self.preview.column(name) for name in target_names(self.target)]
        if columns and (columns[0].coded or self.value is not None):
            # The value to count may be too rare for a sample.
            columns[0] = self._large.tally([[columns[0].name]], where=self.scope)[0].keys[0]
        return read_metric(columns, self.value, self.options.measure)

    @cached_property
    def markers(self) -> dict[str, tuple[float, ...]]:
        is_wanted = self.options.extremes == "auto"
        return find_markers([self.preview.column(name) for name in self._outcomes if is_wanted])

    @cached_property
    def _are_counts(self) -> bool:
        preview, name, kind = self.preview, self.options.weights, self.options.weights_are
        if name is not None and kind == "auto":
            kind = kind_of_weights(preview, name, list(map(preview.column, self._outcomes or [name])))
        return kind == "counts"

    @cached_property
    def _sides(self) -> tuple[Conditions, ...]:
        """Descriptions of the rows that are compared."""
        return tuple((each,) for side in self.sides.conditions for each in side) if self.sides else ((),)

    @cached_property
    def _compared(self) -> Codes:
        """The preview's rows that are on a side."""
        preview = self.preview
        return np.flatnonzero(np.any([mask(each, preview) for each in self._sides], axis=0))

    @cached_property
    def _height(self) -> float:
        """About how many rows are compared."""
        preview, share = self._preview
        return self._large.height * share * (len(self._compared) + 1) / len(preview)

    @property
    def fits(self) -> bool:
        return self._height <= min(sampled.WHOLE_ROWS, 4 * _SAMPLE_CELLS / len(self._columns))

    @cached_property
    def _steps(self) -> Binned | None:
        """For times: a key for their days, or for longer steps if those are too many."""
        if not (self.sides and self.sides.calendar) or self.sides.calendar.column.kind == "date":
            return None
        spans = [self.sides.calendar.edges(each) for each in self.sides.periods]
        step = DAY * math.ceil(sum(end - start for start, end in spans) / DAY / _MOST_STEPS)
        edges = np.unique(
            np.concatenate([np.append(np.arange(start, end, step), end) for start, end in spans])
        )
        return Binned(self.sides.calendar.column.name, tuple(edges.tolist()))

    @cached_property
    def has_few_groups(self) -> bool:
        """Whether a GROUP BY on all the searched columns is small, and loses nothing that tests need."""
        preview, rows = self.preview, self._compared
        if self.options.groups not in (None, False) or (
            self.options.weights is not None and not self._are_counts
        ):
            return False
        if self.options.derive is True and self._steps:  # Steps of a day would lose the hours.
            return False
        if not set(self._searched) <= set(preview.columns) or (len(self.tables) > 1 and not self._all_large):
            return False
        cells = Cells(np.zeros(len(rows), np.intp), 1)
        for name in self._searched:
            cells = cells.split(preview.column(name).take(rows))
            if _ROWS_FOR_A_GROUP * cells.number > len(rows):
                return False
        steps = 1 if self.options.by is None else len(np.unique(preview.column(self.options.by).values[rows]))
        return cells.number * (len(self._steps.edges) if self._steps else steps) <= _MOST_GROUPS

    @property
    def _all_large(self) -> bool:
        return all(isinstance(each, LargeTable) for each in self.tables)

    def whole(self) -> list[Table]:
        """All the rows that are compared."""
        chances = {(*side, *self.scope): 1.0 for side in self._sides}
        return [
            each.draw(chances, self._columns).table if isinstance(each, LargeTable) else each
            for each in self.tables
        ]

    def samples(self) -> tuple[list[Table], StandIn]:
        """A rare value and the target's extremes are drawn more often, and weigh less for that."""
        wanted = min(sampled.MOST_ROWS, max(_SAMPLE_CELLS // len(self._columns), _FEWEST_SAMPLED))
        strata = self._chances(wanted / len(self.tables))
        chances = {
            (*side, *self.scope, *own): chance for side in self._sides for own, chance in strata.items()
        }
        is_even, tables = len(strata) == 1 and self._all_large, []
        for each in self.tables:
            table, drawn, _ = (
                each.draw(chances, self._columns)
                if isinstance(each, LargeTable)
                else (each, np.ones(len(each)), None)
            )
            weights = 1 if self.options.weights is None else read_weights(table, self.options.weights)
            tables.append(_with(table, {WEIGHT: weights * (np.ones(len(table)) if is_even else 1 / drawn)}))
        return tables, StandIn(
            self.sides,
            self.metric,
            self.markers,
            WEIGHT if is_even and (self._are_counts or self.options.weights is None) else None,
        )

    def _chances(self, wanted: float) -> Chances:
        preview, metric, rows = self.preview, self.metric, self._compared
        even: Chances = {(): min(wanted / self._height, 1.0)}
        if metric.measure == "count" or metric.per or self._has_plan or not len(rows):
            return even
        column = preview.column(str(metric.name)).take(rows)
        column = column.take(~column.missing() & np.isfinite(column.values))
        weights = np.full(len(column.values), self._height / len(rows))
        if metric.value is not None:
            classes = [Equals(column.name, metric.value), Differs(column.name, metric.value)]
            return class_chances(column, weights, classes, wanted)
        return (
            value_chances(column, weights, wanted)
            if column.kind == "number" and len(np.unique(column.values)) > 1
            else even
        )

    def condensed(self, descriptions: Sequence[Conditions] | None = None) -> tuple[list[Table], StandIn]:
        """All the rows, by the first description that they meet, or with none by the searched columns."""
        tables = []
        for each in self.tables:
            if isinstance(each, LargeTable):
                tables.append(self._condensed(each, descriptions))
                continue
            rows = np.flatnonzero(
                mask(() if self.options.within is None else parse(self.options.within, each), each)
            )
            weights = (
                np.ones(len(each))
                if self.options.weights is None
                else read_weights(each, self.options.weights)
            )
            added = {
                SEGMENT: first_met(each, descriptions or (), rows),
                WEIGHT: weights[rows],
                ROWS: weights[rows] if self._are_counts else np.ones(len(rows)),
            }
            tables.append(
                _with(Table(ColumnSource(each.column(name).take(rows) for name in self._outcomes)), added)
            )
        return tables, StandIn(self.sides, self.metric, self.markers, ROWS)

    def _condensed(self, table: LargeTable, descriptions: Sequence[Conditions] | None) -> Table:
        """A few weighted rows for each group, with its sums and its spread. A plan's groups get one row."""
        by, weights, metric = self.options.by, self.options.weights, self.metric
        labels = self._outcomes[:1] if metric.value is not None or metric.measure == "count" else []
        values = [name for name in self._outcomes if name not in labels]
        keys: dict[str, Key] = (
            {name: name for name in self._searched}
            if descriptions is None
            else {SEGMENT: tuple(descriptions)}
        )
        keys |= {} if by is None else {by: self._steps or by}
        keys |= {name: name if metric.value is not None else ((Range(name),),) for name in labels}
        # Losses, gains and missing values stay apart, so that the stand-in has the signs that the rows have.
        signs = [
            tuple(
                (own, *(Differs(name, each) for each in self.markers.get(name, ())))
                for own in (Range(name, high=0), Range(name))
            )
            for name in values
        ]
        where = (*self.scope, *([] if weights is None else [Range(weights, 0, includes_low=False)]))
        inside = self._sides if descriptions is None or self._steps else ((),)
        (cells,) = table.tally(
            [[*keys.values(), *signs, inside]], values, (*where, *self._span(descriptions)), weights
        )
        cells = cells.take(cells.keys[-1] < len(inside))
        sign = np.array(cells.keys[len(keys) : -1], np.intp).reshape(len(values), len(cells.rows))
        owners, own_weights, points = self._points(cells, sign)

        columns = [
            Column(name, self.preview.column(name).kind, own)
            for name, own in zip(values, points, strict=True)
        ]
        for (name, key), own in zip(keys.items(), cells.take(owners).keys, strict=False):
            if isinstance(key, Binned):
                own = replace(self.preview.column(name), values=np.array(key.edges)[own - 1])
            elif not isinstance(own, Column):
                own = Column(name, "number", np.where((own > 0) & (name in labels), np.nan, own))
            columns.append(own)
        rows = own_weights if self._are_counts else own_weights * (cells.rows / cells.weights)[owners]
        return _with(Table(ColumnSource(columns)), {WEIGHT: own_weights, ROWS: rows})

    def _span(self, descriptions: Sequence[Conditions] | None) -> Conditions:
        """One condition that the rows of both sides meet, where that spares a GROUP BY most of its groups."""
        if (descriptions is not None and not self._steps) or self.sides is None or self.sides.span is None:
            return ()
        return (self.sides.span,)

    def _points(self, cells: GroupSums, sign: Codes) -> tuple[Codes, Floats, Floats]:
        """`sign` is [value, group]: 0 below zero, 1 from zero up, and 2 where the value is missing."""
        factors = np.array([-1.0, 1.0, 0.0])[sign]
        sums = np.where(factors != 0, cells.sums * factors, 0)
        if not np.isfinite(sums).all():
            raise InputError(f"The target {self.metric.name!r} has infinite values, so it has no sum.")
        if self._has_plan:
            owners, weights, points = np.arange(len(cells.rows)), cells.weights, sums / cells.weights
        else:
            products = np.nan_to_num(cells.products) * factors * factors[:, None]
            owners, weights, points = matching_points(
                cells.weights, sums, products, np.ones(len(sums), np.bool_)
            )
        return owners, weights, points * np.where(factors != 0, factors, np.nan)[:, owners]

    def sample_note(self, samples: Sequence[Table]) -> str:
        drawn = counted(sum(map(len, samples)), "row")
        return (
            f"The segments were found and tested in a sample of {drawn}. Their figures are those of all rows."
        )


def _with(table: Table, added: Mapping[str, NDArray[Any]]) -> Table:
    names = [name for name in table.columns if table.searchable(name) or table.holds_tags(name)]
    columns = [
        *map(table.column, names),
        *(Column(name, "number", np.asarray(own, np.float64)) for name, own in added.items()),
    ]
    wider = Table(ColumnSource(columns), table.notes)
    wider.reading = table.reading
    return wider
