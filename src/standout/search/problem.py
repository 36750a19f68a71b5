"""What every search method is given."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.patterns.conditions import Condition
from standout.rows.partitions import Partition, Rows
from standout.search.space import Space
from standout.search.top import Top


class Objective(Protocol):
    """Ranks subgroups from the sums of their rows' statistics, whatever those are.

    A `Ranking` runs in kernels. Any other runs in NumPy, and may also follow the protocols below.
    Its `effort`, if it has one, says how many times longer than usual it takes over a description.
    """

    @property
    def max_size(self) -> int: ...

    @property
    def slack(self) -> float:
        """How much rank one digit less in a cut is worth."""

    def rank(self, sums: Ints, costs: Floats) -> Floats:
        """The rank of each row of sums, or -inf, given what its description costs."""


@runtime_checkable
class Bounded(Protocol):
    def highest(self, sums: Ints) -> Floats:
        """For each subgroup, a rank that no part of it exceeds."""


@runtime_checkable
class Ordering(Protocol):
    def order(self, sums: Ints) -> Floats:
        """What to sort a column's levels by for a set of values, if not by the second statistic's mean."""


@runtime_checkable
class Rescoring(Protocol):
    """An objective that is no function of sums. Its `rank` is only an upper bound."""

    def rescore(self, descriptions: Sequence[Sequence[Condition]], ranks: Floats) -> Floats:
        """The true ranks, from the rows."""


class Share(NamedTuple):
    """Of the branches below the first level, every `every`-th from `first` on.

    `floor` is what other shares have reached. It counts only once the branches are listed, so that every
    share lists the same ones.
    """

    first: int
    every: int
    floor: float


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
    share: Share | None = None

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
