"""A table made of ready columns, alone or in place of some columns of another source."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from standout.errors import InputError
from standout.table.column import Column
from standout.table.frames.export import pandas_cells, polars_series

if TYPE_CHECKING:
    import polars as pl

    from standout.table.frames.source import Source


class ColumnSource:
    def __init__(
        self, columns: Iterable[Column], rest: Source | None = None, texts: Iterable[str] = ()
    ) -> None:
        """`texts` names the columns whose text, if they hold any, has not been declared a category."""
        self._texts = list(texts)
        self._columns = {column.name: column for column in columns}
        self._rest = rest
        lengths = {len(column.values): name for name, column in self._columns.items()}
        if len(lengths) > 1:
            sizes = ", ".join(f"{name!r} has {length:,}" for length, name in list(lengths.items())[:3])
            raise InputError(f"The columns differ in length: {sizes}.")
        self.names: list[str] = rest.names if rest else list(self._columns)
        self.height: int = rest.height if rest else next(iter(lengths), 0)

    def searchable(self, name: str) -> bool:
        if name in self._columns:
            return self._columns[name].kind != "list"
        return self._rest is None or self._rest.searchable(name)

    def lists(self, name: str) -> Column | None:
        column = self._columns.get(name) or (self._rest.lists(name) if self._rest else None)
        return column if column and column.kind == "list" else None

    def column(self, name: str) -> Column:
        return self._rest.column(name) if self._rest and name not in self._columns else self._columns[name]

    def text_names(self) -> list[str]:
        others = self._rest.text_names() if self._rest else ()
        return [*self._texts, *(name for name in others if name not in self._columns)]

    def to_polars(self) -> pl.DataFrame:
        import polars as pl

        series = {name: polars_series(column) for name, column in self._columns.items()}
        return self._rest.to_polars().with_columns(series.values()) if self._rest else pl.DataFrame(series)

    def to_pandas(self) -> Any:
        import pandas as pd

        frame = self._rest.to_pandas() if self._rest else pd.DataFrame()
        for name, column in self._columns.items():
            frame[name] = pandas_cells(column)
        return frame
