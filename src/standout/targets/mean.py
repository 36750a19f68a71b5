"""The mean of a number."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from standout import figures
from standout.errors import InputError
from standout.execution.arrays import Floats
from standout.patterns.subgroup import Subgroup, TargetInfo
from standout.patterns.values import HOLDS
from standout.rows.units import Units
from standout.search.methods import Searcher
from standout.stats.two_sample import compare_means, compare_sampled
from standout.table.column import TEXT_KINDS, Column
from standout.table.names import counted
from standout.targets.averages.bound import AverageMeasure
from standout.targets.averages.extremes import examine_extremes
from standout.targets.averages.wording import AverageWording
from standout.targets.base import PartFigures
from standout.targets.goals import Goals
from standout.targets.wording import Reported, Writer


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


@dataclass(frozen=True)
class MeanWording(AverageWording):
    heading: str = "mean"
    meaning: str = "The average of the target in those rows."

    has_spread = True

    def writer(self, result: Reported, shown: Sequence[Subgroup]) -> Writer:
        baseline = wild.mean if (wild := result.design.wild) else result.population.mean
        return figures.amounts(baseline or 0.0, [subgroup.mean for subgroup in shown])

    def subject(self, target: TargetInfo) -> str:
        return target.name

    def axis(self, target: TargetInfo, shown: Sequence[Subgroup]) -> str:
        return f"Mean of {target.name}"

    def headline(self, result: Reported, write: Writer, rows: str) -> str:
        mean = write(result.population.mean or 0.0)
        return f"Mean of {result.target.name}: {mean} in {rows}{_without_wild(result, write)}."

    def opening(self, result: Reported, write: Writer, rows: str) -> str:
        write = _with_unit(result, write)
        mean = f"{write(result.population.mean or 0.0)}{_without_wild(result, write)}"
        return f"Over {rows}, the average {result.target.name} is {mean}."

    def finding(self, result: Reported, subgroup: Subgroup) -> str:
        write = _with_unit(result, figures.amounts(subgroup.baseline, [subgroup.mean]))
        comparison = self.against(result, subgroup, write)
        return f"the average {result.target.name} is {write(subgroup.mean)}, {comparison}"


def _with_unit(result: Reported, write: Writer) -> Writer:
    """With the currency or percent sign that the target's cells had, if any."""
    unit = result.reading.notation(result.target.name).unit or ""
    if unit in ("$", "£", "¥"):
        return lambda amount: f"{unit}{write(amount)}".replace(f"{unit}-", f"-{unit}")
    return lambda amount: write(amount) + (unit if unit in ("", "%") else f" {unit}")


def _without_wild(result: Reported, write: Writer) -> str:
    wild = result.design.wild
    return f", and {write(wild.mean)} without {counted(wild.rows, 'wild value')}" if wild else ""
