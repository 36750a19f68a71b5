"""Count how often every other item occurs together with an itemset.

No itemset needs anything from another, so threads and workers can share them out freely.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.baskets.transactions import CODE, Baskets, Codes, signed
from standout.execution.kernel import lean_kernel, step
from standout.execution.machine import LANES, copy_lanes, lanes_at_least, lowest_bit, prefetch
from standout.execution.vectors import BLOCK_WORDS, aligned_words, common_bits

# The most frequent items get a bitmap each, until the bitmaps take this many words for each item bought.
_WORDS_PER_INCIDENCE = 2
# About this many words of bitmap are counted in the time that it takes to walk through one basket.
_WORDS_PER_BASKET = 48
# And this many in the time that it takes to look up one basket's bit.
_WORDS_PER_BIT = 3
# Baskets are copied end to end, and counted when there are this many items.
_PILE = 2048
# So many items are copied at a time, which is all of nearly any basket.
_WIDTH = 2 * LANES
# Baskets are fetched from memory this far ahead of their turn.
_AHEAD = 16
_ONE = np.uint64(1)


class BasketIndex(NamedTuple):
    """The baskets both ways round: the items of each basket, and the baskets that hold each item."""

    starts: Codes
    items: Codes
    holder_starts: Codes
    holders: Codes
    bitmaps: NDArray[np.uint64]
    first_mapped: int
    """The item in row 0 of `bitmaps`. Rarer items have none."""


class ItemCounts(NamedTuple):
    """One thread's working memory. `count` leaves its answer in `items` and `together`."""

    items: Codes
    together: Codes
    by_item: Codes
    pile: Codes
    bitmap: NDArray[np.uint64]
    """All zeros between uses."""
    # Itemsets come in order, so neighbours share a prefix. Row d of `holders` has the
    # `n_holders[d]` baskets that hold `prefix[: d + 1]`.
    prefix: NDArray[np.int64]
    holders: Codes
    n_holders: NDArray[np.int64]
    # The same for counting by bitmaps: row d of `held` has the baskets that hold `mapped_prefix[: d + 1]`.
    mapped_prefix: NDArray[np.int64]
    held: NDArray[np.uint64]


