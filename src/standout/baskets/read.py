"""Take baskets from wherever the user has them."""

import os
from collections.abc import Iterable, Mapping
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from standout.baskets.basket_file import parse_baskets
from standout.baskets.layout import OneHotError
from standout.baskets.transactions import Baskets, from_codes, from_labels
from standout.errors import InputError, unknown
from standout.table.text import read_text

_TABLE_FILES = (".parquet", ".pq", ".xlsx", ".xlsm", ".xls", ".ods", ".arff")


def read_baskets(
    source: Any,
    transaction: str | None = None,
    item: str | None = None,
    *,
    separator: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Baskets:
    """Read transactions once, to fit or mine them any number of times. An item twice in one counts once.

    `source` is a file with a basket on each line, lists of items, a one-hot table or a SciPy sparse
    matrix. For a long table, with an item on each row, name its `transaction` and `item` columns.
    `item` alone names a column of lists, and `transaction` alone a column of ids in a one-hot table.

    A file's `separator` and `encoding` are found unless they are given. `header=True` skips its first
    line, and `header=False` takes every line as a basket, where it might look like something else.
    """
    is_path, named = (
        isinstance(source, str | os.PathLike),
        [name for name in (transaction, item) if name is not None],
    )
    reading = {"separator": separator, "encoding": encoding, "sheet": sheet}
    reading = {option: value for option, value in reading.items() if value is not None}
    if separator is not None and not (
        isinstance(separator, str) and len(separator) == 1 and separator not in '"\r\n'
    ):
        raise InputError(f"separator must be one character, such as ',' or '\\t', not {separator!r}.")
    if not is_path and (reading or header is not None):
        raise InputError("separator, header, encoding and sheet are for files, and this is not a path.")
    if is_path and not named and not sheet and not _is_table_file(source):
        try:
            return parse_baskets(read_text(source, encoding), os.fspath(source), separator, header)
        except OneHotError:
            header = None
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
    return os.fspath(path).lower().removesuffix(".gz").endswith(_TABLE_FILES)


def _from_table(source: Any, transaction: str | None, item: str | None, reading: dict[str, Any]) -> Baskets:
    from standout.baskets.basket_table import from_listed, from_long, from_wide
    from standout.table.read import as_table, read_table

    named = [str(name) for name in (transaction, item) if name is not None]
    if len(set(named)) < len(named):
        raise InputError(f"transaction and item must be different columns, but both are {item!r}.")
    if isinstance(source, str | os.PathLike):
        # Ids and labels in a text file stay as they are written, however much they look like numbers.
        is_text = named and not _is_table_file(source)
        table = read_table(
            source, **reading, **({"types": dict.fromkeys(named, "category")} if is_text else {})
        )
    elif not named and hasattr(source, "sparse"):
        return _from_matrix(source.sparse.to_coo(), pl.Series(map(str, source.columns)))
    else:
        table = as_table(source)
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
    baskets = [_listed(basket) for basket in (source.values() if isinstance(source, Mapping) else source)]
    items = list(chain.from_iterable(baskets))
    if not set(map(type, items)) <= {str} and not set(map(type, items)) <= {int}:
        items = [_label(item) for item in items]
        if any(isinstance(item, str) for item in items):
            items = [None if item is None else str(item) for item in items]
    try:
        labels = pl.Series(items)
    except (OverflowError, TypeError):
        labels = pl.Series([None if item is None else str(item) for item in items])
    sizes = np.fromiter(map(len, baskets), np.int64, len(baskets))
    if (
        len(items)
        and sizes.min() == sizes.max() > 2
        and labels.dtype.is_integer()
        and labels.is_in([0, 1]).all()
    ):
        raise InputError("These lists hold only 0 and 1. If they are one-hot rows, pass numpy.array(lists).")
    return from_labels(np.repeat(np.arange(len(baskets)), sizes), labels, len(baskets), ())


def _listed(basket: Any) -> list[Any]:
    if isinstance(basket, list):
        return basket
    if isinstance(basket, str | bytes) or not isinstance(basket, Iterable):
        raise InputError(
            f"Each basket must be a list of items, such as ['bread', 'milk'], not {basket!r:.60}."
        )
    return [item for item, held in basket.items() if held] if isinstance(basket, dict) else list(basket)


def _label(item: Any) -> int | str | None:
    if isinstance(item, Integral | np.bool_) or (isinstance(item, float) and item.is_integer()):
        return int(item)
    is_missing = item is None or type(item).__name__ == "NAType" or (isinstance(item, float) and item != item)
    return None if is_missing else str(item)
