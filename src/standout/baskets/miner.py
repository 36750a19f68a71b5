"""The one search behind every variant: level by level, from single items up."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from standout.baskets.counting import build_index
from standout.baskets.expansion import Extensions, ItemsetLevel, RuleLevel, check_size, expand
from standout.baskets.selection import (
    BY_OWN_FREQUENCY,
    BY_SUPPORT,
    COMPANION,
    Criterion,
    false_discovery_rates,
)
from standout.baskets.transactions import CODE, Baskets
from standout.baskets.votes import elect
from standout.execution.run import Run


class BasketSearch:
    """One run of the miner. Every itemset is extended once, by the items that the criterion selects."""

    def __init__(
        self, baskets: Baskets, criterion: Criterion, theta: float, max_length: int, run: Run
    ) -> None:
        self.baskets, self.index, self.criterion, self.run = baskets, build_index(baskets), criterion, run
        self.max_length = max_length
        self._theta = 0.0 if criterion.kind == BY_SUPPORT else theta
        self._n_selected = 0
        self.companions: RuleLevel | None = None
        """The pairs of items that `precise_rules` has kept for recommending."""
        items = np.flatnonzero(baskets.frequency >= criterion.min_count).astype(CODE)
        self.singles = ItemsetLevel(
            items[:, None], baskets.frequency[items].astype(CODE), np.zeros(len(items))
        )

    def itemsets(self, *first_levels: ItemsetLevel) -> list[ItemsetLevel]:
        """A level for each length, going on from those that are given."""
        levels = list(first_levels) or [self.singles]
        while len(levels) < self.max_length and len(levels[-1].support):
            levels.append(self.elect(levels[-1], self.extend(levels[-1])))
        return levels

    def precise_rules(self) -> Iterator[RuleLevel]:
        """Every selection is a rule, whether or not its set gets enough votes."""
        if self.max_length > 1:
            is_adjusted = self.criterion.kind == BY_OWN_FREQUENCY
            tested = self.expand(self.singles, self.criterion._replace(keeps_companions=is_adjusted))
            kept = tested.where(tested.risk == COMPANION)
            self.companions = RuleLevel(self.singles, kept)
            rules, pairs = self.pair_rules(self.singles, self.confirm(tested, self.n_tests(self.singles)))
            yield rules
            yield from self.rules_from(pairs)

    def pair_rules(self, singles: ItemsetLevel, selected: Extensions) -> tuple[RuleLevel, ItemsetLevel]:
        """The rules between two items, and the pairs that are accepted.

        A pair is one association, so the adjusted variant gives both its rules. Its test has little
        power where the right side is a bestseller, which is the direction that users ask about.
        """
        is_both_ways = self.criterion.kind == BY_OWN_FREQUENCY and self.votes_needed(2) == 1
        is_needed = is_both_ways or self.max_length > 2
        pairs = self.elect(singles, selected if is_needed else selected.where(np.zeros(0, bool)))
        if not is_both_ways:
            return RuleLevel(singles, selected), pairs
        left, right = pairs.itemsets.T.ravel(), pairs.itemsets.T[::-1].ravel()
        parent = np.searchsorted(self.singles.itemsets[:, 0], left).astype(CODE)
        both_ways = Extensions(parent, right, np.tile(pairs.support, 2), np.tile(pairs.risk, 2))
        return RuleLevel(self.singles, both_ways), pairs

    def rules_from(self, level: ItemsetLevel, n_fixed: int = 0) -> Iterator[RuleLevel]:
        """The rules of these sets and of those that grow from them.

        If they all hold some fixed items, the subsets that lack one are taken to vote in favour.
        """
        while level.length < self.max_length and len(level.support):
            rules = self.extend(level)
            yield RuleLevel(level, rules)
            if level.length + 1 == self.max_length:
                return
            level = self.elect(level, rules, max(1, self.votes_needed(level.length + 1) - n_fixed))

    def frequent_rules(self, levels: list[ItemsetLevel], min_confidence: float) -> Iterator[RuleLevel]:
        """Each item of each frequent set, as the consequence of the others."""
        n_rules = 0
        # A set's key is its prefix's row and its last item. `without[s, j]` is the row of set s less its
        # item j. That set's prefix is the prefix of s less item j, which the level before has found.
        keys = self.singles.itemsets[:, 0].astype(np.int64)
        without = np.zeros((len(keys), 1), np.int64)
        known = []
        for shorter, level in pairwise(levels):
            known.append(keys)
            prefix = np.zeros(len(level.support), np.int64)
            for column, keys in enumerate(known):
                prefix = np.searchsorted(keys, prefix << 32 | level.itemsets[:, column])
            last = level.itemsets[:, -1]
            without = np.column_stack([np.searchsorted(keys, without[prefix].T << 32 | last).T, prefix])
            keys = prefix << 32 | last
            sets, columns = np.nonzero(level.support[:, None] / shorter.support[without] >= min_confidence)
            n_rules += len(sets)
            check_size(n_rules, self.criterion, len(known))
            parent, item = without[sets, columns].astype(CODE), level.itemsets[sets, columns]
            yield RuleLevel(shorter, Extensions(parent, item, level.support[sets], level.risk[sets]))

    def expand(self, level: ItemsetLevel, criterion: Criterion | None = None) -> Extensions:
        """What a criterion selects for each set alone. For the adjusted rule, `risk` is still the p-value."""
        return expand(self.index, level, criterion or self.criterion, self._n_selected, self.run)

    def extend(self, level: ItemsetLevel) -> Extensions:
        return self.confirm(self.expand(level), self.n_tests(level))

    def n_tests(self, level: ItemsetLevel) -> int:
        return len(level.support) * (self.criterion.n_items - level.length)

    def confirm(self, found: Extensions, n_tests: int, n_surer: int = 0) -> Extensions:
        """The selections that stand, once all the tests that were made beside them are allowed for."""
        if self.criterion.kind == BY_OWN_FREQUENCY:
            found = found.where(found.risk <= self.criterion.max_p)
            found = found._replace(risk=false_discovery_rates(found.risk, n_tests, n_surer))
            found = found.where(found.risk <= self.criterion.false_share)
        self._n_selected += len(found.item)
        return found

    def votes_needed(self, length: int) -> int:
        return max(1, math.ceil(self._theta * length))

    def elect(self, level: ItemsetLevel, votes: Extensions, needed: int | None = None) -> ItemsetLevel:
        needed = needed or self.votes_needed(level.length + 1)
        return elect(level, votes, needed, len(self.criterion.frequency), self.run)
