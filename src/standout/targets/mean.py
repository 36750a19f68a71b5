"""The mean of a number."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from standout import figures
from standout.errors import InputError
from standout.execution.arrays import Floats
from standout.patterns.subgroup import Subgroup, TargetInfo
from standout.patterns.values import HOLDS
from standout.stats.two_sample import compare_means
from standout.table.column import TEXT_KINDS, Column
from standout.targets.averages.bound import AverageMeasure
from standout.targets.averages.wording import AverageWording
from standout.targets.base import PartFigures
from standout.targets.wording import Reported, Writer


class Mean(AverageMeasure):
    def by_part(
        self, columns: Sequence[Column], weights: Floats, parts: NDArray[np.intp], count: int
    ) -> PartFigures:
        (column,) = columns
        if column.kind in TEXT_KINDS:
            raise InputError(f"The target {column.name!r} must hold numbers, but holds {HOLDS[column.kind]}.")
        if np.isinf(column.values).any():
            raise InputError(f"The target {column.name!r} has infinite values, so it has no mean.")
        numbers = column.values.astype(np.float64, copy=False)
        return lambda inside, direction: compare_means(2 * parts + inside, count, numbers, weights, direction)


@dataclass(frozen=True)
class MeanWording(AverageWording):
    heading: str = "mean"
    meaning: str = "The average of the target in those rows."

    has_spread = True

    def writer(self, result: Reported, shown: Sequence[Subgroup]) -> Writer:
        return figures.amounts(result.population.mean or 0.0, [subgroup.mean for subgroup in shown])

    def subject(self, target: TargetInfo) -> str:
        return target.name

    def axis(self, target: TargetInfo, shown: Sequence[Subgroup]) -> str:
        return f"Mean of {target.name}"

    def headline(self, result: Reported, write: Writer, rows: str) -> str:
        return f"Mean of {result.target.name}: {write(result.population.mean or 0.0)} in {rows}."

    def opening(self, result: Reported, write: Writer, rows: str) -> str:
        return f"Over {rows}, the average {result.target.name} is {write(result.population.mean or 0.0)}."

    def finding(self, result: Reported, subgroup: Subgroup) -> str:
        write = figures.amounts(subgroup.baseline, [subgroup.mean])
        comparison = self.against(result, subgroup, write)
        return f"the average {result.target.name} is {write(subgroup.mean)}, {comparison}"
