"""What every search method is given."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.rows.partitions import Description, Rows
from standout.search.counting import Plan
from standout.search.encoded import Encoded
from standout.search.ranking import Ranking
from standout.search.space import Space
from standout.search.statistics import Statistics
from standout.search.top import Top


class Objective(Protocol):
    """Ranks subgroups from the sums of their rows' statistics, whatever those are.

    A `KernelObjective` runs in kernels. Any other runs in NumPy, and may also follow the protocols below.
    It may have a `min_size`, and an `effort`: how many times longer than usual it takes over a description.
    """

    @property
    def statistics(self) -> Statistics: ...

    @property
    def max_size(self) -> int: ...

    @property
    def slack(self) -> float:
        """How much rank one digit less in a cut is worth."""

    def rank(self, sums: Ints, costs: Floats) -> Floats:
        """The rank of each row of sums, or -inf, given what its description costs."""


@dataclass(frozen=True)
class KernelObjective:
    """A `Ranking` of centred statistics. `ceiling` is a highest rank that many subgroups may share."""

    statistics: Statistics
    ranking: Ranking
    ceiling: float = field(default=math.inf, kw_only=True)

    @property
    def min_size(self) -> int:
        return self.ranking.min_size

    @property
    def max_size(self) -> int:
        return self.ranking.max_size

    @property
    def slack(self) -> float:
        return self.ranking.slack

    def rank(self, sums: Ints, costs: Floats) -> Floats:
        return self.ranking.rank(sums, costs)


@runtime_checkable
class Bounded(Protocol):
    def highest(self, sums: Ints) -> Floats:
        """For each subgroup, a rank that no part of it exceeds."""


@runtime_checkable
class Ordering(Protocol):
    def order(self, sums: Ints) -> Floats:
        """What to sort a column's levels by for a set of values, if not by the second statistic's mean."""


@runtime_checkable
class Sizing(Protocol):
    def sizes(self, sums: Ints) -> Floats:
        """How large each subgroup is to act on, if its rows do not tell."""


@runtime_checkable
class Rescoring(Protocol):
    """An objective that is no function of sums. Its `rank` is only an upper bound."""

    def rescore(self, descriptions: Sequence[Description], ranks: Floats) -> Floats:
        """The true ranks, from the rows."""


@runtime_checkable
class RankingCuts(Protocol):
    def cut_ranks(self, conditions: Description, name: str, cuts: Floats, keeps_above: bool) -> Floats:
        """The true rank of a description's rows on one side of each cut of a column."""


class Portion(NamedTuple):
    """Of the branches below the first level, every `every`-th from `first` on.

    `floor` is what other portions have reached. It counts only once the branches are listed, so that every
    portion lists the same ones.
    """

    first: int
    every: int
    floor: float


@dataclass(frozen=True)
class Problem:
    """Find the k descriptions of at most `depth` conditions that rank highest, and at least at `floor`."""

    encoded: Encoded
    objective: Objective
    depth: int
    k: int
    floor: float = -math.inf
    merges_complements: bool = False
    priced: bool = True  # Whether the objective looks at a description's cost.
    portion: Portion | None = None

    @property
    def space(self) -> Space:
        return self.encoded.space

    @property
    def rows(self) -> Rows:
        return self.encoded.rows

    @property
    def ranking(self) -> Ranking | None:
        """The objective as kernels read it, if they can."""
        return self.objective.ranking if isinstance(self.objective, KernelObjective) else None

    def tables(self, plan: Plan) -> Ints:
        return self.encoded.tables(plan, self.objective.statistics)

    def new_top(self, whole: int | None = None) -> Top:
        """An empty list. `whole` is the population's fingerprint, if that is not its tally."""
        costs = self.space.costs if self.priced else np.zeros((len(self.space.axes), 2))
        top = Top.empty(self.k, self.depth, costs, self.objective.max_size, self.floor)
        if not self.merges_complements:
            return top
        return top._replace(
            total=self.rows.size, whole=int(self.objective.statistics.whole[0]) if whole is None else whole
        )
