"""The options of `read_table`, for every command that reads a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from standout.cli.arguments import given, items
from standout.errors import InputError

if TYPE_CHECKING:
    from standout.rows.batches.scan import Scan
    from standout.table.column import Kind
    from standout.table.reading import Reading
    from standout.table.table import Table


@Parameter(name="*", group=Group("Reading the file", sort_key=9))
@dataclass(frozen=True, kw_only=True)
class ReadFlags:
    """How to read a file, where the guesses are wrong.

    Parameters
    ----------
    types
        COLUMN=TYPE, such as zip=category, or ordered levels such as size=S,M,L. Repeat it for more columns.
    sheet
        The name of a workbook's sheet, or its position from 0.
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
    header
        With --no-header, the first line is data.
    table
        In a database, the table or view to read.
    query
        In a database, a SELECT statement to read.
    """

    types: list[str] | None = None
    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    date_format: str | None = None
    missing: Annotated[list[str] | None, Parameter(allow_leading_hyphen=True)] = None
    header: Annotated[bool | None, Parameter(show_default=False)] = None
    table: str | None = None
    query: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None

    def options(self) -> dict[str, Any]:
        """The given options, as `read_table` takes them."""
        return given(
            types=self.types and _types(self.types),
            sheet=self.sheet,
            separator=self.separator,
            decimal=self.decimal,
            encoding=self.encoding,
            date_format=self.date_format,
            missing=self.missing and items(self.missing),
            header=self.header,
            table=self.table,
            query=self.query,
        )

    def open(self, file: str, on_workers: bool, keeps_text: bool = False) -> "Table | Scan":
        """Read a file, unless the search should read it in batches."""
        from standout.rows.batches.scan import Scan

        scan = Scan(file, self.options())
        if on_workers or scan.is_large:
            return scan
        return self.read(file) if keeps_text else self.read(file).for_search()

    def read(
        self, file: str, kinds: "Mapping[str, Kind] | None" = None, reading: "Reading | None" = None
    ) -> "Table":
        """Read a file; with a result's `kinds` and `reading`, as its own data was read."""
        from standout.table.read import as_table

        return as_table(file, kinds, reading, self.options())


def _types(texts: list[str]) -> dict[str, str | list[str]]:
    types: dict[str, str | list[str]] = {}
    for text in texts:
        several = items([text])
        for pair in several if several and all("=" in each for each in several) else [text]:
            name, _, kind = pair.rpartition("=")
            if not name:
                raise InputError(f"--types takes COLUMN=TYPE, such as zip=category, not {pair!r}.")
            types[name.strip()] = items([kind]) if "," in kind else kind.strip()
    return types
