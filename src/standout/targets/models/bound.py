"""A model target, bound to rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from standout.errors import InputError
from standout.execution.arrays import Floats, Ints
from standout.patterns.aggregates import FEWEST_ROWS, MOST_SUBGROUPS
from standout.patterns.conditions import Condition, Conditions
from standout.patterns.subgroup import Sides, Subgroup
from standout.patterns.text import describe
from standout.rows.partitions import Derived, Description, Partition, RowValues, only_reads
from standout.rows.units import Units
from standout.search.encoded import Encoded
from standout.search.methods import Searcher
from standout.stats.selected import reaches
from standout.stats.shapley import Subsets
from standout.stats.significance import log_tail
from standout.stats.wilson import PLAIN_Z
from standout.targets.base import BoundTarget, Response, TopSearch
from standout.targets.goals import Found, Goals, Pick
from standout.targets.models.base import Model, Profile, Statistic
from standout.targets.models.contrasts import Contrasts, Error, Fits
from standout.targets.models.fitted import Fitted
from standout.targets.models.objective import ModelObjective, RescoredObjective, sides
from standout.targets.models.qualities import ModelQuality, model_quality
from standout.targets.models.significance import ModelTest
from standout.targets.models.strata import stratify


class BoundModel(BoundTarget):
    """Its figures come from all the rows, in floating point."""

    @np.errstate(all="ignore")
    def __init__(self, fitted: Fitted, goals: Goals, units: Units | None = None) -> None:
        self.fitted, self.rows, self.model, self.goals = fitted, fitted.rows, fitted.model, goals
        self.contrasts, self.quality = Contrasts(self.rows, fitted.data, units), model_quality(goals.quality)
        self.overall = float(self.model.statistic(fitted.whole, fitted.whole)[0])
        self.quality_name = self.quality.figure
        self._test: ModelTest | None = None
        self._compared_within: list[str] = []  # The descriptions whose figures are within strata.

    def top_search(self, searcher: Searcher) -> TopSearch:
        goals = self.goals
        ranking = (
            self.model,
            self.fitted.statistics(),
            goals.direction,
            goals.min_size,
            goals.max_size,
            self.quality,
        )
        objective = ModelObjective(*ranking)
        if not self.model.sums_are_exact:
            objective, searcher.exact = RescoredObjective(*ranking, fitted=self.fitted), False
        return TopSearch(objective, goals.direction == "both" or isinstance(self.model, Profile))

    def significance_test(self, searcher: Searcher) -> ModelTest:
        named = self.quality if self.goals.quality_is_named else None
        # A round sees only what is left unexplained, where the statistic itself has no meaning.
        named = ModelQuality("difference") if named and named.figure == "statistic" else named
        self._test = ModelTest(
            self.fitted, self.contrasts, self.goals, named, stratify(searcher, self.fitted)
        )
        return self._test

    def figures(self, descriptions: Sequence[Description]) -> tuple[Floats, Floats]:
        sizes, comparison = self.fitted.compare(descriptions)
        return sizes, comparison.statistic

    @np.errstate(all="ignore")
    def qualities(self, descriptions: Sequence[Description]) -> Floats:
        sizes, comparison = self.fitted.compare(descriptions)
        return self.quality.of(comparison, sizes / self.rows.size, self.goals.direction)

    @np.errstate(all="ignore")
    def measure(self, picks: Sequence[Pick]) -> list[Found]:
        sizes, comparison = self.fitted.compare([pick.conditions for pick in picks])
        qualities = self.quality.of(comparison, sizes / self.rows.size, self.goals.direction)
        subgroups = [
            Subgroup(
                conditions=pick.conditions,
                size=int(size),
                mean=statistic,
                baseline=self.overall,
                quality=quality,
                direction="high" if difference >= 0 else "low",
                p_value=pick.p_value,
                search_cost=pick.cost,
                interval=None
                if math.isnan(pick.z)
                else self._interval(
                    pick.conditions, reaches(pick.z, pick.needed_z, difference > 0, pick.is_graded)
                ),
                outside=statistic - difference if isinstance(self.model, Statistic) else None,
            )
            for pick, size, quality, statistic, difference in zip(
                picks, *(each.tolist() for each in (sizes, qualities, *comparison[:2])), strict=True
            )
            if math.isfinite(quality)
        ]
        if not self.goals.diverse and (self.goals.alpha is None or self.goals.quality_is_named):
            subgroups.sort(key=lambda each: -float(f"{each.quality:.9e}"))
        subgroups[:MOST_SUBGROUPS] = self._for_charts(subgroups[:MOST_SUBGROUPS])
        by_conditions = {pick.conditions: pick for pick in picks}
        return [
            Found(_short_of_outside(self._as_tested(each, by_conditions[each.conditions])), each.quality)
            for each in subgroups
        ]

    @np.errstate(all="ignore")
    def _as_tested(self, subgroup: Subgroup, pick: Pick) -> Subgroup:
        """With figures that compare like rows with like, where only those show what the test found."""
        model, within = self.model, self._test and self._test.within_strata(pick)
        if not (within and isinstance(model, Statistic)):
            return subgroup
        contrasts, fits = within
        (rest, _, _), (value, weight, error) = (contrasts.pooled(model, fits, side) for side in (0, 1))
        if not (math.isfinite(value - rest) and error.freedom >= 1):
            return subgroup
        mean, outside = model.shown(np.array([value, rest])).tolist()
        interval = _limits(
            model, value, weight, error, reaches(pick.z, pick.needed_z, value > rest, pick.is_graded)
        )
        self._compared_within.append(subgroup.description)
        return replace(subgroup, mean=mean, outside=outside, interval=interval, contributions=(), fit=None)

    def require_figure(self, conditions: Conditions) -> None:
        if not np.isfinite(self.qualities([conditions])[0]):
            raise InputError(
                f"The {self.model.title} cannot be compared for {describe(conditions)} "
                f"({self.rows.sizes_of([conditions])[0]:,} of {self.rows.size:,} rows): the rows inside and "
                f"outside each need {self.model.needs}."
            )

    @np.errstate(all="ignore")
    def ordinary_test(self, conditions: Description, direction: str) -> tuple[float, float, float]:
        z = self.contrasts.z(self.model, Fits.of(conditions), -1 if direction == "low" else 1)
        low, high = self._interval(conditions, (-PLAIN_Z, PLAIN_Z)) or (math.nan, math.nan)
        return low, high, math.exp(log_tail(z))

    @np.errstate(all="ignore")
    def ordinary_figures(self, conditions: Description) -> dict[str, float | None]:
        """The figures of a group that was chosen without looking at these rows."""
        (size,), ((mean,), (difference,), _) = self.fitted.compare([conditions])
        z = (
            self.contrasts.z(self.model, Fits.of(conditions), self.goals.sign)
            if np.isfinite(difference)
            else math.nan
        )
        low, high = self._interval(conditions, (-PLAIN_Z, PLAIN_Z)) or (None, None)
        return {
            "size": size,
            "population_size": self.rows.size,
            "mean": mean,
            "baseline": self.overall,
            "lift": mean / self.overall if self.overall else None,
            "outside": mean - difference if isinstance(self.model, Statistic) else None,
            "interval_low": low,
            "interval_high": high,
            "p_value": math.exp(log_tail(z)) if math.isfinite(z) else None,
        }

    @np.errstate(all="ignore")
    def by_code(self, encoded: Encoded, conditions: Description) -> tuple[Ints, Floats]:
        counts = encoded.space.sizes[:-1].tolist()
        parts = self.rows.each(_sums_by_code, self.model, self.fitted.data, encoded.codes, counts, conditions)
        tables = [np.sum(own, axis=0) for own in zip(*parts, strict=True)]
        figures = [self.model.statistic(table, self.fitted.whole) for table in tables]
        sizes = np.concatenate([table[0] for table in tables])
        if self.rows.has_sampling_weights:
            sizes = self.rows.sizes(encoded.histogram(self.fitted.statistics(of_proxy=True), conditions))
            sizes = np.append(sizes, sizes[: counts[0]].sum())
        return sizes.astype(np.int64), np.concatenate(figures)

    def response(self) -> Response | None:
        return self.model.response(self.fitted.data, self.fitted.whole)

    def notes(self, encoded: Encoded) -> Iterator[str]:
        if lacking := self._without_statistic(encoded):
            examples = "; ".join(describe([each]) for each in lacking[:3])
            yield f"Skipped groups such as {examples}: the {self.model.title} needs {self.model.needs}."
        if self._compared_within:
            lines = "; ".join(dict.fromkeys(self._compared_within))
            yield (
                f"The figures of {lines} compare like rows with like, as the test does. "
                "In the rows as they are, the differences of the baseline blur them."
            )
        yield from self.model.advice(self.goals.direction)
        yield from self.model.notes

    def _for_charts(self, subgroups: Sequence[Subgroup]) -> list[Subgroup]:
        """With each condition's contribution, and the model's fit on either side."""
        if not subgroups:
            return []
        subsets = Subsets([each.conditions for each in subgroups])
        inside, outside = self.fitted.sides(
            [tuple(subsets.items[at] for at in own if at >= 0) for own in subsets.members[1:].tolist()]
        )
        gains = np.append(0.0, self.model.statistic(inside, self.fitted.whole) - self.overall)
        detailed = []
        for subgroup, at, parts in zip(
            subgroups, subsets.wholes - 1, subsets.shapley_values(gains), strict=True
        ):
            fit = Sides(*(tuple(map(float, self.model.figures(side[:, at]))) for side in (inside, outside)))
            parts = parts if np.isfinite(parts).all() else ()
            detailed.append(replace(subgroup, contributions=parts, fit=fit))
        return detailed

    @np.errstate(all="ignore")
    def _interval(self, conditions: Description, ends: tuple[float, float]) -> tuple[float, float] | None:
        """The statistic, so many robust standard errors each way. A distance has no interval."""
        model, fits = self.model, Fits.of(conditions)
        if not isinstance(model, Statistic):
            return None
        sums = self.contrasts.sums(model, fits)
        value, _, weight = (float(each[1]) for each in model.estimate(sums))
        error = self.contrasts.error(model, fits.split, sums, np.array([0.0, 1.0]))
        if not (math.isfinite(value) and error.freedom >= 1 and weight >= model.least_weight):
            return None
        return _limits(model, value, weight, error, ends)

    @np.errstate(all="ignore")
    def _without_statistic(self, encoded: Encoded) -> list[Condition]:
        """The largest condition on each column whose rows, though there are enough, have no statistic."""
        space, proxy = encoded.space, self.model.proxy
        if not isinstance(proxy, Statistic):
            return []
        choices, statistics = space.families[0], self.fitted.statistics(of_proxy=True)
        inside, _, _, noise = sides(statistics, encoded.choice_sums(statistics, choices))
        is_enough = inside[0] >= max(self.goals.min_size, FEWEST_ROWS)
        lacking = np.flatnonzero(np.isnan(proxy.estimate(inside, noise).value) & is_enough)
        largest: dict[str, Condition] = {}
        for choice in choices[lacking[(-inside[0, lacking]).argsort(kind="stable")]].tolist():
            if (axis := space.axis(choice)).name not in largest:
                largest[axis.name] = axis.shown(space.condition(choice))
        return list(largest.values())


def _short_of_outside(subgroup: Subgroup) -> Subgroup:
    """The test has already ruled out the other rows' statistic, and all beyond it."""
    if subgroup.interval is None or subgroup.outside is None:
        return subgroup
    (low, high), outside = subgroup.interval, subgroup.outside
    ends = (max(low, outside), high) if subgroup.mean > outside else (low, min(high, outside))
    return replace(subgroup, interval=ends)


def _limits(
    model: Statistic, value: float, weight: float, error: Error, ends: tuple[float, float]
) -> tuple[float, float]:
    variance, _, freedom = error
    # This inverts `from_student`.
    widened = (math.copysign(math.sqrt(freedom * math.expm1(z * z / (freedom - 0.5))), z) for z in ends)
    low, high = model.shown(np.array([model.limit(value, variance, weight, t) for t in widened])).tolist()
    return low, high


@only_reads
def _sums_by_code(
    partition: Partition,
    model: Model,
    data: RowValues,
    codes: Derived,
    counts: list[int],
    conditions: Description,
) -> list[Floats]:
    members = partition.members(conditions)
    own, weights = (
        data(partition)[:, members],
        None if partition.figure_weights is None else partition.figure_weights[members],
    )
    groups = [*codes(partition)[members, :-1].T, np.zeros(len(members))]
    return [
        model.sums(own, weights, group.astype(np.intp), count)
        for group, count in zip(groups, [*counts, 1], strict=True)
    ]
