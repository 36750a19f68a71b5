"""Take a table from wherever the user has it. Each library is imported only if the table needs it."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from standout.errors import InputError
from standout.table.column import TEXT_KINDS, Column, Kind
from standout.table.databases.addresses import is_database
from standout.table.forks import require_polars
from standout.table.frames import arrays
from standout.table.names import distinct_names
from standout.table.options import (
    Missing,
    ReadOptions,
    Types,
    checked_options,
    is_order,
    named_separator,
    spellings_of,
)
from standout.table.table import Source, Table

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
    table: str | None = None,
    query: str | None = None,
) -> Table:
    """Read a table and give each column a type. Whatever had to be guessed is in the result's `notes`.

    Parameters
    ----------
    source
        A CSV, TSV, Parquet, xlsx or ARFF file, gzipped or not; a folder or a pattern of such files;
        a pandas, polars or Arrow table; or a database: a SQLite or DuckDB file, a URL or a connection.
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
    table, query
        What to read from a database: the name of a table or view, or a SELECT statement.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}.")
    if not isinstance(types, Mapping | None):
        raise InputError(f"types must map columns to types, as in {{'zip': 'category'}}, not {types!r}.")
    if is_database(source) or (table, query) != (None, None):
        from standout.table.databases.database import Database

        source = Database(source, table, query).read()
    if _is_path(source) or _is(source, "standout.table.formats.part", "Part"):
        from standout.table.formats.files import read_files

        part = read_files(source, sheet, named_separator(separator), encoding) if _is_path(source) else source
        options = checked_options(part.frame.columns, types or {}, missing, decimal, date_format)
        typed = _file_table(part, options)
        blank = options.missing if part.separator is None else {}
    else:
        if (sheet, separator, encoding) != (None, None, None):
            raise InputError("sheet, separator and encoding apply to files only.")
        typed = as_table(source)
        if not types and missing is None:
            return typed
        options = checked_options(typed.columns, types or {}, missing, decimal, date_format)
        blank = options.missing
    orders = {str(name): spellings_of(order) for name, order in (types or {}).items() if is_order(order)}
    return _retyped(typed, options.types, options, blank, orders)


def as_table(data: Any, kinds: Mapping[str, Kind] | None = None) -> Table:
    """Any kind of data as a table. `kinds` has new data read as the data behind a result was."""
    # Text is never turned into lists, nor lists into text: a condition on a tag reads either.
    kinds = kinds and {name: "category" if kind == "list" else kind for name, kind in kinds.items()}
    if isinstance(data, Table):
        table = data
    elif _is(data, "standout.rows.batches.scan", "Scan"):
        table = data.load()
    elif is_database(data):
        from standout.table.databases.database import Database

        table = _file_table(Database(data).read(), ReadOptions(kinds=kinds))
    elif _is_path(data):
        from standout.table.formats.files import read_files

        table = _file_table(read_files(data, None, None, None), ReadOptions(kinds=kinds))
    else:
        table = Table(*_frame_source(data))
    if not kinds:
        return table
    present = {name for name in table.columns if name in kinds and not table.holds_tags(name)}
    changes = {
        name: kind for name, kind in kinds.items() if name in present and table.column(name).kind != kind
    }
    if not changes:
        return table
    return _retyped(table, changes, ReadOptions(kinds=changes), {}, {})


def column_from(name: str, cells: Any) -> Column:
    """A column from a NumPy array, a list, or a pandas, polars or Arrow series."""
    if _is(cells, "pandas", "Series") or _is(cells, "polars", "Series"):
        return as_table(cells.rename(name).to_frame()).column(name)
    if _is(cells, "pandas", "Index") or _is(cells, "pandas.api.extensions", "ExtensionArray"):
        return column_from(name, sys.modules["pandas"].Series(cells))
    if _is(cells, "pyarrow", "Array") or _is(cells, "pyarrow", "ChunkedArray"):
        return as_table(sys.modules["pyarrow"].table({name: cells})).column(name)
    if hasattr(cells, "__array__"):
        array = np.asarray(cells)
        absent = np.ma.getmaskarray(cells).ravel() if isinstance(cells, np.ma.MaskedArray) else None
        array = array[:, 0] if array.shape[1:] == (1,) else array
        nested = array.ndim != 1 or (array.dtype.kind == "O" and arrays.holds_containers(array))
        if not nested and array.dtype.kind not in "cSV":
            return arrays.array_column(name, array, absent)
    elif isinstance(cells, Sequence) and not isinstance(cells, str) and not arrays.holds_containers(cells):
        return arrays.object_column(name, list(cells))
    raise InputError(f"{name!r} must hold one number, word or date for each row.")


