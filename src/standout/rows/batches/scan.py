"""A table that is not read yet, and the pieces that it can be read in."""

import math
import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from standout.errors import unknown
from standout.rows.batches.pieces import (
    Piece,
    RowRange,
    Span,
    database_parts,
    file_parts,
    frame_parts,
    lazy_parts,
    query_columns,
    span_columns,
)
from standout.table.addresses import is_database, without_password
from standout.table.forks import polars_is_stuck, require_polars
from standout.table.formats.files import find_files, folder_cells, joined
from standout.table.formats.parquet import scanning
from standout.table.formats.part import Part
from standout.table.formats.text import is_packed, suffix
from standout.table.frames.column_source import ColumnSource
from standout.table.from_frames import lazy_errors
from standout.table.options import FileOptions
from standout.table.read import as_table, read_table
from standout.table.table import Table

if TYPE_CHECKING:
    from standout.table.databases.database import Database

# One machine reads a table of up to this many cells whole, which takes about a gigabyte.
LARGE_CELLS = 40_000_000
PIECE_CELLS = 10_000_000
_QUERY_CELLS = 4_000_000  # polars works several batches ahead.
_TEXT_BYTES_A_CELL = 6
_GZIP_RATIO = 4
_PIECES_A_SLOT = 2
# The steps of a query that give the same rows in the same order each time that it runs.
_STEADY_STEPS = {"SCAN", "DF", "PROJECT", "SELECTION", "SELECT", "FILTER", "FROM", "COLUMNS", "WITH_COLUMNS"}
_STEADY_STEPS |= {"ESTIMATED", "ROWS", "ROW_INDEX", "SLICE"}
# After these, a slice of the result cannot be read without all the rows before it.
_FILTERS = {"SELECTION", "FILTER"}


