"""Rows that belong to one patient, customer or lot."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError
from standout.execution.arrays import Floats
from standout.rows.partitions import Derived, Partition, Rows, RowValues, only_reads
from standout.table.column import Column


@dataclass(frozen=True)
class Units:
    """`codes` has each row's unit, from 0 up to `count`. `column` is where they came from."""

    column: str
    codes: Derived
    count: int

    def __post_init__(self) -> None:
        if self.count < 2:
            raise InputError(f"groups={self.column!r} puts every row in one unit, so nothing can be tested.")

    def sums(self, rows: Rows, values: RowValues) -> Floats:
        """The values added up by unit."""
        return rows.total(_sums, self, values)


def unit_codes(column: Column, known: NDArray[Any], first_new: int) -> NDArray[np.int32]:
    """Each row's place among the `known` units. A row with no unit is a unit of its own."""
    codes, missing = known.searchsorted(column.values).astype(np.int32), column.missing()
    codes[missing] = first_new + np.arange(missing.sum())
    return codes


@only_reads
def _sums(partition: Partition, units: Units, values: RowValues) -> Floats:
    amounts = partition.weighted(values(partition))
    return np.bincount(units.codes(partition), amounts, units.count).astype(np.float64)
