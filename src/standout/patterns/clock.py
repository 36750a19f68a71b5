"""The parts of a date or time that come round again: weekday, hour, month and day of the month."""

from bisect import bisect_left
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.patterns.values import DAY, HOUR, SECOND, time_zone
from standout.table.column import Kind

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# In seconds. Further out, a zone's offset would leave the years that Python's dates have.
_EARLIEST, _LATEST = -62_135_000_000, 253_402_000_000


class CalendarPart(NamedTuple):
    """`of` takes microseconds on the local clock. `names` spell the `values`, unless those are numbers."""

    values: range
    kinds: tuple[Kind, ...]
    of: Callable[[Ints], Ints]
    names: tuple[str, ...] = ()


def _months(clock: Ints) -> Ints:
    return clock.view("M8[us]").astype("M8[M]").view(np.int64)


def _days_of_month(clock: Ints) -> Ints:
    return clock // DAY - _months(clock).view("M8[M]").astype("M8[D]").view(np.int64) + 1


_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_MONTHS = "January February March April May June July August September October November December"
_DATED: tuple[Kind, ...] = ("date", "datetime")
PARTS = {
    # 1970 began on a Thursday.
    "weekday": CalendarPart(
        range(1, 8), _DATED, lambda clock: (clock // DAY + 3) % 7 + 1, (*_WEEKDAYS.split(),)
    ),
    "hour": CalendarPart(range(24), ("datetime", "time"), lambda clock: clock // HOUR % 24),
    "month": CalendarPart(range(1, 13), _DATED, lambda clock: _months(clock) % 12 + 1, (*_MONTHS.split(),)),
    "day": CalendarPart(range(1, 32), _DATED, _days_of_month),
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
    rules = time_zone(zone) if zone and zone != "UTC" else None
    if rules is None or not len(clock):
        return clock
    # Asking for each cell's offset would be slow. Few days see a change, so ask at the ends of each day.
    days = clock // DAY
    first = int(days.min())
    used = np.flatnonzero(np.bincount(days - first)) + first
    changes, offsets = [], []
    for day in used.tolist():
        start, end = day * 86_400, (day + 1) * 86_400
        changes.append(start)
        offsets.append(_offset(rules, start))
        if _offset(rules, end) != offsets[-1]:
            changes.append(
                start + bisect_left(range(start, end), True, key=lambda at: _offset(rules, at) != offsets[-1])
            )
            offsets.append(_offset(rules, end))
    return np.asarray(clock + np.take(offsets, np.searchsorted(changes, clock // SECOND, "right") - 1))


def _offset(rules: tzinfo, second: int) -> int:
    moment = _EPOCH + timedelta(seconds=min(max(second, _EARLIEST), _LATEST))
    return (moment.astimezone(rules).utcoffset() or timedelta()) // timedelta(microseconds=1)
