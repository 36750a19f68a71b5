"""The axes of a date or time's weekday, hour, month and day of the month."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.patterns.clock import PARTS, local_clock, part_of
from standout.patterns.conditions import Condition, Conditions, Missing, Range
from standout.patterns.conditions.calendar import Calendar
from standout.patterns.values import DAY, HOUR, to_number, to_value
from standout.search.axis import Axis, bare
from standout.search.choices import EQUAL, NOT, RANGE, THRESHOLD, hole_of, pack, unpack, wrapping
from standout.search.encoding import AxisOptions
from standout.table.column import Column

# December is a season, and not just a date, if this share of its rows lies outside its fullest year.
_AGAIN_SHARE = 0.1
# Dates on so few days of the month stand for whole months, so their weekday and day mean nothing.
_DAYS_OF_MONTHLY_DATES = 4
_FEWEST_DATES = 8
_LAST_DAY = 2_932_890  # Just before the year 10000.
# A longer span, such as the 7th to the 3rd, would only be a way to leave out a few odd dates.
_MOST_DAYS = 16


@dataclass(eq=False, kw_only=True)
class CalendarAxis(Axis):
    """A code is a place in the part's cycle: 0 is Monday, midnight, January or the 1st.

    `days` spans the column's dates, counted from 1970 on its own clock.
    """

    part: str
    days: range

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

    def restated(self, conditions: Conditions) -> Conditions:
        """A range of dates and parts that leave one run of its days, such as one June, as just that run."""
        own = [each for each in conditions if each.column == self.name]
        span = next((each for each in own if isinstance(each, Range)), None)
        parts = [each for each in own if isinstance(each, Calendar) and each.part != "hour"]
        if span is None or not parts or self.days.stop > _LAST_DAY:
            return conditions
        low, high = (None if end is None else to_number(self.column, end) for end in (span.low, span.high))
        first = self.days.start if low is None else self._day_of(low)
        stop = self.days.stop if high is None else self._day_of(high - 1000) + 1
        days = Column(self.name, "date", np.arange(first, stop) * float(DAY))
        for some in (each for count in (3, 2, 1) for each in combinations(parts, count)):
            run = days.values[np.all([each.mask(days) for each in some], axis=0)]
            if len(run) and run[-1] - run[0] == (len(run) - 1) * DAY:
                start, end = (to_number(self.column, to_value(days, at)) for at in (run[0], run[-1] + DAY))
                start, end = (
                    start if low is None else max(start, low),
                    end if high is None else min(end, high),
                )
                dates = Range(self.name, to_value(self.column, start), to_value(self.column, end))
                return tuple(dates if each is span else each for each in conditions if each not in some)
        return conditions

    def _day_of(self, number: float) -> int:
        return int(local_clock(np.array([number]), self.column.zone)[0] // DAY)


def calendar_axes(column: Column, weights: Ints | None, options: AxisOptions) -> Iterator[CalendarAxis]:
    """An axis for each part that varies, with the values that the rows hold more than once."""
    parts = [name for name, part in PARTS.items() if column.kind in part.kinds]
    if not parts or not (known := np.isfinite(column.values)).any():
        return
    hours, places = np.unique(local_clock(column.values[known], column.zone) // HOUR, return_inverse=True)
    clock, counts = (
        hours * HOUR,
        np.bincount(places, None if weights is None else weights[known]).astype(float),
    )
    days = range(hours[0] // 24, hours[-1] // 24 + 1)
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
            axis = CalendarAxis(bare(column), len(cycle), not known.all(), listed, part=name, days=days)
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
