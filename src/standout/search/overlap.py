"""How far descriptions cover the same rows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from standout.patterns.conditions import Condition
from standout.rows.partitions import Partition, Rows, only_reads

Description = Sequence[Condition]


def jaccard(rows: Rows, one: Description, others: Sequence[Description]) -> list[float]:
    """The rows in both over the rows in either, for `one` and each of the others."""
    if not others:
        return []
    sizes = rows.total(_sizes, [one, *others, *([*one, *other] for other in others)])
    both = sizes[1 + len(others) :]
    return list(both / (sizes[0] + sizes[1 : 1 + len(others)] - both))


@only_reads
def _sizes(partition: Partition, descriptions: Sequence[Description]) -> NDArray[np.int64]:
    if partition.weights is None:
        return np.array([np.bitwise_count(partition.cover(each)).sum() for each in descriptions], np.int64)
    return np.array([partition.weights @ partition.inside(each) for each in descriptions])
