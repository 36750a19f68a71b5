"""How a table's rows were taken: which go together, what a weight means, and what is no real value."""

from dataclasses import dataclass, field
from typing import Literal

WeightKind = Literal["counts", "sampling"]


@dataclass(frozen=True)
class Dependence:
    """One way in which rows go together, in `count` units or steps of time.

    They share a value of `column` ("units"), are "copies" of each other, or are neighbours in the "time" of
    `column` or in the "order" of the rows.
    """

    kind: Literal["units", "copies", "time", "order"]
    column: str | None
    count: int


@dataclass(frozen=True)
class Wild:
    """So many `rows` have a target below `low` or above `high`. `mean` is that of all the others."""

    low: float
    high: float
    rows: int
    mean: float


@dataclass(frozen=True)
class Design:
    """What a call was told or found out about its rows. The default is one independent case in each.

    `markers` has the numbers, such as -999, that were read as missing in each column of the target.
    A mean may have `wild` values. Those of a model's variable were pulled in to its `limits`.
    """

    dependence: tuple[Dependence, ...] = ()
    weights_are: WeightKind | None = None
    markers: dict[str, tuple[float, ...]] = field(default_factory=dict)
    wild: Wild | None = None
    limits: dict[str, tuple[float, ...]] = field(default_factory=dict)
