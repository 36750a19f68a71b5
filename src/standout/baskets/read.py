"""Take baskets from wherever the user has them."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from standout.baskets.basket_file import CELL, IsTable, parse_baskets
from standout.baskets.basket_table import from_listed, from_long, purchases
from standout.baskets.lists import from_lists
from standout.baskets.transactions import Baskets, from_codes
from standout.baskets.wide_table import from_wide
from standout.errors import InputError, Setting, unknown
from standout.table.addresses import is_database
from standout.table.forks import require_polars
from standout.table.formats.content import identified, read_form
from standout.table.formats.files import find_files, read_files
from standout.table.formats.json_rows import json_values
from standout.table.formats.part import Part
from standout.table.formats.separators import QUOTED, plain_lines
from standout.table.formats.text import read_bytes
from standout.table.frame_text import with_text_read
from standout.table.options import FileOptions
from standout.table.read import as_table

Names = str | Iterable[str] | None
_COLUMN_OPTIONS = ("transaction", "item", "quantity", "ignore")
# A cell in quotes may hold line breaks.
_LINE = re.compile(rf'((?:[^\n"]+|(?<![^\s,;|]){QUOTED}(?![^\s,;|])|")*+)\n?')
_QUANTITY_NAME = re.compile(
    r"(?i)(\w+[ _])?(qty|quantity|quantité|units|menge|anzahl|cantidad)([ _]?(sold|ordered))?"
)


def read_baskets(
    source: Any,
    transaction: Names = None,
    item: str | None = None,
    *,
    quantity: str | None = None,
    ignore: Names = None,
    separator: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    table: str | None = None,
    query: str | None = None,
) -> Baskets:
    """Read transactions once, to fit or mine them any number of times. An item twice in one counts once.

    `source` is a file with a basket on each line, lists of items, a SciPy sparse matrix, or a table that is
    one-hot or holds categories. For a long table, with an item on each row, name its `item` column and the
    column or columns of its `transaction`. Rows whose `quantity` is 0 or less are no purchases.
    `item` alone names a column of lists, and `transaction` alone the ids of a table with a basket on each
    row. `ignore` names columns to leave out.

    A file's `separator` and `encoding` are found unless they are given. `header=True` says that baskets
    follow the first line and any heading below it. `header=False` takes every line as data.
    `table` or `query` says what to read from a database.

    >>> read_baskets({"bill": [1, 1, 2], "good": ["tea", "jam", "tea"]}, "bill", "good")
    <Baskets: 2 transactions, 2 items>
    """
    columns = _Columns.of(transaction, item, quantity, ignore)
    given: dict[str, Any] = dict(zip(_COLUMN_OPTIONS, astuple(columns), strict=True))
    given |= {"separator": separator, "header": header, "encoding": encoding, "sheet": sheet}
    given |= {"table": table, "query": query}
    given = {name: option for name, option in given.items() if option not in (None, [])}
    if isinstance(source, Baskets) and given in ({}, source.options):
        return source
    require_polars("read baskets")
    if is_database(source) or (table, query) != (None, None):
        from standout.table.databases.database import Database

        source = Database(source, table, query).read().frame
    return replace(_read(source, columns, FileOptions.among(given)), options=given)


def read_baskets_like(source: Any, earlier: Mapping[str, Any], **options: Any) -> Baskets:
    """Read new baskets by the columns that were named for `earlier` ones, if they have those columns."""
    named = {name: earlier[name] for name in _COLUMN_OPTIONS if name in earlier}
    is_table = isinstance(source, str | os.PathLike) or hasattr(source, "columns") or is_database(source)
    is_settled = any(options.get(name) for name in _COLUMN_OPTIONS) or earlier.get("header") is False
    if named and is_table and not is_settled:
        needed = {name: named[name] for name in ("transaction", "item") if name in named}
        for columns in (named, needed):
            with suppress(InputError):
                return read_baskets(source, **options | columns)
    return read_baskets(source, **options)


def _read(source: Any, columns: "_Columns", options: FileOptions) -> Baskets:
    if isinstance(source, str | os.PathLike):
        baskets = _from_file(source, columns, options)
        return replace(baskets, notes=(baskets.summary(), *baskets.notes))
    is_table = bool(columns.named) or hasattr(source, "columns")
    if (
        options.encoding
        or options.sheet
        or options.header is False
        or (not is_table and options != FileOptions())
    ):
        raise InputError("separator, header, encoding and sheet are for files, and this is not a path.")
    if is_table:
        return _from_frame(source, columns, options)
    if hasattr(source, "tocoo"):
        return _from_matrix(source)
    if isinstance(source, np.ndarray) and source.ndim == 2 and source.dtype.kind in "biuf":
        return _from_array(source)
    return from_lists(source)


@dataclass(frozen=True)
class _Columns:
    """The columns that the user named."""

    keys: list[str]
    item: str | None
    quantity: str | None
    ignored: list[str]

    @classmethod
    def of(cls, transaction: Names, item: object, quantity: object, ignore: Names) -> "_Columns":
        def names(given: Any) -> list[str]:
            several = isinstance(given, Iterable) and not isinstance(given, str)
            return [] if given is None else list(map(str, given if several else [given]))

        def name(given: object) -> str | None:
            return None if given is None else str(given)

        columns = cls(names(transaction), name(item), name(quantity), names(ignore))
        if twice := [name for name in columns.named if columns.named.count(name) > 1]:
            raise InputError(f"Column {twice[0]!r} is named twice. The options need different columns.")
        if quantity is not None and item is None:
            raise InputError(
                Setting("quantity"),
                " is for a table with an item on each row. Name ",
                Setting("item"),
                " too.",
            )
        return columns

    @property
    def named(self) -> list[str]:
        return [name for name in (*self.keys, self.item, self.quantity, *self.ignored) if name is not None]

    def among(self, names: list[str]) -> "_Columns":
        """Checked against a table's columns, of which one may plainly be the quantity."""
        for name in self.named:
            if name not in names:
                raise unknown("column", name, names)
        if self.item is None or self.quantity is not None:
            return self
        guesses = (name for name in names if _QUANTITY_NAME.fullmatch(name) and name not in self.named)
        return replace(self, quantity=next(guesses, None))


