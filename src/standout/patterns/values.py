"""Between a column's stored numbers, Python values, and values as people type them."""

import contextlib
import math
import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from decimal import Decimal
from fractions import Fraction
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from standout.errors import InputError, Setting, unknown
from standout.table.column import Column, Kind, Value
from standout.table.typing.missing import MISSING

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
HOLDS: dict[Kind, str] = {
    "category": "text",
    "ordered": "ordered levels",
    "boolean": "true or false",
    "number": "numbers",
    "date": "dates",
    "datetime": "dates with times",
    "time": "times of day",
    "duration": "durations",
    "list": "lists",
}

_KINDS: list[tuple[type, Kind]] = [
    (str, "category"),
    (bool, "boolean"),
    (datetime, "datetime"),
    (date, "date"),
    (time, "time"),
    (timedelta, "duration"),
]
_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True)
_TRUTH |= dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False)
_UNITS = {"w": 7 * DAY, "d": DAY, "h": HOUR, "m": MINUTE, "s": SECOND}
_AMOUNT = r"(\d{1,18}(?:\.\d{1,9})?) ?(weeks?|days?|hours?|minutes?|min|seconds?|sec|[wdhms]) ?"
_EXAMPLES = {
    "number": "50 or 0.25",
    "date": "2020-01-31",
    "datetime": "2020-01-31 or 2020-01-31T14:30",
    "time": "14:30",
    "duration": "90s or 2d12h30m",
}


def kind_of(value: Value) -> Kind:
    """The kind of column that holds such a value."""
    for type_, kind in _KINDS:
        if isinstance(value, type_):
            return kind
    return "number"


def time_zone(name: str) -> tzinfo | None:
    """A zone from its name or its offset, such as Europe/Paris or +01:00."""
    return datetime.strptime(name, "%z").tzinfo if name.startswith(("+", "-")) else ZoneInfo(name)


def is_zone(name: str) -> bool:
    try:
        return time_zone(name) is not None
    except (KeyError, ValueError, OSError):
        return False


def to_value(column: Column, number: float) -> Value:
    """The Python value of a stored number, or of a position in `levels`."""
    if column.coded:
        return column.levels[int(number)]
    number = float(number)
    if column.kind == "number":
        return int(number) if number.is_integer() and abs(number) < 1e16 else number
    try:
        elapsed = timedelta(microseconds=round(number))
        if column.kind == "duration":
            return elapsed
        moment = _EPOCH + elapsed
        if column.kind == "datetime":
            return moment.replace(tzinfo=UTC).astimezone(time_zone(column.zone)) if column.zone else moment
    except OverflowError:
        raise InputError(f"Column {column.name!r} has a date outside the years 1 to 9999.") from None
    return moment.date() if column.kind == "date" else moment.time()


