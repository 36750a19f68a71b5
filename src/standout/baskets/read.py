"""Take baskets from wherever the user has them."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, count
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from standout.baskets.basket_file import parse_baskets
from standout.baskets.layout import AS_IT_IS, OneHotError
from standout.baskets.transactions import Baskets, from_codes, from_labels
from standout.errors import InputError, unknown
from standout.table.databases.addresses import is_database
from standout.table.forks import require_polars
from standout.table.formats.content import SUFFIXES, identified
from standout.table.formats.text import read_bytes, suffix
from standout.table.options import FileOptions, named_separator


def read_baskets(
    source: Any,
    transaction: str | None = None,
    item: str | None = None,
    *,
    separator: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    table: str | None = None,
    query: str | None = None,
) -> Baskets:
    """Read transactions once, to fit or mine them any number of times. An item twice in one counts once.

    `source` is a file with a basket on each line, lists of items, a one-hot table or a SciPy sparse
    matrix. For a long table, with an item on each row, name its `transaction` and `item` columns.
    `item` alone names a column of lists, and `transaction` alone a column of ids in a one-hot table.

    A file's `separator` and `encoding` are found unless they are given. `header=True` skips its first
    line and any heading below it. `header=False` takes every line as a basket, whatever it looks like.
    `table` or `query` says what to read from a database.
    """
    if is_database(source) or (table, query) != (None, None):
        from standout.table.databases.database import Database

        source = Database(source, table, query).read().frame
    if not isinstance(source, Baskets):
        require_polars("read baskets")
    separator = named_separator(separator)
    is_path = isinstance(source, str | os.PathLike)
    named = transaction is not None or item is not None
    reading = {"separator": separator, "encoding": encoding, "sheet": sheet}
    reading = {option: value for option, value in reading.items() if value is not None}
    if not is_path and (reading or header is not None):
        raise InputError("separator, header, encoding and sheet are for files, and this is not a path.")
    if is_path and not named and not sheet and not _is_table_file(source):
        try:
            _, content = identified(Path(source), read_bytes(source), FileOptions(encoding=encoding), [])
            return parse_baskets(content.decode(), os.fspath(source), separator, header)
        except OneHotError:
            return _from_one_hot_text(source, reading)
    if header is False:
        raise InputError("header=False is for files with a basket on each line. A table needs its header.")
    if is_path or named or hasattr(source, "columns"):
        return _from_table(source, transaction, item, reading)
    if isinstance(source, Baskets):
        return source
    if hasattr(source, "tocoo"):
        return _from_matrix(source)
    if isinstance(source, np.ndarray) and source.ndim == 2 and source.dtype.kind in "biuf":
        return _from_array(source)
    return _from_lists(source)


def _is_table_file(path: str | os.PathLike[str]) -> bool:
    return suffix(Path(path)) in SUFFIXES - {".csv", ".tsv", ".tab"}


def _from_one_hot_text(path: Any, reading: dict[str, Any]) -> Baskets:
    try:
        return _from_table(path, None, None, reading)
    except InputError as error:
        raise InputError(f"{error} {AS_IT_IS}") from None


def _from_table(source: Any, transaction: str | None, item: str | None, reading: dict[str, Any]) -> Baskets:
    from standout.baskets.basket_table import from_listed, from_long, from_wide
    from standout.table.read import as_table, read_table

    named = [str(name) for name in (transaction, item) if name is not None]
    if len(set(named)) < len(named):
        raise InputError(f"transaction and item must be different columns, but both are {item!r}.")
    if isinstance(source, str | os.PathLike):
        # Ids and labels in a text file stay as they are written, however much they look like numbers.
        if named and not _is_table_file(source):
            reading = reading | {"types": dict.fromkeys(named, "category")}
        table = read_table(source, **reading)
    elif not named and hasattr(source, "sparse"):
        return _from_matrix(source.sparse.to_coo(), pl.Series(map(str, source.columns)))
    else:
        table = as_table(source, kinds={})
    for name in named:
        if name not in table.columns:
            raise unknown("column", name, table.columns)
    frame, notes = table.to_polars(), list(table.notes)
    if item is None:
        return from_wide(frame.drop(named), notes)
    if transaction is None:
        return from_listed(frame[named[0]], notes)
    return from_long(frame[named[0]], frame[named[1]], notes)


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


def _from_lists(source: Any) -> Baskets:
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise InputError(
            f"Baskets are a path, lists of items, a table or a sparse matrix, not {type(source).__name__}."
        )
    baskets = list(source.values() if isinstance(source, Mapping) else source)
    if not set(map(type, baskets)) <= {list, tuple, set, frozenset}:
        baskets = list(map(_listed, baskets))
    sizes = np.fromiter(map(len, baskets), np.int64, len(baskets))
    code_of: dict[Any, int] = defaultdict(count().__next__)
    try:
        item = np.fromiter(map(code_of.__getitem__, chain.from_iterable(baskets)), np.int64, sizes.sum())
    except TypeError as error:
        raise InputError(f"Items must be labels, such as text or whole numbers ({error}).") from None
    written = list(map(_label, code_of))
    if set(written) == {0, 1} and sizes.min() == sizes.max() > 2:
        raise InputError("These lists hold only 0 and 1. If they are one-hot rows, pass numpy.array(lists).")
    if any(isinstance(label, str) for label in written):
        written = [None if label is None else str(label) for label in written]
    transaction, labels = np.repeat(np.arange(len(baskets)), sizes), pl.Series(written)
    if labels.has_nulls() or labels.n_unique() < len(labels):
        return from_labels(transaction, labels.gather(item), len(baskets), ())
    return from_codes(transaction, item, labels, len(baskets), ())


def _listed(basket: Any) -> list[Any]:
    if isinstance(basket, str | bytes) or not isinstance(basket, Iterable):
        raise InputError(
            f"Each basket must be a list of items, such as ['bread', 'milk'], not {basket!r:.60}."
        )
    return [item for item, held in basket.items() if held] if isinstance(basket, dict) else list(basket)


def _label(item: Any) -> int | str | None:
    """A whole number stays one, a missing value is no item, and anything else is text."""
    if isinstance(item, str):
        return str(item)
    if isinstance(item, Integral) or (isinstance(item, float) and item.is_integer()):
        return int(item) if abs(int(item)) < 2**63 else str(int(item))
    is_missing = item is None or type(item).__name__ == "NAType" or (isinstance(item, float) and item != item)
    return None if is_missing else str(item)
