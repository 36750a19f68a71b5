"""The rounds of a model target: what each searches for, and how its result is tested."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np

from standout.execution.arrays import Floats
from standout.rows.partitions import Description, Partition, RowValues
from standout.search.methods import Searcher
from standout.search.statistics import load_statistics
from standout.stats.calibration import MODEL_ROBUST_SHARE, UNWINSORISED_SHARE
from standout.targets.base import Deviates
from standout.targets.goals import Goals
from standout.targets.models.base import Groups, Statistic
from standout.targets.models.contrasts import Contrasts, Fits
from standout.targets.models.fitted import Fitted
from standout.targets.models.objective import ModelObjective
from standout.targets.models.qualities import ModelQuality
from standout.targets.models.strata import Grouping, stratify


class ModelTest:
    """`plain` tests the data as they are, and `centred` without the differences between strata."""

    def __init__(
        self, fitted: Fitted, searcher: Searcher, plain: Contrasts, goals: Goals, quality: ModelQuality | None
    ) -> None:
        self.fitted, self.rows, self.model = fitted, fitted.rows, fitted.model
        self.plain, self.goals, self.quality = plain, goals, quality
        self.regions, self.strata = Grouping(), stratify(searcher, fitted)
        self.is_winsorised = isinstance(self.model, Statistic) and self.model.is_tested_winsorised
        self.stratum_sums = self.strata.sums(self.rows, self.model.proxy, fitted.proxy_data)
        # Small strata share a fit in a test, where their baselines would otherwise count as noise.
        centred = partial(_step, self.model.recentred, fitted.data, self.strata, self.stratum_sums)
        self.centred = self.within = replace(plain, data=centred) if self.strata.groups > 1 else plain

    @np.errstate(all="ignore")
    def objective(self) -> ModelObjective:
        proxy, goals, rows, regions = self.model.proxy, self.goals, self.rows, self.regions
        data = rows.derive(
            partial(_step, proxy.recentred, self.fitted.proxy_data, self.strata, self.stratum_sums)
        )
        data = rows.derive(partial(_step, proxy.winsorised, data, regions, regions.sums(rows, proxy, data)))
        if self.is_winsorised:
            self.within = replace(self.plain, data=data)
        terms = partial(_step, proxy.levelled_terms, data, regions, regions.sums(rows, proxy, data))
        self._objective = ModelObjective(
            proxy,
            load_statistics(rows, terms),
            goals.direction,
            goals.min_size,
            goals.max_size,
            self.quality,
            math.log(goals.families / goals.alpha) if self.quality and goals.alpha else -math.inf,
            self._inflation(),
        )
        return self._objective

    def test(self, conditions: Description) -> Deviates:
        z = float(self._objective.deviate(self._objective.statistics.sums(conditions)[None])[0])
        sign = -1 if self.goals.direction == "both" and z < 0 else self.goals.sign
        differs = sign * z if math.isfinite(z) else 0.0
        if differs <= 0:
            return Deviates(differs, differs, differs)
        if self.goals.alpha is None:
            return Deviates(differs, differs, differs if self.extremity(conditions) > 0 else 0.0)
        share = MODEL_ROBUST_SHARE if isinstance(self.model, Statistic) else 1.0
        adds = min(differs, self.within.z(self.model, self._fits(conditions), sign) / share)
        if self.regions.groups == self.strata.groups == 1 and not self.is_winsorised:
            return Deviates(differs, adds, adds)
        fits = Fits.of(conditions)
        overall = self.plain.z(self.model, fits, sign)
        if self.strata.groups > 1 and 0 < overall < adds:
            # Differences between the strata's baselines widen that test's error, so try it without them.
            overall = max(overall, self.centred.z(self.model, fits.stratified(self.rows, self.strata), sign))
        return Deviates(differs, adds, overall / (UNWINSORISED_SHARE if self.is_winsorised else share))

    def absorb(self, conditions: Description, spread_only: bool = False) -> None:
        self.regions = self.regions.split(self.rows, methodcaller("inside", conditions), 2)

    def extremity(self, conditions: Description) -> float:
        difference = float(np.nan_to_num(self.fitted.compare([conditions])[1].difference[0]))
        return abs(difference) if self.goals.direction == "both" else self.goals.sign * difference

    def _fits(self, conditions: Description) -> Fits:
        fits = Fits.of(conditions, self.regions)
        # Winsorised data have been centred in each stratum already.
        return fits if self.is_winsorised else fits.stratified(self.rows, self.strata)

    def _inflation(self) -> float:
        """The robust variance over the model's own, which skew, uneven noise or repeated units raise."""
        if not isinstance(self.model, Statistic):
            return 1.0
        fits = self._fits(())
        sums = self.within.sums(self.model, fits)
        value, variance, weight = self.model.estimate(sums)
        usable = np.isfinite(value) & (sums[0] >= 10) & (weight >= 2 * self.model.least_weight)
        assumed = weight[usable] ** 2 @ variance[usable]
        robust = self.within.error(self.model, fits.split, sums, np.where(usable, weight, 0)).variance
        return float(max(robust / assumed, 1)) if assumed else 1.0


@np.errstate(all="ignore")
def _step(
    method: Callable[[Floats, Groups, Floats], Any],
    data: RowValues,
    grouping: Grouping,
    sums: Floats,
    partition: Partition,
) -> Any:
    """One of the steps that a model's data pass through before a round, given each group's sums."""
    return method(data(partition), grouping.codes(partition), sums)
