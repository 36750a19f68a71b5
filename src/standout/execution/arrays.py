"""The array types that the package passes around. Few types mean few compiled copies of each kernel."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]  # Counts, positions, and the fixed-point sums of the search.
Words = NDArray[np.uint64]  # Bitsets, with row i in bit i % 64 of word i // 64.