def _from_file(source: str | os.PathLike[str], columns: _Columns, options: FileOptions) -> Baskets:
    path, name, notes = Path(source).expanduser(), os.fspath(source), list[str]()
    # Lines of baskets have no columns to name, but their cells can be left out.
    ignored = [int(each[7:]) - 1 for each in columns.ignored if re.fullmatch("column_[1-9][0-9]{0,8}", each)]
    if len(ignored) < len(columns.named) or find_files(source) != [path]:
        return _from_part(read_files(source, options).whole(), columns, options)
    if not (content := read_bytes(source)):
        raise InputError(f"There are no transactions in {name}: it is empty.")
    form, content = identified(Path(source), content, options, notes)
    if form == "json lists":
        return from_lists(json_values(name, content))
    if form in ("text", "workbook"):
        lines, separator = _lines(name, form, content, options, own_notes := [*notes])
        with suppress(IsTable):
            return parse_baskets(lines, name, separator, options.header, ignored, own_notes)
    part = read_form(name, form, content, replace(options, header=True)).whole()
    part.notes[:0] = notes
    return _from_part(part, columns, options)


def _lines(
    name: str, form: str, content: bytes, options: FileOptions, notes: list[str]
) -> tuple[pl.Series, str | None]:
    """The lines of a text file or the rows of a sheet, and their separator if that is known."""
    if form == "workbook":
        from standout.table.formats.workbook import read_sheet

        grid = read_sheet(name, content, options, notes)
        rows = grid.select(pl.concat_str(pl.all().fill_null(""), separator=CELL)).to_series()
        return rows.str.replace(f"^{CELL}+$", ""), CELL if grid.width > 1 else options.separator
    content, declared = plain_lines(content)
    text = content.decode().replace("\r\n", "\n").replace("\r", "\n")
    lines = _LINE.findall(text) if '"' in text else text.split("\n")
    return pl.Series(lines, dtype=pl.String), options.separator or declared


