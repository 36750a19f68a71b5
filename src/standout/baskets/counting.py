"""Count how often every other item occurs together with an itemset.

Counts add across partitions of the transactions, and no itemset needs anything from another.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.baskets.transactions import CODE, Baskets, Codes
from standout.execution.kernel import kernel, step
from standout.execution.machine import popcount

# The most frequent items get a bitmap each, until the bitmaps take this many words per incidence.
_WORDS_PER_INCIDENCE = 2
# About this many words of bitmap are counted in the time that it takes to walk through one basket.
_WORDS_PER_BASKET = 64
_ONE = np.uint64(1)


class Index(NamedTuple):
    """The baskets both ways round: the items of each basket, and the baskets that hold each item."""

    starts: Codes
    items: Codes
    holder_starts: Codes
    holders: Codes
    bitmaps: NDArray[np.uint64]
    first_mapped: int
    """The item in row 0 of `bitmaps`. Rarer items have none."""


class Counts(NamedTuple):
    """One thread's working memory. `count` leaves its answer in `items` and `together`."""

    items: Codes
    together: Codes
    by_item: Codes
    bitmap: NDArray[np.uint64]
    # Itemsets come in order, so neighbours share a prefix. Row d of `holders` has the
    # `n_holders[d]` baskets that hold `prefix[: d + 1]`.
    prefix: NDArray[np.int64]
    holders: Codes
    n_holders: NDArray[np.int64]


def build_index(baskets: Baskets) -> Index:
    n_items, n_words = len(baskets.frequency), -(-len(baskets) // 64)
    n_mapped = min(n_items, _WORDS_PER_INCIDENCE * len(baskets.items) // n_words)
    holder_starts = np.zeros(n_items + 1, CODE)
    holder_starts[1:] = baskets.frequency.cumsum()
    bitmaps = np.zeros((n_mapped, n_words), np.uint64)
    holders = np.empty_like(baskets.items)
    index = Index(baskets.starts, baskets.items, holder_starts, holders, bitmaps, n_items - n_mapped)
    _fill_index(index, holder_starts.copy())
    return index


@kernel
def _fill_index(index: Index, next_free: Codes) -> None:
    basket = 0
    for position in range(len(index.items)):
        while index.starts[basket + 1] <= position:
            basket += 1
        item = index.items[position]
        index.holders[next_free[item]] = basket
        next_free[item] += 1
    for row in range(len(index.bitmaps)):
        _flip(index, index.first_mapped + row, index.bitmaps[row])


def new_counts(index: Index, itemsets: Codes) -> Counts:
    """Working memory for itemsets that are in order, so that the last has the most frequent first item."""
    n_items, length, first = len(index.holder_starts) - 1, itemsets.shape[1], itemsets[-1, 0]
    most = index.holder_starts[first + 1] - index.holder_starts[first]
    return Counts(
        items=np.empty(n_items + 1, CODE),
        together=np.empty(n_items, CODE),
        by_item=np.zeros(n_items, CODE),
        bitmap=np.zeros(index.bitmaps.shape[1], np.uint64),
        prefix=np.full(length, -1),
        holders=np.empty((length, most), CODE),
        n_holders=np.zeros(length, np.int64),
    )


@step
def count(index: Index, itemset: Codes, support: int, first: int, counts: Counts) -> int:
    """Count the items from `first` on, the itemset's own apart. Return how many of them occur."""
    # An item joins `counts.items` when its counter leaves zero, which these never do.
    for item in itemset:
        counts.by_item[item] = 1
    n_words = (len(counts.by_item) - first + len(itemset)) * len(counts.bitmap)
    if min(first, np.int64(itemset[0])) >= index.first_mapped and n_words < support * _WORDS_PER_BASKET:
        n_found = _count_bitmaps(index, itemset, first, counts)
    else:
        _find_holders(index, itemset, counts)
        n_found = _count_baskets(index, len(itemset) - 1, first, counts)
    for item in itemset:
        counts.by_item[item] = 0
    return n_found


@step
def _count_bitmaps(index: Index, itemset: Codes, first: int, counts: Counts) -> int:
    shared = counts.bitmap
    # The bitmap is kept clear between uses, so it collects the baskets that lack an item.
    for item in itemset:
        bitmap = index.bitmaps[item - index.first_mapped]
        for word in range(len(shared)):
            shared[word] |= ~bitmap[word]
    n_found = 0
    for other in range(first, len(counts.by_item)):
        bitmap = index.bitmaps[other - index.first_mapped]
        together = 0
        for word in range(len(shared)):
            together += popcount(bitmap[word] & ~shared[word])
        if together and not counts.by_item[other]:
            counts.items[n_found] = other
            counts.together[n_found] = together
            n_found += 1
    for word in range(len(shared)):
        shared[word] = 0
    return n_found


@step
def _count_baskets(index: Index, depth: int, first: int, counts: Counts) -> int:
    holders, by_item = counts.holders[depth], counts.by_item
    n_found = np.uint64(0)
    for holder in range(counts.n_holders[depth]):
        basket = np.uint64(holders[holder])
        start, position = np.uint64(index.starts[basket]), np.uint64(index.starts[basket + _ONE])
        while position > start:
            position -= _ONE
            item = index.items[position]
            if item < first:
                break
            counts.items[n_found] = item
            n_found += np.uint64(by_item[item] == 0)
            by_item[item] += 1
    for found in range(n_found):
        counts.together[found] = by_item[counts.items[found]]
        by_item[counts.items[found]] = 0
    return int(np.int64(n_found))


@step
def _find_holders(index: Index, itemset: Codes, counts: Counts) -> None:
    changed = False
    for depth in range(len(itemset)):
        item = np.int64(itemset[depth])
        changed |= counts.prefix[depth] != item
        if not changed:
            continue
        counts.prefix[depth] = item
        kept, n_kept = counts.holders[depth], np.uint64(0)
        if depth == 0:
            for position in range(index.holder_starts[item], index.holder_starts[item + 1]):
                kept[n_kept] = index.holders[position]
                n_kept += _ONE
        else:
            mapped = item >= index.first_mapped
            bitmap = index.bitmaps[item - index.first_mapped] if mapped else counts.bitmap
            if not mapped:
                _flip(index, item, bitmap)
            for holder in range(counts.n_holders[depth - 1]):
                basket = np.uint64(counts.holders[depth - 1, holder])
                kept[n_kept] = basket
                n_kept += bitmap[basket >> np.uint64(6)] >> (basket & np.uint64(63)) & _ONE
            if not mapped:
                _flip(index, item, bitmap)
        counts.n_holders[depth] = n_kept


@step
def _flip(index: Index, item: int, bitmap: NDArray[np.uint64]) -> None:
    """Set the bits of the baskets that hold an item, or clear them again."""
    for position in range(index.holder_starts[item], index.holder_starts[item + 1]):
        basket = np.uint64(index.holders[position])
        bitmap[basket >> np.uint64(6)] ^= _ONE << (basket & np.uint64(63))
