"""Split the rows where a model's baseline or scale differs.

Mixing rows that differ only in those changes a slope, a correlation or an AUC, so every unmixed subgroup
would stand out. Fitting each stratum separately removes that. A needless split costs only a little power.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.rows.partitions import Partition, Rows
from standout.search.choices import unpack
from standout.search.methods import Searcher
from standout.search.polish import Draft, Polisher
from standout.targets.models.base import Groups, Model, Statistic
from standout.targets.models.objective import Sums, load_terms

Parts = Callable[[Partition], NDArray[Any]]

_MOST_SPLITS = 8
_MOST_STRATA = 2000
_FEWEST_ROWS = 15
_NEEDED_NATS = 6.0
_LEAST_KEPT = 0.6


@dataclass(frozen=True)
class _Unevenness:
    """The χ² of independent terms that have mean 0 and variance 1, in nats."""

    sums: Sums
    max_size: int
    slack: float = 0.0

    def rank(self, sums: Ints, costs: Floats) -> Floats:
        size, *terms = self.sums.floats(sums)
        rest = self.max_size + 1 - size
        nats = sum(term * term for term in terms) * (size + rest) / np.maximum(2 * size * rest, 1)
        return np.where(np.minimum(size, rest) >= _FEWEST_ROWS, nats - costs, -np.inf)


@np.errstate(all="ignore")
def stratify(searcher: Searcher, model: Model) -> int:
    """Give the partitions their `strata`, and return how many there are."""
    rows, count, used = searcher.rows, 1, set[int]()
    least = max(_FEWEST_ROWS, rows.size // _MOST_STRATA)
    rows.each(_start)
    searcher = replace(searcher, depth=1, method="sdmap", beam_width=None)
    least_weight = _LEAST_KEPT * _weight(rows, model, 1) if model.is_randomised else 0.0
    for _ in range(0 if model.is_collapsible else _MOST_SPLITS):
        if rows.run.out_of_time():
            break
        sizes, *terms = rows.total(_background, model, rows.total(stratum_sums, model, count))
        totals, squares = np.split(np.array(terms), 2)
        variances = (squares - totals**2 / sizes).sum(axis=1) / rows.size
        scales = np.where(variances > 1e-3, variances**-0.5, 0)
        objective = _Unevenness(load_terms(rows, _Standardised(totals / sizes, scales)), rows.size - 1)
        hits = searcher.top(objective, 1)
        if not hits or hits[0].rank < _NEEDED_NATS:
            break
        column = int(unpack(hits[0].path[0])[0])
        axis, before = searcher.space.axes[column], count
        rows.each(_copy, "strata", "pending")
        # Each level may have its own baseline, and so may each bin of a number that one cut did not settle.
        if axis.column.coded or column in used:
            count = split(rows, "strata", partial(_codes, column), (count, axis.size), least)
        if count == before:
            draft = Polisher(searcher.space, rows, objective).tuned(Draft.of(hits[0].path, searcher.space))
            count = split(rows, "strata", methodcaller("inside", draft.conditions), (count, 2), least)
        if count == before:
            break
        # A column that gives the arm away, such as the dose, would leave no stratum with both arms.
        if least_weight and _weight(rows, model, count) < least_weight:
            rows.each(_copy, "pending", "strata")
            count = before
            break
        used.add(column)
    if used:
        names = ", ".join(repr(searcher.space.axes[column].name) for column in sorted(used))
        searcher.note(
            f"The baseline differs by {names}, so like rows were compared with like. To see differences "
            "that come only from mixing them, use diverse=False and alpha=None."
        )
    return count


def split(rows: Rows, name: str, part: Parts, shape: tuple[int, int], least: int = 1) -> int:
    """Split the groups that partitions hold under this name into parts, and return how many that leaves.

    A group's parts of under `least` rows stay together, or if they are still too few, with its largest.
    """
    sizes = rows.total(_split, name, part, shape).reshape(shape)
    is_small = sizes < least
    is_enough = (sizes * is_small).sum(axis=1) >= least
    shared = np.where(is_enough, is_small.argmax(axis=1), sizes.argmax(axis=1))[:, None]
    keys = np.where(is_small, shared, np.arange(shape[1])) + shape[1] * np.arange(shape[0])[:, None]
    distinct, numbers = np.unique(keys.ravel(), return_inverse=True)
    rows.each(_renumber, name, numbers)
    return len(distinct)


def stratum_sums(partition: Partition, model: Model, count: int) -> Floats:
    return model.proxy.sums(model.for_proxy(partition.values), partition.weights, partition.strata, count)


@dataclass(frozen=True)
class _Standardised:
    means: Floats
    scales: Floats

    def __call__(self, partition: Partition) -> list[Floats]:
        return [
            (term - means[partition.strata]) * scale
            for term, means, scale in zip(partition.pending, self.means, self.scales, strict=True)
        ]


def _weight(rows: Rows, model: Model, count: int) -> float:
    """The information on the statistic that lies within the strata."""
    assert isinstance(model, Statistic)
    return float(np.nansum(model.estimate(rows.total(stratum_sums, model, count)).weight))


def _copy(partition: Partition, source: str, destination: str) -> None:
    setattr(partition, destination, getattr(partition, source))


def _start(partition: Partition) -> None:
    partition.strata = np.zeros(len(partition), np.intp)


@np.errstate(all="ignore")
def _background(partition: Partition, model: Model, sums: Floats) -> Floats:
    """By stratum: the rows, the sum of each term, and the sum of its square."""
    levels = model.proxy.background(model.for_proxy(partition.values), partition.strata, sums)
    partition.pending = terms = np.array(levels)
    amounts = partition.weights, *partition.weighted(terms), *partition.weighted(terms**2)
    return np.array([np.bincount(partition.strata, each, sums.shape[1]) for each in amounts], np.float64)


def _codes(column: int, partition: Partition) -> Groups:
    return partition.codes[:, column].astype(np.intp)


def _split(partition: Partition, name: str, part: Parts, shape: tuple[int, int]) -> NDArray[Any]:
    groups = shape[1] * getattr(partition, name) + part(partition)
    setattr(partition, name, groups)
    return np.bincount(groups, partition.weights, shape[0] * shape[1])


def _renumber(partition: Partition, name: str, numbers: Groups) -> None:
    setattr(partition, name, numbers.take(getattr(partition, name)))
