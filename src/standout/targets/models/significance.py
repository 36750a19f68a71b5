"""The rounds of a model target: what each searches for, and how its result is tested."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import methodcaller
from typing import Any

import numpy as np

from standout.execution.arrays import Floats
from standout.rows.partitions import Description, Partition, RowValues
from standout.rows.units import Units
from standout.search.statistics import load_statistics
from standout.stats.calibration import MODEL_ROBUST_SHARE, SHOWN_SHARE, SHOWN_Z, UNWINSORISED_SHARE
from standout.targets.base import Deviates
from standout.targets.goals import Goals, Pick
from standout.targets.models.base import Groups, Model, Statistic
from standout.targets.models.contrasts import Contrasts, Fits
from standout.targets.models.fitted import Fitted
from standout.targets.models.objective import ModelObjective
from standout.targets.models.qualities import ModelQuality
from standout.targets.models.strata import Grouping


@dataclass(frozen=True)
class ModelTest:
    """Rows are compared within `strata`, whose baselines differ, and within `regions`."""

    fitted: Fitted
    plain: Contrasts
    goals: Goals
    quality: ModelQuality | None
    strata: Grouping
    regions: Grouping = field(default_factory=Grouping)

    @property
    def model(self) -> Model:
        return self.fitted.model

    @property
    def units(self) -> Units | None:
        return self.plain.units

    @property
    def is_signed(self) -> bool:
        return isinstance(self.model, Statistic)

    @property
    def is_winsorised(self) -> bool:
        return isinstance(self.model, Statistic) and self.model.is_tested_winsorised

    def given(self, conditions: Description, is_odd: bool = False) -> "ModelTest":
        return replace(
            self, regions=self.regions.split(self.fitted.rows, methodcaller("inside", conditions), 2)
        )

    def objective(self, direction: str, among: Description = (), most: int | None = None) -> ModelObjective:
        statistics = self._objective.statistics
        return replace(
            self._objective,
            direction=direction,
            max_size=self.goals.max_size if most is None else most,
            statistics=statistics.only(among) if among else statistics,
        )

    def test(self, conditions: Description, direction: str) -> Deviates:
        z = float(self._objective.deviate(self._objective.statistics.sums(conditions)[None])[0])
        sign = -1 if direction == "low" or (direction == "both" and z < 0) else 1
        differs = sign * z if math.isfinite(z) else 0.0
        if differs <= 0:
            return Deviates(differs, differs, differs)
        if self.goals.alpha is None:
            is_beyond = sign * self.fitted.compare([conditions])[1].difference[0] > 0
            return Deviates(differs, differs, differs if is_beyond else 0.0)
        share = MODEL_ROBUST_SHARE if isinstance(self.model, Statistic) else 1.0
        adds = min(differs, self._within.z(self.model, self._fits(conditions), sign) / share)
        if self.regions.groups == self.strata.groups == 1 and not self.is_winsorised:
            return Deviates(differs, adds, adds)
        fits = Fits.of(conditions)
        overall = self.plain.z(self.model, fits, sign)
        if self.strata.groups > 1 and 0 < overall < adds:
            # Differences between the strata's baselines widen that test's error, so try it without them.
            fits = fits.stratified(self.fitted.rows, self.strata)
            overall = max(overall, self._centred.z(self.model, fits, sign))
        return Deviates(differs, adds, overall / (UNWINSORISED_SHARE if self.is_winsorised else share))

    def within_strata(self, pick: Pick) -> tuple[Contrasts, Fits] | None:
        """The data and fits on which a pick was tested, if the rows as they are would not bear it out."""
        if self.strata.groups == 1 or not self.is_signed or math.isnan(pick.z):
            return None
        fits = Fits.of(pick.conditions)
        plain = max(self.plain.z(self.model, fits, sign) for sign in (1, -1))
        if plain >= max(SHOWN_SHARE * pick.needed_z, SHOWN_Z):
            return None
        return self._centred, fits.stratified(self.fitted.rows, self.strata)

    @np.errstate(all="ignore")
    def figure(self, conditions: Description) -> float:
        sums = self.fitted.sides([conditions])[0] if conditions else self.fitted.whole
        return float(self.model.statistic(sums, self.fitted.whole)[0])

    @cached_property
    def _stratum_sums(self) -> Floats:
        return self.strata.sums(self.fitted.rows, self.model.proxy, self.fitted.proxy_data)

    @cached_property
    def _centred(self) -> Contrasts:
        """Tests the data less the differences between strata, which are noise to a fit that they share."""
        if self.strata.groups == 1:
            return self.plain
        data = partial(_step, self.model.recentred, self.fitted.data, self.strata, self._stratum_sums)
        return replace(self.plain, data=data)

    @cached_property
    def _winsorised(self) -> RowValues:
        rows, proxy, regions = self.fitted.rows, self.model.proxy, self.regions
        data = rows.derive(
            partial(_step, proxy.recentred, self.fitted.proxy_data, self.strata, self._stratum_sums)
        )
        return rows.derive(partial(_step, proxy.winsorised, data, regions, regions.sums(rows, proxy, data)))

    @property
    def _within(self) -> Contrasts:
        return replace(self.plain, data=self._winsorised) if self.is_winsorised else self._centred

    @cached_property
    @np.errstate(all="ignore")
    def _objective(self) -> ModelObjective:
        rows, proxy, goals, data = self.fitted.rows, self.model.proxy, self.goals, self._winsorised
        terms = partial(_step, proxy.levelled_terms, data, self.regions, self.regions.sums(rows, proxy, data))
        return ModelObjective(
            proxy,
            load_statistics(rows, terms, for_figures=True),
            goals.direction,
            goals.min_size,
            goals.max_size,
            self.quality,
            math.log(goals.families / goals.alpha) if self.quality and goals.alpha else -math.inf,
            self._inflation(),
        )

    def _fits(self, conditions: Description) -> Fits:
        fits = Fits.of(conditions, self.regions)
        # Winsorised data have been centred in each stratum already.
        return fits if self.is_winsorised else fits.stratified(self.fitted.rows, self.strata)

    def _inflation(self) -> float:
        """The robust variance over the model's own, which skew, uneven noise or repeated units raise."""
        if not isinstance(self.model, Statistic):
            return 1.0
        fits = self._fits(())
        sums = self._within.sums(self.model, fits)
        value, variance, weight = self.model.estimate(sums)
        usable = np.isfinite(value) & (sums[0] >= 10) & (weight >= 2 * self.model.least_weight)
        assumed = weight[usable] ** 2 @ variance[usable]
        robust = self._within.error(self.model, fits.split, sums, np.where(usable, weight, 0)).variance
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
