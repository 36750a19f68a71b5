"""From a quality and its limits to an objective, for a share or a mean."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from standout.execution.arrays import Floats
from standout.rows.partitions import Description, RowValues
from standout.search.problem import KernelObjective, Objective
from standout.search.ranking import Ranking
from standout.search.statistics import Statistics, Together, load_statistics
from standout.targets.averages.average import Average
from standout.targets.averages.formulas import Formula
from standout.targets.averages.names import find_quality
from standout.targets.averages.sampled import SampledObjective
from standout.targets.averages.scorer import FormulaScorer
from standout.targets.goals import Goals


class Ranker:
    """`formula` serves a quality that is no power of the size, and so cannot run in the kernels."""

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
        terms = Together([values, *(self.formula.terms if self.formula else ())])
        positives = self.average.target if self.goals.min_positives else None
        return load_statistics(self.average.rows, terms, centred=True, positives=positives, for_figures=True)

    def objective(self, statistics: Statistics, **settings: Any) -> Objective:
        """`settings` are further fields of the `Ranking`."""
        rows, goals = statistics.rows, self.goals
        ranking = Ranking(
            rows.size,
            rows.count_bits,
            statistics.deviation,
            self.quality.exponent,
            goals.direction == "both",
            goals.min_size,
            goals.max_size,
            goals.min_positives,
        )
        objective = KernelObjective(statistics, ranking._replace(**settings))
        if self.formula:
            return self.formula.objective(objective)
        return SampledObjective(objective) if rows.has_sampling_weights else objective

    def qualities(self, descriptions: Sequence[Description], sizes: Floats, levels: Floats) -> Floats:
        if self.formula:
            return self.formula.qualities(descriptions)
        pairs = zip(sizes.tolist(), levels.tolist(), strict=True)
        return np.array([self.average.quality(self.quality, *pair, self.goals.direction) for pair in pairs])
