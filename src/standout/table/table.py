"""A table whose columns are typed when they are first asked for."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Protocol

from standout.errors import InputError, unknown
from standout.table.column import Column

if TYPE_CHECKING:
    import polars as pl

    from standout.execution.run import Run

# Below this many cells, typing them takes less time than waking threads.
_CELLS_FOR_THREADS = 400_000


class Source(Protocol):
    """One library's frame, seen as columns with distinct text names."""

    names: list[str]
    height: int

    def searchable(self, name: str) -> bool: ...

    def column(self, name: str) -> Column: ...

    def to_polars(self) -> pl.DataFrame: ...

    def to_pandas(self) -> Any: ...


class Table:
    """Named, typed columns, with notes on what was guessed or dropped in reading them."""

    def __init__(
        self, source: Source, notes: Iterable[str] = (), written: pl.DataFrame | None = None
    ) -> None:
        self.notes = list(notes)
        self._source = source
        self._written = written
        self._built: dict[str, Column | None] = dict.fromkeys(source.names)

    def __len__(self) -> int:
        return self._source.height

    @property
    def columns(self) -> list[str]:
        return list(self._built)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self._built)

    def searchable(self, name: str) -> bool:
        """False for a column of lists, records or bytes, which `column` refuses."""
        return self._source.searchable(self._known(name))

    def column(self, name: str) -> Column:
        name = self._known(name)
        # Two threads may build the same column: that wastes a little time, and needs no lock.
        column = self._built[name]
        if column is None:
            if not self._source.searchable(name):
                raise InputError(f"Column {name!r} holds lists, records or bytes, which cannot be searched.")
            column = self._built[name] = self._source.column(name)
        return column

    def load(self, names: Iterable[str], run: Run) -> list[Column]:
        """Many columns at once, on the run's threads if that is faster."""
        names = list(names)
        small = run.threads == 1 or len(self) * len(names) < _CELLS_FOR_THREADS
        return run.map(self.column, names, small=small)

    def to_polars(self) -> pl.DataFrame:
        return self._source.to_polars()

    def to_pandas(self) -> Any:
        return self._source.to_pandas()

    def as_written(self) -> pl.DataFrame:
        """The same rows, with each cell of a text file as it was spelled there."""
        return self.to_polars() if self._written is None else self._written

    def _known(self, label: object) -> str:
        name = str(label)
        if name not in self._built:
            raise unknown("column", label, self._built)
        return name
