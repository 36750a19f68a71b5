"""What a rule or an itemset adds to the shorter ones. That decides its rank, and whether it is redundant."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from standout.baskets.counting import BasketIndex, supports
from standout.baskets.expansion import ItemsetLevel, RuleLevel
from standout.baskets.lookup import Keys, KeyTable, item_keys, key_table, position, positions, set_keys
from standout.baskets.transactions import Codes
from standout.execution.kernel import lean_kernel
from standout.execution.machine import lowest_bit, peek
from standout.execution.run import Run

Figures = NDArray[np.float64]
_SMALL = 200_000


def shorter_confidences(
    levels: Sequence[RuleLevel], fixed: Codes, index: BasketIndex, run: Run
) -> list[Figures]:
    """For each rule, the highest confidence among the rules with its right side and a part of its left.

    It is 0 if there is none, and exact only if it is below the rule's own. Rules without the `fixed`
    items, which every left side holds, were not mined: the one that lacks just those is counted here.
    """
    n_items = len(index.holder_starts) - 1
    as_lhs, as_rhs = item_keys(2 * n_items).reshape(2, -1)
    keys = [set_keys(each.lhs.itemsets, as_lhs)[each.rhs.parent] + as_rhs[each.rhs.item] for each in levels]
    confidences = [each.confidence for each in levels]
    table = key_table(np.concatenate([np.empty(0, np.uint64), *keys]))
    all_confidences = np.concatenate([np.empty(0), *confidences])

    def compare(place: int) -> Figures:
        (lhs, rhs), shorter = levels[place], np.zeros(len(keys[place]))
        if lhs.length <= max(1, len(fixed)):
            return shorter
        free = lhs.itemsets[~np.isin(lhs.itemsets, fixed)] if len(fixed) else lhs.itemsets
        free = free.reshape(len(lhs.support), lhs.length - len(fixed))
        if len(fixed):
            both = np.column_stack([free[rhs.parent], rhs.item])
            shorter = supports(index, both) / supports(index, free)[rhs.parent]
        own = keys[place], confidences[place]
        _search_subsets(table, all_confidences, as_lhs[free], rhs.parent, own, shorter, run.stop)
        return shorter

    work = sum(len(each.rhs.item) * 2**each.lhs.length for each in levels)
    return run.map(compare, range(len(levels)), small=work < _SMALL)


@lean_kernel
def _search_subsets(
    table: KeyTable,
    confidences: Figures,
    lhs_items: Keys,
    parents: Codes,
    own: tuple[Keys, Figures],
    shorter: Figures,
    stop: NDArray[np.int64],
) -> None:
    own_keys, own_confidences = own
    for rule in range(len(parents)):
        key, left_out = own_keys[rule], 0
        # In Gray's code each subset differs from the last by one item.
        for turn in range(1, 1 << min(lhs_items.shape[1], 62)):
            if shorter[rule] >= own_confidences[rule] or peek(stop, 0):
                break
            column = lowest_bit(np.uint64(turn))
            left_out ^= 1 << column
            item = lhs_items[parents[rule], column]
            key = np.uint64(key - item if left_out >> column & 1 else key + item)
            found = position(table, key)
            if found >= 0:
                shorter[rule] = max(shorter[rule], confidences[found])


def with_unmined(rules: RuleLevel, shorter: Figures, fixed: Codes, index: BasketIndex) -> Figures:
    """`shorter`, with those shorter rules counted too that failed the search's test."""
    length, confidence, shorter = rules.lhs.length, rules.confidence, shorter.copy()
    itemsets, of_item = rules.itemsets, item_keys(len(index.holder_starts) - 1)
    # A left side of only the items that were asked for is the answer, whatever its parts give.
    for size in range(1, length if length > len(fixed) else 0):
        if not len(left := np.flatnonzero(confidence > shorter)):
            break
        places = [[*own, length] for own in combinations(range(length), size)]
        parts = itemsets[left][:, places].reshape(-1, size + 1)
        both, alone = (_supports_once(index, each, of_item) for each in (parts, parts[:, :-1]))
        shorter[left] = np.maximum(shorter[left], (both / alone).reshape(-1, len(places)).max(axis=1))
    return shorter


def _supports_once(index: BasketIndex, itemsets: Codes, of_item: Keys) -> Codes:
    _, firsts, places = np.unique(set_keys(itemsets, of_item), return_index=True, return_inverse=True)
    return supports(index, itemsets[firsts])[places]


def extra_of_rules(rules: RuleLevel, shorter: Figures, frequency: NDArray[np.int64], n: int) -> Figures:
    """How many more baskets follow each rule than chance, or a shorter rule, would have it."""
    support = rules.lhs.support[rules.rhs.parent].astype(np.float64)
    # Multiplied before it is divided, so that a rule and its mirror image tie exactly.
    by_chance = support * frequency[rules.rhs.item] / n
    return np.asarray(rules.rhs.support - np.maximum(by_chance, support * shorter))


def extra_of_itemsets(levels: Sequence[ItemsetLevel], frequency: NDArray[np.int64], n: int) -> list[Figures]:
    """How many more baskets hold each set than if one of its items joined the rest by chance."""
    of_item, extras = item_keys(len(frequency)), []
    keys = [set_keys(level.itemsets, of_item) for level in levels]
    for place, level in enumerate(levels):
        shares = (frequency / n).take(level.itemsets.T)
        expected = n * shares.prod(axis=0)
        if place > 1:
            rest = positions(keys[place - 1], keys[place] - of_item.take(level.itemsets.T))
            known = np.append(levels[place - 1].support, 0)[rest]
            expected = np.maximum(expected, (known * shares).max(axis=0, initial=0))
        extras.append(level.support - expected)
    return extras
