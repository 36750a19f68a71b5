"""Read a table with a basket on each row, in whichever layout it has."""

from collections import Counter
from collections.abc import Collection
from itertools import chain

import numpy as np
import polars as pl

from standout.baskets.basket_table import from_listed, tidy
from standout.baskets.layout import Layout, fitting, key_places, list_places
from standout.baskets.sample import CELLS, ROWS, Sample, numbered, times_in
from standout.baskets.tags import tag_places
from standout.baskets.transactions import Baskets, from_codes, from_labels, is_filler
from standout.errors import InputError, Message, Setting
from standout.table.names import listed

_FEW_VALUES, _MOST_VALUES, _ROWS_A_VALUE = 12, 100, 50


def from_wide(frame: pl.DataFrame, is_sure: bool, separator: str | None, notes: list[str]) -> Baskets:
    """Unless the caller `is_sure` that rows are baskets, a table that could also be a log is refused."""
    if not frame.height or not frame.width:
        raise InputError("There are no transactions: the table is empty.")
    sample = _sample(list(map(tidy, frame)), is_sure)
    match fits := fitting(sample):
        case [Layout.ITEMS]:
            return _from_items(sample, notes)
        case [Layout.ONE_HOT] | [Layout.CATEGORIES]:
            return _from_values(sample, fits == [Layout.ONE_HOT], notes)
        case [Layout.LISTS] if frame.width <= 2 and len(places := list_places(sample)) == 1:
            return from_listed(sample.whole_columns[places[0]], separator, notes)
    if Layout.LISTS in fits:
        name = frame.columns[list_places(sample)[0]]
        raise _refusal(sample, f"If the lists in {name!r} are the baskets, say ", Setting("item", name), ".")
    amounts, doubtful = _no_categories(sample, Layout.ONE_HOT in fits)
    raise _refusal(sample, _without(sample, {*key_places(sample), *amounts, *doubtful}, not is_sure))


