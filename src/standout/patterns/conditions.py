"""The conditions that a description is made of. A missing cell satisfies only `Missing`."""

from dataclasses import dataclass

from standout.errors import InputError
from standout.table.column import Value


@dataclass(frozen=True)
class Equals:
    column: str
    value: Value


@dataclass(frozen=True)
class Differs:
    column: str
    value: Value


@dataclass(frozen=True)
class OneOf:
    column: str
    values: tuple[Value, ...]


@dataclass(frozen=True)
class Range:
    """Values between two ends, either of which may be absent. `order` lists an ordered column's levels."""

    column: str
    low: Value | None = None
    high: Value | None = None
    includes_low: bool = True
    includes_high: bool = False
    order: tuple[Value, ...] = ()

    def __post_init__(self) -> None:
        if self.order and any(end not in self.order for end in named_values(self)):
            raise InputError(f"A range on column {self.column!r} ends at a level that is not in its order.")

    def levels(self) -> tuple[Value, ...]:
        """The levels of `order` that lie in the range."""
        start = 0 if self.low is None else self.order.index(self.low) + (not self.includes_low)
        stop = None if self.high is None else self.order.index(self.high) + self.includes_high
        return self.order[start:stop]


@dataclass(frozen=True)
class Missing:
    column: str


Condition = Equals | Differs | OneOf | Range | Missing
Conditions = tuple[Condition, ...]


def named_values(condition: Condition) -> tuple[Value, ...]:
    """The values that a condition spells out."""
    match condition:
        case Equals() | Differs():
            return (condition.value,)
        case OneOf():
            return condition.values
        case Range():
            return tuple(end for end in (condition.low, condition.high) if end is not None)
    return ()
