"""The scope of a call on a table that is read in batches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError
from standout.execution.arrays import Floats, Ints
from standout.execution.run import Run
from standout.patterns.conditions import Condition
from standout.patterns.parse import parse
from standout.patterns.values import roundest
from standout.rows.batches.batch import Batch
from standout.rows.batches.dataset import Dataset, crowded_reason
from standout.rows.batches.rows import StoredPartition, StoredRows, Summary, cells_of
from standout.rows.batches.sampling import Sample
from standout.rows.partitions import Partition, Rows
from standout.rows.scope import Scope, kept_rows, require_units, scope_notes, unit_codes
from standout.search.axis import Axis
from standout.search.encoding import Rules, make_axis
from standout.table.column import Column
from standout.table.frames.column_source import ColumnSource
from standout.table.screening import skip_reason
from standout.table.table import Table
from standout.targets.averages.units import Units


@dataclass(frozen=True)
class TableSample:
    """The same rows of each column, out of `height`."""

    columns: dict[str, Column]
    height: int

    def skip_reason(self, column: Column) -> str | None:
        return skip_reason(column, self.height) if len(column.values) else crowded_reason()


class StoredTable(Table):
    """The columns' names and types. The rows are in the dataset's store."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset.source, dataset.notes)
        self.dataset = dataset

    def sample(self) -> TableSample:
        """Take it before the scope, which drops rows."""
        dataset, columns = self.dataset, {}
        chosen = Sample.of(dataset.height, len(self.columns))
        for name in filter(self.searchable, self.columns):
            columns[name] = self.column(name)
            if name in dataset.kept:
                parts = dataset.store.each(partial(_sampled, name, chosen), changes=False)
                columns[name] = replace(columns[name], values=np.concatenate(parts))
        return TableSample(columns, dataset.height)

    def scope(self, outcomes: Sequence[Column], weights: str | None, within: str | None) -> "StoredScope":
        dataset, names = self.dataset, [each.name for each in outcomes]
        conditions = () if within is None else parse(within, self)
        weights = None if weights is None else self.column(weights).name
        for name in [*names, *(each.column for each in conditions)]:
            dataset.require(name, "the target" if name in names else "in within")
        counted = dict(dataset.store.each(partial(_keep, names, weights, conditions)))
        left = np.sum(list(counted.values()), axis=0).tolist()
        notes = scope_notes(left, names, weights, within)
        *_, height, size = left
        starts = dict(
            zip(counted, accumulate((own[-2] for own in counted.values()), initial=0), strict=False)
        )
        dataset.store.become(partial(_partition, starts, names, weights if size > height else None))
        rows = StoredRows(dataset.store, Sample.of(height, len(self.columns)), size)

        # Targets are checked and set up on cells that hold each of their values, or else their extremes.
        summaries = [rows.summary(partial(cells_of, name)) for name in names]
        length = max(len(each.sample) for each in summaries)
        cells = [
            replace(column, values=np.resize(summary.sample, length))
            for column, summary in zip(outcomes, summaries, strict=True)
        ]
        counts = None if size == height else np.ones(length, np.int64)
        if counts is not None:
            counts[: rows.chosen.size] = rows.sampled_weights()
        return StoredScope(self, cells, counts, conditions, None, notes, rows)


