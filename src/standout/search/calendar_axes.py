"""The axes of a date or time's weekday, hour, month and day of the month."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.patterns.clock import PARTS, local_clock, part_of
from standout.patterns.conditions import Condition, Missing
from standout.patterns.conditions.calendar import Calendar
from standout.patterns.values import HOUR
from standout.search.axis import Axis, bare
from standout.search.choices import EQUAL, NOT, RANGE, THRESHOLD, hole_of, pack, unpack, wrapping
from standout.search.encoding import AxisOptions
from standout.table.column import Column

# December is a season, and not just a date, if this share of its rows lies outside its fullest year.
_AGAIN_SHARE = 0.1
# Dates on so few days of the month stand for whole months, so their weekday and day mean nothing.
_DAYS_OF_MONTHLY_DATES = 4
_FEWEST_DATES = 8
# A longer span, such as the 7th to the 3rd, would only be a way to leave out a few odd dates.
_MOST_DAYS = 16


@dataclass(eq=False, kw_only=True)
class CalendarAxis(Axis):
    """A code is a place in the part's cycle: 0 is Monday, midnight, January or the 1st."""

    part: str

    is_derived = True

    @property
    def subject(self) -> str:
        return self.one_of([]).subject

    def encode(self, cells: NDArray[Any], codes: NDArray[np.integer]) -> None:
        parts = part_of(self.part, cells, self.column.zone)
        codes[:] = np.where(parts < 0, self.present, parts - PARTS[self.part].values.start)

    def condition(self, choice: int) -> Condition:
        _, form, low, high = unpack(choice)
        if form == NOT:
            start, stop = hole_of(low, high)
            return self.one_of([*range(start), *range(stop, high)])
        return Missing(self.name) if low == self.present else self.one_of(range(low, high))

    def one_of(self, codes: Sequence[int]) -> Condition:
        values = PARTS[self.part].values
        return Calendar(self.name, self.part, tuple(values[code] for code in codes), self.column.zone)


def calendar_axes(column: Column, weights: Ints | None, options: AxisOptions) -> Iterator[CalendarAxis]:
    """An axis for each part that varies, with the values that the rows hold more than once."""
    parts = [name for name, part in PARTS.items() if column.kind in part.kinds]
    if not parts:
        return
    known = np.isfinite(column.values)
    hours, places = np.unique(local_clock(column.values[known], column.zone) // HOUR, return_inverse=True)
    clock, counts = (
        hours * HOUR,
        np.bincount(places, None if weights is None else weights[known]).astype(float),
    )
    is_monthly = len(np.unique(PARTS["day"].of(clock))) <= _DAYS_OF_MONTHLY_DATES
    # A handful of dates, such as the waves of a survey, are best named as they are.
    is_sparse = len(np.unique(hours // 24)) < _FEWEST_DATES
    for name in parts:
        if (is_monthly and name in ("weekday", "day")) or (is_sparse and name != "hour"):
            continue
        cycle = PARTS[name].values
        codes = PARTS[name].of(clock) - cycle.start
        seen = np.unique(codes).tolist()
        recurring = seen if column.kind == "time" else _recurring(codes, PARTS[name].turn(clock), counts)
        listed = _choices(name, tuple(seen), tuple(recurring), options.numeric != "bins")
        if len(listed):
            axis = CalendarAxis(bare(column), len(cycle), not known.all(), listed, part=name)
            if options.nominal == "sets" and PARTS[name].names and len(recurring) > 2:
                axis.set_codes = np.array(recurring)
            yield axis


def _recurring(codes: Ints, turns: Ints, counts: Floats) -> list[int]:
    """The codes whose rows lie in more than one turn of the cycle, such as Mondays in several weeks."""
    pairs, places = np.unique(turns * 32 + codes, return_inverse=True)
    fullest = np.zeros(32)
    np.maximum.at(fullest, pairs % 32, np.bincount(places, counts))
    totals = np.bincount(codes, counts, 32)
    return list(np.flatnonzero(fullest < (1 - _AGAIN_SHARE) * totals).tolist())


@lru_cache(maxsize=64)
def _choices(part: str, seen: tuple[int, ...], recurring: tuple[int, ...], spans: bool) -> Ints:
    """Each span of the cycle that starts and ends at codes that are seen, and holds only recurring ones."""
    choices, size = [], len(PARTS[part].values)
    for at, first in enumerate(seen):
        for last in (2 * seen)[at : at + min(len(seen) - 1, len(seen) if spans else 1)]:
            if last not in recurring:
                break
            if part == "day" and (last - first) % size >= _MOST_DAYS:
                break
            if last < first:
                choices.append(wrapping(last + 1, first, size))
            else:
                form = EQUAL if first == last else THRESHOLD if first == 0 or last == size - 1 else RANGE
                choices.append(pack(0, form, first, last + 1))
    return np.array(sorted(choices), np.int64)
