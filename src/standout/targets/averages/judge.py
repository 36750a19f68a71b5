"""What a round searches for, and how its result is tested, given the findings so far."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from standout.patterns.conditions import Condition
from standout.search.problem import Objective
from standout.search.ranking import Ranking, Z
from standout.search.surprise import rate_table
from standout.stats import significance
from standout.targets.averages.average import Mean, load_statistics
from standout.targets.averages.scorer import Scorer
from standout.targets.averages.strata import Cells, Strata
from standout.targets.averages.units import Units
from standout.targets.goals import Goals

# A second test passes at this share of the deviate that the first needs, as a finding must pass both.
_WELCH_SHARE = 0.97
_LIKELIHOOD_SHARE = 0.92
_UNITS_SHARE = 0.92
_UNTESTED_ALPHA = 0.05


class Verdict(NamedTuple):
    """Normal deviates, positive if the subgroup differs in the direction searched."""

    differs: float  # That its rows are not like the others of their cells.
    adds: float  # That, besides, it is the target's statistic that differs.
    stands_out: float  # The same against the whole table.


class Judge(Protocol):
    def objective(self) -> Objective | None:
        """Load the statistics of what is still unexplained, and return their ranking. None if nothing is."""

    def test(self, conditions: Sequence[Condition]) -> Verdict: ...

    def absorb(self, conditions: Sequence[Condition], spread_only: bool = False) -> None:
        """Count a subgroup as explained from now on. `spread_only` says that it only `differs`."""

    def extremity(self, conditions: Sequence[Condition]) -> float:
        """How far a subgroup's statistic lies from the whole table's, in the direction searched."""


class MeanJudge:
    def __init__(
        self,
        mean: Mean,
        goals: Goals,
        first_cells: int,
        units: Units | None,
        is_share: bool,
        scorer: Scorer | None,
    ) -> None:
        """`is_share` says that the values are 0 or 1, so rows with equal means are alike in every way."""
        self.rows, self.goals, self.units, self.is_share = mean.rows, goals, units, is_share
        self.scorer = scorer
        self.strata = Strata(mean.rows, first_cells)
        self._absorbed = self._uneven = False

    def objective(self) -> Objective | None:
        goals, cells = self.goals, self.strata.cells
        if goals.quality_is_named:
            scores, source = cells.centred(cells.values), self.strata.exact_residuals()
        else:
            scores = cells.scores()
            source = self.units.whitened(cells, scores) if self.units else self.strata.source(scores)
        if not scores.min() < 0 < scores.max():
            return None
        scale = load_statistics(self.rows, source, goals.min_positives > 0)
        # A formula ranks by the target itself, so only the test keeps it from finding the same rows again.
        alpha = goals.alpha or (_UNTESTED_ALPHA if self.scorer else None)
        ranking = Ranking(
            self.rows.size,
            self.rows.count_bits,
            scale.deviation,
            goals.quality.exponent if goals.quality_is_named else Z,
            goals.direction == "both",
            goals.min_size,
            goals.max_size,
            goals.min_positives,
            by_evidence=not goals.quality_is_named,
            gate=math.log(goals.families / alpha) if goals.quality_is_named and alpha else -math.inf,
            rates=rate_table(scores * scale.factor, cells.counts),
        )
        return self.scorer.objective(ranking) if self.scorer else ranking

    def test(self, conditions: Sequence[Condition]) -> Verdict:
        inside, cells = self.strata.inside(conditions), self.strata.cells
        sign = -1 if self.goals.direction == "both" and inside[0] @ cells.scores() < 0 else 1
        differs, adds = self._deviates(cells, conditions, inside, sign)
        stands_out = (
            self._deviates(self.strata.start, conditions, inside, sign)[1] if self._absorbed else adds
        )
        return Verdict(differs, adds, stands_out)

    def absorb(self, conditions: Sequence[Condition], spread_only: bool = False) -> None:
        self.strata.absorb(conditions)
        self._absorbed = True
        self._uneven |= spread_only

    def extremity(self, conditions: Sequence[Condition]) -> float:
        size, total = self.strata.inside(conditions).sum(axis=1)
        gain = float(total / size - self.strata.sums[1].sum() / self.rows.size)
        return abs(gain) if self.goals.direction == "both" else gain

    def _deviates(
        self, cells: Cells, conditions: Sequence[Condition], inside: np.ndarray, sign: int
    ) -> tuple[float, float]:
        scores = cells.scores()
        z = sign * significance.shuffle_z(cells, scores, inside[0])
        if z <= 0:
            return z, z
        if self.units:
            z /= math.sqrt(self.units.design_effect(cells, scores, conditions, inside[0]))
            return z, min(z, sign * self.units.robust_z(cells, conditions, inside[0]) / _UNITS_SHARE)
        if self.is_share:
            return z, z
        samples = significance.contrast(cells, self.strata.sums, inside, sign)
        second = significance.welch_z(*samples)
        # Once spreads are known to differ, the first test protects nothing and the second must stand alone.
        freedom = min(sample.counts.sum() for sample in samples) - 1
        second = significance.from_student(second, freedom) if self._uneven else second / _WELCH_SHARE
        if 0 < second < z:
            lowest = (sign * cells.centred(cells.values) / cells.spreads()).min()
            likelihood = significance.likelihood_z(*samples, lowest * (1 - inside[0].sum() / self.rows.size))
            second = max(second, likelihood / (1.0 if self._uneven else _LIKELIHOOD_SHARE))
        return z, min(z, second)
