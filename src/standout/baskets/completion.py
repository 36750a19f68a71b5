"""The adjusted variant's itemsets, with those that a search from the pairs up would miss.

Two popular items meet so often by chance that a small pattern hardly adds to their count. Three meet
seldom, so the pattern shows there. Hence triples are sought from weaker pairs too, and each set
that is found brings its subsets with it.
"""

import numpy as np

from standout.baskets.counting import supports
from standout.baskets.expansion import Extensions, ItemsetLevel, RuleLevel
from standout.baskets.lookup import Keys, item_keys, positions, set_keys
from standout.baskets.miner import BasketSearch
from standout.baskets.selection import false_discovery_rates, with_near_misses

# Near misses are extended up to this share of the accepted pairs, which bounds the time that they add.
_NEAR_MISSES = 0.25
_FEWEST_NEAR_MISSES = 20


def complete_itemsets(search: BasketSearch) -> list[ItemsetLevel]:
    of_item = item_keys(len(search.baskets.frequency))
    needs_all_votes = search.votes_needed(3) == 3
    is_plain = search.max_length < 3 or needs_all_votes
    levels = search.itemsets() if is_plain else search.itemsets(*_up_to_triples(search, of_item))
    for place in range(len(levels) - 2, 0, -1):
        levels[place] = _joined(levels[place], _implied(search, levels[place], levels[place + 1], of_item))
    return levels


def _up_to_triples(search: BasketSearch, of_item: Keys) -> list[ItemsetLevel]:
    singles = search.singles
    tested = search.expand(singles, with_near_misses(search.criterion))
    pairs = search.elect(singles, search.confirm(tested, search.n_tests(singles)))
    near = search.elect(singles, tested, 1)
    near = near.where(positions(set_keys(pairs.itemsets, of_item), set_keys(near.itemsets, of_item)) < 0)
    most = max(_FEWEST_NEAR_MISSES, int(_NEAR_MISSES * len(pairs.support)))
    if len(near.risk) > most:
        near = near.where(near.risk < np.partition(near.risk, most)[most])
    own = RuleLevel(pairs, search.expand(pairs))
    triples = search.elect(pairs, search.confirm(own.rhs, search.n_tests(pairs)))
    unopposed = _unopposed(search, [own, RuleLevel(near, search.expand(near))], triples, of_item)
    return [singles, pairs, _joined(triples, unopposed)]


def _unopposed(
    search: BasketSearch, tested: list[RuleLevel], accepted: ItemsetLevel, of_item: Keys
) -> ItemsetLevel:
    """The other triples that were selected by every one of their pairs that was extended.

    Each is as sure as its weakest vote.
    """
    extended = np.concatenate([set_keys(each.lhs.itemsets, of_item) for each in tested])
    sets = np.concatenate([each.itemsets for each in tested])
    votes = Extensions(*map(np.concatenate, zip(*(each.rhs for each in tested), strict=True)))
    keys = set_keys(sets, of_item)
    new = np.flatnonzero(positions(set_keys(accepted.itemsets, of_item), keys) < 0)
    new = new[np.argsort(-votes.risk[new], kind="stable")]
    _, weakest, n_votes = np.unique(keys[new], return_index=True, return_counts=True)
    new = new[weakest]
    n_voters = (positions(extended, keys[new] - of_item.take(sets[new].T)) >= 0).sum(axis=0)
    new = new[n_votes == n_voters]
    n_tests = sum(search.n_tests(each.lhs) for each in tested)
    risk = false_discovery_rates(votes.risk[new], n_tests, len(accepted.risk))
    return ItemsetLevel(np.sort(sets[new]), votes.support[new], risk).where(
        risk <= search.criterion.false_share
    )


def _implied(search: BasketSearch, known: ItemsetLevel, longer: ItemsetLevel, of_item: Keys) -> ItemsetLevel:
    """The longer sets' subsets that are not yet known and are above chance, each as sure as its best."""
    keys = set_keys(longer.itemsets, of_item) - of_item.take(longer.itemsets.T)
    left_out, row = np.nonzero(positions(set_keys(known.itemsets, of_item), keys) < 0)
    order = np.argsort(longer.risk[row], kind="stable")
    surest = order[np.unique(keys[left_out, row][order], return_index=True)[1]]
    left_out, row = left_out[surest], row[surest]
    sets = longer.itemsets[row][np.arange(longer.length) != left_out[:, None]].reshape(-1, known.length)
    implied = ItemsetLevel(sets, supports(search.index, sets), longer.risk[row])
    n_baskets = len(search.baskets)
    return implied.where(implied.support > n_baskets * (search.baskets.frequency[sets] / n_baskets).prod(1))


def _joined(level: ItemsetLevel, more: ItemsetLevel) -> ItemsetLevel:
    if not len(more.support):
        return level
    joined = ItemsetLevel._make(np.concatenate([level[at], more[at]]) for at in range(len(level)))
    return joined.where(np.lexsort(joined.itemsets.T[::-1]))
