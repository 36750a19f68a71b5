"""A bounded sample of rows, which does not depend on how they are split into files or among workers."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MOST_ROWS = 200_000
_FEWEST_ROWS = 10_000
_CELLS = 10_000_000


class Sample(NamedTuple):
    """One row at random from each of `size` equal runs of the table's `height` rows."""

    height: int
    size: int

    @classmethod
    def of(cls, height: int, width: int) -> "Sample":
        return cls(height, min(height, MOST_ROWS, max(_CELLS // max(width, 1), _FEWEST_ROWS)))

    @property
    def is_whole(self) -> bool:
        return self.size == self.height

    def among(self, start: int, count: int) -> NDArray[np.int64]:
        """Which of the `count` rows from `start` on are in the sample."""
        rows = _rows(self)
        return rows[rows.searchsorted(start) : rows.searchsorted(start + count)] - start


@lru_cache(maxsize=2)
def _rows(sample: Sample) -> NDArray[np.int64]:
    ends = np.arange(sample.size + 1) * sample.height // sample.size
    return np.random.default_rng(0).integers(ends[:-1], ends[1:])
