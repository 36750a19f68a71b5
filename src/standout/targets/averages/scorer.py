"""Rank by a `Formula`, within the limits and behind the test that a `Ranking` holds."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter

import numpy as np

from standout.errors import InputError
from standout.execution.arrays import Floats, Ints
from standout.patterns.conditions import Condition
from standout.rows.partitions import Partition
from standout.search.cuts import Distribution, fine_grid
from standout.search.polish import description_sums
from standout.search.problem import Objective
from standout.search.ranking import Ranking
from standout.targets.averages.average import Mean, load_statistics
from standout.targets.averages.contributions import MOST_CONDITIONS, subset_levels
from standout.targets.averages.formulas import Counts, Formula

Descriptions = Sequence[Sequence[Condition]]

_FIRST_PLACE = 2  # The tally and the searched value come before the formula's statistics.
_MEDIAN_BINS = 24
_FAILED = -1e100  # Subgroups that fail the test rank below this, in order of their evidence.


class Scorer:
    """Loads what a formula needs of the target, and turns its sums into qualities."""

    def __init__(self, mean: Mean, formula: Formula, direction: str) -> None:
        if formula.needs_share and not mean.overall.binary:
            raise InputError(
                f"The quality {formula.name!r} counts positives, so it needs a share as the target."
            )
        self.mean, self.rows, self.formula, self.direction = mean, mean.rows, formula, direction
        sources: list[Callable[[Partition], Floats]] = [attrgetter("target"), *self._extra_sources()]
        scales = [
            load_statistics(self.rows, source, False, place)
            for place, source in enumerate(sources, _FIRST_PLACE)
        ]
        self._factors, self._levels = (
            np.array([getattr(scale, name) for scale in scales]) for name in ("factor", "level")
        )

    def objective(self, ranking: Ranking) -> Objective:
        if self.formula.generalises or self.formula.extra == "median":
            return _Rescored(self, ranking)
        return (_Bounded if self.formula.highest and ranking.gate == -math.inf else _Scored)(self, ranking)

    def apply(self, function: Callable[[Counts], Floats], sums: Ints) -> Floats:
        size = np.maximum(self.rows.sizes(sums), 1).astype(np.float64)
        gains = sums[:, _FIRST_PLACE : _FIRST_PLACE + len(self._factors)] / size[:, None]
        gains = np.where(np.abs(gains) > 1, gains, 0) / self._factors
        extra = tuple((gains + self._levels).T[1:])
        if self.formula.extra == "median":
            extra = self._median_range(size, np.rint(np.array(extra) * size))
        counts = Counts(size, np.ldexp(gains[:, 0], self.mean.power), self.mean.overall, extra)
        return self.formula.in_direction(function, counts, self.direction)

    def qualities(self, descriptions: Descriptions) -> Floats:
        """The exact quality of each description."""
        mean, formula = self.mean, self.formula
        if not descriptions:
            return np.zeros(0)
        if formula.extra == "median":
            sizes, medians = np.array([self._median(each) for each in descriptions]).T
            shifts = np.ldexp(medians - self._overall_median, mean.power)
            return formula.in_direction(
                formula.score, Counts(sizes, shifts, mean.overall, (shifts, shifts)), self.direction
            )
        if not formula.generalises:
            return self.apply(
                formula.score, np.array([self.rows.total(description_sums, each) for each in descriptions])
            )
        if max(map(len, descriptions)) > MOST_CONDITIONS:
            raise InputError(
                f"The quality {formula.name!r} handles up to {MOST_CONDITIONS} conditions. Lower the depth."
            )
        figures = [
            (size, own[-1] - own[:-1].max(), own[:-1].min() - own[-1])
            for size, own in subset_levels(mean, descriptions)
        ]
        sizes, above, below = np.array(figures).T
        gains = {"high": above, "low": below, "both": np.maximum(above, below)}[self.direction]
        return formula.score(Counts(sizes, np.ldexp(gains, mean.power), mean.overall))

    def _extra_sources(self) -> list[Callable[[Partition], Floats]]:
        mean, extra = self.mean, self.formula.extra
        if extra == "squares":
            return [partial(_squares, mean.level, math.ldexp(mean.overall.deviation, -mean.power))]
        if extra == "gains":
            return [partial(_gains, mean.centre, mean.power)]
        if extra is None:
            return []
        values, below = distribution = Distribution.of(*self.rows.sample(attrgetter("target")))
        if extra == "ranks":
            ranks = (below[:-1] + below[1:] - below[-1]) / 2
            ranks /= math.sqrt(np.diff(below) @ ranks**2 / below[-1])
            return [partial(_looked_up, values, table) for table in (ranks, ranks**2)]
        cuts = fine_grid(distribution, _MEDIAN_BINS)
        self._overall_median = _middle(distribution)
        self._bin_ends = np.ldexp(values[[[*(cuts - 1), -1], [0, *cuts]]] - self._overall_median, mean.power)
        return [partial(_at_least, value) for value in values[cuts]]

    def _median_range(self, size: Floats, at_least: Floats) -> tuple[Floats, Floats]:
        """From the rows at or above each cut: the outer ends of the bins of the two middle rows."""
        upper, lower = ((at_least >= size - before).sum(axis=0) for before in (size // 2, (size - 1) // 2))
        return self._bin_ends[0, upper], self._bin_ends[1, lower]

    def _median(self, conditions: Sequence[Condition]) -> tuple[int, float]:
        values, counts = zip(*self.rows.each(_inside, conditions), strict=True)
        weights = None if counts[0] is None else np.concatenate(counts)
        distribution = Distribution.of(np.concatenate(values), weights)
        return distribution.below[-1], _middle(distribution)


@dataclass(frozen=True)
class _Scored:
    scorer: Scorer
    ranking: Ranking
    slack = 0.0

    @property
    def max_size(self) -> int:
        return self.ranking.max_size

    @property
    def effort(self) -> float:
        return self.scorer.formula.effort

    def rank(self, sums: Ints, costs: Floats) -> Floats:
        margins = self.ranking.rank(sums, costs)
        passes = margins > -np.inf if self.ranking.gate == -math.inf else margins >= 0
        ranks = np.minimum(margins - 1, -1) * -_FAILED
        ranks[passes] = self.scorer.apply(self.scorer.formula.score, sums[passes])
        return ranks


class _Bounded(_Scored):
    def highest(self, sums: Ints) -> Floats:
        assert self.scorer.formula.highest
        return self.scorer.apply(self.scorer.formula.highest, sums)


class _Rescored(_Scored):
    def rescore(self, descriptions: Descriptions, ranks: Floats) -> Floats:
        ranks, passed = ranks.copy(), np.flatnonzero(ranks > _FAILED)
        ranks[passed] = self.scorer.qualities([descriptions[i] for i in passed.tolist()])
        return ranks


def _middle(distribution: Distribution) -> float:
    values, below = distribution
    return float(values[below.searchsorted([(below[-1] - 1) // 2, below[-1] // 2], "right") - 1].mean())


def _squares(level: float, deviation: float, partition: Partition) -> Floats:
    return np.square((partition.target - level) / deviation)


def _gains(centre: float, power: int, partition: Partition) -> Floats:
    return np.ldexp(np.maximum(partition.target + centre, 0), power)


def _looked_up(values: Floats, table: Floats, partition: Partition) -> Floats:
    return table[values[:-1].searchsorted(partition.target)]


def _at_least(value: float, partition: Partition) -> Floats:
    return (partition.target >= value).astype(np.float64)


def _inside(partition: Partition, conditions: Sequence[Condition]) -> tuple[Floats, Ints | None]:
    members = partition.members(conditions)
    return partition.target[members], None if partition.weights is None else partition.weights[members]