def build_index(baskets: Baskets) -> BasketIndex:
    n_items, n_words = len(baskets.frequency), -(-len(baskets) // (64 * BLOCK_WORDS)) * BLOCK_WORDS
    n_mapped = min(n_items, _WORDS_PER_INCIDENCE * len(baskets.items) // n_words)
    holder_starts = np.zeros(n_items + 1, CODE)
    holder_starts[1:] = baskets.frequency.cumsum()
    bitmaps = aligned_words(n_mapped, n_words)
    bitmaps.fill(0)
    holders = np.empty_like(baskets.items)
    items = np.concatenate([baskets.items, np.zeros(_WIDTH, CODE)])
    index = BasketIndex(baskets.starts, items, holder_starts, holders, bitmaps, n_items - n_mapped)
    _fill_index(index, holder_starts.copy())
    return index


@lean_kernel
def _fill_index(index: BasketIndex, next_free: Codes) -> None:
    basket = 0
    for position in range(len(index.holders)):
        while index.starts[basket + 1] <= position:
            basket += 1
        item = index.items[position]
        index.holders[next_free[item]] = basket
        next_free[item] += 1
    for row in range(len(index.bitmaps)):
        _flip(index, index.first_mapped + row, index.bitmaps[row])


def new_counts(index: BasketIndex, itemsets: Codes) -> ItemCounts:
    """Working memory for these itemsets."""
    n_items, length = len(index.holder_starts) - 1, itemsets.shape[1]
    most = (index.holder_starts[1:] - index.holder_starts[:-1]).take(itemsets[:, 0]).max()
    return ItemCounts(
        items=np.empty(n_items + 1, CODE),
        together=np.empty(n_items + LANES, CODE),
        by_item=np.zeros(n_items, CODE),
        pile=np.empty(_PILE + _WIDTH, CODE),
        bitmap=np.zeros(index.bitmaps.shape[1], np.uint64),
        prefix=np.full(length, -1),
        holders=np.empty((length, most), CODE),
        n_holders=np.zeros(length, np.int64),
        mapped_prefix=np.full(length, -1),
        held=aligned_words(length, index.bitmaps.shape[1]),
    )


def supports(index: BasketIndex, itemsets: Codes) -> Codes:
    """How many baskets hold each of these itemsets. Their rows may come in any order."""
    itemsets = np.sort(itemsets)
    order, found = np.lexsort(itemsets.T[::-1]), np.empty(len(itemsets), CODE)
    if len(order):
        itemsets = itemsets[order]
        _supports(index, itemsets, order, new_counts(index, itemsets), found)
    return found


@lean_kernel
def _supports(
    index: BasketIndex, itemsets: Codes, order: NDArray[np.int64], counts: ItemCounts, found: Codes
) -> None:
    last = itemsets.shape[1] - 1
    for row in range(len(itemsets)):
        rarest = signed(itemsets[row, 0])
        n_holders = index.holder_starts[rarest + 1] - index.holder_starts[rarest]
        if last and rarest >= index.first_mapped and n_holders > len(counts.bitmap):
            _count_bitmaps(index, itemsets[row, :last], itemsets[row, last:], counts)
            found[order[row]] = counts.together[0]
        else:
            _find_holders(index, itemsets[row], counts)
            found[order[row]] = counts.n_holders[last]


@step
def count(
    index: BasketIndex, itemset: Codes, support: int, wanted: Codes, least: int, counts: ItemCounts
) -> tuple[int, int]:
    """Count the wanted items, which ascend. Return the length of the answer, and the sum of all counts.

    The answer has the items that are counted `least` times, and perhaps others.
    """
    first, n_items = signed(wanted[0]), len(index.holder_starts) - 1
    n_words, by_bits = (len(wanted) + 1) * len(counts.bitmap), len(wanted) * _WORDS_PER_BIT
    are_mapped = first >= index.first_mapped
    if (
        are_mapped
        and itemset[0] >= index.first_mapped
        and n_words < support * min(by_bits + 6, _WORDS_PER_BASKET)
    ):
        return len(wanted), _count_bitmaps(index, itemset, wanted, counts)
    _find_holders(index, itemset, counts)
    if by_bits < _WORDS_PER_BASKET and first > itemset[-1] and are_mapped:
        return len(wanted), _count_bits(index, len(itemset) - 1, wanted, counts)
    # Listing items as they turn up costs more than reading all counters, unless few will turn up.
    listing = n_items - first > 8 * support * (1 + len(index.items) // len(index.starts))
    # An item is listed when its counter leaves zero, which the itemset's own never do.
    for item in itemset:
        counts.by_item[item] = 1
    n_listed = _count_baskets(index, len(itemset) - 1, first, listing, counts)
    for item in itemset:
        counts.by_item[item] = 0
    if listing:
        return _read_listed(n_listed, least, counts)
    return _read_all(first, max(first, _first_expected(index, support, least)), least, counts)


@step
def _first_expected(index: BasketIndex, support: int, least: int) -> int:
    """The rarest item that chance would put in a third of `least` of so many baskets."""
    frequency = least * (len(index.starts) - 1) // max(3 * support, 1)
    item, span = 0, len(index.holder_starts) - 1
    while span > 1:
        half = span // 2
        is_rarer = index.holder_starts[item + half] - index.holder_starts[item + half - 1] < frequency
        item, span = item + half * is_rarer, span - half
    return item


@step
def _read_listed(n_listed: int, least: int, counts: ItemCounts) -> tuple[int, int]:
    n_found, total = np.uint64(0), 0
    for place in range(n_listed):
        item = counts.items[place]
        together = counts.by_item[item]
        counts.items[n_found], counts.together[n_found], counts.by_item[item] = item, together, 0
        n_found += np.uint64(together >= least)
        total += together
    return signed(n_found), total


@step
def _read_all(first: int, expected: int, least: int, counts: ItemCounts) -> tuple[int, int]:
    """Few of the rare items reach `least`, so those are picked out. From `expected` on, all are copied."""
    n_found, total, rest = 0, 0, expected - (expected - first) % LANES
    for start in range(first, rest, LANES):
        lanes = lanes_at_least(counts.by_item, start, least)
        while lanes:
            item = np.uint64(start + lowest_bit(lanes))
            counts.items[n_found], counts.together[n_found] = item, counts.by_item[item]
            n_found += 1
            lanes &= lanes - _ONE
    counters, items, together = counts.by_item[rest:], counts.items[n_found:], counts.together[n_found:]
    for place in range(len(counters)):
        items[place], together[place] = rest + place, counters[place]
    n_found += len(counters)
    counters = counts.by_item[first:]
    for place in range(len(counters)):
        total += counters[place]
        counters[place] = 0
    return n_found, total


@step
def _count_bits(index: BasketIndex, depth: int, wanted: Codes, counts: ItemCounts) -> int:
    """Look the holders up in the bitmaps of a few items, none of which is the itemset's own."""
    holders, total = counts.holders[depth, : counts.n_holders[depth]], 0
    for found in range(len(wanted)):
        bitmap, together = index.bitmaps[wanted[found] - index.first_mapped], np.uint64(0)
        for basket in holders:
            together += _bit(bitmap, np.uint64(basket))
        counts.items[found], counts.together[found] = wanted[found], together
        total += signed(together)
    return total


@step
def _bit(bitmap: NDArray[np.uint64], basket: np.uint64) -> np.uint64:
    return np.uint64(bitmap[basket >> np.uint64(6)] >> (basket & np.uint64(63)) & _ONE)


@step
def _count_bitmaps(index: BasketIndex, itemset: Codes, wanted: Codes, counts: ItemCounts) -> int:
    total = 0
    for item in itemset:
        counts.by_item[item] = 1
    held = index.bitmaps[itemset[0] - index.first_mapped]
    changed = counts.mapped_prefix[0] != itemset[0]
    counts.mapped_prefix[0] = itemset[0]
    for depth in range(1, len(itemset)):
        changed |= counts.mapped_prefix[depth] != itemset[depth]
        before, held = held, counts.held[depth]
        if changed:
            counts.mapped_prefix[depth] = itemset[depth]
            bitmap = index.bitmaps[itemset[depth] - index.first_mapped]
            for word in range(len(held)):
                held[word] = before[word] & bitmap[word]
    for found in range(len(wanted)):
        together = common_bits(index.bitmaps[wanted[found] - index.first_mapped], held, 0, len(held))
        counts.items[found] = wanted[found]
        counts.together[found] = 0 if counts.by_item[wanted[found]] else together
        total += counts.together[found]
    for item in itemset:
        counts.by_item[item] = 0
    return total


@step
def _count_baskets(index: BasketIndex, depth: int, first: int, listing: bool, counts: ItemCounts) -> int:
    """Add the holders' items from `first` on to their counters.

    A loop over each basket would end in a mispredicted branch, which costs more than its items.
    So baskets are piled up with copies of a fixed width, each overwriting the last one's excess.
    """
    holders, n_piled, n_found = counts.holders[depth], 0, 0
    n_holders = counts.n_holders[depth]
    for holder in range(n_holders):
        if holder + 2 * _AHEAD < n_holders:
            prefetch(index.starts, holders[holder + 2 * _AHEAD])
            soon = index.starts[holders[holder + _AHEAD]]
            prefetch(index.items, soon)
            prefetch(index.items, soon + LANES - 1)
        basket = np.uint64(holders[holder])
        position, end = signed(index.starts[basket]), signed(index.starts[basket + _ONE])
        while True:
            copy_lanes(counts.pile, n_piled, index.items, position)
            copy_lanes(counts.pile, n_piled + LANES, index.items, position + LANES)
            taken = min(end - position, _WIDTH)
            if first:
                further = lanes_at_least(index.items, position + LANES, first) << np.uint64(LANES)
                taken = min(taken, lowest_bit(~(lanes_at_least(index.items, position, first) | further)))
            n_piled += taken
            position += _WIDTH
            if n_piled >= _PILE:
                n_found, n_piled = _count_pile(counts, n_piled, listing, n_found), 0
            if taken < _WIDTH:
                break
    return _count_pile(counts, n_piled, listing, n_found)


@step
def _count_pile(counts: ItemCounts, n_piled: int, listing: bool, n_found: int) -> int:
    pile, by_item, n_listed = counts.pile, counts.by_item, np.uint64(n_found)
    if listing:
        for place in range(n_piled):
            item = pile[place]
            counts.items[n_listed] = item
            n_listed += np.uint64(by_item[item] == 0)
            by_item[item] += 1
    else:
        for place in range(n_piled):
            by_item[pile[place]] += 1
    return signed(n_listed)


@step
def _find_holders(index: BasketIndex, itemset: Codes, counts: ItemCounts) -> None:
    changed = False
    for depth in range(len(itemset)):
        item = signed(itemset[depth])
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
                n_kept += _bit(bitmap, basket)
            if not mapped:
                _flip(index, item, bitmap)
        counts.n_holders[depth] = n_kept


@step
def _flip(index: BasketIndex, item: int, bitmap: NDArray[np.uint64]) -> None:
    """Set the bits of the baskets that hold an item, or clear them again."""
    for position in range(index.holder_starts[item], index.holder_starts[item + 1]):
        basket = np.uint64(index.holders[position])
        bitmap[basket >> np.uint64(6)] ^= _ONE << (basket & np.uint64(63))
