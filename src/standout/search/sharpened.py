"""Rank by how hot a subgroup is, once it has a useful size."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.rows.partitions import Rows
from standout.search.problem import Objective, Sizing
from standout.search.sets import level_order
from standout.search.statistics import Statistics
from standout.stats.calibration import CORE_COST, HOPEFUL_COST, HOPEFUL_NATS, SIZE_DISCOUNT


@dataclass(frozen=True)
class Sharpened:
    """Evidence grows in step with size, so it prefers broad, lukewarm groups. This nearly stops that."""

    evidence: Objective
    useful_size: float

    @property
    def statistics(self) -> Statistics:
        return self.evidence.statistics

    @property
    def max_size(self) -> int:
        return self.evidence.max_size

    @property
    def slack(self) -> float:
        return self.evidence.slack

    @cached_property
    def _sizing(self) -> Sizing | Rows:
        return self.evidence if isinstance(self.evidence, Sizing) else self.statistics.rows

    def order(self, sums: Ints) -> Floats:
        return level_order(self.evidence, sums)

    def rank(self, sums: Ints, costs: Floats) -> Floats:
        """Below zero for a group with too little evidence to pass its test, however hot it is."""
        rows = self.statistics.rows
        nats = self.evidence.rank(sums, np.zeros(len(sums)))
        margin = nats - HOPEFUL_NATS - HOPEFUL_COST * costs
        sizes = self._sizing.sizes(sums)
        # Evidence is against the other rows, which are the cooler the more rows a group takes.
        nats *= np.maximum(1 - sizes / rows.size, 1e-9)
        useful = np.minimum(self.useful_size / np.maximum(sizes, 1e-9), 1)
        return np.where(margin > 0, np.maximum(nats - CORE_COST * costs, 0) * useful**SIZE_DISCOUNT, margin)