def to_number(column: Column, value: Value) -> float:
    """The stored number of a value. Where only one of the two has a zone, the wall clock counts."""
    if column.coded:
        return float(column.levels.index(value))
    if isinstance(value, timedelta):
        return float(value // _MICROSECOND)
    if isinstance(value, time):
        return float(value.hour * HOUR + value.minute * MINUTE + value.second * SECOND + value.microsecond)
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        elapsed = moment.replace(tzinfo=None) - _EPOCH
        if column.zone:
            zoned = moment if moment.tzinfo else moment.replace(tzinfo=time_zone(column.zone))
            elapsed -= zoned.utcoffset() or timedelta()
        return float(elapsed // _MICROSECOND)
    return float(value)


def coerce(column: Column, value: object) -> Value:
    """Turn what a user typed or passed into the column's own value."""
    value = _plain(value)
    if column.kind == "list":
        raise InputError(f"Column {column.name!r} holds lists. Ask for one tag, as in: {column.name} has x.")
    if column.coded:
        return _level(column, value)
    with contextlib.suppress(ValueError, OverflowError):
        typed = _from_text(column.kind, value.strip()) if isinstance(value, str) else value
        if isinstance(typed, date) and column.kind == "date":
            # Noon is no day of a date column, but it is a valid place for a cut.
            number = to_number(column, typed)
            return typed if number % DAY else to_value(column, number)
        if isinstance(typed, date) and column.kind == "datetime":
            return to_value(column, to_number(column, typed))
        if isinstance(typed, time | timedelta) and kind_of(typed) == column.kind:
            return to_value(column, to_number(column, typed))
        if isinstance(typed, int | float) and column.kind == "number" and not math.isnan(typed):
            return to_value(column, typed)
    holds = f"{HOLDS[column.kind]}, such as {_EXAMPLES[column.kind]}"
    raise InputError(f"Column {column.name!r} holds {holds}; {value!r} is not one.")


def _plain(value: Any) -> Any:
    if isinstance(value, np.datetime64 | np.timedelta64):
        return value.astype(f"{value.dtype.kind}8[us]").item()
    if isinstance(value, datetime) and value != value:  # pandas' NaT passes for a datetime.
        return None
    if isinstance(value, np.generic):
        return value.item()
    return float(value) if isinstance(value, Decimal | Fraction) else value


def _level(column: Column, value: object) -> Value:
    if isinstance(value, Value):
        text = str(value).strip().casefold()
        # From strict to lenient: the first reading that fits any level decides.
        readings = (
            lambda level: level == value,
            lambda level: str(level) == str(value),
            lambda level: str(level).strip().casefold() == text,
            lambda level: isinstance(value, float) and value.is_integer() and level == str(int(value)),
            lambda level: text in _TRUTH and _TRUTH.get(str(level).casefold()) is _TRUTH[text],
        )
        for fits in readings[: None if len(column.levels) <= 2 else -1]:
            matches = list(filter(fits, column.levels))
            if len(matches) == 1:
                return matches[0]
            if matches:
                choices = " or ".join(map(repr, matches[:5]))
                raise InputError(f"In column {column.name!r}, {value!r} could mean {choices}.")
    if isinstance(value, str) and value in MISSING:
        raise InputError(
            f"There is no value {value!r} in column {column.name!r}, since that is read as a missing cell. "
            "Ask for `is missing`, or keep it as a level by reading the table with ",
            *(Setting("missing", []), "."),
        )
    raise unknown("value", value, column.levels, f" in column {column.name!r}")


def _from_text(kind: Kind, text: str) -> Value:
    if kind == "number":
        return _TRUTH[text.casefold()] if text.casefold() in _TRUTH else float(text)
    if kind == "time":
        return time.fromisoformat(re.sub(r"^(\d:)", r"0\1", text))
    if kind == "duration":
        if not re.fullmatch(f"-?(?:{_AMOUNT})+|0", text):
            raise ValueError(text)
        total = sum(Fraction(amount) * _UNITS[unit[0]] for amount, unit in re.findall(_AMOUNT, text))
        return timedelta(microseconds=round(-total if text.startswith("-") else total))
    return datetime.fromisoformat(text)


def roundest(column: Column, below: float, above: float) -> float:
    """The shortest, roundest stored number c with below < c <= above."""
    below, above = float(below), float(above)
    if column.coded:
        return above
    if column.kind == "number":
        return _roundest_number(below, above, _single(below) == below and _single(above) == above)
    if math.isinf(above):
        above = max(below, 0.0) + 366 * DAY
    if column.kind in ("date", "datetime"):
        # Stand-ins for "never" lie at the calendar's very end, where a zone's offset overflows.
        with contextlib.suppress(InputError):
            latest = to_value(column, min(above, 2_932_895.0 * DAY))
            start = {"month": 1, "day": 1, "hour": 0, "minute": 0, "second": 0}
            fields = list(start.items())[: 2 if column.kind == "date" else None]
            if column.kind == "datetime":
                fields.append(("microsecond", 0))
            for kept in range(len(fields)):
                cut = to_number(column, latest.replace(**dict(fields[kept:])))  # type: ignore[union-attr,arg-type,call-arg]
                if below < cut <= above:
                    return cut
    for unit in (DAY, HOUR, MINUTE, SECOND, 1):
        last = above // unit
        if last * unit > below:
            first = below // unit if math.isfinite(below) else below
            cut = _roundest_number(first, last, False) * unit
            if below < cut <= above:
                return cut
    return above


def _single(number: float) -> float:
    return float(np.float32(number)) if abs(number) < 3.4028235e38 else math.copysign(math.inf, number)


def _roundest_number(below: float, above: float, single: bool) -> float:
    if below < 0 <= above:
        return 0.0
    largest = 1.7976931348623157e308
    low = below if below > -largest else max(10 * above, -largest)
    high = above if above < largest else min(10 * below or 1.0, largest)
    if not low < high:
        return above
    middle = low / 2 + high / 2
    # At most one multiple of the first step fits, so no larger step can offer a rounder number.
    widest = min(math.floor(math.log10(high - low)) + 1, 308)
    for exponent in range(widest, max(widest - 4, -324), -1):
        for factor in (5, 1) if exponent < widest else (1,):
            steps = middle / 10.0**exponent / factor
            nearest = round(steps)
            for multiple in (nearest, nearest + (1 if nearest <= steps else -1)):
                cut = float(f"{multiple * factor}e{exponent}")
                if low < cut <= high and not (single and _single(cut) <= below):
                    return cut
    return above
