"""What the user wants of a list of subgroups, and what comes back."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from standout.execution.records import light_dataclass
from standout.patterns.conditions import Condition
from standout.patterns.subgroup import Subgroup


@dataclass(frozen=True, kw_only=True)
class Goals:
    """The options that decide which subgroups are listed, with sizes in rows. The target reads `quality`."""

    max_size: int
    min_size: int = 1
    k: int = 1
    direction: str = "high"
    quality: object = "auto"
    min_positives: int = 0
    min_quality: float | None = None
    budget: int | None = None
    diverse: bool = True
    alpha: float | None = 0.05
    filters: tuple[str, ...] = ()
    filter_threshold: float = 0.0
    families: int = 1  # The error rate is shared among this many lengths, directions and classes.

    @property
    def sign(self) -> int:
        return -1 if self.direction == "low" else 1

    @property
    def is_textbook(self) -> bool:
        return not self.diverse and self.alpha is None

    @property
    def quality_is_named(self) -> bool:
        return str(self.quality).casefold() != "auto"

    def is_good_enough(self, quality: float) -> bool:
        least = self.min_quality
        return least is None or quality >= least - 1e-9 * abs(least)


@light_dataclass()
class Pick:
    """A chosen description. `z` is its test's deviate, and `needed_z` the one that it had to reach.

    `cost` is what the search multiplies its p-value by, in nats. `is_graded` says that it or a line above it
    is the core of a broader group. The target then changes by degrees, and luck has more say.
    """

    conditions: tuple[Condition, ...]
    rank: float = 0.0
    p_value: float | None = None
    z: float = math.nan
    needed_z: float = math.nan
    cost: float | None = None
    is_graded: bool = False


@dataclass
class Selection:
    picks: list[Pick] = field(default_factory=list)
    closest_miss: Pick | None = None


class Found(NamedTuple):
    """A measured pick. The lists of several classes are merged by `rank`."""

    subgroup: Subgroup
    rank: float