@dataclass(frozen=True)
class StoredScope(Scope):
    """`outcomes` and `weights` are a sample's."""

    table: StoredTable
    stored: StoredRows
    _summaries: dict[str, Summary] = field(default_factory=dict)

    @property
    def height(self) -> int:
        return self.stored.height

    @property
    def size(self) -> int:
        return self.stored.size

    def cut(self, column: Column) -> Column:
        """A sample of the column, in which every level occurs."""
        if column.name in self.table.dataset.crowded:
            return column
        self._summaries[column.name] = self.stored.summary(partial(cells_of, column.name))
        return replace(column, values=self._summaries[column.name].sample)

    def skip_reason(self, column: Column) -> str | None:
        return crowded_reason() if column.name in self.table.dataset.crowded else super().skip_reason(column)

    def axis(self, column: Column, rules: Rules, classes: Ints | None) -> Axis:
        summary = self._summaries.pop(column.name)
        bins = rules.bins.get(column.name) if isinstance(rules.bins, Mapping) else rules.bins
        if bins == "all" and not summary.is_exact:
            summary = self._distinct(column.name, "searched with bins='all'")
        if isinstance(bins, int) and not summary.is_exact:
            beside = partial(_beside_cuts, column, rules)
            summary = self.stored.sharpened(partial(cells_of, column.name), summary, beside)
        axis = _axis(column, rules, summary)
        if not summary.is_exact and axis.ends is not None:
            # Other rows lie between the sample's values, so the cuts must be the very ones that are printed.
            axis.starts[1:], axis.ends = _rounded(column, axis.ends[:-1], axis.starts[1:]), None
            if axis.fine:
                cuts = _rounded(column, *axis.fine)
                axis.fine = np.nextafter(cuts, -np.inf), cuts
        return axis

    def rows(self, columns: Sequence[Column], groups: str | None, run: Run) -> tuple[Rows, Units | None]:
        if groups is None:
            return self.stored, None
        self.table.dataset.require(name := self.table.column(groups).name, "the groups")
        known = replace(self.table.column(name), values=np.unique(self._distinct(name, "the groups").values))
        known = known.take(~known.missing())
        lacking = dict(self.stored.each(_missing_count, name))
        *firsts, count = accumulate(lacking.values(), initial=len(known.values))
        require_units(name, count)
        self.stored.each(_code_units, known, dict(zip(lacking, firsts, strict=True)))
        return self.stored, Units(self.stored, name, count)

    def _distinct(self, name: str, role: str) -> Summary:
        summary = self.stored.summary(partial(cells_of, name), few=1)
        if not summary.is_exact:
            raise InputError(f"Column {name!r} cannot be {role}: {crowded_reason()}.")
        return summary


def _axis(column: Column, rules: Rules, summary: Summary) -> Axis:
    return make_axis(replace(column, values=summary.values), summary.counts, rules)


def _beside_cuts(column: Column, rules: Rules, summary: Summary) -> Floats:
    axis = _axis(column, rules, summary)
    return axis.starts if axis.ends is None else np.append(axis.starts, axis.ends)


def _rounded(column: Column, below: Floats, above: Floats) -> Floats:
    return np.array(list(map(partial(roundest, column), below.tolist(), above.tolist())))


def _sampled(name: str, sample: Sample, batch: Batch) -> NDArray[Any]:
    return batch[name].values[sample.among(batch.start, batch.outline.height)]


def _keep(
    outcomes: Sequence[str], weights: str | None, conditions: tuple[Condition, ...], batch: Batch
) -> tuple[int, list[int]]:
    names = {*outcomes, *(each.column for each in conditions), *([] if weights is None else [weights])}
    table = Table(ColumnSource(batch[name] for name in names))
    kept, _, left = kept_rows(table, list(map(table.column, outcomes)), weights, conditions)
    batch.kept = None if kept.all() else kept
    return batch.start, left


def _partition(
    starts: Mapping[int, int], outcomes: Sequence[str], weights: str | None, batch: Batch
) -> Partition | None:
    counts = None if weights is None else batch[weights].values.astype(np.int64)
    partition = StoredPartition(batch, outcomes, counts, starts[batch.start])
    return partition if len(partition) else None


def _missing_count(partition: Partition, name: str) -> tuple[int, int]:
    return partition.start, int(partition.columns[name].missing().sum())


def _code_units(partition: Partition, known: Column, firsts: Mapping[int, int]) -> None:
    codes = unit_codes(partition.columns[known.name], known.values, firsts[partition.start])
    partition.add(Column(known.name, "category", codes))
