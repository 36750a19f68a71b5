"""What every search method is given."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from standout.search.rows import Partition, Rows
from standout.search.space import Space
from standout.search.top import Top

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


class Objective(Protocol):
    """Ranks subgroups from the sums of their rows' statistics, whatever those are.

    The beam takes any objective. The exact methods need bounds, so they take a `Ranking`.
    """

    @property
    def max_size(self) -> int: ...

    @property
    def slack(self) -> float:
        """How much rank one digit less in a cut is worth."""

    def rank(self, sums: Ints, costs: Floats) -> Floats:
        """The rank of each row of sums, or -inf, given what its description costs."""


@dataclass(frozen=True)
class Problem:
    """Find the k descriptions of at most `depth` conditions that rank highest, and at least at `floor`."""

    space: Space
    rows: Rows
    objective: Objective
    depth: int
    k: int
    floor: float = -math.inf
    merges_complements: bool = False
    priced: bool = True  # Whether the objective looks at a description's cost.

    def new_top(self, whole: int | None = None) -> Top:
        """An empty list. `whole` is the population's fingerprint, if that is not its tally."""
        costs = self.space.costs if self.priced else np.zeros((len(self.space.axes), 2))
        top = Top.empty(self.k, self.depth, costs, self.objective.max_size, self.floor)
        if not self.merges_complements:
            return top
        return top._replace(
            total=self.rows.size, whole=int(self.rows.total(_tally)[0]) if whole is None else whole
        )


def _tally(partition: Partition) -> Ints:
    return np.asarray(partition.stats[:, :1].sum(axis=0))
