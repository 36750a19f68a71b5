"""The steps from baskets and a criterion to the itemsets or rules of a result, still in item codes."""

import numpy as np

from standout.baskets import ranking, sides
from standout.baskets.columns import Mined
from standout.baskets.completion import complete_itemsets
from standout.baskets.counting import BasketIndex, build_index, supports
from standout.baskets.expansion import Extensions, ItemsetLevel, RuleLevel
from standout.baskets.miner import BasketSearch
from standout.baskets.options import ItemsetOptions, RuleOptions
from standout.baskets.selection import BY_OWN_FREQUENCY, BY_SUPPORT
from standout.baskets.sides import FixedSides
from standout.baskets.transactions import CODE, Baskets, Codes


class BasketLog:
    """All the baskets, which give a result its figures, and the search, which may leave copies out.

    If it does, `codes` has the whole log's number for each of the search's items.
    """

    def __init__(self, baskets: Baskets, search: BasketSearch, codes: Codes | None) -> None:
        self.baskets, self._search, self._codes = baskets, search, codes
        self._index: BasketIndex = search.index if codes is None else build_index(baskets)
        self._kind = search.criterion.kind

    def itemsets(self, options: ItemsetOptions) -> Mined:
        is_adjusted = self._kind == BY_OWN_FREQUENCY
        levels = complete_itemsets(self._search) if is_adjusted else self._search.itemsets()
        levels, baskets, first = list(map(self._in_all, levels)), self.baskets, options.min_length - 1
        extra = ranking.extra_of_itemsets(levels, baskets.frequency, len(baskets)) if is_adjusted else None
        return self._mined(levels[first:], None, extra and extra[first:])

    def rules(self, options: RuleOptions, fixed: FixedSides) -> Mined:
        is_adjusted, least = self._kind == BY_OWN_FREQUENCY, options.min_confidence or 0
        is_pruned = is_adjusted if options.redundant is None else not options.redundant
        levels, searched = self._all_rules(fixed, least, is_pruned)
        levels = [each.where(each.confidence >= least) for each in levels] if least else levels
        extra = None
        if is_pruned or is_adjusted:
            shorter = ranking.shorter_confidences(levels, searched.lhs, self._index, self._search.run)
            if is_pruned and self._kind != BY_SUPPORT:
                shorter = [
                    ranking.with_unmined(each, best, searched.lhs, self._index)
                    for each, best in zip(levels, shorter, strict=True)
                ]
            if is_pruned:
                kept = [each.confidence > best for each, best in zip(levels, shorter, strict=True)]
                levels = list(map(RuleLevel.where, levels, kept))
                shorter = [best[mask] for best, mask in zip(shorter, kept, strict=True)]
            if is_adjusted:
                totals = self.baskets.frequency, len(self.baskets)
                extra = [
                    ranking.extra_of_rules(each, best, *totals)
                    for each, best in zip(levels, shorter, strict=True)
                    if each.lhs.length + 1 >= options.min_length
                ]
        levels = [each for each in levels if each.lhs.length + 1 >= options.min_length]
        levels = list(map(fixed.keep, levels)) if searched.are_free else levels
        return self._mined([each.lhs for each in levels], [each.rhs for each in levels], extra)

    def companions(self) -> Codes:
        """`Assortment.pairs`, once the rules are mined. Only an adjusted search of all items has any."""
        if self._search.companions is None:
            return np.empty((0, 3), CODE)
        pairs = self._rules_in_all(self._search.companions)
        return np.column_stack([pairs.itemsets, pairs.rhs.support])

    def _all_rules(
        self, fixed: FixedSides, least: float, is_pruned: bool
    ) -> tuple[list[RuleLevel], FixedSides]:
        """The rules, and the sides to which the search was held."""
        search, free = self._search, FixedSides(fixed.lhs[:0], fixed.rhs[:0])
        if self._kind == BY_SUPPORT:
            # Redundancy is judged among all frequent rules, as in a search with no fixed side.
            if fixed.are_free or is_pruned or not fixed.narrow_the_search(self.baskets):
                return list(search.frequent_rules(search.itemsets(), least)), free
            return list(sides.classic_rules(search, fixed, least)), fixed
        if self._kind == BY_OWN_FREQUENCY and not fixed.are_free:
            found = sides.adjusted_rules(search, FixedSides(*map(self._in_search, fixed)))
            return list(map(self._rules_in_all, found)), fixed
        return list(map(self._rules_in_all, search.precise_rules())), free

    def _in_search(self, items: Codes) -> Codes:
        return items if self._codes is None else np.flatnonzero(np.isin(self._codes, items)).astype(CODE)

    def _in_all(self, level: ItemsetLevel) -> ItemsetLevel:
        if self._codes is None:
            return level
        itemsets = np.sort(self._codes[level.itemsets])
        return ItemsetLevel(itemsets, supports(self._index, itemsets), level.risk)

    def _rules_in_all(self, rules: RuleLevel) -> RuleLevel:
        if self._codes is None:
            return rules
        rules = RuleLevel(self._in_all(rules.lhs), rules.rhs._replace(item=self._codes[rules.rhs.item]))
        return rules._replace(rhs=rules.rhs._replace(support=supports(self._index, rules.itemsets)))

    def _mined(
        self, levels: list[ItemsetLevel], rhs: list[Extensions] | None, extra: list[ranking.Figures] | None
    ) -> Mined:
        baskets = self.baskets
        has_precision = self._kind != BY_SUPPORT
        return Mined(levels, rhs, baskets.labels, baskets.frequency, len(baskets), has_precision, extra)
