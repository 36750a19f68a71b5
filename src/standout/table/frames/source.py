"""What a table needs of any library's frame."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Protocol

from standout.table.column import Column

if TYPE_CHECKING:
    import polars as pl


class Source(Protocol):
    """One library's frame, seen as columns with distinct text names."""

    names: list[str]
    height: int

    def searchable(self, name: str) -> bool: ...

    def lists(self, name: str) -> Column | None: ...

    def column(self, name: str) -> Column: ...

    def text_names(self) -> Iterable[str]:
        """The columns that may hold plain text, as opposed to declared categories."""

    def to_polars(self) -> pl.DataFrame: ...

    def to_pandas(self) -> Any: ...
