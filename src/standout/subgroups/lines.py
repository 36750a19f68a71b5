"""The lines that the default list has so far, and what they leave for the next one."""

from dataclasses import dataclass, field
from typing import NamedTuple

from standout.patterns.conditions import Conditions
from standout.rows.partitions import Outside, Rows
from standout.search.polish import Draft
from standout.stats.calibration import USEFUL_GROWTH, USEFUL_SHARE
from standout.targets.goals import Goals, Pick

MAX_OVERLAP = 0.5  # Jaccard's, of any two lines.

_LINES_TO_A_BUDGET = 4  # A budget is filled with about so many lines, where k allows it.
_LEAST_ADDED = 0.2  # Of a line's rows. With fewer it reads as a repeat of the lines above.


class Line(NamedTuple):
    """`target` is the place of its class among those searched."""

    target: int
    direction: str
    pick: Pick
    draft: Draft


@dataclass
class Lines:
    rows: Rows
    goals: Goals
    listed: list[Line] = field(default_factory=list)
    covered: int = 0

    @property
    def is_full(self) -> bool:
        return len(self.listed) == self.goals.k or self.room < self.goals.min_size

    @property
    def is_graded(self) -> bool:
        """Whether some line is the core of a broader group: the target then changes by degrees."""
        return any(line.pick.is_graded for line in self.listed)

    @property
    def room(self) -> int:
        """The most rows that the next line may add."""
        most, budget = self.goals.max_size, self.goals.budget
        return most if budget is None else min(most, budget - self.covered)

    @property
    def is_limited(self) -> bool:
        return self.rows.is_limit(self.room)

    @property
    def useful_size(self) -> float:
        """Later lines are cooler, so it takes more rows for one to be worth acting on."""
        count, budget = len(self.listed), self.goals.budget
        if budget is None:
            return self.rows.size * (USEFUL_SHARE + USEFUL_GROWTH * count)
        return max(budget / _LINES_TO_A_BUDGET, self.room / (self.goals.k - count))

    def of(self, target: int) -> list[Line]:
        return [line for line in self.listed if line.target == target]

    def uncovered(self) -> tuple[Outside, ...]:
        """The description of the rows that are in no line."""
        return outside(*(line.pick.conditions for line in self.listed))

    def admits(self, conditions: Conditions) -> bool:
        size, added = self.rows.sizes_of([conditions, (*conditions, *self.uncovered())])
        overlaps = self.rows.overlaps(conditions, [line.pick.conditions for line in self.listed])
        return bool(
            self.goals.min_size <= size <= self.goals.max_size
            and _LEAST_ADDED * size <= added <= self.room
            and max(overlaps, default=0) <= MAX_OVERLAP
        )

    def add(self, line: Line) -> None:
        self.listed.append(line)
        self.covered = self.rows.size - self.rows.sizes_of([self.uncovered()]).item()


def outside(*descriptions: Conditions) -> tuple[Outside, ...]:
    return (Outside(descriptions),) if descriptions else ()
