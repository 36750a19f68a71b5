"""What the rest of the package asks of a target, in the three states that it goes through.

A `Target` is what the user passes. Reading its columns gives a `Measure`, or one for each class. Binding a
measure to rows gives a `BoundTarget`, which has the objective to search by, the test and the figures.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.execution.records import fields_of
from standout.patterns.conditions import Conditions
from standout.patterns.design import Wild
from standout.patterns.subgroup import TargetInfo
from standout.rows.partitions import Description, Partition, Rows, RowValues
from standout.rows.units import Units
from standout.search.encoded import Encoded
from standout.search.methods import Searcher
from standout.search.problem import Objective
from standout.table.column import Column, Value
from standout.targets.goals import Found, Goals, Pick, Selection
from standout.targets.wording import Wording

if TYPE_CHECKING:
    from standout.search.sorted_rows.search import RowGoal

Weights = Ints | None
Figures = dict[str, Floats]
PartFigures = Callable[[NDArray[np.bool_], str], Figures]
"""From a group's rows and the direction to test, each figure by part. NaN where a part does not have it."""


@dataclass(frozen=True, eq=False)
class Target(ABC):
    """What the user passes as `target`. Each variable is a column's name, or an array with a value a row."""

    wording: ClassVar[Wording] = Wording()
    counts_value: ClassVar[bool] = False  # Whether `value` can say what its first variable counts.
    pulls_in_strays: ClassVar[bool] = False  # Whether one wild value of a variable can swamp its statistic.

    @classmethod
    def wording_for(cls, info: TargetInfo) -> Wording:
        """The wording of a result, for a target whose settings change what it measures."""
        return cls.wording

    @property
    def variables(self) -> tuple[object, ...]:
        return tuple(getattr(self, name) for name in self.roles)

    @property
    def roles(self) -> list[str]:
        return [field.name for field in fields_of(type(self)) if field.default is MISSING]

    @abstractmethod
    def check(self, value: object, options: Mapping[str, Any]) -> None:
        """Refuse a value or an option that does not suit this target, before any row is read."""

    def obstacles(self, quality: object) -> list[str]:
        """Whatever keeps it from streaming: what needs all the rows in memory at once."""
        return []

    @abstractmethod
    def measures(self, columns: Sequence[Column], weights: Weights, value: object) -> list["Measure"]:
        """Check the variables, which have no missing cell, and settle how they are read."""

    def remeasure(
        self, info: TargetInfo, columns: Sequence[Column], weights: Weights, value: Any
    ) -> "Measure":
        """The measure behind an earlier result, on other rows."""
        return self.measures(columns, weights, value)[0]


class Measure(ABC):
    """A target whose columns have been read. `value` is the one that it counts, if any."""

    info: TargetInfo
    value: Value | None

    def direction(self, asked: str) -> str:
        """The direction to search in, given the user's."""
        return asked

    @property
    def wild(self) -> Wild | None:
        """The values that its comparisons leave out."""
        return None

    @abstractmethod
    def scores(self, columns: Sequence[Column]) -> Sequence[Floats]:
        """What each row adds to the figure. Rows depend on each other as far as these do."""

    def examined(
        self, searcher: Searcher, goals: Goals, units: Units | None, keeps_extremes: bool
    ) -> "Measure":
        """The measure for a tested list, once it has had a look at the searched columns."""
        return self

    @abstractmethod
    def bind(
        self, rows: Rows, goals: Goals, units: Units | None = None, adjust_for: Sequence[Column] = ()
    ) -> "BoundTarget": ...

    @abstractmethod
    def by_part(
        self,
        columns: Sequence[Column],
        weights: Floats,
        parts: NDArray[np.intp],
        count: int,
        are_sampling: bool = False,
    ) -> PartFigures:
        """Ordinary figures, intervals and tests, for groups chosen without looking at these rows."""


class Deviates(NamedTuple):
    """Normal deviates, positive if the subgroup differs in the direction searched."""

    differs: float  # That its rows are not like the others of their strata, in any way.
    adds: float  # That it is the target's statistic that differs there.
    stands_out: float  # That the statistic is beyond the whole table's.


