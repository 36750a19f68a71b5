"""A condition as the search sees it: a choice of one column's codes, packed into one integer.

    | column (15 bits) | form (2 bits) | low (23 bits) | high (23 bits) |

It covers the codes from `low` up to but not including `high`; a NOT covers all below `high` but a hole,
which is the code `low`. On an axis of at most 32 codes the hole may be wider: `low`'s upper bits then count
its further codes. That is how a range wraps round, as from 22 to 3 o'clock.
Choices therefore sort by column and then by form, which is the order that breaks ties.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.execution.kernel import step

Path = tuple[int, ...]
"""The choices of one description, in rising order."""

EQUAL, THRESHOLD, RANGE, NOT = range(4)
MAX_CODES = (1 << 23) - 1
MAX_COLUMNS = (1 << 15) - 1
MAX_DEPTH = 32

# The same conditions in another order are the same description, which refunds log(length!) of its cost.
REFUNDS = np.array([math.lgamma(length + 1) for length in range(MAX_DEPTH + 2)])


def pack(column: Any, form: Any, low: Any, high: Any) -> Any:
    return column << 48 | form << 46 | low << 23 | high


def unpack(choice: Any) -> tuple[Any, Any, Any, Any]:
    """The column, form, low and high of a choice or of an array of them."""
    return choice >> 48, choice >> 46 & 3, choice >> 23 & MAX_CODES, choice & MAX_CODES


def column_of(choice: Any) -> Any:
    """As `unpack`, without making arrays of the other parts."""
    return choice >> 48


packed, unpacked = step(pack), step(unpack)


def wrapping(start: int, stop: int, codes: int) -> int:
    """The choice of all of a few codes but those from `start` up to `stop`."""
    return int(pack(0, NOT, start | (stop - start - 1) << 5, codes))


def hole_of(low: int, high: int) -> tuple[int, int]:
    """Where a NOT's hole starts and stops."""
    start = low & 31 if high <= 32 else low
    return start, start + 1 + ((low - start) >> 5)


hole = step(hole_of)


def is_set(choice: Any) -> Any:
    """A NOT with no `high` stands for a set of values. Its `low` is the set's number in the `Space`."""
    _, form, _, high = unpack(choice)
    return (form == NOT) & (high == 0)


@step
def path_cost(costs: NDArray[np.float64], path: NDArray[np.int64], length: int) -> float:
    """The cost in nats of a description, from costs[column, whether the choice is a range or a NOT]."""
    cost = -REFUNDS[length]
    for i in range(length):
        column, form, _, _ = unpacked(path[i])
        cost += costs[column, form >> 1]
    return float(cost)
