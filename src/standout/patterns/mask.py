"""Which rows meet a description."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from standout.patterns.conditions import Condition
from standout.table.column import Kind

if TYPE_CHECKING:
    from standout.table.table import Table


def mask(conditions: Iterable[Condition], table: "Table") -> NDArray[np.bool_]:
    """The rows that meet all the conditions."""
    rows = np.ones(len(table), np.bool_)
    for condition in conditions:
        rows &= condition.mask(table.column(condition.column))
    return rows


def implied_kinds(conditions: Iterable[Condition]) -> dict[str, Kind]:
    """How new data must be read for the conditions to apply to it."""
    return {each.column: each.implied_kind for each in conditions if each.implied_kind}
