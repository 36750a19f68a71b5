"""The arrays that the package passes around. Few types mean few compiled copies of each kernel."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]  # Counts, positions, and the fixed-point sums of the search.
Words = NDArray[np.uint64]  # Bitsets, with row i in bit i % 64 of word i // 64.


def dot(one: NDArray[Any], other: NDArray[Any]) -> np.float64:
    """As `one @ other`. For long vectors that wakes BLAS's threads, which then spin on the search's cores."""
    return np.float64(np.einsum("i,i->", one, other))
