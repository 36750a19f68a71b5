"""Change the kinds of columns: those that the user names, or those of new data to what a result expects."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from standout.errors import InputError
from standout.table.column import CODED_KINDS, TEXT_KINDS, Column, Kind
from standout.table.forks import require_polars
from standout.table.frames import arrays
from standout.table.frames.export import polars_series
from standout.table.frames.polars_source import series_column
from standout.table.names import listed
from standout.table.options import ReadOptions
from standout.table.typing.cells import CellReader, misfit, spelled_as
from standout.table.typing.numbers import read_numbers
from standout.table.typing.spellings import Ambiguous


def conform(column: Column, kind: Kind, reader: CellReader | None = None) -> Column:
    """The column as another kind, where that has a meaning. The reader is for its text."""
    name = column.name
    if column.kind == kind:
        return column
    if column.kind == "list":
        raise misfit(name, kind, "lists")
    if column.missing().all():
        blank = np.full(
            len(column.values), *((-1, np.int32) if kind in CODED_KINDS else (np.nan, np.float64))
        )
        return Column(name, kind, blank, arrays.BOOLEAN_LEVELS if kind == "boolean" else ())
    if kind != "category" or not (column.coded or column.kind == "number"):
        require_polars(f"change the type of column {name!r}")
    if kind in TEXT_KINDS:
        return replace(_as_text(column, by_value=kind == "ordered"), kind=kind)
    match column.kind, kind:
        case ("date", "datetime") | ("time", "duration"):
            return replace(column, kind=kind)
        case "datetime", "date":
            return series_column(name, polars_series(column).dt.date())
        case "boolean", "number":
            return Column(name, kind, np.where(column.missing(), np.nan, column.values))
        case "category" | "ordered" | "number", _:
            cells = text_cells(_as_text(column, by_value=False))
            reader = reader or CellReader(lambda: [cells], None, ReadOptions())
            read = series_column(name, reader.read(cells, kind))
            if read.kind not in (*TEXT_KINDS, "number") or read.kind == kind or read.missing().all():
                return conform(read, kind)
    raise misfit(name, kind, f"{column.kind} values")


def _as_text(column: Column, by_value: bool) -> Column:
    """Levels that are text. `by_value` puts 9 before 10."""
    if column.kind in TEXT_KINDS:
        numbers = _as_numbers(column) if by_value else None
        if numbers is None or numbers.has_nulls():
            return column
        return in_order(column, [str(column.levels[place]) for place in numbers.arg_sort()])
    present = ~column.missing()
    distinct, positions = np.unique(column.values[present], return_inverse=True)
    labels = [arrays.label_of(cell) for cell in polars_series(replace(column, values=distinct))]
    codes = np.full(len(present), -1)
    codes[present] = positions
    return arrays.spread(arrays.text_column(column.name, labels, declared=by_value), codes)


def _as_numbers(column: Column) -> pl.Series | None:
    try:
        return read_numbers(pl.Series(column.levels, dtype=pl.String)).cells
    except Ambiguous:
        return None


def in_order(column: Column, order: Sequence[str]) -> Column:
    """A column of text as an ordered one, with the given levels."""
    position = {level: place for place, level in enumerate(order)}
    used = [str(column.levels[code]) for code in np.unique(column.values) if code >= 0]
    if strangers := [level for level in used if level not in position]:
        raise InputError(f"The order given for column {column.name!r} lacks {listed(strangers)}.")
    codes = np.array([position.get(str(level), -1) for level in column.levels], np.int32)
    return arrays.spread(Column(column.name, "ordered", codes, tuple(order)), column.values)


def text_cells(column: Column) -> pl.Series:
    return polars_series(replace(column, kind="category"))


def without(column: Column, missing: Collection[str]) -> Column:
    """The column with the cells that are spelled like one of `missing` made missing."""
    if column.kind == "number":
        numbers = pl.Series(list(missing), dtype=pl.String).cast(pl.Float64, strict=False).to_numpy()
        return replace(column, values=np.where(np.isin(column.values, numbers), np.nan, column.values))
    text = _as_text(column, by_value=False)
    require_polars("find missing cells by their spelling")
    gone = spelled_as(missing, pl.Series(list(map(str, text.levels)), dtype=pl.String))
    if not gone:
        return column
    absent = np.isin(text.values, [code for code, level in enumerate(text.levels) if level in gone])
    return replace(column, values=np.where(absent, -1 if column.coded else np.nan, column.values))