def _from_part(part: Part, given: _Columns, options: FileOptions) -> Baskets:
    columns, notes = given.among(part.frame.columns), part.notes
    if columns.item is not None:
        # A column that is not used must not get the table refused.
        part.frame = part.frame.select([part.frame[n] for n in columns.named if n not in columns.ignored])
        part.folder_columns = [name for name in part.folder_columns if name in part.frame]
    # Ids and labels in a text file stay as they are written, however much they look like numbers.
    written = [part.frame[columns.item]] if part.separator and columns.item else []
    texts = [*columns.keys, *columns.ignored, *(cells.name for cells in written)] if part.separator else []
    part.headings = {} if columns.item else part.headings
    frame = as_table(part, dict.fromkeys(texts, "category")).to_polars().with_columns(written)
    return _from_table(frame, given, columns, replace(options, separator=None), notes)


def _from_frame(source: Any, given: _Columns, options: FileOptions) -> Baskets:
    if not given.named and hasattr(source, "sparse"):
        return _from_matrix(source.sparse.to_coo(), pl.Series(map(str, source.columns)))
    table = as_table(source, kinds={})
    columns = given.among(table.columns)
    if columns.quantity:
        table = with_text_read(table, [columns.quantity])
    # In a one-hot frame, as `pivot` and `crosstab` make it, the index names the baskets.
    index = [
        name
        for name in getattr(table.index, "names", ())
        if name is not None and name not in getattr(source, "columns", ())
    ]
    frame = table.to_polars().drop(
        [str(name) for name in index if str(name) not in columns.named], strict=False
    )
    return _from_table(frame, given, columns, options, list(table.notes))


def _from_table(
    frame: pl.DataFrame, given: _Columns, columns: _Columns, options: FileOptions, notes: list[str]
) -> Baskets:
    if columns.quantity:
        frame = purchases(frame, columns.quantity, given.quantity is not None, notes)
    keys, item = [frame[name] for name in columns.keys], columns.item
    if item is None:
        rest = pl.DataFrame([cells for cells in frame if cells.name not in columns.named])
        one_each = bool(keys) and pl.DataFrame(keys).is_unique().all()
        if one_each or not keys or rest.width != 1:
            baskets = from_wide(rest, one_each or bool(options.header), options.separator, notes)
            return replace(baskets, keys=pl.DataFrame(keys)) if one_each else baskets
        item = rest.columns[0]
    if not keys:
        return from_listed(frame[item], options.separator, notes)
    return from_long(keys, frame[item], options.separator, notes)


def _from_matrix(matrix: Any, labels: pl.Series | None = None) -> Baskets:
    if matrix.ndim != 2:
        raise InputError(
            "A sparse matrix of baskets needs a row for each transaction and a column for each item."
        )
    cells = matrix.tocoo()
    if (cells.data < 0).any():
        raise InputError(
            "The matrix has negative entries. It should hold how much of each item a basket has."
        )
    held = cells.data > 0
    labels = pl.int_range(matrix.shape[1], eager=True) if labels is None else labels
    return from_codes(cells.row[held], cells.col[held], labels, matrix.shape[0], ())


def _from_array(array: Any) -> Baskets:
    if ((array != 0) & (array != 1)).any():
        raise InputError(
            "An array of numbers other than 0 and 1 could hold quantities or the items themselves. "
            "Pass array > 0 for quantities, or array.tolist() for items."
        )
    transaction, item = np.nonzero(array)
    return from_codes(transaction, item, pl.int_range(array.shape[1], eager=True), len(array), ())
