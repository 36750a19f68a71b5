"""The rounds of a share or a mean: what each searches for, and how its result is tested."""

import math
from functools import partial

import numpy as np

from standout.execution.arrays import Floats
from standout.rows.partitions import Description, Partition, RowValues
from standout.rows.units import Units
from standout.search.problem import Objective
from standout.search.surprise import rate_table
from standout.stats import significance
from standout.stats.calibration import CLUSTER_ROBUST_SHARE, LIKELIHOOD_SHARE, WELCH_SHARE
from standout.stats.histogram import Histogram
from standout.targets.averages.clustered import Clustered
from standout.targets.averages.ranker import Ranker
from standout.targets.averages.strata import Strata
from standout.targets.base import Deviates

_UNTESTED_ALPHA = 0.05


class AverageTest:
    def __init__(self, ranker: Ranker, strata: Strata, units: Units | None, is_share: bool) -> None:
        """`is_share` says that the values are 0 or 1, so rows with equal means are alike in every way."""
        self.ranker, self.strata, self.is_share = ranker, strata, is_share
        self.rows, self.goals = strata.rows, ranker.goals
        self.clustered = units and Clustered(strata, units)
        self._absorbed = self._uneven = False

    def objective(self) -> Objective | None:
        goals, histogram, by_bin = self.goals, self.strata.histogram, self.strata.by_bin
        values: RowValues
        if goals.quality_is_named:
            scores = histogram.centred(histogram.values)
            values = partial(_less, self.strata.values, by_bin(histogram.means()))
        else:
            scores = histogram.scores()
            values = self.clustered.whitened(histogram, scores) if self.clustered else by_bin(scores)
        if not scores.min() < 0 < scores.max():
            return None
        statistics = self.ranker.load(values)
        # A formula ranks by the target itself, so only the test keeps it from finding the same rows again.
        alpha = goals.alpha or (_UNTESTED_ALPHA if self.ranker.formula else None)
        return self.ranker.objective(
            statistics,
            by_evidence=not goals.quality_is_named,
            gate=math.log(goals.families / alpha) if goals.quality_is_named and alpha else -math.inf,
            rates=rate_table(scores * statistics.factors[0], histogram.counts),
        )

    def test(self, conditions: Description) -> Deviates:
        inside, histogram = self.strata.inside(conditions), self.strata.histogram
        sign = -1 if self.goals.direction == "both" and inside[0] @ histogram.scores() < 0 else 1
        differs, adds = self._deviates(histogram, conditions, inside, sign)
        stands_out = (
            self._deviates(self.strata.start, conditions, inside, sign)[1] if self._absorbed else adds
        )
        return Deviates(differs, adds, stands_out)

    def absorb(self, conditions: Description, spread_only: bool = False) -> None:
        self.strata.absorb(conditions)
        self._absorbed = True
        self._uneven |= spread_only

    def extremity(self, conditions: Description) -> float:
        size, total = self.strata.inside(conditions).sum(axis=1)
        gain = float(total / size - self.strata.sums[1].sum() / self.rows.size)
        return abs(gain) if self.goals.direction == "both" else gain

    def _deviates(
        self, histogram: Histogram, conditions: Description, inside: Floats, sign: int
    ) -> tuple[float, float]:
        scores = histogram.scores()
        z = sign * significance.shuffle_z(histogram, scores, inside[0])
        if z <= 0:
            return z, z
        if self.clustered:
            z /= math.sqrt(self.clustered.design_effect(histogram, scores, conditions, inside[0]))
            robust = sign * self.clustered.robust_z(histogram, conditions, inside[0])
            return z, min(z, robust / CLUSTER_ROBUST_SHARE)
        if self.is_share:
            return z, z
        samples = significance.contrast(histogram, self.strata.sums, inside, sign)
        second = significance.welch_z(*samples)
        # Once spreads are known to differ, the first test protects nothing and the second must stand alone.
        freedom = min(sample.counts.sum() for sample in samples) - 1
        second = significance.from_student(second, freedom) if self._uneven else second / WELCH_SHARE
        if 0 < second < z:
            lowest = (sign * histogram.centred(histogram.values) / histogram.spreads()).min()
            likelihood = significance.likelihood_z(*samples, lowest * (1 - inside[0].sum() / self.rows.size))
            second = max(second, likelihood / (1.0 if self._uneven else LIKELIHOOD_SHARE))
        return z, min(z, second)


def _less(values: RowValues, means: RowValues, partition: Partition) -> Floats:
    return np.asarray(values(partition) - means(partition))
