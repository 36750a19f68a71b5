"""Give the cells of any batch the types that a sample of the same table was given."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from standout.patterns.conditions import Condition, Differs, Equals, Missing, OneOf
from standout.table.column import TEXT_KINDS, Column, Kind, Value
from standout.table.formats.part import Part
from standout.table.frame_text import with_text_read
from standout.table.frames.column_source import ColumnSource
from standout.table.frames.polars_source import series_column
from standout.table.options import checked_options
from standout.table.read import as_table
from standout.table.reading import Reading
from standout.table.table import Table

_CONTEXT_ROWS = 1000
_MOST_LEVELS = 5000
_COMPARED_LEVELS = 4
_TEXT_TYPES = (pl.String, pl.Categorical, pl.Enum)


@dataclass(frozen=True)
class CellOptions:
    """What the user said that cells mean. `kinds` and `reading` are those of an earlier result."""

    given: Mapping[str, Any]
    kinds: Mapping[str, Kind] | None = None
    reading: Reading | None = None

    def read(self, part: Part) -> Table:
        """The part need not have every column that the options name."""
        names = set(part.frame.columns)
        options = {
            option: {name: own for name, own in given.items() if str(name) in names}
            if isinstance(given, Mapping)
            else given
            for option, given in self.given.items()
        }
        part = replace(part, folder_columns=[name for name in part.folder_columns if name in names])
        table = as_table(part, self.kinds, self.reading, options)
        if part.separator is not None:
            return table
        settled = {*(self.kinds or ()), *map(str, options.get("types", ()))}
        return with_text_read(table, names - settled, checked_options(table.columns, options))

    def name(self, column: str) -> bool:
        """Whether they say anything of a column's types or missing cells."""
        said = (self.given.get(option) for option in ("types", "missing"))
        if self.reading and self.reading.missing_in(column):
            return True
        return any(column in map(str, own) if isinstance(own, Mapping) else own is not None for own in said)


@dataclass(frozen=True)
class _Example:
    """A column without its rows, and a few of its cells as they are stored. Those show how to read others."""

    bare: Column
    context: pl.Series
    is_plain: bool


class Typist:
    """It holds few cells, so it can be sent to a worker."""

    def __init__(self, stored: Part, sample: Table, options: CellOptions, names: Iterable[str]) -> None:
        names = list(names)
        self._part = replace(stored, frame=pl.DataFrame(), notes=[])
        self._options = replace(options, reading=options.reading or sample.reading_of(names))
        self._examples = {}
        self._compared: dict[str, tuple[Value, ...]] = {}
        for name in names:
            cells, column = stored.frame[name], sample.column(name)
            levels = column.levels if len(column.levels) <= _MOST_LEVELS else ()
            bare = replace(column, values=column.values[:0].copy(), levels=levels)
            present = np.flatnonzero(~column.missing())
            context = compact(cells.to_frame()[present[:: len(present) // _CONTEXT_ROWS + 1]])
            is_plain = not options.name(name) and stored.separator is None and _is_plain(cells, column)
            self._examples[name] = _Example(bare, context.to_series(), is_plain)

    @property
    def kinds(self) -> dict[str, Kind]:
        return {name: example.bare.kind for name, example in self._examples.items()}

    def is_plain(self, name: str) -> bool:
        """Whether the column's cells mean just what is stored, so that a database compares them as we do."""
        return self._examples[name].is_plain

    def bare(self, name: str) -> Column:
        """The column without its rows."""
        return self._examples[name].bare

    def only_for(self, conditions: Iterable[Condition], by_value: Iterable[str]) -> None:
        """Say what the columns are for. Text that is only compared with a few levels is then quicker."""
        named: dict[str, dict[Value, None]] = {}
        others = set(by_value)
        for each in conditions:
            named.setdefault(each.column, {}).update(dict.fromkeys(each.named_values))
            if not isinstance(each, Equals | Differs | OneOf | Missing):
                others.add(each.column)
        for name, levels in named.items():
            example = self._examples[name]
            is_known = len(levels) <= _COMPARED_LEVELS and levels.keys() <= set(example.bare.levels)
            if example.is_plain and is_known and name not in others:
                self._compared[name] = tuple(levels)

    def typed(self, frame: pl.DataFrame) -> Table:
        """A table of the frame's columns that there is an example of."""
        return Table(ColumnSource(self.column(cells) for cells in frame if cells.name in self._examples))

    def column(self, cells: pl.Series) -> Column:
        if cells.name in self._compared and cells.dtype == pl.String:
            return _compared(cells, self._compared[cells.name])
        example = self._examples[cells.name]
        bare, context = example.bare, example.context
        column = series_column(cells.name, cells) if example.is_plain else None
        if column is None or column.kind != bare.kind:
            both = pl.concat([context.to_frame(), cells.to_frame()], how="vertical_relaxed")
            # An empty column has no kind to hold others to.
            kinds = {bare.name: bare.kind} if len(context) else None
            column = (
                replace(self._options, kinds=kinds).read(replace(self._part, frame=both)).column(bare.name)
            )
            column = column.take(slice(len(context), None))
        if column.kind in TEXT_KINDS:
            # A condition on a level that a column lacks would match one that is spelled nearly the same.
            column = replace(column, levels=tuple(dict.fromkeys(column.levels + bare.levels)))
        return column


def compact(frame: pl.DataFrame) -> pl.DataFrame:
    """A copy of some rows. Without it, their text would keep that of all the others in memory."""
    texts = [
        cells.name for cells in frame if cells.dtype in (pl.String, pl.Binary) or cells.dtype.is_nested()
    ]
    if not texts:
        return frame
    own = pl.DataFrame([frame[name] for name in texts])
    copy = pl.read_ipc(own.write_ipc(None, compat_level=pl.CompatLevel.oldest()).getvalue())
    return frame.with_columns(copy.get_columns())


def _compared(cells: pl.Series, levels: tuple[Value, ...]) -> Column:
    """A column of text in which all the other levels are one."""
    text, codes = cells.alias(""), np.zeros(len(cells), np.int8)
    for code, level in enumerate(levels, 1):
        codes += text.eq_missing(level).to_numpy() * np.int8(code)
    if text.has_nulls():
        codes -= text.is_null().to_numpy()
    return Column(cells.name, "category", codes.astype(np.int32), ("".join(map(str, levels)) + "\0", *levels))


def _is_plain(cells: pl.Series, column: Column) -> bool:
    if column.kind == "list" or cells.dtype in (pl.Float32, pl.Null, pl.Object):
        return False
    if (column.kind in TEXT_KINDS) != isinstance(cells.dtype, _TEXT_TYPES):
        return False
    stored = series_column(column.name, cells)
    is_alike = (stored.kind, stored.levels, stored.zone) == (column.kind, column.levels, column.zone)
    return is_alike and np.array_equal(stored.values, column.values, equal_nan=True)
