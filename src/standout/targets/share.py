"""The share of rows that have one value."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from standout import figures
from standout.errors import InputError
from standout.execution.arrays import Floats
from standout.patterns.conditions import Equals
from standout.patterns.subgroup import Subgroup, TargetInfo
from standout.patterns.text import spoken
from standout.patterns.values import coerce
from standout.stats.two_sample import compare_sampled, compare_shares
from standout.table.column import Column
from standout.targets.averages.bound import AverageMeasure
from standout.targets.averages.wording import AverageWording
from standout.targets.base import PartFigures
from standout.targets.wording import Reported, Writer


class Share(AverageMeasure):
    def by_part(
        self,
        columns: Sequence[Column],
        weights: Floats,
        parts: NDArray[np.intp],
        count: int,
        are_sampling: bool = False,
    ) -> PartFigures:
        (column,), value = columns, self.value
        assert value is not None
        try:
            value = coerce(column, value)
        except InputError:
            # These rows may lack the value. Any other misfit is an error from the mask.
            if not column.coded:
                raise
        hits = Equals(column.name, value).mask(column)
        compare = compare_sampled if are_sampling else compare_shares
        return lambda inside, direction: compare(2 * parts + inside, count, hits, weights, direction)


@dataclass(frozen=True)
class ShareWording(AverageWording):
    heading: str = "share"
    meaning: str = "The share of those rows that have the target's value."

    is_share = True

    def writer(self, result: Reported, shown: Sequence[Subgroup]) -> Writer:
        return partial(figures.percent, decimals=1)

    def interval(self, write: Writer, low: float, high: float) -> str:
        # An end next to 0 or 100% gets more decimals, and the other must then have as many.
        decimals = max(len(write(end).partition(".")[2]) - 1 for end in (low, high))
        return f"{100 * low:.{decimals}f}-{100 * high:.{decimals}f}%"

    def subject(self, target: TargetInfo) -> str:
        return target.having(target.value)

    def total(self, target: TargetInfo) -> str:
        return f"all with {self.subject(target)}"

    def axis(self, target: TargetInfo, shown: Sequence[Subgroup]) -> str:
        return f"Share of {outcome_text(target, shown)}"

    def headline(self, result: Reported, write: Writer, rows: str) -> str:
        if result.population.mean is None:
            return f"Each class of {result.target.name} against the rest, in {rows}."
        return f"Share of {self.subject(result.target)}: {write(result.population.mean)} of {rows}."

    def opening(self, result: Reported, write: Writer, rows: str) -> str:
        if result.population.mean is None:
            return f"Each class of {result.target.name} is compared with the rest, in {rows}."
        return f"Of {rows}, {write(result.population.mean)} have {self.subject(result.target)}."

    def finding(self, result: Reported, subgroup: Subgroup) -> str:
        target, pair = result.target, (subgroup.mean, subgroup.baseline)
        decimals = next((n for n in range(4) if len({figures.percent(each, n) for each in pair}) > 1), 0)
        write = partial(figures.percent, decimals=decimals)
        value = next(each for each in (subgroup.value, target.value, True) if each is not None)
        comparison = self.against(result, subgroup, write)
        return f"{write(subgroup.mean)} have {target.having(value, spoken)}, {comparison}"


def outcome_text(target: TargetInfo, shown: Sequence[Subgroup]) -> str:
    """What the shares of these subgroups count, such as `fault = yes`."""
    value, *others = {each.value for each in shown}
    value = target.value if value is None else value
    if others or value is None:
        return f"the subgroup's class of {target.name}"
    return target.having(value)
