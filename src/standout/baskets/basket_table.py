"""Take baskets from a table with an item, or a list of items, on each row."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from standout.baskets.item_lists import are_lists, split_lists, spread, tidy_text, without_quantities
from standout.baskets.transactions import Baskets, from_labels
from standout.errors import InputError, Message, Setting
from standout.table.names import listed


def purchases(frame: pl.DataFrame, quantity: str, is_given: bool, notes: list[str]) -> pl.DataFrame:
    """The rows less returns and cancellations. A row whose quantity is not known stays."""
    # Accounting programs write the minus sign last.
    cells = frame[quantity]
    if cells.dtype in (pl.String, pl.Categorical):
        cells = cells.cast(pl.String).str.replace("^(.+)-$", "-${1}").cast(pl.Float64, strict=False)
    if not cells.dtype.is_numeric() or 2 * cells.count() < frame[quantity].count():
        if is_given:
            raise InputError(
                Setting("quantity"), f" must name a column of numbers, and {quantity!r} is not one."
            )
        return frame
    returned = (cells.cast(pl.Float64) <= 0).fill_null(False)
    if returned.any():
        note = f"Left out the {returned.sum():,} of {frame.height:,} rows whose {quantity!r} is 0 or less."
        notes.append(
            note if is_given else Message(note, " To keep them, use ", Setting("ignore", [quantity]), ".")
        )
    return frame.filter(~returned)


def from_long(keys: list[pl.Series], item: pl.Series, separator: str | None, notes: list[str]) -> Baskets:
    """The rows that share their `keys` are one basket."""
    *keys, item = map(tidy, [*keys, item])
    basket = np.zeros(len(item), np.int64)
    known = np.ones(len(item), np.bool_)
    for key in keys:
        if key.dtype.is_nested():
            raise InputError(f"Column {key.name!r} holds lists or records, so it cannot name transactions.")
        known &= key.is_not_null().to_numpy()
    for place, key in enumerate(keys):
        ranks = key.filter(known).rank("dense").to_numpy().astype(np.int64) - 1
        basket = np.unique(basket << 32 | ranks, return_inverse=True)[1] if place else ranks
    if n_lost := len(item) - len(basket):
        names = listed(key.name for key in keys).replace(" and ", " or ")
        notes.append(f"{n_lost:,} of {len(item):,} rows have no {names}, and were left out.")
        item = item.filter(known)
    n_baskets, is_text = int(basket.max(initial=-1)) + 1, item.dtype == pl.String
    # Where no transaction has a second row, its one cell must be what lists its items.
    one_row_each = (
        is_text and n_baskets == len(basket) and (n_baskets > 10 or item.str.contains("[,;|]").any())
    )
    if item.dtype.is_nested() or one_row_each or (is_text and (separator or are_lists(spread(item)))):
        baskets = from_listed(item, separator, notes, basket)
    else:
        if item.null_count():
            notes.append(f"{item.null_count():,} of {len(item):,} rows have no {item.name!r}.")
        baskets = from_labels(basket, item, n_baskets, notes)
    row_of = np.empty(n_baskets, np.int64)
    row_of[basket] = np.flatnonzero(known)
    return replace(baskets, keys=pl.DataFrame([key.gather(row_of) for key in keys]))


def from_listed(
    lists: pl.Series, separator: str | None, notes: list[str], basket: NDArray[np.int64] | None = None
) -> Baskets:
    """A list of items on each row, which may be written as text, as in "bread, milk"."""
    basket = np.arange(len(lists)) if basket is None else basket
    lists = tidy(lists)
    if lists.dtype == pl.String:
        cells = split_lists(lists, f"column {lists.name!r}", separator, notes)
        cells = without_quantities(cells, False, notes)
    else:
        cells = lists.to_frame("label").with_row_index("line")
        cells = cells.explode("label") if lists.dtype in (pl.List, pl.Array) else cells
    return from_labels(
        basket[cells["line"].to_numpy()], tidy(cells["label"]), int(basket.max(initial=-1)) + 1, notes
    )


def tidy(cells: pl.Series) -> pl.Series:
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
