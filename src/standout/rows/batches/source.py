"""The scope of a call on a table that is read in batches."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError, Message, Setting
from standout.execution.arrays import Floats, Ints
from standout.execution.run import Run
from standout.patterns.conditions import Condition
from standout.patterns.described import DescribedColumn, described_column, source_names
from standout.patterns.parse import parse
from standout.rows.batches.batch import Batch
from standout.rows.batches.dataset import Dataset, crowded_reason
from standout.rows.batches.rows import StoredPartition, StoredRows
from standout.rows.batches.sampling import Sample
from standout.rows.partitions import Partition, Rows, cells_of
from standout.rows.scope import Summary, kept_rows, scope_notes
from standout.rows.units import Units, unit_codes
from standout.table.column import Column
from standout.table.frames.column_source import ColumnSource
from standout.table.screening import Skip
from standout.table.table import Table


class StoredSource:
    in_memory = False

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.table, self.height = dataset, Table(dataset.source, dataset.notes), dataset.height
        self.table.reading = dataset.reading

    def sample(self, names: Sequence[str], run: Run) -> list[Column | Skip]:
        chosen = Sample.of(self.height, len(self.table.columns))

        def sampled(name: str) -> Column:
            parts = self.dataset.store.each(partial(_sampled, name, chosen), changes=False)
            return replace(self.table.column(name), values=np.concatenate(parts))

        return [sampled(name) if name in self.dataset.kept else _crowded() for name in names]

    def scope(
        self, outcomes: Sequence[Column], weights: str | None, within: str | None, are_sampling: bool = False
    ) -> "StoredScope":
        dataset, table, names = self.dataset, self.table, [each.name for each in outcomes]
        conditions = () if within is None else parse(within, table)
        weights = None if weights is None else table.column(weights).name
        for name in [*names, *(each.column for each in conditions)]:
            dataset.require(name, "the target" if name in names else "in within")
        for each in outcomes:
            if isinstance(each, DescribedColumn):
                for name in source_names(each):
                    dataset.require(name, "in the target")
                dataset.store.each(partial(_describe, each))
        counted = dict(dataset.store.each(partial(_keep, names, weights, conditions)))
        left = np.sum(list(counted.values()), axis=0).tolist()
        notes = scope_notes(left, names, weights, within)
        *_, height, size = left
        starts = dict(
            zip(counted, accumulate((own[-2] for own in counted.values()), initial=0), strict=False)
        )
        dataset.store.become(partial(_partition, starts, names, weights if size > height else None))
        rows = StoredRows(dataset.store, Sample.of(height, len(table.columns)), size)
        return StoredScope(table, conditions, notes, height, size, outcomes, dataset, rows)


@dataclass
class StoredScope:
    table: Table
    within: tuple[Condition, ...]
    notes: list[str]
    height: int
    size: int
    _outcomes: Sequence[Column]
    _dataset: Dataset
    _rows: StoredRows

    def outcome_sample(self) -> tuple[list[Column], Ints | None]:
        samples = [self._rows.summary(partial(cells_of, each.name)).sample for each in self._outcomes]
        length = max(map(len, samples))
        columns = [
            replace(column, values=np.resize(cells, length))
            for column, cells in zip(self._outcomes, samples, strict=True)
        ]
        if self.size == self.height:
            return columns, None
        weights = np.ones(length, np.int64)
        weights[: self._rows.chosen.size] = self._rows.sampled_weights()
        return columns, weights

    def summary(self, column: Column) -> Summary | Skip:
        if column.name in self._dataset.crowded:
            return _crowded()
        return self._rows.summary(partial(cells_of, column.name))

    def sharpened(
        self, column: Column, summary: Summary, near: Callable[[Summary], Floats] | None
    ) -> Summary:
        if near is None:
            return self._distinct(column.name, Message("searched with ", Setting("bins", "all")))
        return self._rows.sharpened(partial(cells_of, column.name), summary, near)

    def rows(self, columns: Sequence[Column], run: Run, is_quick: bool = False) -> Rows:
        return self._rows

    def attach(self, rows: Rows, column: Column) -> None:
        rows.each(_attach, column)

    def units(self, rows: Rows, name: str) -> Units:
        self._dataset.require(name := self.table.column(name).name, "the groups")
        known = replace(self.table.column(name), values=np.unique(self._distinct(name, "the groups").values))
        known = known.take(~known.missing())
        lacking = dict(rows.each(_missing_count, name))
        *firsts, count = accumulate(lacking.values(), initial=len(known.values))
        return Units(name, rows.derive(_unit_codes, known, dict(zip(lacking, firsts, strict=True))), count)

    def _distinct(self, name: str, role: str) -> Summary:
        summary = self._rows.summary(partial(cells_of, name), few=1)
        if not summary.is_exact:
            raise InputError(f"Column {name!r} cannot be {role}: {crowded_reason()}.")
        return summary


def _crowded() -> Skip:
    return Skip(crowded_reason(), is_guess=False)


def _attach(partition: Partition, column: Column) -> None:
    assert isinstance(partition, StoredPartition)
    batch = partition.batch
    column = column.take(slice(batch.start, batch.start + batch.outline.height))
    partition.add(column if batch.kept is None else column.take(batch.kept))


def _sampled(name: str, sample: Sample, batch: Batch) -> NDArray[Any]:
    return batch[name].values[sample.among(batch.start, batch.outline.height)]


def _describe(outcome: DescribedColumn, batch: Batch) -> None:
    batch.put(described_column(outcome.name, outcome.conditions, batch.__getitem__))
    batch.agree(outcome)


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
    counts = None if weights is None else np.nan_to_num(batch[weights].values).astype(np.int64)
    partition = StoredPartition(batch, outcomes, counts, starts[batch.start])
    return partition if len(partition) else None


def _missing_count(partition: Partition, name: str) -> tuple[int, int]:
    return partition.start, int(partition.columns[name].missing().sum())


def _unit_codes(partition: Partition, known: Column, firsts: Mapping[int, int]) -> NDArray[np.int32]:
    return unit_codes(partition.columns[known.name], known.values, firsts[partition.start])
