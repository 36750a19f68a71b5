"""Rows that belong to one patient, customer or lot, or to one step of time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError, Setting
from standout.execution.arrays import Floats, Ints
from standout.patterns.design import Dependence
from standout.rows.dependence.find import Related
from standout.rows.partitions import Derived, Partition, Rows, RowValues, only_reads
from standout.table.column import Column


@dataclass(frozen=True)
class Units:
    """`codes` has each row's unit, from 0 up to `count`. `column` is where they came from.

    Steps of time have the `span` and `patterns` of `Related`. Rows may go together in `others` ways too,
    as ratings do by user and by film.
    """

    column: str | None
    codes: Derived
    count: int
    kind: Literal["units", "copies", "time", "order"] = "units"
    span: int = 1
    patterns: Floats | None = None
    others: tuple["Units", ...] = ()

    def __post_init__(self) -> None:
        if self.count < 2:
            raise InputError(
                Setting("groups", self.column), " puts every row in one unit, so nothing can be tested."
            )

    @classmethod
    def of(cls, rows: Rows, related: Sequence[Related]) -> "Units | None":
        """What was found in the same rows."""
        every = [
            cls(about.column, rows.derive(_own_codes, codes), about.count, about.kind, span, patterns)
            for about, codes, span, patterns in related
        ]
        return replace(every[0], others=tuple(every[1:])) if every else None

    @property
    def every(self) -> tuple["Units", ...]:
        return (self, *self.others)

    @property
    def about(self) -> tuple[Dependence, ...]:
        return tuple(Dependence(each.kind, each.column, each.count) for each in self.every)

    def sums(self, rows: Rows, values: RowValues) -> Floats:
        """The values added up by unit."""
        return rows.total(_sums, self, values)

    def in_blocks(self, sums: Floats, fewest: int = 1) -> Floats:
        """Sums by step as sums by block of `span` steps, or of less if that leaves under `fewest` blocks."""
        span = min(self.span, self.count // fewest)
        return sums if span <= 1 else np.add.reduceat(sums, np.arange(0, self.count, span), axis=-1)


def unit_codes(column: Column, known: NDArray[Any], first_new: int) -> NDArray[np.int32]:
    """Each row's place among the `known` units. A row with no unit is a unit of its own."""
    codes, missing = known.searchsorted(column.values).astype(np.int32), column.missing()
    codes[missing] = first_new + np.arange(missing.sum())
    return codes


@only_reads
def _sums(partition: Partition, units: Units, values: RowValues) -> Floats:
    amounts = partition.for_figures(values(partition))
    return np.bincount(units.codes(partition), amounts, units.count).astype(np.float64)


def _own_codes(partition: Partition, codes: Ints) -> Ints:
    return codes[partition.span]
