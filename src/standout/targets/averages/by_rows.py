"""The textbook top k by t, the median or a generalisation-aware quality, put for search/sorted_rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.rows.partitions import Description, Partition, RowValues, only_reads
from standout.search.problem import KernelObjective, Objective
from standout.search.sorted_rows.scores import GENERALISING, MEDIAN, STUDENT
from standout.search.sorted_rows.search import RowGoal, can_sort
from standout.search.statistics import Statistics
from standout.stats.binning import find_bins
from standout.stats.medians import shrinking_medians
from standout.targets.averages.scorer import FormulaScorer


def reads_rows(scorer: FormulaScorer) -> bool:
    formula = scorer.formula
    return bool(formula.generalises or formula.extra in ("squares", "median")) and can_sort(scorer.rows)


def by_rows(
    scorer: FormulaScorer, limits: KernelObjective, summed: Callable[[], Objective]
) -> tuple[Objective, RowGoal]:
    """The objective that tunes the cuts, and what is searched for."""
    average, formula = scorer.average, scorer.formula
    tuning: Objective = _Deferred(summed, limits.max_size)
    sizes, unit = np.arange(scorer.rows.size + 1.0).clip(1), 2.0 ** min(average.power, 1000)
    kind, centre = STUDENT, average.level
    if base := formula.generalises:
        kind, weights = GENERALISING, base.linear(sizes, unit / sizes, average.overall)
        tuning = _Generalising(limits.statistics, limits.ranking._replace(exponent=base.exponent), scorer)
    elif formula.extra == "median":
        kind, centre, weights = MEDIAN, scorer.overall_median, np.sqrt(sizes) * unit
        tuning = _Median(limits.statistics, limits.ranking, scorer)
    else:
        weights = np.sqrt(1 - 1 / sizes)
    values = partial(_centred, average.target, centre, -1 if scorer.direction == "low" else 1)
    return tuning, RowGoal(kind, values, weights, limits, summed)


@dataclass(frozen=True)
class _Deferred:
    """An objective whose statistics are loaded only if there is a cut to tune."""

    load: Callable[[], Objective]
    max_size: int
    slack = 0.0

    @property
    def statistics(self) -> Statistics:
        return self.load().statistics

    def rank(self, sums: Ints, costs: Floats) -> Floats:
        return self.load().rank(sums, costs)


@dataclass(frozen=True)
class _Generalising(KernelObjective):
    """A cut is moved by the plain quality, and stays there if the true one has not fallen."""

    scorer: FormulaScorer
    _known: dict[Description, float] = field(default_factory=dict, compare=False)

    def rescore(self, descriptions: Sequence[Description], ranks: Floats) -> Floats:
        new = [own for own in map(tuple, descriptions) if own not in self._known]
        self._known.update(zip(new, self.scorer.from_rows(new).tolist(), strict=True))
        return np.where(ranks > -np.inf, [self._known[tuple(own)] for own in descriptions], ranks)


class _Median(_Generalising):
    def cut_ranks(self, conditions: Description, name: str, cuts: Floats, keeps_above: bool) -> Floats:
        scorer = self.scorer
        parts = scorer.rows.each(_binned, scorer.average.target, conditions, name, cuts)
        values, bins = map(np.concatenate, zip(*parts, strict=True))
        bins, way = (bins, 1) if keeps_above else (len(cuts) - bins, -1)
        if not scorer.average.overall.binary:
            return scorer.of_medians(*shrinking_medians(values, bins, len(cuts)))[::way]
        counts = np.array([np.bincount(bins, weights, len(cuts) + 1) for weights in (None, values)])
        sizes, positives = counts[:, :0:-1].cumsum(axis=1)[:, ::-1]
        return scorer.of_majorities(sizes, positives)[::way]


def _centred(target: RowValues, centre: float, sign: int, partition: Partition) -> Floats:
    return (target(partition) - centre) * sign


@only_reads
def _binned(
    partition: Partition, target: RowValues, conditions: Description, name: str, cuts: Floats
) -> tuple[Floats, NDArray[np.int32]]:
    members = partition.members(conditions)
    if partition.weights is not None:
        members = members.repeat(partition.weights[members])
    bins = np.empty(len(members), np.int32)
    find_bins(partition.columns[name].values[members], cuts, bins)
    return target(partition)[members], bins
