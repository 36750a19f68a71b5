"""The rows of both sides, as the few numbers that every metric is made of."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats
from standout.patterns.conditions import Conditions
from standout.table.table import Table

Mask = NDArray[np.bool_]
Codes = NDArray[np.intp]

FEWEST_DAYS = 10  # Of both sides together, to measure the noise between days.


@dataclass(frozen=True)
class Observations:
    """A total is the sum of `amount`, a count the sum of `exposure`, and a mean the one over the other.

    Both include the row's weight. `exposure` is None if it is 1 throughout. `copies` says how many real
    rows each stands for, where weights are counts. `day` and `unit` number the days and repeated units.
    `weekdays` has each day's, where the weekly rhythm is no noise.
    """

    is_after: Mask
    amount: Floats
    exposure: Floats | None = None
    copies: Floats | None = None
    day: Codes | None = None
    unit: Codes | None = None
    weekdays: Codes | None = None

    def __len__(self) -> int:
        return len(self.is_after)

    @cached_property
    def volume(self) -> Floats:
        return np.ones(len(self)) if self.exposure is None else self.exposure

    @cached_property
    def has_counts(self) -> bool:
        """Whether the amounts could be counts of events."""
        return bool(self.amount.min() >= 0 and (self.amount == np.rint(self.amount)).all())

    def sums(self, group: Codes, count: int, *values: Floats | None) -> Floats:
        """[values, side, group]. None counts the rows."""
        place = group + count * self.is_after
        return np.array([np.bincount(place, each, 2 * count) for each in values], float).reshape(-1, 2, count)

    def followed_by(self, other: "Observations") -> "Observations":
        """Both sets of rows, which have the same arrays."""
        pairs = ((getattr(self, each.name), getattr(other, each.name)) for each in fields(self))
        joined: list[Any] = [None if own is None else np.concatenate([own, more]) for own, more in pairs]
        return Observations(*joined)


def first_met(table: Table, descriptions: Sequence[Conditions], rows: Codes) -> Codes:
    """For some rows of a table, the first description that each meets, or else their number."""
    first = np.full(len(rows), len(descriptions))
    for place in reversed(range(len(descriptions))):
        met = np.ones(len(rows), np.bool_)
        for condition in descriptions[place]:
            met &= condition.mask(table.column(condition.column).take(rows))
        first[met] = place
    return first
