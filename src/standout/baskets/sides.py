"""Rules with a fixed left or right side, found by looking only at the baskets that hold those items."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from standout.baskets.counting import supports
from standout.baskets.expansion import Extensions, ItemsetLevel, RuleLevel
from standout.baskets.miner import BasketSearch
from standout.baskets.projection import holders, project
from standout.baskets.selection import by_support, up_to
from standout.baskets.transactions import CODE, Baskets, Codes

# The p-value up to which a pair is tested the other way round too.
_PROMISING = 0.1


class FixedSides(NamedTuple):
    """The left side must hold all of `lhs`, and the right be one of `rhs`. Each ascends, and may be empty."""

    lhs: Codes
    rhs: Codes

    @property
    def are_free(self) -> bool:
        return not len(self.lhs) and not len(self.rhs)

    def keep(self, rules: RuleLevel) -> RuleLevel:
        if len(self.lhs):
            holds = np.isin(rules.lhs.itemsets, self.lhs).sum(axis=1) == len(self.lhs)
            rules = rules.where(holds[rules.rhs.parent])
        return rules.where(np.isin(rules.rhs.item, self.rhs)) if len(self.rhs) else rules

    def narrow_the_search(self, baskets: Baskets) -> bool:
        """Whether a search of their baskets alone is likely to be quicker than one of all."""
        frequency = baskets.frequency
        return bool(
            2 * (frequency[self.lhs[0]] if len(self.lhs) else frequency[self.rhs].sum()) < len(baskets)
        )


def adjusted_rules(search: BasketSearch, sides: FixedSides) -> Iterator[RuleLevel]:
    """Only the tests that were asked for are allowed for, so a rare item need not compete with the rest."""
    if len(sides.lhs) > 1:
        longer = search.rules_from(_level(search, sides.lhs[None, :]), len(sides.lhs))
    elif search.max_length > 1:
        rules, pairs = _pairs_with(search, sides.lhs if len(sides.lhs) else sides.rhs)
        yield sides.keep(rules)
        longer = search.rules_from(pairs, 1) if len(sides.lhs) else _leading_to(search, sides.rhs, pairs)
    else:
        return
    yield from map(sides.keep, longer)


def _pairs_with(search: BasketSearch, items: Codes) -> tuple[RuleLevel, ItemsetLevel]:
    """Test the pairs with one of these items both ways, where the way from that item shows any promise."""
    given = _level(search, items[:, None])
    promising = search.expand(given, up_to(search.criterion, max(_PROMISING, search.criterion.max_p)))
    singles = _level(search, np.union1d(items, promising.item)[:, None])
    tested = search.expand(singles)
    asked = np.isin(singles.itemsets[tested.parent, 0], items) | np.isin(tested.item, items)
    n_tests = min(2 * search.n_tests(given), search.n_tests(search.singles))
    return search.pair_rules(singles, search.confirm(tested.where(asked), n_tests))


def _leading_to(search: BasketSearch, rhs: Codes, level: ItemsetLevel) -> Iterator[RuleLevel]:
    """Grow the sets that hold a right side, take it out of each, and test whether the rest selects it."""
    while level.length < search.max_length and len(level.support):
        sets = search.elect(level, search.expand(level), 1).itemsets
        row, column = np.nonzero(np.isin(sets, rhs))
        rests = sets[row][np.arange(level.length + 1) != column[:, None]].reshape(-1, level.length)
        lhs = _level(search, np.unique(rests, axis=0))
        tested = search.expand(lhs)
        selected = search.confirm(tested.where(np.isin(tested.item, rhs)), search.n_tests(level))
        yield RuleLevel(lhs, selected)
        level = search.elect(lhs, selected, 1)


def classic_rules(search: BasketSearch, sides: FixedSides, min_confidence: float) -> Iterator[RuleLevel]:
    """A set is frequent together with some items if it is frequent in the baskets that hold those."""
    if len(sides.lhs):
        yield from map(sides.keep, _following(search, sides.lhs, min_confidence))
        return
    for item in sides.rhs:
        if within := _within(search, item[None]):
            inner, codes = within
            for level in inner.itemsets():
                lhs, n = _level(search, np.sort(codes[level.itemsets])), len(level.support)
                rhs = Extensions(np.arange(n, dtype=CODE), np.full(n, item), level.support, level.risk)
                yield RuleLevel(lhs, rhs)


def _following(search: BasketSearch, lhs: Codes, min_confidence: float) -> Iterator[RuleLevel]:
    if not (within := _within(search, lhs)):
        return
    inner, codes = within
    (items,), support, risk = inner.singles.itemsets.T, inner.singles.support, inner.singles.risk
    alone = Extensions(np.zeros(len(items), CODE), codes[items], support, risk)
    yield RuleLevel(_level(search, lhs[None, :]), alone)
    for level, rhs in inner.frequent_rules(inner.itemsets(), min_confidence):
        whole = np.column_stack([codes[level.itemsets], np.tile(lhs, (len(level.support), 1))])
        yield RuleLevel(level._replace(itemsets=np.sort(whole)), rhs._replace(item=codes[rhs.item]))


def _within(search: BasketSearch, items: Codes) -> tuple[BasketSearch, Codes] | None:
    """A classic search of the baskets that hold these items, for the rest of a rule, and its items' codes."""
    room = search.max_length - len(items)
    part = project(search.baskets, holders(search.baskets, items.tolist()), items.tolist())
    if part is None or room < 1:
        return None
    criterion = by_support(part.baskets, search.criterion.min_count)
    return BasketSearch(part.baskets, criterion, 0, room, search.run), part.codes


def _level(search: BasketSearch, itemsets: Codes) -> ItemsetLevel:
    return ItemsetLevel(itemsets, supports(search.index, itemsets), np.zeros(len(itemsets)))
