"""Rank by a `Formula`, within the limits and behind the test that a `Ranking` holds."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from standout.errors import InputError
from standout.execution.arrays import Floats, Ints, dot
from standout.rows.partitions import Description, Partition, RowValues
from standout.search.cuts import Ecdf, fine_grid
from standout.search.problem import KernelObjective, Objective
from standout.search.statistics import Statistics
from standout.stats.shapley import MOST_CONDITIONS
from standout.targets.averages.average import Average
from standout.targets.averages.formulas import Counts, Formula

Descriptions = Sequence[Description]

_MEDIAN_BINS = 24
_FAILED = -1e100  # Subgroups that fail the test rank below this, in order of their evidence.


class FormulaScorer:
    """Knows what a formula needs of the target, and turns its sums into qualities."""

    def __init__(self, average: Average, formula: Formula, direction: str) -> None:
        if formula.needs_share and not average.overall.binary:
            raise InputError(
                f"The quality {formula.name!r} counts positives, so it needs a share as the target."
            )
        if formula.extra in ("ranks", "median") and average.rows.has_sampling_weights:
            raise InputError(f"The quality {formula.name!r} does not work with sampling weights.")
        self.average, self.rows, self.formula, self.direction = average, average.rows, formula, direction

    @cached_property
    def terms(self) -> list[RowValues]:
        target = self.average.target
        terms: list[RowValues] = [target, *(partial(_of_target, each, target) for each in self._extra_terms)]
        if self.formula.extra == "ranks":  # Looking them up is slow, so it is done once.
            terms[1] = self.rows.derive_later(terms[1])
        return terms

    @cached_property
    def overall_median(self) -> float:
        return _middle(self._distribution)

    @cached_property
    def _distribution(self) -> Ecdf:
        return Ecdf.of(*self.rows.sample(self.average.target))

    def objective(self, limits: KernelObjective) -> Objective:
        """The statistics of `limits` must end with `terms`."""
        if self.formula.generalises or self.formula.extra == "median":
            return _Rescored(self, limits)
        if limits.ranking.gate > -math.inf or self.rows.has_sampling_weights:
            return _Scored(self, limits)
        return (_Bounded if self.formula.highest else _Scored)(self, limits)

    def apply(self, function: Callable[[Counts], Floats], statistics: Statistics, sums: Ints) -> Floats:
        size, own = np.maximum(self.rows.sizes(sums), 1).astype(np.float64), slice(-len(self.terms), None)
        gains = (
            sums[:, 1 : len(statistics.factors) + 1][:, own]
            / np.maximum(statistics.weights(sums), 1e-9)[:, None]
        )
        gains = np.where(np.abs(gains) > 1, gains, 0) / statistics.factors[own]
        extra = tuple((gains + statistics.origins[own]).T[1:])
        if self.formula.extra == "median":
            extra = self._median_range(size, np.rint(np.array(extra) * size))
        counts = Counts(size, np.ldexp(gains[:, 0], self.average.power), self.average.overall, extra)
        return self.formula.in_direction(function, counts, self.direction)

    def qualities(self, descriptions: Descriptions, sizes: Floats, levels: Floats) -> Floats:
        """The exact quality of each description, given its size and its mean of `Average.target`."""
        average, formula = self.average, self.formula
        if not descriptions or formula.generalises or formula.extra == "median":
            return self.from_rows(descriptions)
        extra: tuple[Floats, ...] = ()
        if formula.extra in ("squares", "ranks") and average.overall.binary:
            at_0, at_1 = self._extra_terms[0](np.array([0.0, 1.0]))
            extra = (at_0 + levels * (at_1 - at_0),)
        elif formula.extra in ("squares", "ranks"):
            extra = (average.measure(descriptions, self.terms[1])[1] / sizes,)
        counts = Counts(sizes.astype(np.float64), average.gains(levels), average.overall, extra)
        return formula.in_direction(formula.score, counts, self.direction)

    def from_rows(self, descriptions: Descriptions) -> Floats:
        """The same for the median and the generalisation-aware qualities, which no sums give."""
        average, formula = self.average, self.formula
        if not descriptions:
            return np.zeros(0)
        if formula.extra == "median" and average.overall.binary:
            return self.of_majorities(*average.measure(descriptions))
        if formula.extra == "median":
            return self.of_medians(*np.array([self._median(each) for each in descriptions]).T)
        if max(map(len, descriptions)) > MOST_CONDITIONS:
            raise InputError(
                f"The quality {formula.name!r} handles up to {MOST_CONDITIONS} conditions. Lower the depth."
            )
        figures = [
            (size, own[-1] - own[:-1].max(), own[:-1].min() - own[-1])
            for size, own in average.subset_levels(descriptions)
        ]
        sizes, above, below = np.array(figures).T
        gains = {"high": above, "low": below, "both": np.maximum(above, below)}[self.direction]
        return formula.score(Counts(sizes, np.ldexp(gains, average.power), average.overall))

    def of_medians(self, sizes: Floats, medians: Floats) -> Floats:
        shifts = np.ldexp(medians - self.overall_median, self.average.power)
        counts = Counts(sizes, shifts, self.average.overall, (shifts, shifts))
        return self.formula.in_direction(self.formula.score, counts, self.direction)

    def of_majorities(self, sizes: Floats, positives: Floats) -> Floats:
        """The same for a share, whose median is its more common value."""
        return self.of_medians(sizes, (np.sign(2 * positives - sizes) + 1) / 2)

    @cached_property
    def _extra_terms(self) -> list[Callable[[Floats], Floats]]:
        average, extra = self.average, self.formula.extra
        if extra == "squares":
            return [partial(_squares, average.level, math.ldexp(average.overall.deviation, -average.power))]
        if extra == "gains":
            return [partial(_gains, average.centre, average.power)]
        if extra is None:
            return []
        values, below = distribution = self._distribution
        if extra == "ranks":
            ranks = (below[:-1] + below[1:] - below[-1]) / 2
            ranks /= math.sqrt(dot(np.diff(below), ranks**2) / below[-1])
            return [partial(_looked_up, values, table) for table in (ranks, ranks**2)]
        cuts = fine_grid(distribution, _MEDIAN_BINS)
        self._bin_ends = np.ldexp(
            values[[[*(cuts - 1), -1], [0, *cuts]]] - self.overall_median, average.power
        )
        return [partial(_at_least, value) for value in values[cuts]]

    def _median_range(self, size: Floats, at_least: Floats) -> tuple[Floats, Floats]:
        """From the rows at or above each cut: the outer ends of the bins of the two middle rows."""
        upper, lower = ((at_least >= size - before).sum(axis=0) for before in (size // 2, (size - 1) // 2))
        return self._bin_ends[0, upper], self._bin_ends[1, lower]

    def _median(self, conditions: Description) -> tuple[int, float]:
        values, counts = zip(*self.rows.each(_inside, self.average.target, conditions), strict=True)
        weights = None if counts[0] is None else np.concatenate(counts)
        distribution = Ecdf.of(np.concatenate(values), weights)
        return distribution.below[-1], _middle(distribution)


@dataclass(frozen=True)
class _Scored:
    scorer: FormulaScorer
    limits: KernelObjective
    slack = 0.0

    @property
    def statistics(self) -> Statistics:
        return self.limits.statistics

    @property
    def max_size(self) -> int:
        return self.limits.max_size

    @property
    def min_size(self) -> int:
        return self.limits.min_size

    @property
    def effort(self) -> float:
        return self.scorer.formula.effort

    def rank(self, sums: Ints, costs: Floats) -> Floats:
        margins = self.limits.rank(sums, costs)
        passes = margins > -np.inf if self.limits.ranking.gate == -math.inf else margins >= 0
        ranks = np.minimum(margins - 1, -1) * -_FAILED
        ranks[passes] = self.scorer.apply(self.scorer.formula.score, self.statistics, sums[passes])
        return ranks


class _Bounded(_Scored):
    def highest(self, sums: Ints) -> Floats:
        assert self.scorer.formula.highest
        return self.scorer.apply(self.scorer.formula.highest, self.statistics, sums)


class _Rescored(_Scored):
    def rescore(self, descriptions: Descriptions, ranks: Floats) -> Floats:
        ranks, passed = ranks.copy(), np.flatnonzero(ranks > _FAILED)
        ranks[passed] = self.scorer.from_rows([descriptions[i] for i in passed.tolist()])
        return ranks


def _middle(distribution: Ecdf) -> float:
    values, below = distribution
    return float(values[below.searchsorted([(below[-1] - 1) // 2, below[-1] // 2], "right") - 1].mean())


def _of_target(function: Callable[[Floats], Floats], target: RowValues, partition: Partition) -> Floats:
    return function(target(partition))


def _squares(level: float, deviation: float, target: Floats) -> Floats:
    return np.square((target - level) / deviation)


def _gains(centre: float, power: int, target: Floats) -> Floats:
    return np.ldexp(np.maximum(target + centre, 0), power)


def _looked_up(values: Floats, table: Floats, target: Floats) -> Floats:
    return table[values[:-1].searchsorted(target)]


def _at_least(value: float, target: Floats) -> Floats:
    return (target >= value).astype(np.float64)


def _inside(partition: Partition, target: RowValues, conditions: Description) -> tuple[Floats, Ints | None]:
    members = partition.members(conditions)
    return target(partition)[members], None if partition.weights is None else partition.weights[members]