@contextmanager
def lazy_errors(kind: str) -> Iterator[None]:
    """A lazy table's own library reads its files, and seldom says which of them failed."""
    of_polars = getattr(sys.modules.get("polars.exceptions"), "PolarsError", OSError)
    try:
        yield
    except InputError:
        raise
    except (ValueError, KeyError, OSError, of_polars) as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"The {kind} cannot be read ({type(error).__name__}: {cause}). "
            "If it reads files, pass their folder or pattern as the data to learn which one is at fault."
        ) from error


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _is(data: object, library: str, class_name: str) -> bool:
    # A library that is not imported cannot have made the data.
    return isinstance(data, getattr(sys.modules.get(library), class_name, ()))


def _frame_source(data: Any) -> tuple[Source, list[str]]:
    if _is(data, "pandas", "DataFrame"):
        from standout.table.frames.pandas_source import PandasSource

        names, notes = distinct_names([str(label) for label in data.columns.tolist()])
        return PandasSource(data, names), notes
    if _is(data, "dask.dataframe", "DataFrame"):
        with lazy_errors("Dask table"):
            data = data.compute()
        return _frame_source(data)
    import polars as pl

    from standout.table.frames.polars_source import PolarsSource, arrow_source

    if isinstance(data, pl.LazyFrame):
        require_polars("run a lazy query")
        with lazy_errors("LazyFrame"):
            data = data.collect()
    if isinstance(data, pl.DataFrame):
        return PolarsSource(data), []
    if _is(data, "pyarrow", "Table") or _is(data, "pyarrow", "RecordBatch"):
        names, notes = distinct_names(data.column_names)
        return arrow_source(data, names), notes
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    if isinstance(data, Mapping):
        return _mapping_source(data)
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns"):
        return PolarsSource(pl.DataFrame(data)), []
    raise InputError(
        "The data must be a path, a pandas, polars or Arrow table, or a dict of columns, "
        f"not {type(data).__name__}."
    )


def _mapping_source(data: Mapping[Any, Any]) -> tuple[Source, list[str]]:
    from standout.table.frames.column_source import ColumnSource

    names, notes = distinct_names([str(label) for label in data])
    cells = dict(zip(names, data.values(), strict=True))
    nested = {n: c for n, c in cells.items() if isinstance(c, list) and arrays.holds_containers(c)}
    plain = ColumnSource(column_from(n, [None] * len(c) if n in nested else c) for n, c in cells.items())
    if not nested:
        return plain, notes
    import polars as pl

    from standout.table.frames.polars_source import PolarsSource

    frame = plain.to_polars().with_columns(pl.Series(name, c, pl.Object) for name, c in nested.items())
    return PolarsSource(frame), notes


def _file_table(part: Part, options: ReadOptions) -> Table:
    import polars as pl

    from standout.table.formats.grid import has_index
    from standout.table.frames.polars_source import PolarsSource
    from standout.table.typing.cells import CellReader

    frame, notes = part.frame, list(part.notes)
    if not frame.height:
        raise InputError(f"{part.file} has no rows below its header.")
    if part.separator is None:
        text = pl.DataFrame([frame[name] for name in part.folder_columns])
        reader = CellReader(text, "", options)
        frame = frame.with_columns(map(reader.read, text))
        return Table(PolarsSource(frame, part.declared), notes + reader.notes())
    if has_index(part):
        frame = frame.drop(frame.columns[0])
        notes.append("Left out the first column, which has no name and numbers the rows.")
    reader = CellReader(frame, part.separator, options)
    typed = pl.DataFrame([reader.read(cells) for cells in frame.get_columns()])
    table = Table(PolarsSource(typed), notes + reader.notes(), part)
    table.strays = reader.strays
    return table


def _retyped(
    table: Table,
    kinds: Mapping[str, Kind],
    options: ReadOptions,
    missing: Mapping[str, Iterable[str]],
    orders: Mapping[str, list[str]],
) -> Table:
    if not kinds and not missing:
        return table
    from standout.table.typing.conform import conform, in_order, without

    notes: list[str] = []
    columns = {
        name: without(table.column(name), [*missing[name]]) for name in missing if table.searchable(name)
    }
    for name, kind in kinds.items():
        column = columns.get(name) or table.column(name)
        if kind in TEXT_KINDS:
            column = table.as_spelled(column)
        column = conform(column, kind, options, notes)
        columns[name] = in_order(column, orders[name]) if name in orders else column
    return table.replacing(columns, notes)
