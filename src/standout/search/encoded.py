"""Rows whose searched columns have been turned into small codes, and the counts that they answer with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Ints
from standout.rows.partitions import Derived, Description, Partition, Rows, RowValues, only_reads, quick
from standout.search.axis import Axis
from standout.search.counting import Codes, Plan, block_sums, choice_sums, count_tables, histogram_plan
from standout.search.space import CHOICES_AT_A_TIME, Space
from standout.search.statistics import Statistics
from standout.search.vocabulary import TermAxis

_CELLS_AT_A_TIME = 4_000_000


@dataclass(frozen=True)
class Encoded:
    """`codes` is [row, axis], with a last column that `sdmap` uses for the tier of the target's value."""

    space: Space
    rows: Rows
    codes: Derived

    @classmethod
    def of(cls, space: Space, rows: Rows) -> "Encoded":
        _share_masks(rows, space.axes)
        return cls(space, rows, rows.derive_later(_codes, space.axes, space.code_type))

    def by_axis(self) -> Codes:
        """[axis, row] for all the rows. Bitsets need only this, which takes far less time than `codes`."""
        parts = self.rows.each(_by_axis, self.codes, self.space)
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)

    def with_axes(self, more: Sequence[Axis]) -> "Encoded":
        """With more yes/no axes after the others."""
        _share_masks(self.rows, more)
        return Encoded(self.space.with_axes(more), self.rows, self.rows.derive(_more_codes, self.codes, more))

    def codes_of(self, axis: int) -> RowValues:
        return partial(_codes_of, self.codes, axis)

    def tables(self, plan: Plan, statistics: Statistics, inside: Description = ()) -> Ints:
        """The plan's tables as [entry, statistic], over the rows that meet `inside`."""
        tables = self.rows.total(count_tables, self.codes, statistics.array, plan, statistics.counted(inside))
        return tables * statistics.stride if statistics.stride > 1 else tables

    def histogram(self, statistics: Statistics, inside: Description = ()) -> Ints:
        """[bin, statistic], with a bin for every code of every axis, end to end."""
        return self.tables(histogram_plan(self.space, [()]), statistics, inside)

    def choice_sums(self, statistics: Statistics, choices: Ints, inside: Description = ()) -> Ints:
        """[choice, statistic]: the sums of the rows that meet `inside` and each of the choices."""
        histogram = self.histogram(statistics, inside)
        return np.asarray(choice_sums(histogram[None], self.space.offsets, choices)[0])

    def figures(
        self, histogram: Ints, choices: Ints, figure: Callable[[Ints, Ints], NDArray[Any]]
    ) -> NDArray[Any]:
        """`figure(sums, choices)` a block at a time, for choices in the order of their columns."""
        blocks = np.array_split(choices, len(choices) // CHOICES_AT_A_TIME + 1)
        return np.concatenate(
            [figure(block_sums(histogram[None], self.space.offsets, own)[0], own) for own in blocks]
        )


def _share_masks(rows: Rows, axes: Sequence[Axis]) -> None:
    if masks := {axis.flag: axis.mask for axis in axes if isinstance(axis, TermAxis)}:
        rows.each(Partition.learn_masks, masks)


def _codes_of(codes: Derived, axis: int, partition: Partition) -> Ints:
    return codes(partition)[:, axis].astype(np.int64)


def _more_codes(partition: Partition, codes: Derived, axes: Sequence[Axis]) -> Codes:
    old = codes(partition)
    return np.concatenate([old[:, :-1], _codes(partition, axes, old.dtype)], axis=1)


def _encode(partition: Partition, axes: Sequence[Axis], span: slice, codes: Codes) -> Codes:
    for axis, own in zip(axes, codes, strict=True):
        axis.encode(partition.columns[axis.column.name].values[span], own)
    return codes


@quick
@only_reads
def _by_axis(partition: Partition, codes: Derived, space: Space) -> Codes:
    if partition.has(codes.key):
        return np.ascontiguousarray(codes(partition)[:, :-1].T)
    return _encode(
        partition, space.axes, slice(None), np.empty((len(space.axes), len(partition)), space.code_type)
    )


def _codes(partition: Partition, axes: Sequence[Axis], dtype: np.dtype[np.unsignedinteger]) -> Codes:
    codes = np.zeros((len(partition), len(axes) + 1), dtype)
    block = max(_CELLS_AT_A_TIME // max(len(axes), 1), 1024)
    for start in range(0, len(partition), block):
        span = slice(start, start + block)
        part = codes[span, :-1]
        part[:] = _encode(partition, axes, span, np.empty(part.shape[::-1], dtype)).T
    return codes
