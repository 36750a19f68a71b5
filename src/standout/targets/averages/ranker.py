"""From a quality and its limits to an objective, for a share or a mean."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from standout.execution.arrays import Floats
from standout.rows.partitions import Derived, Description, Partition, RowValues, only_reads, quick
from standout.search.problem import KernelObjective, Objective
from standout.search.ranking import Ranking
from standout.search.statistics import Statistics, Together, load_statistics
from standout.targets.averages.average import Average
from standout.targets.averages.compiled import can_compile, compiled, searched_values
from standout.targets.averages.formulas import Formula
from standout.targets.averages.names import find_quality
from standout.targets.averages.sampled import SampledObjective
from standout.targets.averages.scorer import FormulaScorer
from standout.targets.base import TopSearch
from standout.targets.goals import Goals


class Ranker:
    """`formula` serves a quality that is no power of the size."""

    def __init__(self, average: Average, goals: Goals) -> None:
        self.average, self.goals, self.quality = average, goals, find_quality(goals.quality)
        if self.quality.name == "lift":
            average.require_lift()
        self.formula = (
            FormulaScorer(average, self.quality, goals.direction)
            if isinstance(self.quality, Formula)
            else None
        )

    def load(self, values: RowValues) -> Statistics:
        """The statistics of the values to search, followed by those that the formula needs."""
        return self._load([values, *(self.formula.terms if self.formula else ())])

    def _load(self, values: Sequence[RowValues]) -> Statistics:
        terms = Together(values)
        positives = self.average.target if self.goals.min_positives else None
        return load_statistics(self.average.rows, terms, centred=True, positives=positives, for_figures=True)

    def objective(self, statistics: Statistics, **settings: Any) -> Objective:
        """`settings` are further fields of the `Ranking`."""
        objective = KernelObjective(statistics, self._ranking(statistics)._replace(**settings))
        if self.formula:
            return self.formula.objective(objective)
        if statistics.rows.has_sampling_weights:
            return SampledObjective(objective)
        is_share = self.average.overall.binary and self.quality.exponent == 0 and not objective.ranking.offset
        return _with_ceiling(objective) if is_share and self.goals.is_textbook else objective

    @property
    def has_compiled_formula(self) -> bool:
        return self.formula is not None and can_compile(self.formula)

    def compiled_search(self) -> TopSearch | None:
        """The textbook top k by a formula, in kernels. None if the target is constant."""
        assert self.formula
        statistics = self._load([searched_values(self.formula)])
        if statistics.deviation == 0:
            return None
        objective, scale = compiled(self.formula, statistics, self._ranking(statistics))
        floor = -math.inf if self.goals.min_quality is None else self.goals.min_quality * scale
        return TopSearch(objective, self.goals.direction == "both", floor - 1e-7 * abs(floor))

    @property
    def reads_rows(self) -> bool:
        if self.formula is None:
            return False
        from standout.targets.averages.by_rows import reads_rows

        return reads_rows(self.formula)

    def row_search(self, values: RowValues) -> TopSearch | None:
        """The textbook top k by t, the median or a generalisation-aware quality. `values` are as searched."""
        from standout.targets.averages.by_rows import by_rows

        assert self.formula
        statistics = self._load([values])
        if statistics.deviation == 0:
            return None
        limits = KernelObjective(statistics, self._ranking(statistics))
        tuning, goal = by_rows(self.formula, limits, cache(lambda: self.objective(self.load(values))))
        floor = -math.inf if self.goals.min_quality is None else self.goals.min_quality
        return TopSearch(tuning, self.goals.direction == "both", floor - 1e-7 * abs(floor), goal)

    def _ranking(self, statistics: Statistics) -> Ranking:
        rows, goals = statistics.rows, self.goals
        return Ranking(
            rows.size,
            rows.count_bits,
            statistics.deviation,
            self.quality.exponent,
            goals.direction == "both",
            goals.min_size,
            goals.max_size,
            goals.min_positives,
        )

    def qualities(self, descriptions: Sequence[Description], sizes: Floats, levels: Floats) -> Floats:
        if self.formula:
            return self.formula.qualities(descriptions, sizes, levels)
        average, direction = self.average, self.goals.direction
        pairs = zip(sizes.tolist(), average.gains(levels).tolist(), strict=True)
        return np.array([self.quality.of(size, gain, average.overall, direction) for size, gain in pairs])


def _with_ceiling(objective: KernelObjective) -> KernelObjective:
    """Where the rank is the share itself, all subgroups of positives alone tie for the highest."""
    statistics = objective.statistics
    lows, highs = zip(*statistics.rows.each(_extremes, statistics.array), strict=True)
    return replace(objective, ceiling=max(*highs, -min(lows)) if objective.ranking.two_sided else max(highs))


@quick
@only_reads
def _extremes(partition: Partition, statistics: Derived) -> tuple[float, float]:
    sums = statistics(partition)[:, 1]
    values = sums if partition.weights is None else sums // partition.weights
    return float(values.min()), float(values.max())
