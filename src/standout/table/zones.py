"""Find a named time zone for times that come with only an offset, so that they keep their local clock."""

from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
from numpy.typing import NDArray

_HOUR = 3_600_000_000
_WEEK = 168 * _HOUR
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Many zones keep the same clock. These come first because people know their names.
_FAMILIAR = ["Europe/London", "Europe/Berlin", "Europe/Athens", "Asia/Kolkata", "Australia/Sydney"]
_FAMILIAR += [f"America/{town}" for town in ("New_York", "Chicago", "Denver", "Los_Angeles")]


def zone_with_offsets(instants: NDArray[Any], offsets: NDArray[Any] | int) -> str | None:
    """A zone that is so many microseconds ahead of UTC at each of the instants, if there is one."""
    if not np.any(offsets):
        return "UTC"
    hours, rest = divmod(int(np.min(offsets)), _HOUR)
    if np.ptp(offsets) == 0 and not rest and -12 <= hours <= 14:
        return f"Etc/GMT{-hours:+d}"
    order = np.argsort(instants)
    instants, offsets = instants[order], np.broadcast_to(offsets, order.shape)[order]
    # It is enough to check the times on both sides of each change of offset, and of each week's end.
    ends = np.flatnonzero((np.diff(offsets) != 0) | (np.diff(instants // _WEEK) != 0))
    checked = np.unique(np.concatenate([ends, ends + 1, [0, -1][: len(order)]])).astype(np.intp)
    try:
        pairs = [
            (_EPOCH + timedelta(microseconds=int(instants[at])), timedelta(microseconds=int(offsets[at])))
            for at in checked[:: len(checked) // 10_000 + 1]
        ]
        fitting = (
            zone.key
            for zone in map(ZoneInfo, _zone_names())
            if all(moment.astimezone(zone).utcoffset() == offset for moment, offset in pairs)
        )
        return next(fitting, None)
    except OverflowError:
        return None


@cache
def _zone_names() -> list[str]:
    towns = (
        name for name in available_timezones() if name.startswith(("A", "Europe/", "Pacific/", "Indian/"))
    )
    return [*_FAMILIAR, *sorted(towns)]