class SignificanceTest(Protocol):
    """What a round of the default list searches for, and how its result is tested.

    A direction is "high", "low" or "both". A distance has no direction, so it is not `is_signed`.
    """

    @property
    def is_signed(self) -> bool: ...
    @property
    def units(self) -> Units | None: ...

    def given(self, conditions: Description, is_odd: bool = False) -> "SignificanceTest":
        """The test that compares rows only with others on their own side of these conditions.

        `is_odd` says that the two sides differ in spread or shape.
        """

    def objective(self, direction: str, among: Description = (), most: int | None = None) -> Objective | None:
        """The evidence in a description's rows `among` some, up to `most` rows. None if none differs."""

    def test(self, conditions: Description, direction: str) -> Deviates: ...

    def figure(self, conditions: Description) -> float:
        """The statistic in some rows, or NaN, on the scale that the search sees."""


class TopSearch(NamedTuple):
    """What the textbook top k ranks by, and the lowest rank that is of any use."""

    objective: Objective
    merges_complements: bool  # Whether a group and all the other rows count as one finding.
    floor: float = -np.inf
    by_rows: "RowGoal | None" = None  # With this, the objective only tunes the cuts.


@dataclass(frozen=True)
class Response:
    """A figure that is an average of rows: the sum of `values`, over that of `exposure` or else the rows.

    `level` is that average in all rows, and the user's figure is (level + centre) × unit. `unexplained` is
    what known drivers leave of the values, if there are any. `value` is the one whose share this is.
    """

    values: RowValues
    level: float
    unit: float = 1.0
    centre: float = 0.0
    exposure: RowValues | None = None
    unexplained: RowValues | None = None
    value: Value | None = None

    def in_units(self, level: float) -> float:
        return float((level + self.centre) * self.unit)

    def deviations(self, partition: Partition) -> Floats:
        """How far each row's value lies from what is expected of it."""
        if self.unexplained:
            return self.unexplained(partition)
        return self.values(partition) - self.level * (self.exposure(partition) if self.exposure else 1)


class BoundTarget(ABC):
    """A measure on some rows. `overall` is its figure in all of them."""

    rows: Rows
    goals: Goals
    overall: float
    quality_name: str

    @property
    def overall_of_all(self) -> float:
        """With the wild values that `overall` leaves out."""
        return self.overall

    @abstractmethod
    def top_search(self, searcher: Searcher) -> TopSearch | None:
        """None if no group can differ."""

    @abstractmethod
    def significance_test(self, searcher: Searcher) -> SignificanceTest | None:
        """None if no group can differ."""

    def select(self, best: Callable[[int], Selection], searcher: Searcher) -> Selection:
        """The final picks, given a function that finds the best so many."""
        return best(self.goals.k)

    @abstractmethod
    def figures(self, descriptions: Sequence[Description]) -> tuple[Floats, Floats]:
        """Each description's size, and its figure in the user's units."""

    @abstractmethod
    def qualities(self, descriptions: Sequence[Description]) -> Floats: ...

    def is_good_enough(self, conditions: Description) -> bool:
        return self.goals.min_quality is None or self.goals.is_good_enough(
            self.qualities([conditions]).item()
        )

    @abstractmethod
    def measure(self, picks: Sequence[Pick]) -> list[Found]:
        """The subgroups of those picks that have a figure."""

    @abstractmethod
    def ordinary_test(self, conditions: Description, direction: str) -> tuple[float, float, float]:
        """The interval's ends and the p-value of a group that was chosen without looking at these rows."""

    def require_figure(self, conditions: Conditions) -> None:  # noqa: B027
        """Say why, if a description with some rows has no figure."""

    @abstractmethod
    def by_code(self, encoded: Encoded, conditions: Description) -> tuple[Ints, Floats]:
        """The size and the figure of a description's rows with each code of each axis, and last of all."""

    def response(self) -> Response | None:
        """What the drivers explain. A figure that is no average of rows has none."""
        return None

    def giveaways(self, encoded: Encoded) -> dict[str, float]:
        """The columns that alone explain nearly all the target, and how much of it."""
        return {}

    @abstractmethod
    def notes(self, encoded: Encoded) -> Iterator[str]: ...
