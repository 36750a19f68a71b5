"""What the reader of a format hands back."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

import polars as pl

from standout.table.frames.polars_source import PolarsSource


@dataclass
class Part:
    """What one file holds."""

    file: str
    frame: pl.DataFrame
    notes: list[str] = field(default_factory=list)
    # The separator of a text file, "" for a workbook, and None where the format itself gives the types.
    separator: str | None = None
    # The levels that the format gives for a column of text, and the columns whose levels are in order.
    declared: dict[str, list[str]] = field(default_factory=dict)
    ordered: set[str] = field(default_factory=set)
    # The header's own spelling of each name that differs from it.
    headings: dict[str, str] = field(default_factory=dict)
    # Text columns that came from the names of folders, and still need a type.
    folder_columns: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return self.frame.columns

    def columns(self) -> Iterator[pl.Series]:
        return self.frame.iter_columns()

    def column(self, name: str) -> pl.Series:
        return self.frame.get_column(name)

    def whole(self) -> Self:
        return self

    def source(self, frame: pl.DataFrame) -> PolarsSource:
        """Some of the columns of a format that has types, with their levels."""
        texts = [frame[name].cast(pl.String) for name in self.ordered if name in frame]
        ordered = [
            cells.cast(pl.Enum(self.declared.get(cells.name) or cells.drop_nulls().unique().sort()))
            for cells in texts
        ]
        declared = {name: levels for name, levels in self.declared.items() if name not in self.ordered}
        return PolarsSource(frame.with_columns(ordered) if ordered else frame, declared)
