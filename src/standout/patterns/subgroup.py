"""A subgroup and the population that it is compared with."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from standout.patterns.conditions import Condition
from standout.patterns.described_rows import DescribedRows
from standout.patterns.text import describe, value_text
from standout.table.column import Kind, Value
from standout.table.reading import Reading


@dataclass(frozen=True)
class ModelInfo:
    """A model target: its class's name and arguments, and what each of the figures in `Sides` is of."""

    kind: str
    columns: tuple[str, ...]
    settings: dict[str, Value] = field(default_factory=dict)
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sides:
    """What a model's chart draws of a subgroup's rows, and of the others."""

    inside: tuple[float, ...]
    outside: tuple[float, ...]


@dataclass(frozen=True)
class TargetInfo:
    """What was measured: the share of `value`, a mean, each class's share in turn, or a model's statistic."""

    name: str
    kind: Literal["share", "mean", "classes", "model"]
    value: Value | None = None
    is_column: bool = True
    model: ModelInfo | None = None
    # The conditions of each variable that is a description, such as "bill >= 600".
    described: dict[str, tuple[Condition, ...]] = field(default_factory=dict, hash=False)

    @property
    def columns(self) -> tuple[str, ...]:
        if self.model:
            return self.model.columns
        return tuple(each.column for each in self.described.get(self.name, ())) or (self.name,)

    def having(self, value: Value | None, write: Callable[[Value], str] = value_text) -> str:
        """What a share counts, such as `fault = yes` or `bill >= 600`."""
        if value is None or (value is True and self.described):
            return self.name
        return f"{f'({self.name})' if self.described else self.name} = {write(value)}"

    @property
    def labels(self) -> tuple[str, ...]:
        return self.model.labels if self.model else ()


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

    @property
    def description(self) -> str:
        return describe(self.conditions)


@dataclass(frozen=True)
class Subgroup(DescribedRows):
    """The rows that meet all of some conditions, and how their target differs from the population's.

    `baseline` is the population's mean, or its share of `value`. `contributions` has a Shapley value for
    each condition, and they add up to `mean - baseline`. `kinds` has the kind of each column named;
    `Findings` fills it in.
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
    expected: float | None = None  # With `adjust_for`: the mean that the known drivers predict here.
    outside: float | None = None  # For a model target: its statistic in all the other rows.
    fit: Sides | None = None
    added_size: int | None = None  # In the default list: its rows that no line above it holds.
    added_mean: float | None = None  # Their share, mean or statistic.
    part_of_total: float | None = None  # Of all positives, or of the sum of a target that is never negative.
    search_cost: float | None = None  # The logarithm of what the search multiplies its p-value by.
    kinds: dict[str, Kind] = field(default_factory=dict, compare=False, metadata={"saved": False})
    reading: Reading = field(default_factory=Reading, compare=False, metadata={"saved": False})

    @property
    def lift(self) -> float:
        """The mean as a multiple of the population's, or of what known drivers predict. NaN if that is 0."""
        return self.mean / self.reference if self.reference else math.nan

    @property
    def reference(self) -> float:
        """What the mean was compared with."""
        return self.baseline if self.expected is None else self.expected

    def __repr__(self) -> str:
        value = "" if self.value is None else f", value={self.value!r}"
        figures = f"size={self.size}, mean={self.mean:.4g}, baseline={self.baseline:.4g}"
        if self.interval:
            figures += ", interval=({:.4g}, {:.4g})".format(*self.interval)
        if self.p_value is not None:
            figures += f", p_value={self.p_value:.2g}"
        return f"{type(self).__name__}({self.description!r}{value}, {figures})"
