"""A typed column, in the form that the rest of the package reads."""

from datetime import date, datetime, time, timedelta
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from standout.execution.records import light_dataclass, with_fields

Kind = Literal["category", "ordered", "boolean", "number", "date", "datetime", "time", "duration", "list"]
Value = str | bool | int | float | date | datetime | time | timedelta

TEXT_KINDS = ("category", "ordered")
CODED_KINDS = (*TEXT_KINDS, "boolean", "list")


@light_dataclass(eq=False)
class Column:
    """One column's cells as a NumPy array, which may share memory with the user's table.

    The coded kinds hold int32 positions in `levels`, and -1 for a missing cell. Levels are sorted text,
    or in their declared order if the source declares one; a boolean's are (False, True). A list's
    levels are the distinct lists, spelled as JSON.
    The other kinds hold float64, and NaN for a missing cell. Dates and times count microseconds from
    1970-01-01 (in UTC if there is a `zone`) or from midnight, and durations count microseconds.
    """

    name: str
    kind: Kind
    values: NDArray[Any]
    levels: tuple[Value, ...] = ()
    zone: str | None = None
    is_single: bool = False  # Whether its numbers came as 32-bit floats.

    @property
    def coded(self) -> bool:
        return self.kind in CODED_KINDS

    def missing(self) -> NDArray[np.bool_]:
        return self.values < 0 if self.coded else np.isnan(self.values)

    def take(self, rows: NDArray[Any] | slice) -> Self:
        return self.holding(self.values[rows])

    def holding(self, values: NDArray[Any]) -> Self:
        """The same column with other cells."""
        return self if values is self.values else with_fields(self, values=values)
