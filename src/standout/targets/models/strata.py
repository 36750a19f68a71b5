"""Split the rows where a model's baseline or scale differs.

Mixing rows that differ only in those changes a slope, a correlation or an AUC, so every unmixed subgroup
would stand out. Fitting each stratum separately removes that. A needless split costs only a little power.
"""

from dataclasses import dataclass, replace
from functools import partial
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.errors import Message, Setting
from standout.execution.arrays import Floats, Ints
from standout.rows.partitions import Partition, Rows, RowValues, only_reads
from standout.search.choices import unpack
from standout.search.methods import Searcher
from standout.search.polish import Draft, Polisher
from standout.search.statistics import Statistics, load_statistics
from standout.targets.models.base import Groups, Model, Statistic
from standout.targets.models.fitted import Fitted, group_sums, one_group

_MOST_SPLITS = 8
_MOST_STRATA = 2000
_FEWEST_ROWS = 15
_NEEDED_NATS = 6.0
_LEAST_KEPT = 0.6


class Grouping(NamedTuple):
    """`codes` has each row's group, from 0 up to `groups`."""

    codes: RowValues = one_group
    groups: int = 1

    def crossed_sizes(self, rows: Rows, part: RowValues, parts: int) -> NDArray[Any]:
        """[group, part]: how many rows each has."""
        return rows.total(_crossed_sizes, self.codes, part, (self.groups, parts)).reshape(-1, parts)

    def split(self, rows: Rows, part: RowValues, parts: int, least: int = 1) -> "Grouping":
        """Each group in parts. Those under `least` rows stay together or, if too few, join the largest."""
        sizes = self.crossed_sizes(rows, part, parts)
        is_small = sizes < least
        is_enough = (sizes * is_small).sum(axis=1) >= least
        shared = np.where(is_enough, is_small.argmax(axis=1), sizes.argmax(axis=1))[:, None]
        keys = np.where(is_small, shared, np.arange(parts)) + parts * np.arange(self.groups)[:, None]
        distinct, numbers = np.unique(keys.ravel(), return_inverse=True)
        return Grouping(rows.derive(_crossed, self.codes, part, numbers.reshape(sizes.shape)), len(distinct))

    def sums(self, rows: Rows, model: Model, data: RowValues) -> Floats:
        return rows.total(group_sums, model, data, self.codes, self.groups)


@dataclass(frozen=True)
class _Unevenness:
    """The χ² of independent terms that have mean 0 and variance 1, in nats."""

    statistics: Statistics
    max_size: int
    slack: float = 0.0

    def rank(self, sums: Ints, costs: Floats) -> Floats:
        size, *terms = self.statistics.floats(sums)
        rest = self.max_size + 1 - size
        nats = sum(term * term for term in terms) * (size + rest) / np.maximum(2 * size * rest, 1)
        return np.where(np.minimum(size, rest) >= _FEWEST_ROWS, nats - costs, -np.inf)


@np.errstate(all="ignore")
def stratify(searcher: Searcher, fitted: Fitted) -> Grouping:
    """Split by the column along which the baselines are most uneven, until none is."""
    rows, model, strata, used = searcher.rows, fitted.model, Grouping(), set[int]()
    least = max(_FEWEST_ROWS, rows.size // _MOST_STRATA)
    searcher = replace(searcher, depth=1, method="sdmap", beam_width=None)
    least_weight = _LEAST_KEPT * _information(fitted, strata) if model.is_randomised else 0.0
    for _ in range(0 if model.is_collapsible else _MOST_SPLITS):
        if rows.run.out_of_time():
            break
        objective = _Unevenness(_standardised_baselines(fitted, strata), rows.size - 1)
        hits = searcher.top(objective, 1)
        if not hits or hits[0].rank < _NEEDED_NATS:
            break
        column = int(unpack(hits[0].path[0])[0])
        axis, finer = searcher.space.axes[column], strata
        # Each level may have its own baseline, and so may each bin of a number that one cut did not settle.
        if axis.column.coded or column in used:
            finer = strata.split(rows, searcher.encoded.codes_of(column), axis.size, least)
        if finer.groups == strata.groups:
            draft = Polisher(searcher.encoded, objective).tuned(Draft.of(hits[0].path, searcher.space))
            finer = finer.split(rows, methodcaller("inside", draft.conditions), 2, least)
        # A column that gives the arm away, such as the dose, would leave no stratum with both arms.
        if finer.groups == strata.groups or (least_weight and _information(fitted, finer) < least_weight):
            break
        strata = finer
        used.add(column)
    if used:
        names = ", ".join(repr(searcher.space.axes[column].name) for column in sorted(used))
        searcher.note(
            Message(
                f"The baseline differs by {names}, so like rows were compared with like. To see differences "
                "that come only from mixing them, use ",
                *(Setting("diverse", False), " and ", Setting("alpha", None), "."),
            )
        )
    return strata


def _information(fitted: Fitted, strata: Grouping) -> float:
    """The information on the statistic that lies within the strata."""
    proxy = fitted.model.proxy
    assert isinstance(proxy, Statistic)
    return float(np.nansum(proxy.estimate(strata.sums(fitted.rows, proxy, fitted.proxy_data)).weight))


def _standardised_baselines(fitted: Fitted, strata: Grouping) -> Statistics:
    """The model's baseline terms, with mean 0 in each stratum and variance 1."""
    rows, proxy = fitted.rows, fitted.model.proxy
    sums = strata.sums(rows, proxy, fitted.proxy_data)
    baselines = rows.derive(_baselines, proxy, fitted.proxy_data, strata.codes, sums)
    sizes, *moments = rows.total(_moments, baselines, strata)
    totals, squares = np.split(np.array(moments), 2)
    variances = (squares - totals**2 / sizes).sum(axis=1) / rows.size
    scales = np.where(variances > 1e-3, variances**-0.5, 0)
    return load_statistics(rows, partial(_standardised, baselines, strata.codes, totals / sizes, scales))


@np.errstate(all="ignore")
def _baselines(
    partition: Partition, model: Model, data: RowValues, stratum: RowValues, sums: Floats
) -> Floats:
    return np.array(model.baselines(data(partition), stratum(partition), sums))


@only_reads
def _moments(partition: Partition, terms: RowValues, strata: Grouping) -> Floats:
    """By stratum: the rows, the sum of each term, and the sum of its square."""
    own, stratum = terms(partition), strata.codes(partition)
    amounts = partition.weights, *partition.weighted(own), *partition.weighted(own**2)
    return np.array([np.bincount(stratum, each, strata.groups) for each in amounts], np.float64)


def _standardised(
    terms: RowValues, stratum: RowValues, means: Floats, scales: Floats, partition: Partition
) -> Floats:
    return np.asarray((terms(partition) - means.take(stratum(partition), axis=1)) * scales[:, None])


@only_reads
def _crossed_sizes(
    partition: Partition, group: RowValues, part: RowValues, shape: tuple[int, int]
) -> NDArray[Any]:
    return np.bincount(shape[1] * group(partition) + part(partition), partition.weights, shape[0] * shape[1])


def _crossed(partition: Partition, group: RowValues, part: RowValues, numbers: Groups) -> Groups:
    return np.asarray(numbers.take(numbers.shape[1] * group(partition) + part(partition)))
