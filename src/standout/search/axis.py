"""One column as the search sees it: small integer codes, and the conditions on offer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError, Setting
from standout.execution.arrays import Floats, Ints
from standout.patterns.conditions import Condition, Conditions, Differs, Equals, Missing, OneOf, Range
from standout.patterns.values import roundest, to_value
from standout.search.choices import EQUAL, RANGE, THRESHOLD, pack, unpack
from standout.stats.binning import find_bins, look_up
from standout.table.column import CODED_KINDS, Column, Value

MAX_RANGES = 5_000_000
_BEAM_RANGE_CUTS = 128
_NO_NUMBERS = np.zeros(0)
_NO_CELLS = np.zeros(0, np.int32)
_NO_CODES = np.zeros(0, np.int64)


@dataclass(eq=False)
class Axis:
    """Codes 0 to `present` - 1 stand for the column's values, and `present` itself for a missing cell.

    `listed` holds its choices, for column 0. Ranges are too many to list, so `ranges` only says that
    every pair of cuts makes one.
    """

    column: Column  # Without its cells.
    present: int
    has_missing: bool
    listed: Ints
    ranges: bool = False
    lookup: NDArray[np.int32] | None = None  # A coded column's code for each level, and last for missing.
    starts: Floats = field(default_factory=lambda: _NO_NUMBERS)  # Each code's lowest value or level.
    ends: Floats | None = None  # Its highest. None if the cuts were given, and print as they are.
    fine: Sequence[Floats] | None = None  # The values below and above each cut that tuning may try.
    names_values: bool = False  # Whether a range of one value prints as "=".
    set_codes: Ints = field(default_factory=lambda: _NO_CODES)  # The codes that a set of values may hold.
    distinct: int = 0  # A numeric column's number of values.
    supervised: bool = False  # Whether the target decided the cuts.
    share: float = 1.0  # Its part of the column's share of the error rate. A column may have several axes.

    is_derived: ClassVar[bool] = False  # Whether its codes stand for something else than the column's values.

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def subject(self) -> str:
        """What its conditions test, such as `weekday(built)`. The tags or words of a column all have one."""
        return self.name

    @property
    def size(self) -> int:
        return self.present + self.has_missing

    @property
    def range_count(self) -> int:
        return math.comb(max(self.present - 1, 0), 2) if self.ranges else 0

    @property
    def choice_count(self) -> int:
        return len(self.listed) + (self.ranges and self.range_count)

    @cached_property
    def kind_counts(self) -> tuple[int, int]:
        """How many choices are simple (=, thresholds), and how many are ranges or !=."""
        compound = int(np.count_nonzero(unpack(self.listed)[1] >= RANGE))
        if self.supervised:
            return 2 * self.distinct, math.comb(self.distinct, 2) if compound + self.range_count else 0
        return len(self.listed) - compound, compound + self.range_count

    def choices(self, thinned: bool = False) -> Ints:
        """Every choice; or, if `thinned`, with ranges between only some of very many cuts."""
        if not (self.ranges and self.range_count):
            return self.listed
        if self.range_count > MAX_RANGES and not thinned:
            raise InputError(
                f"Column {self.name!r} has {self.range_count:,} ranges, and an exact search can combine "
                f"{MAX_RANGES:,}. Use fewer bins, ",
                Setting("numeric", "thresholds"),
                " or ",
                Setting("method", "beam"),
                ".",
            )
        stride = math.ceil(self.present / _BEAM_RANGE_CUTS) if thinned else 1
        return np.concatenate([self.listed, _ranges(self.present, stride)])

    def encode(self, cells: NDArray[Any], codes: NDArray[np.integer]) -> None:
        if self.lookup is None:
            find_bins(cells, self.starts[1:], codes)
        else:
            look_up(cells, self.lookup, codes)

    def condition(self, choice: int) -> Condition:
        _, form, low, high = unpack(choice)
        if low == self.present:
            return Missing(self.name)
        if form == THRESHOLD and (low, high) == (0, self.present):
            return Range(self.name)
        if form in (THRESHOLD, RANGE):
            return self.between(self._cut(low), self._cut(high))
        return (Equals if form == EQUAL else Differs)(self.name, to_value(self.column, self.starts.item(low)))

    def one_of(self, codes: Sequence[int]) -> Condition:
        return OneOf(self.name, tuple(to_value(self.column, self.starts[code]) for code in codes))

    def between(self, low: Value | None, high: Value | None) -> Range:
        return Range(self.name, low, high, order=self.column.levels)

    def shown(self, condition: Condition) -> Condition:
        """A range that holds one of a column's few values reads better as that value."""
        if self.names_values and isinstance(condition, Range):
            cuts = [self._cut(code) for code in range(self.present + 1)]
            code = cuts.index(condition.low)
            if cuts[code + 1] == condition.high:
                return Equals(self.name, to_value(self.column, self.starts[code]))
        return condition

    def restated(self, conditions: Conditions) -> Conditions:
        """A description that has a condition of this axis, in plainer words for the same rows."""
        return conditions

    def _cut(self, code: int) -> Value | None:
        if not 0 < code < self.present:
            return None
        start = self.starts[code]
        return to_value(
            self.column, start if self.ends is None else roundest(self.column, self.ends[code - 1], start)
        )


@dataclass(eq=False)
class FlagAxis(Axis):
    """One condition of any kind: code 1 for the rows that meet it, and 0 for all the others."""

    present: int = 2
    has_missing: bool = False
    listed: Ints = field(default_factory=lambda: np.array([pack(0, EQUAL, 1, 2)]))
    flag: Condition = field(kw_only=True)

    is_derived = True

    @property
    def subject(self) -> str:
        return self.flag.subject

    def encode(self, cells: NDArray[Any], codes: NDArray[np.integer]) -> None:
        codes[:] = self.flag.mask(replace(self.column, values=cells))

    def condition(self, choice: int) -> Condition:
        return self.flag


def bare(column: Column) -> Column:
    """The column without its cells."""
    cells = _NO_CELLS if column.kind in CODED_KINDS else _NO_NUMBERS
    return Column(column.name, column.kind, cells, column.levels, column.zone, column.is_single)


@lru_cache(maxsize=64)
def _few_ranges(present: int, stride: int) -> Ints:
    cuts = np.arange(1, present, stride)
    low, high = np.triu_indices(len(cuts), 1)
    return np.asarray(pack(0, RANGE, cuts[low], cuts[high]))


def _ranges(present: int, stride: int) -> Ints:
    return (_few_ranges if present <= _BEAM_RANGE_CUTS * stride else _few_ranges.__wrapped__)(present, stride)
