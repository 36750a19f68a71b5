"""A table whose columns are typed when they are first asked for."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping
from copy import copy
from dataclasses import replace
from itertools import filterfalse
from typing import TYPE_CHECKING, Any

import numpy as np

from standout.errors import InputError, unknown
from standout.execution.records import with_fields
from standout.table.column import TEXT_KINDS, Column
from standout.table.frames.column_source import ColumnSource
from standout.table.frames.source import Source
from standout.table.names import ColumnNote, counted, distinct_names
from standout.table.reading import Notation, Reading, size_limit
from standout.table.typing.missing import MISSING

if TYPE_CHECKING:
    import polars as pl

    from standout.execution.run import Run
    from standout.table.formats.grid import Sheet
    from standout.table.formats.part import Part

# Below these sizes, typing a column takes less time than handing it to a thread.
CELLS_FOR_THREADS = 2_000_000
_ROWS_FOR_THREADS = 20_000
_SHOWN_COLUMNS = 30


class Table:
    """Named, typed columns, with `notes` on what was guessed or left out in reading them."""

    def __init__(
        self, source: Source, notes: Iterable[str] = (), written: Part | Sheet | None = None
    ) -> None:
        self.notes = list(notes)
        # For each column, the spellings that were read as missing because they are unlike its other cells.
        self.strays: dict[str, list[str]] = {}
        self.reading = Reading()
        # The labels of a pandas frame's rows.
        self.index: Any = getattr(source, "index", None)
        self._source = self._original = source
        self._written = written
        self._built: dict[str, Column | None] = dict.fromkeys(source.names)

    def __len__(self) -> int:
        return self._source.height

    def __repr__(self) -> str:
        names = self.columns[:_SHOWN_COLUMNS]
        width = max((len(repr(name)) for name in names), default=0)
        lines = [f"Table of {counted(len(self), 'row')} and {counted(len(self._built), 'column')}"]
        lines += [f"  {name!r:{width}}  {self._summary(name)}" for name in names]
        if len(names) < len(self._built):
            lines.append(f"  and {len(self._built) - len(names):,} more")
        return "\n".join([*lines, *self.notes])

    @property
    def columns(self) -> list[str]:
        return list(self._built)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self._built)

    @property
    def separator(self) -> str | None:
        """The character between its cells, if it came from a text file."""
        return (self._written and self._written.separator) or None

    def searchable(self, name: str) -> bool:
        """False for a column of lists, records or bytes. Of those, `column` gives only lists of tags."""
        built = self._built.get(name)
        return built.kind != "list" if built else self._source.searchable(self._known(name))

    def holds_tags(self, name: str) -> bool:
        """Whether the column's cells are lists of text or of whole numbers."""
        if self.searchable(name):
            return False
        self._built[name] = self._built[name] or self._source.lists(name)
        return self._built[name] is not None

    def column(self, name: str) -> Column:
        # Two threads may build the same column: that wastes a little time, and needs no lock.
        column = self._built.get(str(name))
        if column is None:
            name = self._known(name)
            column = self._source.column(name) if self._source.searchable(name) else self._source.lists(name)
            if column is None:
                raise InputError(
                    f"Column {name!r} cannot be searched: it holds records, bytes or lists of no tags."
                )
            self._built[name] = column
        return column

    def load(self, names: Iterable[str], run: Run) -> list[Column]:
        """Many columns at once, on the run's threads if that is faster."""
        names = list(names)
        self._build_each(self.column, names, run)
        return list(map(self.column, names))

    def texts(self, wanted: Container[str], run: Run | None) -> list[Column]:
        """Those of the wanted columns that may hold plain text, as opposed to declared categories."""
        source, built = self._source, self._built
        names = [name for name in source.text_names() if name in wanted]

        def build(name: str) -> None:
            built[name] = source.column(name) if source.searchable(name) else None

        self._build_each(build, names, run)
        return list(filter(None, map(built.get, names)))

    def _build_each(self, build: Callable[[str], object], names: list[str], run: Run | None) -> None:
        names = list(filterfalse(self._built.get, names))
        is_large = len(self) * len(names) >= CELLS_FOR_THREADS and len(self) >= _ROWS_FOR_THREADS
        if run and run.threads > 1 and is_large:
            run.map(build, names, brief=len(self) * len(names) < 20 * CELLS_FOR_THREADS)
        else:
            for name in names:
                build(name)

    def to_polars(self) -> pl.DataFrame:
        return self._source.to_polars()

    def to_pandas(self) -> Any:
        return self._source.to_pandas()

    def reading_of(self, names: Iterable[str]) -> Reading:
        """What a result must remember in order to read these columns of other data in the same way."""
        notations = {}
        for column in map(self.column, filter(self._built.__contains__, dict.fromkeys(names))):
            kept = tuple(sorted(MISSING.intersection(column.levels)))
            notation, limit = self.reading.notation(column.name), size_limit(column)
            if (kept, limit, column.is_single) != (notation.kept, notation.size_limit, notation.is_single):
                notation = with_fields(notation, kept=kept, size_limit=limit, is_single=column.is_single)
            notations[column.name] = notation
        return with_fields(self.reading, columns=notations)

    def as_written(self) -> pl.DataFrame:
        """The same rows with a text file's own headings and cells, its column of row numbers included."""
        import polars as pl

        if (written := self._written) is None:
            return self._original.to_polars()
        frame = pl.DataFrame(list(written.columns()))
        frame.columns = distinct_names([written.headings.get(name, name) for name in frame.columns])[0]
        return frame

    def as_spelled(self, column: Column) -> Column:
        """A column that was read from text as that text again, so that "1.50" does not become "1.5"."""
        if column.kind in TEXT_KINDS:
            return column
        if (written := self._written) is None:
            original = self._original.column(column.name)
            if original.kind not in TEXT_KINDS:
                return column
            return replace(original, values=np.where(column.missing(), -1, original.values))
        from standout.table.frames.polars_source import series_column

        cells = written.column(column.name).str.strip_chars()
        return series_column(column.name, cells.scatter(column.missing().nonzero()[0], None))

    def for_search(self, wanted: Callable[[str], bool] = lambda _: True) -> Table:
        """The same table without its file's text, and with no word on how the other columns were read."""
        table = with_fields(self, notes=[], _written=None)
        for note in self.notes:
            if not isinstance(note, ColumnNote):
                table.notes.append(note)
            elif names := list(filter(wanted, note.columns)):
                table.notes.append(ColumnNote.on(names, note.wording))
        return table

    def replacing(
        self,
        columns: Mapping[str, Column],
        notes: Iterable[str],
        notations: Mapping[str, Notation] | None = None,
    ) -> Table:
        """A table with some columns replaced, and more notes."""
        table = copy(self)
        table._source = ColumnSource(columns.values(), self._source) if columns else self._source
        table._built = {**self._built, **columns}
        table.notes, table.reading = [*self.notes, *notes], self.reading.noting(notations or {})
        return table

    def _known(self, label: object) -> str:
        name = str(label)
        if name not in self._built:
            raise unknown("column", label, self._built)
        return name

    def _summary(self, name: str) -> str:
        if not self.searchable(name):
            return "lists of tags" if self.holds_tags(name) else "cannot be searched"
        column = self.column(name)
        parts: list[str] = [column.kind]
        if column.kind in TEXT_KINDS:
            parts.append(counted(len(column.levels), "level"))
        if column.zone:
            parts.append(column.zone)
        if missing := int(column.missing().sum()):
            parts.append(f"{missing:,} missing")
        return ", ".join(parts)
