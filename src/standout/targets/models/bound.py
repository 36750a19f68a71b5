"""Find and measure the subgroups of a model target."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from standout.patterns.aggregates import MOST_SUBGROUPS
from standout.patterns.conditions import Condition
from standout.patterns.subgroup import Fit, Subgroup
from standout.search.methods import Searcher
from standout.stats.wilson import PLAIN_Z
from standout.subgroups import rounds
from standout.targets.averages import textbook
from standout.targets.averages.contributions import MOST_CONDITIONS, shapley, subsets_of
from standout.targets.averages.intervals import selected_reach
from standout.targets.goals import Goals, Pick, Selection
from standout.targets.models.base import Profile, Statistic
from standout.targets.models.contrasts import Layout, Tester
from standout.targets.models.judge import ModelJudge
from standout.targets.models.objective import Fitted, ModelObjective, RescoredObjective
from standout.targets.models.qualities import ModelQuality


@dataclass(frozen=True)
class Measurer:
    """A description's figures, on all the rows and in floating point."""

    fitted: Fitted
    tester: Tester
    quality: ModelQuality
    direction: str

    @property
    @np.errstate(all="ignore")
    def baseline(self) -> float:
        return float(self.fitted.model.statistic(self.fitted.whole, self.fitted.whole)[0])

    @np.errstate(all="ignore")
    def subgroups(self, picks: Sequence[Pick]) -> list[Subgroup]:
        """Those of the picks that have a statistic."""
        fitted, baseline = self.fitted, self.baseline
        sizes, comparison = fitted.compare([pick.conditions for pick in picks])
        qualities = self.quality.of(comparison, sizes / fitted.rows.size, self.direction)
        return [
            Subgroup(
                conditions=pick.conditions,
                size=int(size),
                mean=statistic,
                baseline=baseline,
                quality=quality,
                direction="high" if difference >= 0 else "low",
                p_value=pick.p_value,
                interval=None if math.isnan(pick.z) else self._selected_interval(pick, difference),
                outside=statistic - difference if isinstance(fitted.model, Statistic) else None,
            )
            for pick, size, quality, statistic, difference in zip(
                picks, *(each.tolist() for each in (sizes, qualities, *comparison[:2])), strict=True
            )
            if math.isfinite(quality)
        ]

    @np.errstate(all="ignore")
    def detailed(self, subgroups: Sequence[Subgroup]) -> list[Subgroup]:
        """The same, and the first few with what their charts need."""
        first, figures = subgroups[:MOST_SUBGROUPS], self.fitted.model.figures
        subsets = [[part for part in subsets_of(each.conditions) if part] for each in first]
        places = {subset: place for place, subset in enumerate({part for own in subsets for part in own})}
        inside, outside = self.fitted.sides(list(places))
        gains = self.fitted.model.statistic(inside, self.fitted.whole) - self.baseline
        detailed = []
        for subgroup, own in zip(first, subsets, strict=True):
            at = [places[part] for part in own]
            parts = shapley(len(at) + 1) @ np.append(0, gains[at]) if len(own[-1]) <= MOST_CONDITIONS else ()
            fit = Fit(*(tuple(map(float, figures(side[:, at[-1]]))) for side in (inside, outside)))
            parts = tuple(map(float, parts)) if np.isfinite(parts).all() else ()
            detailed.append(replace(subgroup, contributions=parts, fit=fit))
        return [*detailed, *subgroups[MOST_SUBGROUPS:]]

    @np.errstate(all="ignore")
    def interval(
        self, conditions: Sequence[Condition], reaches: tuple[float, float] = (-PLAIN_Z, PLAIN_Z)
    ) -> tuple[float, float] | None:
        """The statistic, so many robust standard errors each way. A distance has no interval."""
        model, layout = self.fitted.model, Layout.of(conditions, 1)
        if not isinstance(model, Statistic):
            return None
        sums = self.tester.sums(model, layout)
        value, _, weight = (float(each[1]) for each in model.estimate(sums))
        variance, _, freedom = self.tester.error(model, layout.split, sums, np.array([0.0, 1.0]))
        if not (math.isfinite(value) and freedom >= 1 and weight >= model.least_weight):
            return None
        # This inverts `from_student`.
        widened = (
            math.copysign(math.sqrt(freedom * math.expm1(z * z / (freedom - 0.5))), z) for z in reaches
        )
        low, high = model.shown(np.array([model.limit(value, variance, weight, t) for t in widened])).tolist()
        return low, high

    def _selected_interval(self, pick: Pick, difference: float) -> tuple[float, float] | None:
        near = selected_reach(pick.z, pick.needed_z)
        return self.interval(pick.conditions, (-near, PLAIN_Z) if difference > 0 else (-PLAIN_Z, near))


def discover(searcher: Searcher, measurer: Measurer, goals: Goals) -> tuple[list[Subgroup], Subgroup | None]:
    """The subgroups, and the closest miss."""

    def is_good(subgroup: Subgroup) -> bool:
        return goals.is_good_enough(subgroup.quality)

    def wanted(conditions: Sequence[Condition]) -> bool:
        return any(map(is_good, measurer.subgroups([Pick(tuple(conditions), 0.0)])))

    if not goals.is_textbook:
        named = measurer.quality if goals.quality_is_named else None
        # A round sees only what is left unexplained, where the statistic itself has no meaning.
        named = ModelQuality("difference") if named and named.figure == "statistic" else named
        judge = ModelJudge(measurer.fitted, searcher, measurer.tester, goals, named)
        if goals.diverse:
            selection = rounds.distinct(searcher, judge, goals, wanted)
        else:
            selection = rounds.significant(searcher, judge, goals, goals.k, wanted)
    else:
        selection = _top_k(searcher, measurer, goals)
    subgroups = list(filter(is_good, measurer.subgroups(selection.picks)))
    if not goals.diverse and (goals.alpha is None or goals.quality_is_named):
        subgroups.sort(key=lambda each: -float(f"{each.quality:.9e}"))
    miss = None if selection.picks else selection.closest_miss
    misses = measurer.detailed(measurer.subgroups([replace(miss, z=math.nan)])) if miss else []
    return measurer.detailed(subgroups), next(iter(misses), None)


def _top_k(searcher: Searcher, measurer: Measurer, goals: Goals) -> Selection:
    fitted, quality = measurer.fitted, measurer.quality
    ranking = fitted.model, fitted.terms(), goals.direction, goals.min_size, goals.max_size, quality
    objective = ModelObjective(*ranking)
    if not fitted.model.sums_are_exact:
        objective, searcher.exact = RescoredObjective(*ranking, fitted=fitted), False
    merges = goals.direction == "both" or isinstance(fitted.model, Profile)
    hits = searcher.top(objective, goals.k, merges_complements=merges, once=True, priced=False)
    return textbook.tuned_picks(searcher, objective, hits, merges)
