"""The rounds of a model target: what each searches for, and how its result is tested."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.patterns.conditions import Condition
from standout.search.model import Fitted, ModelObjective, load_terms
from standout.search.rows import Floats, Partition
from standout.search.space import Space
from standout.selection.contrasts import Layout, Split, Tester, group_sums
from standout.selection.goals import Goals
from standout.selection.judge import Verdict
from standout.selection.polish import description_sums
from standout.targets.models.base import Groups, Model, Statistic
from standout.targets.models.qualities import ModelQuality

# A further test passes at this share of the deviate that the first needs, as a finding must pass all.
_ROBUST_SHARE = 0.97
_STRATIFIED_SHARE = 0.85
_HOPELESS = 1.0
_MOST_STRATIFYING = 6


class ModelJudge:
    """Partitions hold as `atoms` the cell of the earlier findings that each row is in."""

    def __init__(
        self, fitted: Fitted, space: Space, tester: Tester, goals: Goals, quality: ModelQuality | None
    ) -> None:
        self.fitted, self.rows, self.model = fitted, fitted.rows, fitted.model
        self.tester, self.goals, self.quality, self.cells = tester, goals, quality, 1
        self.axes = {axis.name: (column, axis.size) for column, axis in enumerate(space.axes)}

    @np.errstate(all="ignore")
    def objective(self) -> ModelObjective:
        model, goals, rows = self.model, self.goals, self.rows
        sums = rows.total(group_sums, model, _cell, self.cells)
        tamed = rows.total(_tame, model, sums)
        self._objective = ModelObjective(
            model.proxy,
            load_terms(rows, _Levelled(model, tamed)),
            goals.direction,
            goals.min_size,
            goals.max_size,
            self.quality,
            math.log(goals.families / goals.alpha) if self.quality and goals.alpha else -math.inf,
            self._inflation(sums),
        )
        return self._objective

    def test(self, conditions: Sequence[Condition]) -> Verdict:
        model, tester = self.model, self.tester
        z = float(self._objective.deviate(self.rows.total(description_sums, conditions)[None])[0])
        sign = -1 if self.goals.direction == "both" and z < 0 else self.goals.sign
        differs = sign * z if math.isfinite(z) else 0.0
        if differs <= 0:
            return Verdict(differs, differs, differs)
        if self.goals.alpha is None:
            return Verdict(differs, differs, self.extremity(conditions) * 1e300)
        share = _ROBUST_SHARE if isinstance(model, Statistic) else 1.0
        adds = min(differs, tester.z(model, Layout.of(conditions, self.cells), sign) / share)
        # Mixing rows that differ only in their baseline changes a slope, a correlation or an AUC. That is
        # no finding, so it must also hold between rows that are alike in each of the columns it names.
        for condition in () if model.is_collapsible else conditions[:_MOST_STRATIFYING]:
            if adds > _HOPELESS and len(conditions) <= _MOST_STRATIFYING:
                layout = Layout.along(self.rows, conditions, self.cells, *self.axes[condition.column])
                adds = min(adds, tester.z(model, layout, sign) / _STRATIFIED_SHARE)
        if self.cells == 1:
            return Verdict(differs, adds, adds)
        return Verdict(differs, adds, tester.z(model, Layout.of(conditions, 1), sign) / share)

    def absorb(self, conditions: Sequence[Condition], spread_only: bool = False) -> None:
        # Whatever differs there may go with any one of its conditions.
        for part in [[each] for each in conditions] if spread_only else [conditions]:
            split = Split(part)
            used = self.rows.total(_sizes, split, 2 * self.cells) > 0
            self.rows.each(_move, split, (used.cumsum() - 1).astype(np.int32))
            self.cells = int(used.sum())

    def extremity(self, conditions: Sequence[Condition]) -> float:
        difference = float(np.nan_to_num(self.fitted.compare([conditions])[1].difference[0]))
        return abs(difference) if self.goals.direction == "both" else self.goals.sign * difference

    def _inflation(self, sums: Floats) -> float:
        if not isinstance(self.model, Statistic):
            return 1.0
        value, variance, weight = self.model.estimate(sums)
        usable = np.isfinite(value) & (sums[0] >= 10) & (weight >= 2 * self.model.least_weight)
        factors = np.where(usable, weight, 0)
        assumed = factors[usable] ** 2 @ variance[usable]
        return (
            max(self.tester.error(self.model, _cell, sums, factors).variance / assumed, 1) if assumed else 1.0
        )


@dataclass(frozen=True)
class _Levelled:
    model: Model
    sums: Floats

    @np.errstate(all="ignore")
    def __call__(self, partition: Partition) -> Sequence[NDArray[Any]]:
        return self.model.levelled(partition.pending, _cell(partition), self.sums)


def _cell(partition: Partition) -> Groups:
    return partition.atoms.astype(np.intp)


@np.errstate(all="ignore")
def _tame(partition: Partition, model: Model, sums: Floats) -> Floats:
    cell = _cell(partition)
    partition.pending = model.tamed(partition.values, cell, sums)
    return model.sums(partition.pending, partition.weights, cell, sums.shape[1])


def _sizes(partition: Partition, split: Split, count: int) -> NDArray[np.intp]:
    return np.bincount(split(partition), minlength=count)


def _move(partition: Partition, split: Split, numbers: NDArray[np.int32]) -> None:
    partition.atoms = numbers.take(split(partition))
