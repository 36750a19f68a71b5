"""Give the columns of text files one type for all their batches.

The caller types a sample of the rows as it would a whole file, and every spelling that the sample missed
is added to it first. The batches then only look their spellings up.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from standout.rows.batches import sampling
from standout.rows.batches.batch import Batch
from standout.rows.batches.sampling import Sample
from standout.rows.batches.scan import Scan
from standout.rows.batches.store import Store
from standout.table.column import Column
from standout.table.formats.part import Part
from standout.table.frames.arrays import spread
from standout.table.read import read_table
from standout.table.table import Table

_CONTEXT_ROWS = 1000
_ODD_SPELLINGS = 50


def settle_text(store: Store, scan: Scan, example: Part, sample: Sample) -> tuple[Table, set[str]]:
    """The typed sample, and the columns of it that have too many levels to be kept."""
    names = example.folder_columns if example.separator is None else example.frame.columns
    rows = pl.concat(store.each(partial(_sampled, names, sample), changes=False), rechunk=True)
    missed: dict[str, pl.Series] = {}
    closed = set(names)
    for cells in () if sample.is_whole else rows:
        more = None
        if 2 * cells.n_unique() <= len(cells):
            more = store.fold(partial(_spellings, cells.name), _union, changes=False)
        if more is None:
            closed.remove(cells.name)
            more = store.fold(partial(_odd_spellings, cells.name), _first_few, changes=False)
        missed[cells.name] = more
    options, part = scan.typing(names, inside=True), replace(example, notes=[], declared={})
    table = read_table(replace(part, frame=(frame := _evidence(rows, missed))), **options)

    # Only now is it known which columns of many spellings are text, and so need them all.
    texts = [name for name in table.columns if name not in closed and table.column(name).coded]
    spellings = {name: store.fold(partial(_spellings, name), _union, changes=False) for name in texts}
    if kept := {name: more for name, more in spellings.items() if more is not None}:
        closed.update(kept)
        table = read_table(replace(part, frame=(frame := _evidence(rows, missed | kept))), **options)
    if not sample.is_whole and table.strays:
        table.notes.append(f"Those cells were counted in a sample of {sample.size:,} rows.")
    for name in closed.intersection(table.columns):
        firsts = frame[name].arg_unique().to_numpy()
        firsts = firsts[frame[name].gather(firsts).is_not_null().to_numpy()]
        store.each(partial(_look_up, frame[name].gather(firsts), table.column(name).take(firsts)))

    others = [table.column(name) for name in table.columns if name not in closed]
    if typed := [replace(column, values=column.values[:0].copy()) for column in others if not column.coded]:
        # Rows from all over the table show each batch which mark is the decimal one, and where the day is.
        context = pl.DataFrame([frame[name] for name in table.columns])[:: len(frame) // _CONTEXT_ROWS + 1]
        types = dict.fromkeys(table.columns, "category") | {column.name: column.kind for column in typed}
        part = replace(part, frame=context, headings={}, folder_columns=context.columns)
        store.each(partial(_read_beside, part, options | {"types": types}, typed))
    return table, {column.name for column in others if column.coded}


def _evidence(rows: pl.DataFrame, spellings: Mapping[str, pl.Series]) -> pl.DataFrame:
    """The sample and the spellings that it missed. It repeats to fill a column, so rare cells stay rare."""
    if not spellings:
        return rows
    missed = {name: more.filter(~more.is_in(rows[name].implode())) for name, more in spellings.items()}
    again = np.arange(max(map(len, missed.values()))) % len(rows)
    return pl.DataFrame(
        [pl.concat([cells, missed[cells.name], cells[again[len(missed[cells.name]) :]]]) for cells in rows]
    )


def _sampled(names: Sequence[str], sample: Sample, batch: Batch) -> pl.DataFrame:
    rows = sample.among(batch.start, batch.outline.height)
    # Through Python, as a gathered text would keep its whole column alive.
    return pl.DataFrame(
        [pl.Series(name, batch.text(name).gather(rows).to_list(), pl.String) for name in names]
    )


def _spellings(name: str, batch: Batch) -> pl.Series | None:
    return batch.text(name).unique(maintain_order=True).drop_nulls()


def _union(one: pl.Series | None, other: pl.Series | None) -> pl.Series | None:
    if one is None or other is None:
        return None
    both = pl.concat([one, other]).unique(maintain_order=True)
    return both if len(both) <= sampling.MOST_ROWS else None


def _odd_spellings(name: str, batch: Batch) -> pl.Series:
    """Cells that a program would not have written for a number, which may decide the column's type."""
    cells = batch.text(name).drop_nulls()
    odd = cells.filter(cells.cast(pl.Float64, strict=False).is_null() | cells.str.contains("^0[0-9]"))
    return pl.Series(name, odd.unique(maintain_order=True).head(_ODD_SPELLINGS).to_list(), pl.String)


def _first_few(one: pl.Series, other: pl.Series) -> pl.Series:
    return pl.concat([one, other]).unique(maintain_order=True).head(_ODD_SPELLINGS)


def _look_up(spellings: pl.Series, meanings: Column, batch: Batch) -> None:
    codes = batch.text(meanings.name).cast(pl.Enum(spellings)).to_physical().cast(pl.Int32).fill_null(-1)
    column = spread(meanings, codes.to_numpy())
    batch.put(column)
    batch.agree(replace(column, values=column.values[:0].copy()))


def _read_beside(context: Part, options: dict[str, Any], typed: Sequence[Column], batch: Batch) -> None:
    own = pl.DataFrame([batch.text(column.name) for column in typed])
    table = read_table(replace(context, frame=pl.concat([context.frame, own], how="diagonal")), **options)
    for bare in typed:
        cells = table.column(bare.name).values[context.frame.height :]
        batch.put(replace(bare, values=np.ascontiguousarray(cells)))
