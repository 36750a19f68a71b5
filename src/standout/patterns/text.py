"""Conditions as text, which `parse` reads back."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

from standout.patterns.conditions import Condition, Differs, Equals, Missing, OneOf, Range
from standout.patterns.values import DAY, HOUR, MINUTE, SECOND
from standout.table.column import Value

EVERYTHING = "all rows"
KEYWORDS = frozenset(("and", "or", "not", "in", "is", "missing"))

_BARE = re.compile(r"[\w$#%.+-][\w$#%.+/:@?-]*")


def describe(conditions: Iterable[Condition]) -> str:
    """Say which rows the conditions select, as in `smoker = true and 50 <= age < 70`."""
    return " and ".join(map(condition_text, conditions)) or EVERYTHING


def condition_text(condition: Condition) -> str:
    name = quoted(condition.column)
    match condition:
        case Equals():
            return f"{name} = {_literal(condition.value)}"
        case Differs():
            return f"{name} != {_literal(condition.value)}"
        case OneOf():
            return f"{name} in {{{', '.join(map(_literal, condition.values))}}}"
        case Missing():
            return f"{name} is missing"
        case Range(low=low, high=high):
            upper = "" if high is None else f" {'<=' if condition.includes_high else '<'} {_literal(high)}"
            if low is None:
                return name + (upper or " is not missing")
            if high is None:
                return f"{name} {'>=' if condition.includes_low else '>'} {_literal(low)}"
            return f"{_literal(low)} {'<=' if condition.includes_low else '<'} {name}{upper}"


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


def _literal(value: Value) -> str:
    return quoted(value) if isinstance(value, str) else value_text(value)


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
