"""Baskets from Python's own lists, sets and dicts."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from standout.baskets.numbering import numbered, numbered_by_dict, sizes_of
from standout.baskets.transactions import CODE, NO_ITEM, Baskets, from_codes, from_labels, look_alike_notes
from standout.errors import InputError


def from_lists(source: Any) -> Baskets:
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise InputError(
            f"Baskets are a path, lists of items, a table or a sparse matrix, not {type(source).__name__}."
        )
    baskets = list(source.values() if isinstance(source, Mapping) else source)
    if (sizes := sizes_of(baskets)) is None:
        baskets = list(map(_listed, baskets))
        sizes = sizes_of(baskets)
    found = None if sizes is None else numbered(baskets, sizes)
    if sizes is None or found is None:
        # Copies, which no other thread can change between being measured and being read.
        baskets = list(map(tuple, baskets))
        sizes = np.fromiter(map(len, baskets), np.int64, len(baskets))
    try:
        item, distinct = found or numbered_by_dict(baskets)
        written = list(map(_label, distinct))
        if any(isinstance(label, str) for label in written):
            written = [None if label is None else str(label) for label in written]
        labels = pl.Series(written)
    except (TypeError, ValueError) as error:
        raise InputError(f"Items must be labels, such as text or whole numbers ({error}).") from None
    if set(written) == {0, 1} and sizes.min() == sizes.max() > 2:
        raise InputError("These lists hold only 0 and 1. If they are one-hot rows, pass numpy.array(lists).")
    transaction = np.arange(len(baskets), dtype=CODE).repeat(sizes)
    if labels.has_nulls() or labels.n_unique() < len(labels) or not NO_ITEM.isdisjoint(written):
        return from_labels(transaction, labels.gather(item), len(baskets), ())
    notes = look_alike_notes(labels) if labels.dtype == pl.String else []
    return from_codes(transaction, item, labels, len(baskets), notes)


def _listed(basket: Any) -> list[Any]:
    if isinstance(basket, str | bytes) or not isinstance(basket, Iterable):
        raise InputError(
            f"Each basket must be a list of items, such as ['bread', 'milk'], not {basket!r:.60}."
        )
    return [item for item, held in basket.items() if held] if isinstance(basket, dict) else list(basket)


def _label(item: Any) -> int | str | None:
    """A whole number stays one, a missing value is no item, and anything else is text."""
    if isinstance(item, str):
        return str.__str__(item)  # The text that it equals, whatever a subclass such as an enum prints.
    if isinstance(item, int | Integral | np.bool_) or (
        isinstance(item, float | np.floating) and item.is_integer()
    ):
        return int(item) if abs(int(item)) < 2**63 else str(int(item))
    is_missing = item is None or type(item).__name__ == "NAType" or (isinstance(item, float) and item != item)
    return None if is_missing else str(item)
