"""The one search behind every variant: level by level, from single items up."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from standout.baskets.counting import build_index
from standout.baskets.expansion import Extensions, Level, check_size, expand
from standout.baskets.selection import BY_OWN_FREQUENCY, BY_SUPPORT, Criterion, settle
from standout.baskets.transactions import CODE, Baskets
from standout.baskets.votes import elect
from standout.execution.run import Run


class Search:
    """One run of the miner. Every itemset is extended once, by the items that the criterion selects."""

    def __init__(
        self, baskets: Baskets, criterion: Criterion, theta: float, max_length: int, run: Run
    ) -> None:
        self._index, self._criterion, self._run = build_index(baskets), criterion, run
        self._theta = 0.0 if criterion.kind == BY_SUPPORT else theta
        self._max_length = max_length
        self._n_selected = 0
        items = np.flatnonzero(baskets.frequency >= criterion.min_count).astype(CODE)
        self._singles = Level(items[:, None], baskets.frequency[items].astype(CODE), np.zeros(len(items)))

    def itemsets(self) -> list[Level]:
        levels = [self._singles]
        while len(levels) < self._max_length and len(levels[-1].support):
            levels.append(self._elect(levels[-1], self._extend(levels[-1])))
        return levels

    def precise_rules(self, min_confidence: float) -> Iterator[tuple[Level, Extensions]]:
        """Every selection is a rule, whether or not its set gets enough votes."""
        level = self._singles
        for length in range(2, self._max_length + 1):
            if not len(level.support):
                return
            rules = self._extend(level)
            confident = (
                rules.support / level.support[rules.parent] >= min_confidence if min_confidence else None
            )
            yield level, rules if confident is None else rules.where(confident)
            if length < self._max_length:
                level = self._elect(level, rules)

    def frequent_rules(self, min_confidence: float) -> Iterator[tuple[Level, Extensions]]:
        """Each item of each frequent set, as the consequence of the others."""
        n_rules = 0
        # A set's key is its prefix's row and its last item. `without[s, j]` is the row of set s less its
        # item j. That set's prefix is the prefix of s less item j, which the level before has found.
        keys = self._singles.itemsets[:, 0].astype(np.int64)
        without = np.zeros((len(keys), 1), np.int64)
        known = []
        for shorter, level in pairwise(self.itemsets()):
            known.append(keys)
            prefix = np.zeros(len(level.support), np.int64)
            for column, keys in enumerate(known):
                prefix = np.searchsorted(keys, prefix << 32 | level.itemsets[:, column])
            last = level.itemsets[:, -1]
            without = np.column_stack([np.searchsorted(keys, without[prefix].T << 32 | last).T, prefix])
            keys = prefix << 32 | last
            sets, columns = np.nonzero(level.support[:, None] / shorter.support[without] >= min_confidence)
            n_rules += len(sets)
            check_size(n_rules, self._criterion, len(known))
            parent, item = without[sets, columns].astype(CODE), level.itemsets[sets, columns]
            yield shorter, Extensions(parent, item, level.support[sets], level.risk[sets])

    def _extend(self, level: Level) -> Extensions:
        criterion = self._criterion
        found = expand(self._index, level, criterion, self._n_selected, self._run)
        if criterion.kind == BY_OWN_FREQUENCY:
            found = found._replace(risk=settle(criterion, found.risk, *level.itemsets.shape))
            found = found.where(found.risk <= criterion.false_share)
        self._n_selected += len(found.item)
        return found

    def _elect(self, level: Level, votes: Extensions) -> Level:
        needed = max(1, math.ceil(self._theta * (level.itemsets.shape[1] + 1)))
        return elect(level, votes, needed, len(self._criterion.frequency), self._run)
