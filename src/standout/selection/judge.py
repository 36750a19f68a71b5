"""What a round searches for, and how its result is tested, given the findings so far."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from standout.patterns.conditions import Condition
from standout.search.mean import Mean, load_statistics
from standout.search.problem import Objective
from standout.selection import significance
from standout.selection.goals import Goals
from standout.selection.strata import Cells, Strata
from standout.selection.units import Units
from standout.targets.ranking import Ranking, Z
from standout.targets.surprise import rate_table

# The tests of unequal spread pass at this share of the main test's deviate; docs/guarantees.md says why.
GUARD_SHARE = 0.88


class Verdict(NamedTuple):
    """Normal deviates, positive if the subgroup differs in the direction searched."""

    differs: float  # That its rows are not like the others of their cells.
    adds: float  # That, besides, it is the target's statistic that differs.
    stands_out: float  # The same against the whole table.


class Judge(Protocol):
    def objective(self) -> Objective | None:
        """Load the statistics of what is still unexplained, and return their ranking. None if nothing is."""

    def test(self, conditions: Sequence[Condition]) -> Verdict: ...

    def absorb(self, conditions: Sequence[Condition]) -> None:
        """Count a subgroup as explained from now on."""


class MeanJudge:
    def __init__(
        self, mean: Mean, goals: Goals, first_cells: int, units: Units | None, is_share: bool
    ) -> None:
        """`is_share` says that the values are 0 or 1, so rows with equal means are alike in every way."""
        self.rows, self.goals, self.units, self.is_share = mean.rows, goals, units, is_share
        self.strata = Strata(mean.rows, first_cells)
        self._absorbed = False

    def objective(self) -> Ranking | None:
        goals, cells = self.goals, self.strata.cells
        if goals.quality_is_named:
            scores, source = cells.centred(cells.values), self.strata.exact_residuals()
        else:
            scores = cells.scores()
            source = self.units.whitened(cells, scores) if self.units else self.strata.source(scores)
        if not scores.min() < 0 < scores.max():
            return None
        scale = load_statistics(self.rows, source, goals.min_positives > 0)
        gated = goals.quality_is_named and goals.alpha is not None
        return Ranking(
            self.rows.size,
            self.rows.count_bits,
            scale.deviation,
            goals.quality.exponent if goals.quality_is_named else Z,
            goals.direction == "both",
            goals.min_size,
            goals.max_size,
            goals.min_positives,
            by_evidence=not goals.quality_is_named,
            gate=math.log(goals.families / goals.alpha) if gated and goals.alpha else -math.inf,
            rates=rate_table(scores * scale.factor, cells.counts),
        )

    def test(self, conditions: Sequence[Condition]) -> Verdict:
        inside, cells = self.strata.inside(conditions), self.strata.cells
        sign = -1 if self.goals.direction == "both" and inside[0] @ cells.scores() < 0 else 1
        differs, adds = self._deviates(cells, conditions, inside, sign)
        stands_out = (
            self._deviates(self.strata.start, conditions, inside, sign)[1] if self._absorbed else adds
        )
        return Verdict(differs, adds, stands_out)

    def absorb(self, conditions: Sequence[Condition]) -> None:
        self.strata.absorb(conditions)
        self._absorbed = True

    def _deviates(
        self, cells: Cells, conditions: Sequence[Condition], inside: np.ndarray, sign: int
    ) -> tuple[float, float]:
        scores = cells.scores()
        z = sign * significance.shuffle_z(cells, scores, inside[0])
        if z <= 0:
            return z, z
        if self.units:
            z /= math.sqrt(self.units.design_effect(cells, scores, conditions, inside[0]))
            return z, min(z, sign * self.units.robust_z(cells, conditions, inside[0]) / GUARD_SHARE)
        if self.is_share:
            return z, z
        samples = significance.contrast(cells, self.strata.sums, inside, sign)
        guard = significance.welch_z(*samples)
        if 0 < guard < GUARD_SHARE * z:
            lowest = (sign * cells.centred(cells.values) / cells.spreads()).min()
            guard = max(
                guard, significance.likelihood_z(*samples, lowest * (1 - inside[0].sum() / self.rows.size))
            )
        return z, min(z, guard / GUARD_SHARE)
