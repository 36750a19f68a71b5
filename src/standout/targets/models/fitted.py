"""A model's data on some rows, and its sums under any conditions."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats
from standout.rows.partitions import Description, Partition, Rows, RowValues, only_reads
from standout.search.statistics import Statistics, load_statistics
from standout.targets.models.base import Comparison, Groups, Model

_SUMS_AT_A_TIME = 1_000_000


class Fitted:
    """`data` is what the model reads of the rows, and `whole` its sums over them all."""

    def __init__(self, rows: Rows, model: Model) -> None:
        self.rows, self.model = rows, model
        self.data = rows.derive(_read, model)
        self.whole = rows.total(group_sums, model, self.data, one_group, 1)

    def sides(self, descriptions: Sequence[Description]) -> tuple[Floats, Floats]:
        """The sums inside each description, and outside it."""
        outside, inside = self.rows.total(_sides, self.model, self.data, descriptions, len(self.whole))
        return inside, outside

    @np.errstate(all="ignore")
    def compare(self, descriptions: Sequence[Description]) -> tuple[Floats, Comparison]:
        """Each description's size, and how it differs from the other rows."""
        batch = max(1, _SUMS_AT_A_TIME // len(self.whole))
        parts = []
        for start in range(0, len(descriptions), batch):
            inside, outside = self.sides(descriptions[start : start + batch])
            parts.append([inside[0], *self.model.compare(inside, outside, self.whole, 0.0)])
        sizes, *figures = np.hstack(parts) if parts else np.zeros((4, 0))
        if self.rows.has_sampling_weights and len(sizes):
            sizes = self.rows.sizes_of(descriptions)
        return sizes, Comparison(*figures)

    @property
    def proxy_data(self) -> RowValues:
        return partial(_for_proxy, self.model, self.data)

    def statistics(self, of_proxy: bool = False) -> Statistics:
        """The model's own terms, or its proxy's, for a search."""
        model, data = (self.model.proxy, self.proxy_data) if of_proxy else (self.model, self.data)
        return load_statistics(self.rows, partial(_terms, model, data), for_figures=True)


def one_group(partition: Partition) -> Groups:
    return np.zeros(len(partition), np.intp)


@np.errstate(all="ignore")
@only_reads
def group_sums(partition: Partition, model: Model, data: RowValues, group: RowValues, count: int) -> Floats:
    return model.sums(data(partition), partition.figure_weights, group(partition), count)


def _read(partition: Partition, model: Model) -> Floats:
    return model.read(partition.outcomes)


def _for_proxy(model: Model, data: RowValues, partition: Partition) -> Floats:
    return model.for_proxy(data(partition))


def _terms(model: Model, data: RowValues, partition: Partition) -> Sequence[NDArray[Any]]:
    return model.terms(data(partition))


@only_reads
def _sides(
    partition: Partition, model: Model, data: RowValues, descriptions: Sequence[Description], width: int
) -> Floats:
    sides = model.sides(data(partition), partition.figure_weights, map(partition.inside, descriptions))
    sums = np.empty((2, len(descriptions), width))
    for place, own in enumerate(sides):
        sums[:, place] = own.T
    return sums.transpose(0, 2, 1)
