"""The parts of a date or time that come round again: weekday, hour, month and day of the month."""

from bisect import bisect_left
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.patterns.values import DAY, HOUR, SECOND, time_zone
from standout.table.column import Kind

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# In seconds. Further out, a zone's offset would leave the years that Python's dates have.
_EARLIEST, _LATEST = -62_135_000_000, 253_402_000_000
_STRETCH = 32 * 86_400


class CalendarPart(NamedTuple):
    """`of` gives the part of microseconds on the local clock, and `turn` numbers the cycle that they lie in.

    `names` spell the `values`, unless those are numbers.
    """

    values: range
    kinds: tuple[Kind, ...]
    of: Callable[[Ints], Ints]
    turn: Callable[[Ints], Ints]
    names: tuple[str, ...] = ()


def _weekdays(clock: Ints) -> Ints:
    return (clock // DAY + 3) % 7 + 1  # 1970 began on a Thursday.


def _by_day(part: Callable[[Ints], Ints], clock: Ints) -> Ints:
    """NumPy's calendar is slow, so a long column looks up the few days that it spans."""
    days = clock // DAY
    first, last = (days.min(), days.max()) if len(days) else (0, 0)
    return part(np.arange(first, last + 1))[days - first] if last - first < len(days) else part(days)


def _month_numbers(days: Ints) -> Ints:
    return days.view("M8[D]").astype("M8[M]").view(np.int64)


def _day_numbers(days: Ints) -> Ints:
    return days - _month_numbers(days).view("M8[M]").astype("M8[D]").view(np.int64) + 1


_months, _days_of_month = partial(_by_day, _month_numbers), partial(_by_day, _day_numbers)
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_MONTHS = "January February March April May June July August September October November December"
_DATED: tuple[Kind, ...] = ("date", "datetime")
PARTS = {
    "weekday": CalendarPart(
        range(1, 8), _DATED, _weekdays, lambda at: at // (7 * DAY), (*_WEEKDAYS.split(),)
    ),
    "hour": CalendarPart(range(24), ("datetime", "time"), lambda at: at // HOUR % 24, lambda at: at // DAY),
    "month": CalendarPart(
        range(1, 13),
        _DATED,
        lambda at: _months(at) % 12 + 1,
        lambda at: _months(at) // 12,
        (*_MONTHS.split(),),
    ),
    "day": CalendarPart(range(1, 32), _DATED, _days_of_month, _months),
}


def part_of(part: str, cells: Floats, zone: str | None) -> Ints:
    """That part of each of a column's stored numbers, or -1 for a missing cell."""
    known = np.isfinite(cells)
    parts = np.full(len(cells), -1)
    parts[known] = PARTS[part].of(local_clock(cells[known], zone))
    return parts


def local_clock(cells: Floats, zone: str | None) -> Ints:
    """Stored numbers, none missing, as the microseconds that a clock in the zone shows."""
    clock = cells.astype(np.int64)
    if zone in (None, "UTC") or not len(clock):
        return clock
    stretches = clock // (_STRETCH * SECOND)
    used = np.flatnonzero(np.bincount(stretches - stretches.min())) + stretches.min()
    starts, offsets = np.concatenate([_offsets(zone, stretch) for stretch in used.tolist()]).T
    return np.asarray(clock + offsets.take(starts.searchsorted(clock, "right") - 1))


@lru_cache(maxsize=4096)
def _offsets(zone: str, stretch: int) -> Ints:
    """Each offset that the zone has in a stretch of time, as (from when, offset) in microseconds."""
    offset = partial(_offset, time_zone(zone))
    first = stretch * _STRETCH
    found = [(first * SECOND, offset(first))]
    # Asking for every cell's offset would be slow. The clock changes at most once in a day.
    for start in range(first, first + _STRETCH, 86_400):
        if (later := offset(start + 86_400)) != found[-1][1]:
            day = range(start, start + 86_400)
            change = start + bisect_left(day, True, key=lambda second: offset(second) == later)
            found.append((change * SECOND, later))
    return np.array(found)


def _offset(rules: tzinfo | None, second: int) -> int:
    moment = _EPOCH + timedelta(seconds=min(max(second, _EARLIEST), _LATEST))
    return (moment.astimezone(rules).utcoffset() or timedelta()) // timedelta(microseconds=1)
