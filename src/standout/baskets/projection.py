"""Some of a log's baskets, to be mined as a log of their own."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from standout.baskets.transactions import CODE, Baskets, Codes, from_codes


class ProjectedBaskets(NamedTuple):
    """`baskets` numbers its items afresh. `codes` has the whole log's number for each."""

    baskets: Baskets
    codes: Codes


def project(baskets: Baskets, rows: NDArray[Any], without: Sequence[int] = ()) -> ProjectedBaskets | None:
    """These baskets, less some items. None if no item is left."""
    starts = baskets.starts[rows].astype(np.int64)
    sizes = baskets.starts[rows + 1] - starts
    transaction = np.repeat(np.arange(len(rows)), sizes)
    item = baskets.items[np.arange(len(transaction)) + (starts - sizes.cumsum() + sizes)[transaction]]
    kept = ~np.isin(item, without)
    if not kept.any():
        return None
    codes = pl.int_range(len(baskets.labels), eager=True)
    part = from_codes(transaction[kept], item[kept], codes, len(rows), ())
    return ProjectedBaskets(part, part.labels.to_numpy().astype(CODE))


def holders(baskets: Baskets, items: Sequence[int]) -> NDArray[np.int64]:
    """The baskets that hold all of these items."""
    places = np.flatnonzero(np.isin(baskets.items, np.array(items, CODE)))
    rows, n_held = np.unique(np.searchsorted(baskets.starts, places, "right") - 1, return_counts=True)
    return np.asarray(rows[n_held == len(items)])
