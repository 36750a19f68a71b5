"""What an explained change consists of. These are plain values, and their fields are the saved form."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal

from standout.patterns.conditions import Condition
from standout.patterns.described_rows import DescribedRows
from standout.table.column import Kind, Value
from standout.table.reading import Reading


@dataclass(frozen=True)
class Metric:
    """The figure that moved: of the column `name`, of its rows with `value`, or of `name` over `per`.

    Where `name` is a description and no column, `conditions` are its own.
    """

    measure: Literal["mean", "total", "count"]
    name: str | None = None
    value: Value | None = None
    per: str | None = None
    conditions: tuple[Condition, ...] = ()

    @property
    def counts_events(self) -> bool:
        """Whether whole amounts are counts by their nature, and not sums of money that happen to be whole."""
        return self.measure == "count" or self.value is not None or self.per is not None

    @property
    def is_share(self) -> bool:
        return self.measure == "mean" and self.value is not None and self.per is None


@dataclass(frozen=True)
class Side:
    """One of the two things compared: its `chosen` values of `by`, and the `days` that its data cover."""

    label: str
    chosen: tuple[Value, ...] = ()
    days: float | None = None


@dataclass(frozen=True)
class Segment(DescribedRows):
    """The rows that meet some conditions, and their part in the change: `impact` = `mix` + `rate`.

    In the figures a row counts only in the first segment that it meets, and `overlaps` says that some of
    this one's count earlier. `before` and `after` are its own mean, total or count; a mean is None on a side
    where it has no rows. `is_by_size` says that what passed the test is its number of rows.
    """

    conditions: tuple[Condition, ...]
    before: float | None
    after: float | None
    size_before: int
    size_after: int
    share_before: float
    share_after: float
    mix: float
    rate: float
    p_value: float | None = None
    overlaps: bool = False
    is_by_size: bool = False
    kinds: dict[str, Kind] = field(default_factory=dict, compare=False)
    reading: Reading = field(default_factory=Reading, compare=False, metadata={"saved": False})

    @property
    def impact(self) -> float:
        return self.mix + self.rate

    def __repr__(self) -> str:
        parts = f"impact={self.impact:.4g}, mix={self.mix:.4g}, rate={self.rate:.4g}"
        return f"Segment({self.description!r}, {parts})"


@dataclass(frozen=True)
class History:
    """The metric at each of `times`, for each segment and last for the rest. `sides` has 0, 1 or None."""

    times: tuple[date | datetime, ...]
    sides: tuple[int | None, ...]
    values: tuple[tuple[float | None, ...], ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class Explanation:
    """The figures of a `Change`. `rest` is the rows outside all segments, and `scope` is `within`.

    `p_value` tests the change itself. With no segment, `trend` says how all moved. `caveats` are the notes
    on periods of unequal length, or incomplete ones.
    """

    metric: Metric
    sides: tuple[Side, Side]
    before: float
    after: float
    everywhere: float
    p_value: float | None
    trend: Literal["shift", "ratio"] | None
    segments: tuple[Segment, ...]
    rest: Segment
    scope: tuple[Condition, ...] = ()
    timeline: History | None = None
    caveats: tuple[str, ...] = ()
    is_searched: bool = True
    exact: bool = True
    notes: Sequence[str] = ()
    options: dict[str, Any] = field(default_factory=dict)
    reading: Reading = field(default_factory=Reading)

    @property
    def change(self) -> float:
        return self.after - self.before

    @property
    def size_before(self) -> int:
        return sum(each.size_before for each in (*self.segments, self.rest))

    @property
    def size_after(self) -> int:
        return sum(each.size_after for each in (*self.segments, self.rest))

    @property
    def is_within_chance(self) -> bool:
        """Whether the change itself could well be noise."""
        return self.p_value is not None and self.p_value > (self.options.get("alpha") or 0.05)

    def own_conditions(self, segment: Segment) -> tuple[Condition, ...]:
        """Without those of `within`, which hold for every row."""
        return tuple(each for each in segment.conditions if each not in self.scope) or segment.conditions
