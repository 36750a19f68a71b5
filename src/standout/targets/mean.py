"""The mean of a number."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError
from standout.execution.arrays import Floats
from standout.patterns.values import HOLDS
from standout.rows.units import Units
from standout.search.methods import Searcher
from standout.stats.two_sample import compare_means, compare_sampled
from standout.table.column import TEXT_KINDS, Column
from standout.targets.averages.bound import AverageMeasure
from standout.targets.averages.extremes import examine_extremes
from standout.targets.base import PartFigures
from standout.targets.goals import Goals


class Mean(AverageMeasure):
    def examined(self, searcher: Searcher, goals: Goals, units: Units | None, keeps_extremes: bool) -> "Mean":
        return (
            self
            if keeps_extremes
            else replace(self, extremes=examine_extremes(searcher, self.info.name, goals))
        )

    def by_part(
        self,
        columns: Sequence[Column],
        weights: Floats,
        parts: NDArray[np.intp],
        count: int,
        are_sampling: bool = False,
    ) -> PartFigures:
        (column,) = columns
        if column.kind in TEXT_KINDS:
            raise InputError(f"The target {column.name!r} must hold numbers, but holds {HOLDS[column.kind]}.")
        if np.isinf(column.values).any():
            raise InputError(f"The target {column.name!r} has infinite values, so it has no mean.")
        numbers = column.values.astype(np.float64, copy=False)
        compare = compare_sampled if are_sampling else compare_means
        return lambda inside, direction: compare(2 * parts + inside, count, numbers, weights, direction)
