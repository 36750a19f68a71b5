"""What one column may leave open: which mark its decimals have, and whether the day comes first.

The user settles it, or else the table's other columns, the data behind an earlier result, or custom.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

import polars as pl

from standout.table.options import ReadOptions
from standout.table.typing.dates import orders_in
from standout.table.typing.missing import MISSING_AMONG_VALUES
from standout.table.typing.numbers import marks_in, shows_thousands
from standout.table.typing.patterns import NUMBER_LIKE, looks_temporal

_EVIDENCE_ROWS = 1000


class Conventions:
    """`columns` gives a table's text. `separator` is a text file's, "" in a workbook and None in a frame."""

    def __init__(
        self, columns: Callable[[], Iterable[pl.Series]], separator: str | None, options: ReadOptions
    ) -> None:
        self._columns = columns
        self._separator = separator
        self._options = options

    def decimal_mark(self, cells: pl.Series, cell: str) -> str | None:
        """For a cell such as 1.250 among these cells, or None if nothing settles it."""
        earlier = self._options.earlier
        if self._options.decimal:
            return self._options.decimal
        # A workbook's true numbers come with points, whatever mark its text has.
        if len(self._marks) == 1 or (self._marks and self._separator == ""):
            return min(self._marks)
        if mark := earlier.notation(cells.name).decimal or earlier.options.get("decimal"):
            return str(mark)
        if self._separator != "" and shows_thousands(cells):
            return None
        # Those who write decimal commas separate their cells with something else, most often semicolons.
        return "." if self._separator in (None, "", ",") or ("." in cell and self._separator != ";") else None

    def usual_mark(self) -> str | None:
        """The decimal mark of the table's writer, if it is plain. A frame's true numbers have points."""
        if self._separator == ";":
            return ","
        return "." if self._separator is None or (self._separator == "," and self._marks == {"."}) else None

    def date_order(self, name: str) -> str | None:
        if len(self._orders) == 1:
            return min(self._orders)
        return self._options.earlier.notation(name).date_order

    @cached_property
    def _marks(self) -> set[str]:
        marks: set[str] = set()
        for texts in self._samples(NUMBER_LIKE.fullmatch):
            marks |= marks_in([text for text in texts if "." in text or "," in text][:100])
            if "." in marks and self._separator == ",":
                return {"."}
        return marks

    @cached_property
    def _orders(self) -> set[str]:
        return {order for texts in self._samples(looks_temporal) for order in orders_in(texts)}

    def _samples(self, is_wanted: Callable[[str], object]) -> Iterator[list[str]]:
        """Some texts of each column whose first text is wanted."""
        for cells in self._columns():
            distinct = {cell.strip() for cell in cells.head(_EVIDENCE_ROWS).to_list() if cell}
            if (texts := sorted(distinct - MISSING_AMONG_VALUES - {""})) and is_wanted(texts[0]):
                yield texts
