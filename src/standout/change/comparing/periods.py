"""Calendar periods as people name them, and how much of one a column of dates covers."""

import calendar
import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np

from standout.errors import InputError
from standout.execution.arrays import Floats
from standout.patterns.values import DAY, coerce, to_number, to_value
from standout.table.column import Column

_MONTHS_IN = {"year": 12, "quarter": 3, "month": 1}
_LENGTHS = {
    "week": timedelta(7),
    "day": timedelta(1),
    "hour": timedelta(hours=1),
    "minute": timedelta(minutes=1),
}
_YEARS_TO_COMPARE_YEARS = 4
MONTHS = {
    name.casefold(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
    if name
}


class Period(NamedTuple):
    """From `start` up to `end`, on the local clock. `unit` is None for a span between two given ends."""

    start: datetime
    end: datetime
    unit: str | None

    @classmethod
    def around(cls, moment: datetime, unit: str) -> "Period":
        if months := _MONTHS_IN.get(unit):
            first = (12 * moment.year + moment.month - 1) // months * months
            start, end = (datetime(month // 12, month % 12 + 1, 1) for month in (first, first + months))
            return cls(start, end, unit)
        # The calendar's first day is a Monday, so weeks start on Mondays.
        start = moment - (moment - datetime.min) % _LENGTHS[unit]
        return cls(start, start + _LENGTHS[unit], unit)

    def neighbour(self, is_later: bool) -> "Period":
        if self.unit:
            return Period.around(self.end if is_later else self.start - timedelta(seconds=1), self.unit)
        step = (self.end - self.start) * (1 if is_later else -1)
        return Period(self.start + step, self.end + step, None)

    @property
    def text(self) -> str:
        """As `read_period` reads it back."""
        start = self.start
        match self.unit:
            case "year":
                return f"{start.year:04}"
            case "quarter":
                return f"{start.year:04}-Q{(start.month + 2) // 3}"
            case "month":
                return f"{start.year:04}-{start.month:02}"
            case "week":
                return "{:04}-W{:02}".format(*start.isocalendar())
            case "day":
                return start.date().isoformat()
        last = (self.end - timedelta(1)).date() if self.end.time() == time() else self.end
        return f"{_moment_text(start)}..{_moment_text(last)}"

    @property
    def label(self) -> str:
        if self.unit == "month":
            return f"{calendar.month_name[self.start.month]} {self.start.year}"
        if self.unit == "week":
            return f"the week of {self.start.date()}"
        return self.text.replace("..", " through ").replace("T", " ")


def _moment_text(moment: date) -> str:
    if not isinstance(moment, datetime) or moment.time() == time():
        return moment.isoformat()[:10]
    return moment.isoformat(timespec="auto" if moment.second or moment.microsecond else "minutes")


def read_period(given: object, column: Column) -> Period:
    """A year, quarter, month, week, day or moment, or a pair of them. The pair's last is included."""
    ends = given.split("..") if isinstance(given, str) else given if isinstance(given, tuple) else [given]
    if len(ends) == 1:
        return _single(ends[0], column)
    if len(ends) != 2:
        raise InputError(f"{given!r} is no period of {column.name!r}. A span has a start and an end.")
    first, last = (_single(each, column) for each in ends)
    end = last.end if last.unit else last.start
    if end <= first.start:
        raise InputError(f"The period {given!r} ends before it starts.")
    return Period(first.start, end, None)


def named_period(text: str) -> Period | None:
    """The year, quarter, month or week that a text names, if any."""
    text = text.strip().casefold()
    with contextlib.suppress(ValueError, OverflowError):
        if re.fullmatch(r"\d{4}", text):
            return Period.around(datetime(int(text), 1, 1), "year")
        if parts := re.fullmatch(r"(?P<y>\d{4})[- ]?q(?P<q>\d)", text) or re.fullmatch(
            r"q(?P<q>\d)[- ]?(?P<y>\d{4})", text
        ):
            return Period.around(datetime(int(parts["y"]), 3 * int(parts["q"]), 1), "quarter")
        if parts := re.fullmatch(r"(\d{4})[-/](\d\d?)", text):
            return Period.around(datetime(int(parts[1]), int(parts[2]), 1), "month")
        if (parts := re.fullmatch(r"([a-z]+)[- ](\d{4})", text)) and parts[1] in MONTHS:
            return Period.around(datetime(int(parts[2]), MONTHS[parts[1]], 1), "month")
        if parts := re.fullmatch(r"(\d{4})-?w(\d\d?)", text):
            return Period.around(datetime.fromisocalendar(int(parts[1]), int(parts[2]), 1), "week")
    return None


def _single(given: object, column: Column) -> Period:
    if period := named_period(str(given)):
        return period
    with contextlib.suppress(ValueError, OverflowError):
        moment = local(column, to_number(column, coerce(column, given)))
        if moment.time() == time() and not (isinstance(given, str) and ":" in given):
            return Period.around(moment, "day")
        return Period(moment, moment + timedelta(seconds=1), None)
    raise InputError(
        f"{given!r} is no period of {column.name!r}. Write a year, quarter, month, week or day as 2024, "
        "2024-Q1, 2024-02, 2024-W07 or 2024-02-05, or a span as 2024-02-05..2024-02-18."
    )


def local(column: Column, number: float) -> datetime:
    """A stored date or time on the column's own clock."""
    value = to_value(column, number)
    assert isinstance(value, date)
    return value.replace(tzinfo=None) if isinstance(value, datetime) else datetime.combine(value, time())


@dataclass(frozen=True)
class Dates:
    """A column of dates, and its distinct `moments` in order."""

    column: Column
    moments: Floats

    def edges(self, period: Period) -> tuple[float, float]:
        return to_number(self.column, period.start), to_number(self.column, period.end)

    def inside(self, period: Period) -> Floats:
        first, last = self.moments.searchsorted(self.edges(period))
        return self.moments[first:last]

    @cached_property
    def usual_gap(self) -> float:
        """The longest wait between two rows that is no surprise, such as a night or a weekend."""
        gaps = np.diff(self.moments)
        if not len(gaps):
            return float(DAY)
        rarer = min(int(np.ptp(self.moments) / (14 * DAY)) + 1, len(gaps) // 4)
        gap = float(np.partition(gaps, -rarer - 1)[-rarer - 1])
        return gap + 3 * DAY if gap > 27 * DAY else gap  # Months differ in length.

    def covered(self, period: Period) -> float:
        """The share of a period that lies between its first and last rows, give or take a usual gap."""
        (start, end), own = self.edges(period), self.inside(period)
        if not len(own):
            return 0.0
        first = start if own[0] - self.usual_gap < start else own[0]
        step = min(self.usual_gap, float(np.median(np.diff(own))) if len(own) > 1 else DAY)
        last = end if own[-1] + self.usual_gap >= end else own[-1] + step
        return float((last - first) / (end - start))

    def complete(self, unit: str) -> Iterator[Period]:
        """The complete periods of a unit, latest first."""
        count = len(self.moments)
        while count:
            period = Period.around(local(self.column, self.moments[count - 1]), unit)
            start, end = self.edges(period)
            if self.covered(period) == 1 and end - start > 0.8 * self.usual_gap:
                yield period
            count = min(int(self.moments.searchsorted(start)), count - 1)

    def last_two(self) -> tuple[Period, Period]:
        """The last two complete periods, of the longest unit that suits the span."""
        if len(self.moments) == 2:
            first, second = (_single(local(self.column, each), self.column) for each in self.moments)
            return first, second
        weekly = 6 * DAY < np.median(np.diff(self.moments)) < 15 * DAY if len(self.moments) > 1 else False
        # Months hold four or five rows of a weekly series, so they do not compare.
        choices = [("year", _YEARS_TO_COMPARE_YEARS), ("month", 2), ("quarter", 2), ("year", 2)]
        for unit, needed in [*([] if weekly else choices), *((unit, 2) for unit in _LENGTHS)]:
            periods = [period for period, _ in zip(self.complete(unit), range(needed), strict=False)]
            if len(periods) == needed:
                return periods[1], periods[0]
        raise InputError(f"{self.column.name!r} does not hold two complete periods. Name the two sides.")

    def steps(self, values: Floats, unit: str) -> tuple[list[datetime], np.ndarray]:
        """The starts of the units in which some values lie, and each value's place among them."""
        starts, place = [], int(self.moments.searchsorted(values.min()))
        last = values.max()
        while place < len(self.moments) and self.moments[place] <= last:
            period = Period.around(local(self.column, self.moments[place]), unit)
            starts.append(period.start)
            place = max(int(self.moments.searchsorted(to_number(self.column, period.end))), place + 1)
        edges = np.array([to_number(self.column, each) for each in starts[1:]])
        return starts, edges.searchsorted(values, "right")
