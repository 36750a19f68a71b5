"""Make a table of what a file holds, typing its text a column at a time."""

from itertools import islice
from typing import Any

import polars as pl

from standout.errors import InputError
from standout.table.formats.grid import Sheet, has_index
from standout.table.formats.part import Part
from standout.table.frames.polars_source import PolarsSource
from standout.table.names import column_notes
from standout.table.options import ReadOptions
from standout.table.reading import Reading
from standout.table.table import Table
from standout.table.typing.cells import CellReader

_ROWS_WORTH_PACKING = 10_000


def file_table(part: Part | Sheet, options: ReadOptions) -> Table:
    notes = list(part.notes)
    if not (part.keep.any() if isinstance(part, Sheet) else part.frame.height):
        raise InputError(f"{part.file} has no rows below its header.")
    if isinstance(part, Part) and part.separator is None:
        texts = list(map(part.column, part.folder_columns))
        reader = CellReader(lambda: texts, "", options)
        typed = [reader.read(cells, options.kind_of(cells.name)) for cells in texts]
        table = Table(part.source(part.frame.with_columns(typed)))
    else:
        if first := int(has_index(part)):
            notes.append("Left out the first column, which has no name and numbers the rows.")
        reader = CellReader(part.columns, part.separator, options)
        typed = [
            _packed(reader.read(cells.rechunk(), options.kind_of(cells.name)))
            for cells in islice(part.columns(), first, None)
        ]
        table = Table(_PackedSource(pl.DataFrame(typed)), written=part)
    table.notes, table.strays = notes + column_notes(reader.guesses), reader.strays
    table.reading = Reading({}, part.separator is not None, reader.notations)
    return table


def _packed(cells: pl.Series) -> pl.Series:
    """In the narrowest type, since a search makes its own copy of whole numbers and text."""
    if len(cells) < _ROWS_WORTH_PACKING:
        return cells
    if cells.dtype == pl.String and 4 * cells.head(_ROWS_WORTH_PACKING).n_unique() < _ROWS_WORTH_PACKING:
        return cells.cast(pl.Categorical)
    return cells.shrink_dtype() if cells.dtype == pl.Int64 else cells


class _PackedSource(PolarsSource):
    def text_names(self) -> list[str]:
        return []

    def to_polars(self) -> pl.DataFrame:
        wide: dict[Any, Any] = dict.fromkeys([pl.Int8, pl.Int16, pl.Int32], pl.Int64) | {
            pl.Categorical: pl.String
        }
        return pl.DataFrame(
            [cells.cast(wide.get(type(cells.dtype), cells.dtype)) for cells in super().to_polars()]
        )

    def to_pandas(self) -> Any:
        return PolarsSource(self.to_polars()).to_pandas()