def _sample(columns: list[pl.Series], is_sure: bool) -> Sample:
    tops = [cells.head(max(CELLS // len(columns), ROWS)) for cells in columns]
    texts = [["" if cell is None else str(cell) for cell in top.to_list()] for top in tops]
    times = Counter(chain.from_iterable(texts))
    for cells, top in zip(columns, tops, strict=True):
        # Only ids must be followed further: those of a shuffled log seldom recur in its first rows.
        if not cells.dtype.is_nested() and top.n_unique() > ROWS:
            times.update(times_in(cells.slice(len(top)), top))
    rows = list(map(list, zip(*texts, strict=True)))
    return Sample(rows, times, [cells.name for cells in columns], is_sure, columns)


def _from_items(sample: Sample, notes: list[str]) -> Baskets:
    columns = sample.whole_columns
    tags = tag_places(sample, has_header=True)
    if doubtful := [at for at, is_sure in tags.items() if not is_sure or columns[at].has_nulls()]:
        raise _refusal(sample, _without(sample, doubtful, or_keep=False))
    notes += [f"Column {columns[place].name!r} was not taken as items." for place in tags]
    ids = {columns[place].name for place in tags}
    columns = [cells for cells in columns if cells.count() and cells.name not in ids] or columns
    if not (sample.is_sure or numbered(names := [cells.name for cells in columns])):
        notes.append(f"Took {listed(names)} as the names of columns, not as items.")
    height = len(columns[0])
    basket = np.tile(np.arange(height), len(columns))
    labels = tidy(pl.concat([cells.to_frame("item") for cells in columns], how="vertical_relaxed")["item"])
    if labels.dtype.is_numeric() and is_filler(basket, labels, 0):
        labels = labels.replace(0, None)
        notes.append("Took 0 as no item, since it only fills up rows.")
    return from_labels(basket, labels, height, notes)


def _from_values(sample: Sample, is_one_hot: bool, notes: list[str]) -> Baskets:
    """A one-hot column is an item. Any other has an item for each of its values."""
    amounts, doubtful = _no_categories(sample, is_one_hot)
    if amounts or doubtful:
        raise _refusal(sample, _without(sample, amounts + doubtful, or_keep=not amounts))
    columns, categories = sample.whole_columns, _category_places(sample, is_one_hot)
    flags = {at: held for at, held in enumerate(sample.held) if is_one_hot and held is not None}
    if (ids := _id_place(sample)) is not None:
        notes.append(f"Column {columns[ids].name!r} was taken to name the transactions.")
    if names := listed(_names(sample, categories)):
        notes.append(f"The values of {names} are items of the form column=value.")
    returned = [place for place in flags if columns[place].dtype.is_numeric() and (columns[place] < 0).any()]
    if names := listed(_names(sample, returned)):
        notes.append(f"Negative quantities in {names} were not taken as purchases.")
    labels = _names(sample, flags)
    rows = [held.arg_true().to_numpy() for held in flags.values()]
    items = [np.full(len(own), item) for item, own in enumerate(rows)]
    for cells in map(columns.__getitem__, categories):
        values = cells.drop_nulls().cast(pl.String)
        rows.append(cells.is_not_null().arg_true().to_numpy())
        items.append(values.rank("dense").to_numpy().astype(np.int64) + len(labels) - 1)
        labels += [f"{cells.name}={value}" for value in values.unique().sort()]
    return from_codes(np.concatenate(rows), np.concatenate(items), pl.Series(labels), len(columns[0]), notes)


def _id_place(sample: Sample) -> int | None:
    """Ids come first, or after one-hot columns, which is where pandas puts its index in Parquet."""
    if sample.width < 3:
        return None
    *flags, last = sample.held
    cells = sample.whole_columns[-1]
    if last is None and all(held is not None for held in flags) and not cells.dtype.is_float():
        return sample.width - 1 if len(cells) >= ROWS and cells.is_unique().all() else None
    return 0 if sample.has_ids else None


def _category_places(sample: Sample, is_one_hot: bool) -> list[int]:
    ids = _id_place(sample)
    places = [place for place in range(sample.width) if place != ids]
    return [place for place in places if not is_one_hot or sample.held[place] is None]


def _no_categories(sample: Sample, is_one_hot: bool) -> tuple[list[int], list[int]]:
    """The columns of amounts, which are never items, and those with too many values to be sure of."""
    height = len(sample.whole_columns[0])
    most = min(max(_FEW_VALUES, height / _ROWS_A_VALUE), _MOST_VALUES)
    amounts, doubtful = [], []
    for place in _category_places(sample, is_one_hot):
        cells = sample.whole_columns[place]
        n_values = cells.drop_nulls().n_unique()
        has_numbers = cells.dtype.is_numeric() or (is_one_hot and {"0", "1"} <= set(sample.column(place)))
        if has_numbers and (n_values > most or (is_one_hot and not sample.is_sure)):
            amounts.append(place)
        elif not sample.is_sure and (n_values > min(most, height / 4) or sample.width < 3):
            doubtful.append(place)
    return amounts, doubtful


def _names(sample: Sample, places: Collection[int]) -> list[str]:
    return [sample.names[place] for place in sorted(places)]


def _without(sample: Sample, places: Collection[int], or_keep: bool) -> Message:
    if or_keep and len(places) == sample.width:
        return Message("If it has a basket on each row, say ", Setting("header", True), ".")
    ignore = Setting("ignore", _names(sample, places) or ...)
    keep = Message(", or say ", Setting("header", True), " to take all values as items") if or_keep else ""
    return Message("If it has a basket on each row, leave out what is no item with ", ignore, keep, ".")


def _refusal(sample: Sample, *advice: object) -> InputError:
    has = f"The table has the columns {', '.join(map(repr, sample.names[:12]))}. "
    options = Message(Setting("transaction", ...), " and ", Setting("item", ...))
    return InputError(has, "If it has an item on each row, name the columns with ", options, ". ", *advice)
