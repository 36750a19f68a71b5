"""Read a table with a basket on each row: one-hot, of categories, or with an item in each cell."""

import re
from typing import NoReturn

import numpy as np
import polars as pl

from standout.baskets.basket_table import from_listed, tidy
from standout.baskets.item_lists import are_lists
from standout.baskets.layout import COLUMN_NAME, FLAGS, are_numbered
from standout.baskets.transactions import NO_ITEM, Baskets, from_codes, from_labels, is_filler
from standout.errors import InputError, Setting
from standout.table.names import listed

# A column with more values than this may be what names the transactions, or the items, of a long table.
_FEW_VALUES, _MOST_VALUES, _ROWS_A_VALUE = 12, 100, 50
_SAMPLE_ROWS = 2000
_ANSWERS = {"yes", "no", "y", "n"}
_MOST_ANSWERS = 5  # For each category. With more, the table is one-hot, and has a label or two.


def from_wide(frame: pl.DataFrame, is_sure: bool, separator: str | None, notes: list[str]) -> Baskets:
    """Unless the caller `is_sure` that rows are baskets, a table that could also be a long one is refused."""
    if not frame.height or not frame.width:
        raise InputError("There are no transactions: the table is empty.")
    columns = list(map(tidy, frame))
    held = {cells.name: _held(cells) for cells in columns}
    lists = [
        c
        for c in columns
        if held[c.name] is None and (c.dtype.is_nested() or (c.dtype == pl.String and are_lists(c)))
    ]
    if len(lists) == 1 and frame.width <= 2:
        return from_listed(lists[0], separator, notes)
    if lists:
        _refuse(
            frame,
            f"Column {lists[0].name!r} holds lists. If they are the baskets, say ",
            Setting("item", lists[0].name),
            ".",
        )
    if frame.width > 2 and held[columns[0].name] is None and columns[0].n_unique() == frame.height:
        notes.append(f"Column {columns.pop(0).name!r} was taken to name the transactions.")
    others = [cells for cells in columns if held[cells.name] is None]
    if held[columns[0].name] is None and _are_places(columns, is_sure):
        columns = [cells for cells in columns if cells.count()]
        if not (is_sure or are_numbered([cells.name for cells in columns])):
            notes.append(
                f"Took {listed(cells.name for cells in columns)} as the names of columns, not as items."
            )
        basket, stacked = np.tile(np.arange(frame.height), len(columns)), _stacked(columns)
        if stacked.dtype.is_numeric() and is_filler(basket, stacked, 0):
            stacked = stacked.replace(0, None)
            notes.append("Took 0 as no item, since it only fills up rows.")
        return from_labels(basket, stacked, frame.height, notes)
    # Among categories, x and f are letters like any other.
    is_one_hot = 2 * len(others) <= len(columns) and (len(columns) > 2 or not others)
    # A few answers beside categories are categories too: "insurance=no" says as much as "insurance=yes".
    answers = [c for c in columns if c.dtype == pl.String and held[c.name] is not None]
    if others and len(columns) - len(others) == len(answers) <= _MOST_ANSWERS * len(others):
        is_one_hot = is_one_hot and not all(
            set(c.drop_nulls().str.to_lowercase()) <= _ANSWERS for c in answers
        )
    if categories := others if is_one_hot else columns:
        _check_categories(frame, categories, is_sure, is_one_hot)
        notes.append(
            f"The values of {listed(each.name for each in categories)} are items of the form column=value."
        )
    named = {cells.name for cells in categories}
    flags = [cells for cells in columns if cells.name not in named]
    if returned := [cells.name for cells in flags if cells.dtype.is_numeric() and (cells < 0).any()]:
        notes.append(f"Negative quantities in {listed(returned)} were not taken as purchases.")
    labels = [cells.name for cells in flags]
    rows = [present.arg_true().to_numpy() for name in labels if (present := held[name]) is not None]
    items = [np.full(len(own), place) for place, own in enumerate(rows)]
    for cells in categories:
        values = cells.drop_nulls().cast(pl.String)
        rows.append(cells.is_not_null().arg_true().to_numpy())
        items.append(values.rank("dense").to_numpy().astype(np.int64) + len(labels) - 1)
        labels += [f"{cells.name}={value}" for value in values.unique().sort()]
    return from_codes(np.concatenate(rows), np.concatenate(items), pl.Series(labels), frame.height, notes)


