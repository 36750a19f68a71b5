"""The adjusted variant's itemsets, with those that a plain search from the pairs up would miss.

Two popular items meet so often by chance that a small pattern hardly adds to their count. It shows among
their purchases that have no other reason, or in a larger set, whose items meet seldom. Hence pairs get a
second look, a triple needs no vote from a pair that was missed, and each set brings its subsets with it.
"""

import numpy as np

from standout.baskets.counting import supports
from standout.baskets.expansion import ItemsetLevel, RuleLevel
from standout.baskets.lookup import Keys, item_keys, positions, set_keys
from standout.baskets.miner import BasketSearch
from standout.baskets.selection import false_discovery_rates
from standout.baskets.unexplained import unexplained


def complete_itemsets(search: BasketSearch) -> list[ItemsetLevel]:
    of_item, levels = item_keys(len(search.baskets.frequency)), [search.singles]
    if search.max_length > 1 and search.votes_needed(3) < 3:
        selected = search.extend(search.singles)
        pairs = search.elect(search.singles, selected)
        levels.append(_joined(pairs, _second_look(search, pairs, len(selected.item), of_item)))
        if search.max_length > 2:
            levels.append(_triples(search, levels[1], of_item))
    levels = search.itemsets(*levels)
    for place in range(len(levels) - 2, 0, -1):
        levels[place] = _joined(levels[place], _implied(search, levels[place], levels[place + 1], of_item))
    return levels


def _second_look(search: BasketSearch, known: ItemsetLevel, n_surer: int, of_item: Keys) -> ItemsetLevel:
    """The further pairs that show among the purchases that the known ones do not account for."""
    rest = unexplained(search.baskets, known)
    if rest is None:
        return known.where(np.zeros(0, bool))
    criterion = search.criterion._replace(
        frequency=rest.frequency.astype(float), incidences=float(len(rest.items))
    )
    again = BasketSearch(rest, criterion, 0, 2, search.run)
    tested = RuleLevel(again.singles, again.expand(again.singles))
    new = tested.rhs.where(
        positions(set_keys(known.itemsets, of_item), set_keys(tested.itemsets, of_item)) < 0
    )
    pairs = search.elect(again.singles, search.confirm(new, search.n_tests(search.singles), n_surer))
    return _above_chance(search, pairs)


def _triples(search: BasketSearch, pairs: ItemsetLevel, of_item: Keys) -> ItemsetLevel:
    """Those with enough votes, and those that every one of their accepted pairs selects.

    Each of the latter is as sure as its weakest vote.
    """
    votes = search.expand(pairs)
    accepted = search.elect(pairs, search.confirm(votes, search.n_tests(pairs)))
    pair_keys = set_keys(pairs.itemsets, of_item)
    keys = pair_keys.take(votes.parent) + of_item.take(votes.item)
    is_new = positions(set_keys(accepted.itemsets, of_item), keys) < 0
    votes, keys = votes.where(is_new), keys[is_new]
    sets, voted = RuleLevel(pairs, votes).itemsets, positions(keys, keys)
    # One vote for each triple stands for them all.
    n_votes, weakest = np.bincount(voted, minlength=len(keys)), np.zeros(len(keys))
    np.maximum.at(weakest, voted, votes.risk)
    n_voters = 1 + (positions(pair_keys, keys - of_item.take(sets.T[:2])) >= 0).sum(axis=0)
    new = np.flatnonzero(n_votes == n_voters)
    risk = false_discovery_rates(weakest[new], search.n_tests(pairs), len(accepted.risk))
    unopposed = ItemsetLevel(np.sort(sets[new]), votes.support[new], risk)
    return _joined(accepted, unopposed.where(risk <= search.criterion.false_share))


def _implied(search: BasketSearch, known: ItemsetLevel, longer: ItemsetLevel, of_item: Keys) -> ItemsetLevel:
    """The longer sets' subsets that are not yet known and are above chance, each as sure as its best."""
    keys = set_keys(longer.itemsets, of_item) - of_item.take(longer.itemsets.T)
    left_out, row = np.nonzero(positions(set_keys(known.itemsets, of_item), keys) < 0)
    if not len(row):
        return known.where(row)
    order = np.argsort(longer.risk[row], kind="stable")
    surest = order[np.unique(keys[left_out, row][order], return_index=True)[1]]
    left_out, row = left_out[surest], row[surest]
    sets = longer.itemsets[row][np.arange(longer.length) != left_out[:, None]].reshape(-1, known.length)
    return _above_chance(search, ItemsetLevel(sets, longer.support[row], longer.risk[row]))


def _above_chance(search: BasketSearch, level: ItemsetLevel) -> ItemsetLevel:
    """Those of the sets whose lift is above 1, counted afresh in all the baskets."""
    level, n_baskets = level._replace(support=supports(search.index, level.itemsets)), len(search.baskets)
    shares = search.baskets.frequency[level.itemsets] / n_baskets
    return level.where(level.support > n_baskets * shares.prod(axis=1))


def _joined(level: ItemsetLevel, more: ItemsetLevel) -> ItemsetLevel:
    return ItemsetLevel._make(np.concatenate([level[at], more[at]]) for at in range(len(level)))