@dataclass(frozen=True)
class Scan:
    """A source, and the options of `read_table` to read it with."""

    source: Any
    options: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def columns(self) -> list[str]:
        if self.database:
            return self.database.columns
        if self.is_files:
            return next(file_parts(self._layout, [replace(self._spans[0], rows=1)]))[0].frame.columns
        if isinstance(self.source, pl.LazyFrame):
            with lazy_errors("LazyFrame"):
                return self.source.collect_schema().names()
        return [str(name) for name in self.source.columns]

    def __repr__(self) -> str:
        is_named = isinstance(self.source, str | os.PathLike)
        return f"Scan({without_password(str(self.source)) if is_named else type(self.source).__name__})"

    @cached_property
    def database(self) -> "Database | None":
        table, query = self.options.get("table"), self.options.get("query")
        if not is_database(self.source) and (table, query) == (None, None):
            return None
        from standout.table.databases.database import Database

        return Database(self.source, table, query)

    @property
    def is_files(self) -> bool:
        return isinstance(self.source, str | os.PathLike) and not self.database

    @property
    def is_dask(self) -> bool:
        return isinstance(self.source, getattr(sys.modules.get("dask.dataframe"), "DataFrame", ()))

    @property
    def is_large(self) -> bool:
        if self.database:
            return self.database.height * len(self.columns) > LARGE_CELLS
        if self.is_files:
            is_tiny = os.path.isfile(self.source) and os.path.getsize(self.source) < LARGE_CELLS / 100  # noqa: PTH113, PTH202
            return (
                not (is_tiny or polars_is_stuck()) and sum(span.cells for span in self._spans) > LARGE_CELLS
            )
        if isinstance(self.source, pl.LazyFrame):
            require_polars("run a lazy query")
        return self._height * len(self.columns) > LARGE_CELLS

    @property
    def holder(self) -> object:
        """The client of a Dask table that is persisted on a cluster."""
        futures = (
            sys.modules["distributed"].futures_of(self.source)
            if self.is_dask and "distributed" in sys.modules
            else []
        )
        return futures[0].client if futures else None

    def load(self) -> Table:
        return read_table(self.source, **self.options)

    def check_columns(self, names: list[str]) -> None:
        """Each batch sees only the options for some of its columns, so none would miss a misspelt one."""
        for given in self.options.values():
            for name in given if isinstance(given, Mapping) else ():
                if str(name) not in names:
                    raise unknown("column", name, names)

    def typing(self, names: Collection[str], inside: bool) -> dict[str, Any]:
        """The options that say what cells mean, for the columns that are (or are not) among `names`."""
        return {
            option: {name: own for name, own in given.items() if (str(name) in names) == inside}
            if isinstance(given, Mapping)
            else given
            for option, given in self.options.items()
            if option in ("types", "missing", "decimal", "date_format")
        }

    def pieces(self, slots: int) -> list[Piece]:
        """Enough pieces to keep `slots` threads busy. A Dask table's are delayed."""
        source = self.source
        if self.database:
            return [partial(database_parts, self.database)]
        if self.is_files:
            return [partial(file_parts, self._layout, spans) for spans in self._groups(slots)]
        if self.is_dask:
            from dask.delayed import delayed

            with lazy_errors("Dask table"):
                return [delayed(partial)(frame_parts, each) for each in source.to_delayed()]
        if isinstance(source, pl.LazyFrame):
            rows = max(_QUERY_CELLS // max(len(self.columns), 1), 1)
            if not self._steps - {"CSV", "Csv"} <= _STEADY_STEPS:
                return [partial(lazy_parts, source, rows)]
            return [partial(lazy_parts, source[a:b], rows) for a, b in _slices(self._height, slots)]
        table = as_table(source)
        columns = [table.column(name) for name in table.columns if table.searchable(name)]
        count = max(slots, math.ceil(len(table) * len(columns) / PIECE_CELLS))
        return [
            partial(frame_parts, Table(ColumnSource(each.take(slice(a, b)) for each in columns)))
            for a, b in _slices(len(table), count)
        ]

    def slices(self, slots: int) -> list[RowRange] | None:
        """None unless any rows and columns can be read without reading the others."""
        source = self.source
        if isinstance(source, pl.LazyFrame):
            if not (self._height and self._steps <= _STEADY_STEPS - _FILTERS):
                return None
            count = max(slots, math.ceil(self._height * len(self.columns) / PIECE_CELLS))
            ends = _slices(self._height, count)
            return [RowRange(a, b - a, partial(query_columns, source[a:b])) for a, b in ends]
        spans = self._spans if self.is_files and self._layout.sheet is None else []
        # Files that are not alike go the other way, which names the one at fault.
        layouts = {frozenset([*span.names, *span.folders]) for span in spans}
        if len(layouts) != 1 or any(span.start is None for span in spans) or not any(s.rows for s in spans):
            return None
        groups = list(self._groups(slots))
        heights = [sum(span.rows for span in group) for group in groups]
        placed = zip(accumulate(heights, initial=0), heights, groups, strict=False)
        return [RowRange(start, height, partial(span_columns, group)) for start, height, group in placed]

    def joined(self, parts: list[Part]) -> Part:
        """Parts of the table as one, with each note once. It raises if they are not alike."""
        said: set[tuple[str, str]] = set()
        for place, part in enumerate(parts):
            parts[place] = replace(part, notes=[note for note in part.notes if (part.file, note) not in said])
            said.update((part.file, note) for note in part.notes)
        whole = joined(os.fspath(self.source) if self.is_files else parts[0].file, parts)
        if not self.is_files or Path(self.source).expanduser().absolute() == Path(parts[0].file):
            whole.notes = [note for part in parts for note in part.notes]
        return whole

    @cached_property
    def _steps(self) -> set[str]:
        """The kinds of step in a lazy query's plan."""
        with lazy_errors("LazyFrame"):
            plan = self.source.explain()
        steps = set(re.findall(r"\b[A-Z_]{2,}\b", re.sub(r'"[^"]*"|\[.*\]', "", plan)))
        return steps | set(re.findall(r"(?<=\.)(?:shuffle|sample)|\bCsv(?= SCAN)", plan))

    @cached_property
    def _height(self) -> int:
        if isinstance(self.source, pl.LazyFrame):
            with lazy_errors("LazyFrame"):
                return int(self.source.select(pl.len()).collect(engine="streaming").item())
        with lazy_errors("Dask table"):
            return len(self.source)

    @property
    def _layout(self) -> FileOptions:
        return FileOptions.among(self.options)

    @cached_property
    def _spans(self) -> list[Span]:
        files = find_files(self.source)
        alone = files == [Path(self.source).expanduser()]
        return [_span(file, {} if alone else folder_cells(file, self.source)) for file in files]

    def _groups(self, slots: int) -> Iterator[list[Span]]:
        """Small files are read together, and large Parquet files in slices."""
        cells = sum(span.cells for span in self._spans)
        most = cells / (slots * max(math.ceil(cells / PIECE_CELLS / slots), _PIECES_A_SLOT)) + 1
        group: list[Span] = []
        for span in self._spans:
            for part in _split(span, most):
                if group and sum(each.cells for each in group) + part.cells > most:
                    yield group
                    group = []
                group.append(part)
        yield group


def _span(file: Path, folders: Mapping[str, str | None]) -> Span:
    if not os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        return Span(file, folders, 0)
    zipped = is_packed(file)
    if zipped or suffix(file) not in (".parquet", ".pq"):
        cells = file.stat().st_size * (_GZIP_RATIO if zipped else 1) // _TEXT_BYTES_A_CELL
        return Span(file.absolute(), folders, cells)
    with scanning(str(file), file) as query:
        rows = query.select(pl.len()).collect().item()
        names = tuple(query.collect_schema())
        return Span(file.absolute(), folders, rows * len(names), 0, rows, names)


def _split(span: Span, most: float) -> list[Span]:
    if span.start is None or span.cells <= most:
        return [span]
    return [
        replace(span, cells=span.cells * (b - a) // span.rows, start=a, rows=b - a)
        for a, b in _slices(span.rows, math.ceil(span.cells / most))
    ]


def _slices(height: int, count: int) -> Iterable[tuple[int, int]]:
    count = max(min(count, height), 1)
    return pairwise(height * place // count for place in range(count + 1))