def _stacked(columns: list[pl.Series]) -> pl.Series:
    return tidy(pl.concat([cells.to_frame("item") for cells in columns], how="vertical_relaxed")["item"])


def _are_places(columns: list[pl.Series], is_sure: bool) -> bool:
    """Whether the columns are a basket's first item, its second and so on: any label may be in any, once."""
    names, top = (
        [cells.name for cells in columns],
        [cells.head(_SAMPLE_ROWS) for cells in columns if cells.count()],
    )
    if (numbered := are_numbered(names)) and re.match("(?i)item|product", names[0]):
        return True
    if not (numbered or is_sure or (len(top) > 2 and all(cells.dtype == pl.String for cells in top))):
        return False
    rows = [
        [cell for cell in row if cell is not None and cell not in NO_ITEM] for row in zip(*top, strict=True)
    ]
    if 5 * sum(len(set(row)) < len(row) for row in rows) > len(rows):
        return False
    values = [set(cells.drop_nulls()) for cells in top]
    shared = (
        2 * len(own & set().union(*values[:at], *values[at + 1 :])) >= len(own)
        for at, own in enumerate(values)
    )
    return numbered or (len(top) > 1 and all(shared))


def _check_categories(frame: pl.DataFrame, columns: list[pl.Series], is_sure: bool, is_one_hot: bool) -> None:
    most = min(max(_FEW_VALUES, frame.height / _ROWS_A_VALUE), _MOST_VALUES)
    amounts, doubtful = [], []
    for cells in columns:
        count = cells.drop_nulls().n_unique()
        has_numbers = cells.dtype != pl.String or (is_one_hot and {"0", "1"} <= set(cells.unique()))
        if has_numbers and (count > most or (is_one_hot and not is_sure)):
            amounts.append(cells.name)
        elif not is_sure and (
            count > min(most, frame.height / 4) or COLUMN_NAME.fullmatch(cells.name) or frame.width < 3
        ):
            doubtful.append(cells.name)
    if amounts or doubtful:
        leave_out = (
            "If it has a basket on each row, leave out what is no item with ",
            Setting("ignore", amounts + doubtful),
        )
        keep = (", or say ", Setting("header", True), " to take all values as items") if not amounts else ()
        _refuse(frame, *leave_out, *keep, ".")


def _refuse(frame: pl.DataFrame, *advice: object) -> NoReturn:
    raise InputError(
        f"The table has the columns {', '.join(map(repr, frame.columns[:12]))}. If it has an item on each "
        "row, name the columns with ",
        *(Setting("transaction", ...), " and ", Setting("item", ...), ". "),
        *advice,
    )


def _held(cells: pl.Series) -> pl.Series | None:
    """Which rows hold the item that a column stands for. None if it is not such a column."""
    if cells.dtype == pl.Boolean or cells.null_count() == len(cells):
        return cells.is_not_null() if cells.dtype != pl.Boolean else cells.fill_null(False)
    if cells.dtype == pl.String:
        flags = cells.str.to_lowercase().fill_null("0")
        if flags.is_in(list(FLAGS)).all():
            return flags.replace_strict(FLAGS)
        # Among empty cells, any one mark is a yes: a tick, or the item's name.
        return cells.is_not_null() if cells.has_nulls() and cells.n_unique() == 2 else None
    if cells.dtype.is_numeric():
        amounts = cells.fill_null(0).cast(pl.Float64).to_numpy()
        # Quantities are often zero, which tells them from ids and prices.
        if (amounts == 0).sum() > max(1, len(amounts) / 10) or ((amounts == 0) | (amounts == 1)).all():
            return pl.Series(amounts > 0)
    return None
