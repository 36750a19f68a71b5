"""A subgroup and the population that it is compared with."""

from dataclasses import dataclass
from typing import Literal

from standout.patterns.conditions import Condition
from standout.table.column import Value


@dataclass(frozen=True)
class Population:
    """The rows that have a target. `mean` is None where each class of a target has its own."""

    size: int
    mean: float | None


@dataclass(frozen=True)
class Alternative:
    """Another description of nearly the same rows, with the Jaccard `overlap` of the two."""

    conditions: tuple[Condition, ...]
    size: int
    overlap: float


@dataclass(frozen=True)
class Subgroup:
    """The rows that meet all of some conditions, and how their target differs from the population's.

    `baseline` is the population's mean, or its share of `value`. `contributions` has a Shapley value for
    each condition, and they add up to `mean - baseline`.
    """

    conditions: tuple[Condition, ...]
    size: int
    mean: float
    baseline: float
    quality: float
    direction: Literal["high", "low"]
    value: Value | None = None
    p_value: float | None = None
    interval: tuple[float, float] | None = None
    contributions: tuple[float, ...] = ()
    alternatives: tuple[Alternative, ...] = ()
