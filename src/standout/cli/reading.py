"""The options of `read_table`, for every command that reads a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cyclopts import Group, Parameter

from standout.cli.arguments import given, items
from standout.errors import InputError

if TYPE_CHECKING:
    from standout.table.table import Table


@Parameter(name="*", group=Group("Reading the file", sort_key=9))
@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read a file, where the guesses are wrong.

    Parameters
    ----------
    types
        COLUMN=TYPE, such as zip=category. Repeat it for more columns.
    sheet
        The name of a workbook's sheet.
    separator
        The character between cells, or "tab".
    decimal
        The decimal mark: a point or a comma.
    encoding
        Such as cp1252.
    date_format
        Such as %d/%m/%Y.
    missing
        Texts that stand for a missing cell, such as -999,unknown.
    """

    types: list[str] | None = None
    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    date_format: str | None = None
    missing: list[str] | None = None

    def options(self) -> dict[str, Any]:
        """The given options, as `read_table` takes them."""
        return given(
            types=self.types and _types(self.types),
            sheet=self.sheet,
            separator="\t" if self.separator in ("tab", r"\t") else self.separator,
            decimal=self.decimal,
            encoding=self.encoding,
            date_format=self.date_format,
            missing=self.missing and items(self.missing),
        )

    def read(self, file: str) -> "Table":
        from standout.table.read import read_table

        return read_table(file, **self.options())


def _types(texts: list[str]) -> Mapping[str, str]:
    pairs = [pair for text in texts for pair in (items([text]) if text.count("=") > 1 else [text])]
    if lacking := [pair for pair in pairs if "=" not in pair]:
        raise InputError(f"--types takes COLUMN=TYPE, such as zip=category, not {lacking[0]!r}.")
    return {name.strip(): kind.strip() for name, _, kind in (pair.rpartition("=") for pair in pairs)}
