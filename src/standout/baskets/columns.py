"""Turn the miner's levels into a table with labels, in the order that users see."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from standout.baskets.expansion import Extensions, Level


@dataclass(frozen=True)
class Mined:
    """Itemsets, or rules if there are `extensions`, still in the miner's codes. It holds no baskets."""

    levels: Sequence[Level]
    extensions: Sequence[Extensions] | None
    labels: pl.Series
    frequency: NDArray[np.int64]
    transactions: int
    has_precision: bool

    def __len__(self) -> int:
        return sum(len(part.support) for part in self.extensions or self.levels)

    def table(self) -> pl.DataFrame:
        """Least risk first, then highest count. Ties stay as mined: short sets, then rare items."""
        parts = self.extensions or self.levels
        count = _joined([part.support for part in parts], np.int64)
        risk = _joined([part.risk for part in parts], np.float64)
        # The bits of positive floats sort as the floats do.
        order = _ascending(count.max(initial=0) - count, risk.view(np.int64))
        count, share = count[order], self.frequency / self.transactions
        figures: dict[str, Any] = {"count": count, "support": count / self.transactions}
        if self.extensions is None:
            sides = {"items": self._lists(order)}
            chance = _joined([share[level.itemsets.T].prod(0) for level in self.levels], np.float64)[order]
            lift = np.divide(figures["support"], chance, out=np.full(len(count), np.nan), where=chance > 0)
        else:
            firsts = np.cumsum([0, *(len(level.support) for level in self.levels)])
            parents = [first + part.parent for first, part in zip(firsts, self.extensions, strict=False)]
            parent = _joined(parents, np.int64)[order]
            item = _joined([part.item for part in self.extensions], np.uint32)[order]
            sides = {"lhs": self._lists(parent), "rhs": self.labels.gather(item)}
            figures["confidence"] = count / _joined([lhs.support for lhs in self.levels], np.int64)[parent]
            lift = figures["confidence"] / share[item]
        figures |= {"lift": lift, "precision": 1 - risk[order] if self.has_precision else risk * np.nan}
        return pl.DataFrame(sides | figures, nan_to_null=True)

    def _lists(self, rows: NDArray[np.int64]) -> pl.Series:
        """The labels of these rows of all levels together, each list in ascending order."""
        by_label = self.labels.arg_sort().to_numpy()
        labels, place = self.labels.gather(by_label), np.argsort(by_label).astype(np.uint32)
        lists = [
            labels.gather(np.sort(place[level.itemsets]).ravel()).reshape(level.itemsets.shape).arr.to_list()
            for level in self.levels
            if len(level.support)
        ]
        return (
            pl.concat(lists, rechunk=True).gather(rows) if lists else pl.Series(dtype=pl.List(labels.dtype))
        )


def _joined(arrays: Sequence[NDArray[Any]], dtype: type) -> NDArray[Any]:
    return np.concatenate([np.empty(0, dtype), *arrays])


def _ascending(*keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """A stable order, by keys of 0 or more, of which the last decides first.

    NumPy sorts values several times as fast as it sorts indices, so each pass packs as many bits of
    a key as fit above the row's position.
    """
    order = positions = np.arange(len(keys[0]))
    low = len(order).bit_length()
    for key in keys:
        for shift in range(0, int(key.max(initial=0)).bit_length(), 63 - low):
            packed = (key[order] >> shift << low) & (2**63 - 1) | positions
            packed.sort()
            order = order[packed & (2**low - 1)]
    return order
