"""Take a table from wherever the user has it. Each library is imported only if the table needs it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from standout.errors import InputError, Setting
from standout.table.addresses import is_database
from standout.table.column import TEXT_KINDS, Column, Kind
from standout.table.frames.column_source import ColumnSource
from standout.table.from_frames import frame_source, is_a, series_cells, series_frame
from standout.table.from_frames import lazy_errors as lazy_errors
from standout.table.options import FileOptions, Missing, ReadOptions, Types, checked_options, plain_options
from standout.table.reading import Notation, Reading
from standout.table.table import Table
from standout.table.typing.frame_text import may_hold_values, read_values
from standout.table.typing.missing import MISSING

if TYPE_CHECKING:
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
) -> Table:
    """Any kind of data as a table, with the options of `read_table` that are `given`.

    A result's `kinds` and `reading` have new data read as its own was. A frame's other text then stays text.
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
    names = opened.columns if isinstance(opened, Table) else opened.frame.columns
    options = replace(checked_options(names, given), kinds=kinds, earlier=earlier)
    table = opened if isinstance(opened, Table) else _file_table(opened, options)
    # Text files and workbooks were read with the options. Columns that came with their types were not.
    missing = {} if table is not opened and table.reading.tidied else options.missing
    if has_plain_text and kinds is None:
        table = with_text_read(table, [name for name in table.columns if name not in options.types], options)
    table = _retyped(table, options.types, replace(options, missing=missing))
    if kinds:
        table = _like_earlier(table, kinds, options)
    if given:
        table = table.replacing({}, [])
        table.reading = replace(table.reading, options=table.reading.options | plain_options(given))
    return table


def _opened(data: Any, given: Mapping[str, Any], earlier: Reading) -> tuple[Table | Part, bool]:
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

        part = read_files(data, replace(FileOptions.among(given, earlier.options), in_groups=True))
        return part, part.separator is None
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


def with_text_read(table: Table, names: Iterable[str], options: ReadOptions | None = None) -> Table:
    """The table with those of the named columns typed whose text is plainly dates or measurements."""
    options, wanted, notes = options or ReadOptions(), set(names), list[str]()
    texts = [] if table.reading.tidied else table.peek_at_text()
    columns = [table.column(name) for name, cells in texts if name in wanted and may_hold_values(cells)]
    typed, notations = read_values(columns, options, notes)
    return table.replacing(typed, notes, notations) if notes else table


def _file_table(part: Part, options: ReadOptions) -> Table:
    import polars as pl

    from standout.table.formats.grid import has_index
    from standout.table.frames.polars_source import PolarsSource
    from standout.table.typing.cells import CellReader

    notes = list(part.notes)
    if not part.frame.height:
        raise InputError(f"{part.file} has no rows below its header.")
    if part.separator is None:
        text = pl.DataFrame([part.frame[name] for name in part.folder_columns])
        reader = CellReader(text, "", options)
        table = Table(part.source(part.frame.with_columns(map(reader.read, text))))
    else:
        texts = part.frame.get_columns()
        if first := int(has_index(part)):
            notes.append("Left out the first column, which has no name and numbers the rows.")
        reader = CellReader(pl.DataFrame(texts[first:]), part.separator, options)
        if part.again:
            # Each column's text is then freed as soon as it is typed.
            part.frame = pl.DataFrame()
        each_text = part.in_groups or (texts.pop(0) for _ in range(len(texts)))
        columns = [reader.read(cells.rechunk()) for cells in islice(each_text, first, None)]
        table = Table(PolarsSource(pl.DataFrame(columns)), written=part.again or part)
    table.notes, table.strays = notes + reader.notes(), reader.strays
    table.reading = Reading({}, part.separator is not None, reader.notations)
    return table


def _retyped(table: Table, kinds: Mapping[str, Kind], options: ReadOptions) -> Table:
    """The table with the options' `missing` cells made missing, and some columns of other kinds."""
    if not kinds and not options.missing:
        return table
    from standout.table.typing.conform import conform, in_order, without

    notes: list[str] = []
    notations: dict[str, Notation] = {}
    named = options.missing.items()
    columns = {name: without(table.column(name), [*gone]) for name, gone in named if table.searchable(name)}
    for name, kind in kinds.items():
        column = columns.get(name) or table.column(name)
        if kind in TEXT_KINDS:
            column = table.as_spelled(column)
        column = conform(column, kind, options, notes, notations)
        columns[name] = in_order(column, options.orders[name]) if name in options.orders else column
    return table.replacing(columns, notes, notations)


def _like_earlier(table: Table, kinds: Mapping[str, Kind], options: ReadOptions) -> Table:
    """The named columns with the kinds, missing cells and scale that they had in the data behind a result."""
    earlier = options.earlier
    names = [name for name in table.columns if name in kinds and not table.holds_tags(name)]
    changes = {name: kinds[name] for name in names if table.column(name).kind != kinds[name]}
    missing = {name: gone for name in names if (gone := earlier.missing_in(name))}
    table = _retyped(table, changes, replace(options, types={}, orders={}, missing=missing))
    columns = {}
    for column in map(table.column, names):
        name, notation = column.name, earlier.notation(column.name)
        if earlier.tidied and not table.reading.tidied and _is_untidy(column):
            from standout.table.typing.conform import tidied

            columns[name] = tidied(column, options)
        elif (
            name in earlier.columns
            and (new := notation.rescaled(column, table.reading.notation(name))) is not column
        ):
            columns[name] = new
    return (
        table.replacing(columns, [], {name: earlier.notation(name) for name in columns}) if columns else table
    )


def _is_untidy(column: Column) -> bool:
    """Whether a file's reader might have dropped or merged some of the levels."""
    levels = list(map(str, column.levels)) if column.kind == "category" else []
    answers = len(levels) > 2 and levels[0][:1] in "nN"
    return answers or any(
        each in MISSING or not each or each != each.strip() or not each.isascii() for each in levels
    )
