"""Names and values as descriptions write them, and as sentences say them."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import Protocol

from standout.patterns.values import DAY, HOUR, MINUTE, SECOND
from standout.table.column import Value

EVERYTHING = "all rows"
KEYWORDS = frozenset(("and", "or", "not", "in", "is", "missing"))

_BARE = re.compile(r"[\w$#%.+-][\w$#%.+/:@?-]*")


class Written(Protocol):
    @property
    def text(self) -> str: ...


def describe(conditions: Iterable[Written]) -> str:
    """Say which rows the conditions select, as in `smoker = true and 50 <= age < 70`."""
    return " and ".join(condition.text for condition in conditions) or EVERYTHING


def value_text(value: Value) -> str:
    """A value in its shortest exact form, without quotes."""
    match value:
        case bool():
            return "true" if value else "false"
        case datetime():
            day = value.date().isoformat()
            return (
                day if value.timetz() == time() else f"{day}T{value.isoformat(timespec=_needed(value))[11:]}"
            )
        case date():
            return value.isoformat()
        case time():
            return value.isoformat(_needed(value))
        case timedelta():
            return _duration(value // timedelta(microseconds=1))
    return str(value)


def quoted(text: str) -> str:
    """A name or level, in quotes unless it reads as one word."""
    if _BARE.fullmatch(text) and text.casefold() not in KEYWORDS:
        return text
    return '"' + printable(text.replace("\\", "\\\\").replace('"', '\\"')) + '"'


def printable(text: str) -> str:
    """Spell out control and invisible characters, so that text cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def literal(value: Value) -> str:
    """A value as a description writes it."""
    return quoted(value) if isinstance(value, str) else value_text(value)


def spoken(value: Value) -> str:
    """A value as a sentence says it."""
    text = value_text(value)
    if isinstance(value, date):
        return text.replace("T", " ")
    if isinstance(value, int) and abs(value) >= 10_000:  # Years take no separator.
        return f"{value:,}"
    # Quotes show where a level of several words ends, as in: status is not "no account".
    return f'"{text}"' if not text or " " in text else text


def listed(words: Iterable[str], conjunction: str) -> str:
    """Such as: a, b or c."""
    *others, last = list(words) or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def _needed(clock: datetime | time) -> str:
    return "microseconds" if clock.microsecond else "seconds" if clock.second else "minutes"


def _duration(microseconds: int) -> str:
    text, rest = "", abs(microseconds)
    for letter, unit in (("d", DAY), ("h", HOUR), ("m", MINUTE)):
        count, rest = divmod(rest, unit)
        text += f"{count}{letter}" if count else ""
    if rest or not text:
        text += f"{rest // SECOND}.{rest % SECOND:06}".rstrip("0").rstrip(".") + "s"
    return "-" + text if microseconds < 0 else text
