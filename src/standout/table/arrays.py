"""Build columns from NumPy arrays. Every kind of frame comes through here."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.table.column import Column

BOOLEAN_LEVELS = (False, True)


def text_column(name: str, codes: NDArray[Any], labels: Sequence[str]) -> Column:
    """A category from positions in distinct labels, which are put in order."""
    order = sorted(range(len(labels)), key=labels.__getitem__)
    rank = np.full(len(labels) + 1, -1, np.int32)
    rank[order] = np.arange(len(labels))
    return Column(name, "category", rank.take(codes), tuple(labels[i] for i in order))


def array_column(name: str, array: NDArray[Any]) -> Column:
    if array.dtype.kind == "b":
        return Column(name, "boolean", array.astype(np.int32), BOOLEAN_LEVELS)
    return Column(name, "number", array.astype(np.float64, copy=False))
