"""Turn the miner's levels into a table with labels, in the order that users see."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from operator import mul
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from standout.baskets.expansion import Extensions, ItemsetLevel
from standout.table.forks import require_polars

_SHORT_ROW = 5
_STEPS_PER_BASKET = 4096


@dataclass(frozen=True)
class Mined:
    """Itemsets, or rules if there are `extensions`, still in the miner's codes. It holds no baskets."""

    levels: Sequence[ItemsetLevel]
    extensions: Sequence[Extensions] | None
    labels: pl.Series
    frequency: NDArray[np.int64]
    transactions: int
    has_precision: bool
    extra: Sequence[NDArray[np.float64]] | None = None
    """The baskets that each row has beyond expectation, where those decide the order."""

    def __len__(self) -> int:
        return sum(len(part.support) for part in self.extensions or self.levels)

    def table(self) -> pl.DataFrame:
        """Most extra baskets first, or else least risk and then highest count.

        Ties stay as mined: short sets, then rare items. So of two mirror images the more confident leads.
        """
        require_polars("list itemsets or rules")
        parts = self.extensions or self.levels
        count = _joined([part.support for part in parts], np.uint32)
        risk = _joined([part.risk for part in parts], np.float64)
        if self.extra is None:
            # The bits of positive floats sort as the floats do.
            rank = risk.view(np.int64)
        else:
            extra = _joined(self.extra, np.float64)
            rank = np.rint((extra.max(initial=0) - extra) * _STEPS_PER_BASKET).astype(np.int64)
        order = _ascending(rank, count.max(initial=0) - count)
        count, share = count.take(order).astype(np.int64), self.frequency / self.transactions
        figures: dict[str, Any] = {"count": count, "support": count / self.transactions}
        if self.extensions is None:
            sides = {"items": self._lists(order)}
            chances = [reduce(mul, share.take(level.itemsets.T)) for level in self.levels]
            with np.errstate(divide="ignore", invalid="ignore"):
                lift = figures["support"] / _joined(chances, np.float64).take(order)
        else:
            firsts = np.cumsum([0, *(len(level.support) for level in self.levels)], dtype=np.uint32)
            parents = [first + part.parent for first, part in zip(firsts, self.extensions, strict=False)]
            parent = _joined(parents, np.uint32).take(order)
            item = _joined([part.item for part in self.extensions], np.uint32).take(order)
            sides = {"lhs": self._lists(parent), "rhs": _taken(self.labels, item)}
            supports = _joined([lhs.support for lhs in self.levels], np.uint32)
            figures["confidence"] = count / supports.take(parent)
            lift = figures["confidence"] / share.take(item)
        figures["lift"] = pl.Series(lift)
        if not (known := np.isfinite(lift)).all():
            figures["lift"] = figures["lift"].set(pl.Series(~known), None)
        none = pl.Series(dtype=pl.Float64)
        figures["precision"] = 1 - risk.take(order) if self.has_precision else none.clear(len(order))
        return pl.DataFrame(sides | figures)

    def _lists(self, rows: NDArray[Any]) -> pl.Series:
        """The labels of these rows of all levels together, each list in ascending order."""
        by_label = self.labels.arg_sort()
        labels, place = self.labels[by_label], np.empty(len(by_label), np.uint32)
        place[by_label.to_numpy()] = np.arange(len(place))
        levels = [_sorted_rows(place.take(level.itemsets)) for level in self.levels if len(level.support)]
        if not levels:
            return pl.Series(dtype=pl.List(labels.dtype))
        # Codes are much quicker to put in order than lists are, but only if they are of one length.
        is_even = len(levels) == 1
        lists = [
            _taken(labels, codes.ravel()).reshape(codes.shape).arr.to_list()
            for codes in ([levels[0].take(rows, axis=0)] if is_even and len(rows) else levels)
        ]
        return lists[0] if is_even and len(rows) else _taken(pl.concat(lists, rechunk=True), rows)


def _joined(arrays: Sequence[NDArray[Any]], dtype: type) -> NDArray[Any]:
    return arrays[0] if len(arrays) == 1 else np.concatenate([np.empty(0, dtype), *arrays])


def _taken(series: pl.Series, rows: NDArray[Any]) -> pl.Series:
    """Unlike `gather`, indexing does not go through the query planner."""
    return series[pl.Series(rows.astype(np.uint32, copy=False))]


def _sorted_rows(codes: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """NumPy's sort has a cost for each row, so short rows are sorted by swapping whole columns."""
    if codes.shape[1] > _SHORT_ROW:
        return np.sort(codes)
    columns = list(codes.T)
    for left, right in combinations(range(len(columns)), 2):
        pair = columns[left], columns[right]
        columns[left], columns[right] = np.minimum(*pair), np.maximum(*pair)
    return np.column_stack(columns)


def _ascending(first: NDArray[np.int64], second: NDArray[np.uint32]) -> NDArray[np.int64]:
    """A stable order by two keys of 0 or more.

    NumPy sorts values several times as fast as it sorts indices. So the keys are read as one long number,
    and each pass packs as many of its bits as fit above the row's position, the lowest first.
    """
    positions = np.arange(len(first))
    low, n_second = len(first).bit_length(), int(second.max(initial=0)).bit_length()

    def by(key: NDArray[np.int64]) -> NDArray[np.int64]:
        key <<= low
        key &= 2**63 - 1
        key |= positions
        key.sort()
        key &= 2**low - 1
        return key

    order = by(first << n_second | second)
    for shift in range(63 - low - n_second, int(first.max(initial=0)).bit_length(), 63 - low):
        order = order.take(by(first.take(order) >> shift))
    return order
