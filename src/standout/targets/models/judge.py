"""The rounds of a model target: what each searches for, and how its result is tested."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter, methodcaller
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats
from standout.patterns.conditions import Condition
from standout.rows.partitions import Partition
from standout.search.methods import Searcher
from standout.search.polish import description_sums
from standout.targets.averages.judge import Verdict
from standout.targets.goals import Goals
from standout.targets.models.background import split, stratify, stratum_sums
from standout.targets.models.base import Model, Statistic
from standout.targets.models.contrasts import Layout, Tester
from standout.targets.models.objective import Fitted, ModelObjective, load_terms
from standout.targets.models.qualities import ModelQuality

# The second test passes at this share of the deviate that the first needs, as a finding must pass both.
_ROBUST_SHARE = 0.9
# Where that test pulls outliers in, the figure that is reported must still differ as it stands.
_UNTAMED_SHARE = 0.55


class ModelJudge:
    def __init__(
        self, fitted: Fitted, searcher: Searcher, tester: Tester, goals: Goals, quality: ModelQuality | None
    ) -> None:
        self.fitted, self.rows, self.model = fitted, fitted.rows, fitted.model
        self.tester, self.goals, self.quality = tester, goals, quality
        self.cells, self.strata = 1, stratify(searcher, self.model)
        self.is_tamed = isinstance(self.model, Statistic) and self.model.is_tested_tamed
        self.stratum_sums = self.rows.total(stratum_sums, self.model, self.strata)
        centred = _Recentred(self.model, self.stratum_sums)
        self.centred = replace(tester, data=centred) if self.strata > 1 else tester
        self.within = replace(tester, data=attrgetter("tamed")) if self.is_tamed else self.centred

    @np.errstate(all="ignore")
    def objective(self) -> ModelObjective:
        model, goals, rows = self.model, self.goals, self.rows
        sums = rows.total(_recentre, model, self.stratum_sums, self.cells)
        sums = rows.total(_tame, model.proxy, sums)
        self._objective = ModelObjective(
            model.proxy,
            load_terms(rows, _Levelled(model.proxy, sums)),
            goals.direction,
            goals.min_size,
            goals.max_size,
            self.quality,
            math.log(goals.families / goals.alpha) if self.quality and goals.alpha else -math.inf,
            self._inflation(),
        )
        return self._objective

    def test(self, conditions: Sequence[Condition]) -> Verdict:
        z = float(self._objective.deviate(self.rows.total(description_sums, conditions)[None])[0])
        sign = -1 if self.goals.direction == "both" and z < 0 else self.goals.sign
        differs = sign * z if math.isfinite(z) else 0.0
        if differs <= 0:
            return Verdict(differs, differs, differs)
        if self.goals.alpha is None:
            return Verdict(differs, differs, differs if self.extremity(conditions) > 0 else 0.0)
        share = _ROBUST_SHARE if isinstance(self.model, Statistic) else 1.0
        adds = min(differs, self.within.z(self.model, self._layout(conditions), sign) / share)
        if self.cells == self.strata == 1 and not self.is_tamed:
            return Verdict(differs, adds, adds)
        layout = Layout.of(conditions, 1)
        overall = self.tester.z(self.model, layout, sign)
        if self.strata > 1 and 0 < overall < adds:  # To that test, the baselines' spread is only noise.
            layout = layout.stratified(self.rows, self.strata)
            overall = max(overall, self.centred.z(self.model, layout, sign))
        return Verdict(differs, adds, overall / (_UNTAMED_SHARE if self.is_tamed else share))

    def absorb(self, conditions: Sequence[Condition], spread_only: bool = False) -> None:
        self.cells = split(self.rows, "cells", methodcaller("inside", conditions), (self.cells, 2))

    def extremity(self, conditions: Sequence[Condition]) -> float:
        difference = float(np.nan_to_num(self.fitted.compare([conditions])[1].difference[0]))
        return abs(difference) if self.goals.direction == "both" else self.goals.sign * difference

    def _layout(self, conditions: Sequence[Condition]) -> Layout:
        """Tamed data have been centred in each stratum already."""
        return Layout.of(conditions, self.cells).stratified(self.rows, 1 if self.is_tamed else self.strata)

    def _inflation(self) -> float:
        """The robust variance over the model's own, which skew, uneven noise or repeated units raise."""
        if not isinstance(self.model, Statistic):
            return 1.0
        layout = self._layout(())
        sums = self.within.sums(self.model, layout)
        value, variance, weight = self.model.estimate(sums)
        usable = np.isfinite(value) & (sums[0] >= 10) & (weight >= 2 * self.model.least_weight)
        assumed = weight[usable] ** 2 @ variance[usable]
        robust = self.within.error(self.model, layout.split, sums, np.where(usable, weight, 0)).variance
        return float(max(robust / assumed, 1)) if assumed else 1.0


@dataclass(frozen=True)
class _Recentred:
    """Small strata share a fit in a test, where their baselines would otherwise count as noise."""

    model: Model
    sums: Floats

    @np.errstate(all="ignore")
    def __call__(self, partition: Partition) -> Floats:
        return self.model.recentred(partition.values, partition.strata, self.sums)


@dataclass(frozen=True)
class _Levelled:
    model: Model
    sums: Floats

    @np.errstate(all="ignore")
    def __call__(self, partition: Partition) -> Sequence[NDArray[Any]]:
        return self.model.levelled(partition.tamed, partition.cells, self.sums)


@np.errstate(all="ignore")
def _recentre(partition: Partition, model: Model, sums: Floats, cells: int) -> Floats:
    partition.tamed = model.proxy.recentred(model.for_proxy(partition.values), partition.strata, sums)
    return model.proxy.sums(partition.tamed, partition.weights, partition.cells, cells)


@np.errstate(all="ignore")
def _tame(partition: Partition, model: Model, sums: Floats) -> Floats:
    partition.tamed = model.tamed(partition.tamed, partition.cells, sums)
    return model.sums(partition.tamed, partition.weights, partition.cells, sums.shape[1])
