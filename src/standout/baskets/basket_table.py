"""Take baskets from a table: long, one-hot, with a list in each row, or with an item in each cell."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from standout.baskets.basket_file import choose_separator, from_text, split_lines, tidy_text
from standout.baskets.layout import FLAGS, are_numbered
from standout.baskets.transactions import Baskets, from_codes, from_labels
from standout.errors import InputError


def from_long(transaction: pl.Series, item: pl.Series, notes: list[str]) -> Baskets:
    """An item on each row, or a list of them."""
    transaction, item = _tidy(transaction), _tidy(item)
    if all(_starts_with_unit(cells) for cells in (transaction, item)):
        notes.append(f"Left out the row of units below the header: {transaction[0]!r} and {item[0]!r}.")
        transaction, item = transaction[1:], item[1:]
    if n_lost := transaction.null_count():
        notes.append(f"{n_lost:,} of {len(item):,} rows have no {transaction.name!r}, and were left out.")
        transaction, item = transaction.drop_nulls(), item.filter(transaction.is_not_null())
    if transaction.dtype.is_nested():
        raise InputError(
            f"Column {transaction.name!r} holds lists or records, so it cannot name transactions."
        )
    basket = transaction.rank("dense").to_numpy().astype(np.int64) - 1
    n_baskets = int(basket.max(initial=-1)) + 1
    # Where no transaction has a second row, its one cell must be what lists its items.
    one_row_each = n_baskets == len(basket) and item.dtype == pl.String
    if item.dtype.is_nested() or (one_row_each and (n_baskets > 10 or item.str.contains("[,;]").any())):
        return from_listed(item, notes, basket)
    if item.null_count():
        notes.append(f"{item.null_count():,} of {len(item):,} rows have no {item.name!r}.")
    return from_labels(basket, item, n_baskets, notes)


def _starts_with_unit(cells: pl.Series) -> bool:
    """Whether the first cell is in brackets, and the next ones are not."""
    if cells.dtype != pl.String or len(cells) < 3:
        return False
    bracketed = cells.head(100).str.contains(r"^(\(.*\)|\[.*\])$")
    return bool(bracketed[0]) and bracketed.sum() == 1


def from_listed(lists: pl.Series, notes: list[str], basket: NDArray[np.int64] | None = None) -> Baskets:
    """A list of items on each row, which may be written as text, as in "bread, milk"."""
    basket = np.arange(len(lists)) if basket is None else basket
    n_baskets, lists = int(basket.max(initial=-1)) + 1, _tidy(lists)
    if lists.dtype == pl.String:
        name = f"column {lists.name!r}"
        cells = split_lines(lists, name, choose_separator(lists, name, notes))
        return from_text(basket[cells["line"].to_numpy()], cells["label"], n_baskets, notes)
    cells = lists.to_frame("label").with_row_index("line")
    cells = cells.explode("label") if lists.dtype in (pl.List, pl.Array) else cells
    return from_labels(basket[cells["line"].to_numpy()], _tidy(cells["label"]), n_baskets, notes)


def from_wide(frame: pl.DataFrame, notes: list[str]) -> Baskets:
    """A basket on each row."""
    columns = [_tidy(cells) for cells in frame]
    lists = [cells for cells in columns if cells.dtype == pl.List]
    if len(lists) == 1 and frame.width <= 2:
        return from_listed(lists[0], notes)
    held = [_held(cells) for cells in columns]
    if frame.width > 2 and held[0] is None and columns[0].n_unique() == frame.height:
        notes.append(f"Column {columns[0].name!r} was taken to name the transactions.")
        columns, held = columns[1:], held[1:]
    names = [cells.name for cells in columns]
    flags = [present.arg_true().to_numpy() for present in held if present is not None]
    if columns and len(flags) == len(columns):
        item = np.repeat(np.arange(len(flags)), [len(rows) for rows in flags])
        return from_codes(np.concatenate(flags), item, pl.Series(names), frame.height, notes)
    if are_numbered(names) and (not flags or held[0] is None):
        labels = _tidy(
            pl.concat([cells.rename("item").to_frame() for cells in columns], how="vertical_relaxed")["item"]
        )
        return from_labels(np.tile(np.arange(frame.height), len(names)), labels, frame.height, notes)
    odd = next((name for name, present in zip(names, held, strict=True) if present is None), None)
    if odd is None or not frame.height:
        raise InputError("There are no transactions: the table is empty.")
    raise InputError(
        f"The table is not one-hot: column {odd!r} holds more than yes and no. If there is an item on each "
        "row, name the columns with transaction= and item=. "
        f"They are {', '.join(map(repr, frame.columns[:12]))}."
    )


def _tidy(cells: pl.Series) -> pl.Series:
    """Labels as one would write them: text without stray spaces, and whole numbers as integers."""
    if cells.dtype == pl.Object:
        listed = [
            list(cell) if isinstance(cell, list | tuple | set | frozenset | np.ndarray) else None
            for cell in cells
        ]
        if not any(cell is not None for cell in listed):
            raise InputError(f"Column {cells.name!r} holds neither labels nor lists of them.")
        return pl.Series(cells.name, listed, strict=False)
    if cells.dtype in (pl.String, pl.Categorical, pl.Enum):
        return tidy_text(cells.cast(pl.String)).str.strip_chars().replace("", None)
    if cells.dtype.is_float():
        cells = cells.fill_nan(None)
        whole = cells.cast(pl.Int64, strict=False)
        return whole if whole.eq_missing(cells).all() else cells
    return cells


def _held(cells: pl.Series) -> pl.Series | None:
    """Which rows hold the item that a column stands for. None if it is not such a column."""
    if cells.dtype == pl.Boolean or cells.null_count() == len(cells):
        return cells.is_not_null() if cells.dtype != pl.Boolean else cells.fill_null(False)
    if cells.dtype == pl.String:
        flags = cells.str.to_lowercase().fill_null("0")
        return flags.replace_strict(FLAGS) if flags.is_in(list(FLAGS)).all() else None
    if cells.dtype.is_numeric():
        amounts = cells.fill_null(0).cast(pl.Float64).to_numpy()
        # Quantities are often zero, which tells them from ids and prices.
        is_quantity = (amounts == 0).sum() > max(1, len(amounts) / 10) and amounts.min() >= 0
        if is_quantity or ((amounts == 0) | (amounts == 1)).all():
            return pl.Series(amounts > 0)
    return None
