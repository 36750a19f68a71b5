"""Some rows of a table, kept on disk in the process that read them."""

import io
import pickle
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from standout.rows.batches.pieces import Piece
from standout.rows.batches.scan import Scan
from standout.rows.batches.spill import Spill
from standout.table.column import Column, Value
from standout.table.formats.files import joined
from standout.table.formats.part import Part
from standout.table.frames.polars_source import series_column
from standout.table.read import read_table
from standout.table.table import Table

BATCH_CELLS = 4_000_000
_MOST_ROWS = 250_000


@dataclass
class Outline:
    """What the caller learns of a batch. `files` hold a value of each column, and no rows."""

    key: tuple[int, int]
    height: int
    names: list[str]
    unsearchable: set[str]
    tags: set[str]  # Those of them that are lists of tags, and are kept.
    files: list[Part] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Batch(Mapping[str, Column]):
    """Columns by name, of the `kept` rows only. Text from a file is no column until it has a type."""

    def __init__(self, outline: Outline, call: str) -> None:
        self.outline, self.start = outline, 0
        self.kept: NDArray[np.bool_] | None = None
        self.spill = Spill(call)
        self._bare: dict[str, Column] = {}
        self._meanings: dict[str, NDArray[Any]] = {}

    def __getitem__(self, name: str) -> Column:
        bare, cells = self._bare[name], self.spill[name]
        cells = cells if self.kept is None else cells[self.kept]
        if name in self._meanings:
            return replace(bare, values=self._meanings[name].take(cells))
        return replace(bare, values=cells.astype(bare.values.dtype, copy=False))

    def __iter__(self) -> Iterator[str]:
        return iter(self._bare)

    def __len__(self) -> int:
        return len(self._bare)

    def put(self, column: Column) -> None:
        """Keep a column in the narrowest type that holds it. An identifier's levels go to disk too."""
        cells = column.values
        self._meanings.pop(column.name, None)
        if column.coded:
            self.spill["levels", column.name] = np.frombuffer(pickle.dumps(column.levels), np.uint8)
            cells = cells.astype(np.min_scalar_type(-len(column.levels) - 1))
        else:
            with np.errstate(over="ignore"):
                if all(np.array_equal(c.astype(np.float32), c, equal_nan=True) for c in (cells[:16], cells)):
                    cells = cells.astype(np.float32)
        self.spill[column.name] = cells
        self._bare[column.name] = replace(column, values=column.values[:0].copy(), levels=())

    def own(self, name: str) -> Column:
        """A column as it was put, with this batch's own levels."""
        column = self[name]
        levels: tuple[Value, ...] = pickle.loads(self.spill["levels", name].data) if column.coded else ()
        return replace(column, levels=levels)

    def column(self, name: str, rows: NDArray[np.intp] | None = None) -> Column:
        """Some or all rows of any column, also of one whose levels are too many to agree on."""
        if name not in self._bare:
            cells = self.text(name).str.strip_chars().replace("", None)
            return series_column(name, cells if rows is None else cells.gather(rows))
        column = self[name] if self._bare[name].levels else self.own(name)
        return column if rows is None else column.take(rows)

    def agree(self, bare: Column, meanings: NDArray[Any] | None = None) -> None:
        """From now on the column has this type. `meanings` has the cell for each code, and last for none."""
        self._bare[bare.name] = bare
        if meanings is not None:
            self._meanings[bare.name] = meanings

    def put_text(self, cells: pl.Series) -> None:
        content = io.BytesIO()
        cells.rechunk().to_frame().write_ipc(content, compat_level=pl.CompatLevel.oldest())
        self.spill["text", cells.name] = np.frombuffer(content.getbuffer(), np.uint8)

    def text(self, name: str) -> pl.Series:
        return pl.read_ipc(self.spill["text", name].tobytes()).to_series()


def read_piece(
    number: int, piece: Piece, scan: Scan, wanted: Callable[[str], bool], call: str
) -> list[Batch]:
    """`scan` gives only the options. Columns that are not `wanted` are dropped, unless they are text."""
    batches: list[Batch] = []
    for content in piece():
        files, text = [], pl.DataFrame()
        if isinstance(content, Table):
            table, names, height = content, content.columns, len(content)
        else:
            files, part = list(map(_example, content)), joined(content[0].file, content)
            names, height = part.frame.columns, part.frame.height
            spelled = part.folder_columns if part.separator is None else names
            text = pl.DataFrame([part.frame[name] for name in spelled])
            typed = pl.DataFrame([cells for cells in part.frame if cells.name not in spelled])
            table = Table(part.source(typed))
        if table.columns:
            table = read_table(table, **scan.typing(text.columns, inside=False))
        odd = {name for name in table.columns if not table.searchable(name)}
        tags = {name for name in odd if wanted(name) and table.holds_tags(name)}
        count = max(-(-height * len(names) // BATCH_CELLS), -(-height // _MOST_ROWS), 1)
        spans = [slice(*ends) for ends in pairwise(height * place // count for place in range(count + 1))]
        own = [
            Batch(Outline((number, len(batches) + place), span.stop - span.start, names, odd, tags), call)
            for place, span in enumerate(spans)
        ]
        own[0].outline.files, own[0].outline.notes = files, table.notes
        for batch, span in zip(own, spans, strict=True):
            for name in table.columns:
                if wanted(name) and name not in odd - tags:
                    batch.put(table.column(name).take(span))
            for cells in text:
                batch.put_text(cells[span])
        batches += own
    return batches


def _example(part: Part) -> Part:
    """Only the first value of each column, which is enough to tell whether files are alike."""
    # polars takes a name such as "^a$" for a pattern.
    firsts = [cells.slice(cells.alias("").is_not_null().arg_max() or 0, 1) for cells in part.frame]
    # A slice would keep its whole column alive.
    return replace(part, frame=pickle.loads(pickle.dumps(pl.DataFrame(firsts))))
