"""Large tables whose batches pass through Python, on this machine or on Dask workers."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np
import polars as pl

from standout.errors import InputError
from standout.execution.run import Run
from standout.rows.batches.batch import Batch
from standout.rows.batches.cluster import Cluster
from standout.rows.batches.dataset import Dataset
from standout.rows.batches.pieces import RowRange
from standout.rows.batches.scan import Scan
from standout.rows.large.keys import GroupBy
from standout.rows.large.table import LargeTable, Lottery, tally_batch
from standout.rows.large.typist import CellOptions, Typist, compact
from standout.table.column import Column
from standout.table.formats.part import Part
from standout.table.frames.column_source import ColumnSource
from standout.table.frames.export import polars_series
from standout.table.frames.polars_source import series_column
from standout.table.options import plain_options
from standout.table.read import as_table
from standout.table.reading import Reading
from standout.table.table import Table

Result = TypeVar("Result")
Typed = Callable[[Iterable[Column]], Table]

# polars reads each slice on all cores, so more at once would only take more memory.
_SLICES_AT_ONCE = 8
_UNMERGED_CELLS = 500_000


class RereadTable(LargeTable):
    """A table that is read again for each scan. A sample of it is typed as a whole table would be."""

    def __init__(self, scan: Scan, height: int, run: Run, options: CellOptions) -> None:
        super().__init__(scan.columns, height, run)
        scan.check_columns(self.columns)
        self._scan, self._options = scan, options
        self._stored: Part | None = None

    @abstractmethod
    def _drawn(self, lottery: Lottery, names: list[str]) -> Part:
        """The sample's cells as they are stored."""

    def _draw(self, lottery: Lottery, names: list[str]) -> Table:
        stored = self._drawn(lottery, names)
        if not stored.frame.height:
            raise InputError("A sample of the table has no rows. Did the table change while it was read?")
        table = self._options.read(stored)
        table.reading = replace(table.reading, options=plain_options(self._scan.options))
        self._stored = stored
        return table

    def _typist(self, names: Iterable[str]) -> Typist:
        names = list(names)
        sample = self.preview(names) if names else Table(ColumnSource(()))
        return Typist(self._stored or Part("", pl.DataFrame()), sample, self._options, names)


class SlicedTable(RereadTable):
    """Parquet files, or a lazy query, of which any rows and columns can be read alone."""

    def __init__(self, scan: Scan, slices: list[RowRange], run: Run, options: CellOptions) -> None:
        super().__init__(scan, sum(each.height for each in slices), run, options)
        self._slices = slices

    def _drawn(self, lottery: Lottery, names: list[str]) -> Part:
        draw = partial(_draw_slice, lottery, self._typist(lottery.columns), names)
        return self._scan.joined(list(chain.from_iterable(self._map("Drawing a sample", draw))))

    def _tally(self, plans: Sequence[GroupBy]) -> list[pl.DataFrame]:
        names = plan_columns(plans) or self.columns[:1]
        typist = self._typist(names)
        typist.only_for(
            (each for plan in plans for each in plan.conditions),
            (name for plan in plans for name in plan.by_value),
        )
        tallies = self._map("Counting all rows", partial(_tally_slice, plans, typist, names))
        return merged(plans, chain.from_iterable(tallies))

    def _map(self, stage: str, function: Callable[[RowRange], Result]) -> Iterator[Result]:
        slices, run = self._slices, self.run
        if isinstance(run.workers, Cluster):
            yield from run.workers.map(stage, function, slices)
            return
        for start in range(0, len(slices), _SLICES_AT_ONCE):
            run.report(stage, start / len(slices))
            yield from run.map(function, slices[start : start + _SLICES_AT_ONCE])


class SpilledTable(LargeTable):
    """A table that is slow to read, or might not read the same twice. Its typed columns wait on disk."""

    def __init__(self, dataset: Dataset, options: CellOptions) -> None:
        super().__init__(dataset.source.names, dataset.height, dataset.store.run)
        self._dataset, self._typed = dataset, partial(_typed, dataset.reading, options)

    def _draw(self, lottery: Lottery, names: list[str]) -> Table:
        dataset = self._dataset
        kept = [name for name in names if name in dataset.kept | dataset.crowded]
        self.run.report("Drawing a sample")
        parts = dataset.store.each(partial(_draw_batch, lottery, self._typed, kept), changes=False)
        columns = [_joined(own) for own in zip(*parts, strict=True)]
        return self._typed(columns).replacing({}, dataset.notes)

    def _tally(self, plans: Sequence[GroupBy]) -> list[pl.DataFrame]:
        names = plan_columns(plans) or sorted(self._dataset.kept)[:1]
        self.run.report("Counting all rows")
        tally = partial(_tally_batch, plans, self._typed, names)
        return self._dataset.store.fold(tally, partial(_both, plans), changes=False)


def plan_columns(plans: Sequence[GroupBy]) -> list[str]:
    return list(dict.fromkeys(name for plan in plans for name in plan.columns))


def merged(plans: Sequence[GroupBy], tallies: Iterable[list[pl.DataFrame]]) -> list[pl.DataFrame]:
    """Each plan's cells, from those of all the batches."""
    waiting: list[list[pl.DataFrame]] = []
    for frames in tallies:
        waiting.append(frames)
        if sum(frame.height for own in waiting[1:] for frame in own) > _UNMERGED_CELLS:
            waiting = [_both(plans, *waiting)]
    return _both(plans, *waiting)


def _both(plans: Sequence[GroupBy], *tallies: list[pl.DataFrame]) -> list[pl.DataFrame]:
    return [plan.merged(frames) for plan, *frames in zip(plans, *tallies, strict=True)]


def _draw_slice(lottery: Lottery, typist: Typist, names: list[str], piece: RowRange) -> list[Part]:
    drawn, start = [], piece.start
    for part in piece.read(names):
        frame = part.frame
        rows = lottery.winners(typist.typed(frame), start, frame.height)
        drawn.append(replace(part, frame=compact(frame[rows])))
        start += frame.height
    return drawn


def _tally_slice(
    plans: Sequence[GroupBy], typist: Typist, names: list[str], piece: RowRange
) -> list[list[pl.DataFrame]]:
    return [tally_batch(plans, typist.typed(part.frame)) for part in piece.read(names)]


def _typed(reading: Reading, options: CellOptions, columns: Iterable[Column]) -> Table:
    table = Table(ColumnSource(columns))
    table.reading = reading
    return as_table(table, options.kinds, options.reading)


def _draw_batch(lottery: Lottery, typed: Typed, names: list[str], batch: Batch) -> list[Column]:
    rows = lottery.winners(typed(map(batch.column, lottery.columns)), batch.start, batch.outline.height)
    return [batch.column(name, rows) for name in names]


def _tally_batch(
    plans: Sequence[GroupBy], typed: Typed, names: list[str], batch: Batch
) -> list[pl.DataFrame]:
    return tally_batch(plans, typed(map(batch.column, names)))


def _joined(parts: Sequence[Column]) -> Column:
    first = parts[0]
    if all(part.levels is first.levels or part.levels == first.levels for part in parts):
        return replace(first, values=np.concatenate([part.values for part in parts]))
    column = series_column(
        first.name, pl.concat([polars_series(replace(own, kind="category")) for own in parts])
    )
    return replace(column, kind="list") if any(part.kind == "list" for part in parts) else column
