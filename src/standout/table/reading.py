"""How a table was read. A result keeps this, in order to select the same rows of data in any form."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from standout.table.column import Column
from standout.table.frames.arrays import array_column

# New percentages may be so many times the limit so far. The wrong scale is a hundred times off.
_GROWTH = 3


@dataclass(frozen=True)
class Notation:
    """How one column's cells were written. In new data it settles only what that data leaves open."""

    # Spellings that were read as missing besides the usual ones, and usual ones that were levels.
    missing: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()
    decimal: str | None = None
    date_order: str | None = None
    past_years: bool = False  # Whether two-digit years were all taken to lie in the past.
    unit: str | None = None  # A currency, or %.
    # The power of two above the numbers' sizes. The largest itself would give a cell away.
    size_limit: float | None = None
    # For SQL: the usual spellings of a missing cell that occurred, and whether a database would need to
    # tidy the cells, since they may lie there as text, or with spaces around them.
    blanks: tuple[str, ...] = ()
    is_text: bool = False
    # Also for SQL: brackets and thousands marks in numbers, and the other spellings of a level.
    marks: str = ""
    aliases: tuple[tuple[str, str], ...] = ()
    is_single: bool = False  # Whether the numbers were 32-bit floats, which are read as they print.
    has_offsets: bool = False  # Whether its times say how far they are from UTC.

    @property
    def percent(self) -> bool:
        return self.unit == "%"

    def as_precise(self, column: Column) -> Column:
        """New numbers as this column held them. A workbook has a 32-bit 0.7 as 0.699999988079071."""
        if not self.is_single or column.is_single or column.kind != "number":
            return column
        with np.errstate(over="ignore"):
            return array_column(column.name, column.values.astype(np.float32))

    def rescaled(self, column: Column, new: "Notation") -> Column:
        """New numbers on this column's scale. The text 80% is 80, but a workbook or a frame may hold 0.8."""
        if self.percent == new.percent or not (size := _largest_size(column)):
            return column
        values, limit = column.values, _GROWTH * (self.size_limit or (100 if self.percent else np.inf))
        if new.percent and size > limit:
            return replace(column, values=np.round(values / 100, 12))
        if self.percent and 100 * size <= limit and (np.modf(values)[0] > 0).any():
            return replace(column, values=np.round(values * 100, 10))
        return column


@dataclass(frozen=True)
class Reading:
    """`options` are the arguments that the reader was given. Only text files and workbooks are `tidied`
    of stray spaces and of spellings such as NA.
    """

    options: dict[str, Any] = field(default_factory=dict)
    tidied: bool = False
    columns: dict[str, Notation] = field(default_factory=dict)

    def notation(self, name: str) -> Notation:
        return self.columns.get(name, _PLAIN)

    def missing_in(self, name: str) -> list[str]:
        """The spellings of a missing cell in a column, besides the usual ones."""
        given = self.options.get("missing", [])
        return [*(given.get(name, []) if isinstance(given, dict) else given), *self.notation(name).missing]

    def respelled(self, name: str) -> bool:
        """Whether a column's text was not taken as it stood."""
        notation = self.notation(name)
        return self.tidied or bool(notation.is_text or notation.blanks or notation.aliases)

    def noting(self, columns: Mapping[str, Notation]) -> "Reading":
        return replace(self, columns={**self.columns, **columns}) if columns else self

    def to_python(self, data: str, function: str = "read_table") -> str:
        """Code that reads in the same way what the expression `data` gives, unless that does the reading."""
        arguments = "".join(f", {name}={given!r}" for name, given in self.options.items())
        is_read = re.match(rf"(\w+\.)?({function}|scan_table)\(", data)
        return f"standout.{function}({data}{arguments})" if arguments and not is_read else data


_PLAIN = Notation()


def size_limit(column: Column) -> float | None:
    size = _largest_size(column)
    return 2.0 ** min(math.frexp(size)[1], 1000) if size else None


def _largest_size(column: Column) -> float | None:
    if column.kind != "number":
        return None
    return float(np.abs(column.values).max(initial=0, where=np.isfinite(column.values)))
