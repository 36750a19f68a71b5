"""Take a table from wherever the user has it. Each library is imported only if the table needs it."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from standout.errors import InputError, Setting
from standout.execution.records import with_fields
from standout.table.addresses import is_database
from standout.table.column import Column, Kind
from standout.table.frame_text import with_text_read
from standout.table.frames.column_source import ColumnSource
from standout.table.from_frames import frame_source, is_a, series_cells, series_frame
from standout.table.options import FileOptions, Missing, Types, checked_options, plain_options
from standout.table.reading import Reading
from standout.table.table import Table

if TYPE_CHECKING:
    from standout.execution.run import Run
    from standout.table.formats.grid import Sheet
    from standout.table.formats.part import Part


def read_table(
    source: Any,
    *,
    types: Types | None = None,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    date_format: str | None = None,
    missing: Missing | None = None,
    header: bool | None = None,
    table: str | None = None,
    query: str | None = None,
) -> Table:
    """Read a table and give each column a type. Whatever had to be guessed is in the result's `notes`.

    Parameters
    ----------
    source
        A CSV, Parquet, xlsx, JSON, ARFF, SAS, Stata or SPSS file, compressed or not; a folder or a pattern
        of such files; a pandas, polars or Arrow table; a NumPy matrix; or a database: a SQLite or DuckDB
        file, a URL or a connection.
    types
        For each column named: "category", "ordered", "boolean", "number", "date", "datetime", "time" or
        "duration", or the list of its levels from lowest to highest.
    sheet
        The name of a workbook's sheet, or its position from 0.
    separator
        The character between the cells of a text file.
    decimal
        The decimal mark, "." or ",".
    encoding
        The encoding of a text file that is not UTF-8, UTF-16 or Windows-1252.
    date_format
        How dates are written, such as "%d/%m/%Y".
    missing
        The spellings of a missing cell, for all columns or as {column: spellings}.
    header
        False if the first line is data, or True if it holds the names, where the guess is wrong.
    table, query
        What to read from a database: the name of a table or view, or a SELECT statement.

    Examples
    --------
    >>> read_table({"day": ["2024-01-25", "2024-02-03"], "off": ["5%", "12%"]}).to_polars().row(1)
    (datetime.date(2024, 2, 3), 12.0)
    """
    given = {name: option for name, option in locals().items() if name != "source" and option is not None}
    return as_table(source, given=given)


def as_table(
    data: Any,
    kinds: Mapping[str, Kind] | None = None,
    reading: Reading | None = None,
    given: Mapping[str, Any] | None = None,
    wanted: Callable[[str], bool] | None = None,
    run: Run | None = None,
) -> Table:
    """Any kind of data as a table, with the options of `read_table` that are `given`.

    A result's `kinds` and `reading` have new data read as its own was. A frame's other text then stays text,
    as does that of the columns that are not `wanted`.
    """
    given, earlier = given or {}, reading or Reading()
    # Text is never turned into lists, nor lists into text: a condition on a tag reads either.
    kinds = kinds and {name: "category" if kind == "list" else kind for name, kind in kinds.items()}
    data = data.load() if is_a(data, "standout.rows.batches.scan", "Scan") else data
    if isinstance(data, Table):
        # The code that a result exports repeats the options, and may be handed the table that they made.
        given = {} if given and plain_options(given) == data.reading.options else given
        if not given and not kinds:
            return data
    opened, has_plain_text = _opened(data, given, earlier)
    names = opened.columns if isinstance(opened, Table) else opened.names
    options = with_fields(checked_options(names, given), kinds=kinds, earlier=earlier)
    if not isinstance(opened, Table):
        from standout.table.file_text import file_table

        opened = file_table(opened, options)
        # The missing cells of a text file or workbook are gone by now.
        options = replace(options, missing={}) if opened.reading.tidied else options
    guessed = filter(wanted, opened.columns) if has_plain_text and kinds is None else ()
    table = with_text_read(opened, guessed, options, run)
    if given:
        table = table.replacing({}, [])
        table.reading = replace(table.reading, options=table.reading.options | plain_options(given))
    return table


def _opened(data: Any, given: Mapping[str, Any], earlier: Reading) -> tuple[Table | Part | Sheet, bool]:
    """The data's columns, and whether their text may be numbers or dates that nothing has typed yet."""
    if is_database(data) or "table" in given or "query" in given:
        from standout.table.databases.database import Database

        if "table" not in given and "query" not in given:
            # A saved result may come from anyone, so its query is not run unasked.
            if "query" in earlier.options:
                raise InputError("The result came from a query. Give ", Setting("query", ...), " again.")
            given = earlier.options
        return Database(data, given.get("table"), given.get("query")).read(), False
    if isinstance(data, str | os.PathLike):
        from standout.table.formats.files import read_files

        part = read_files(data, FileOptions.among(given, earlier.options))
        return part, True
    if is_a(data, "standout.table.formats.part", "Part"):
        return data, False
    for name in given.keys() & {"sheet", "separator", "encoding", "header"}:
        raise InputError(Setting(name), " applies to files only.")
    if isinstance(data, Table):
        return data, "decimal" in given or "date_format" in given
    return Table(*frame_source(data)), True


def column_from(name: str, cells: Any, table: Table | None = None) -> Column:
    """A column from an array, a list or a series. A pandas Series is aligned with the table by its index."""
    if table is not None and table.index is not None and is_a(cells, "pandas", "Series"):
        from standout.table.frames.pandas_source import aligned

        cells = aligned(name, cells, table.index)
    if (frame := series_frame(name, cells)) is not None:
        return as_table(frame).column(name)
    return with_text_read(Table(ColumnSource([series_cells(name, cells)], texts=[name])), [name]).column(name)
