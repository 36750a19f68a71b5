"""The conditions that a description is made of. A missing cell satisfies only `Missing`."""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class Missing:
    column: str


Condition = Equals | Differs | OneOf | Range | Missing
