"""Which rows are before and which are after, from the column `by` and what the user said of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

import numpy as np

from standout.change.comparing.observations import Mask
from standout.change.comparing.periods import MONTHS, Dates, Period, local, read_period
from standout.change.records import Side
from standout.errors import InputError, Message, Setting
from standout.option_table import as_list
from standout.patterns.conditions import Condition, OneOf, Range
from standout.patterns.text import listed, value_text
from standout.patterns.values import coerce, to_number, to_value
from standout.table.column import Column, Value

DATE_KINDS = ("date", "datetime")

_NAMES = ("before", "after")
_EARLIER = "before pre old previous prev prior last baseline base control plan budget forecast a no off"
_LATER = "after post new current curr this now next treatment treated test variant actual actuals b yes on"
_MOST_NAMED = 4


@dataclass(frozen=True)
class TwoSides:
    """A row is on a side if it meets any of that side's `conditions`. `growth` is their ratio of lengths."""

    records: tuple[Side, Side]
    conditions: tuple[list[Condition], list[Condition]] = ([], [])
    growth: float = 1.0
    notes: list[str] = field(default_factory=list)
    calendar: Dates | None = None
    caveats: Sequence[str] = ()
    periods: Sequence[Period] = ()
    span: Condition | None = None  # It holds on both sides.

    def masks(self, column: Column) -> list[Mask]:
        return [np.logical_or.reduce([each.mask(column) for each in side]) for side in self.conditions]


def choose_sides(column: Column, before: Any, after: Any) -> TwoSides:
    """`column` needs only each value of `by` that is in scope, once or more."""
    present = column.values[~column.missing()]
    present = np.flatnonzero(np.bincount(present)) if column.coded else np.unique(present)
    if not len(present):
        raise InputError(f"The column {column.name!r} is empty, so it tells no two sides apart.")
    given = [
        None if each is None else [each] if _is_pair(each, column) else as_list(each)
        for each in (before, after)
    ]
    for name, own in zip(_NAMES, given, strict=True):
        if own == []:
            raise InputError(Setting(name), " is empty. Give it a value or a period.")
    if len(present) == 1 and None in given:
        only = value_text(to_value(column, present[0]))
        raise InputError(f"The column {column.name!r} is always {only}, so it tells no two sides apart.")
    if column.kind in DATE_KINDS:
        return _by_periods(Dates(column, present.astype(float)), given)
    return _by_values(column, present, given)


def _is_pair(given: object, column: Column) -> bool:
    return column.kind in DATE_KINDS and isinstance(given, tuple) and len(given) == 2


def _by_periods(calendar: Dates, given: Sequence[list[Any] | None]) -> TwoSides:
    column, notes = calendar.column, []
    before, after = (own and list(dict.fromkeys(read_period(each, column) for each in own)) for own in given)
    if not before and not after:
        before, after = ([each] for each in calendar.last_two())
        if len(calendar.moments) > 2:
            notes.append(_default_note(calendar, before[0], after[0]))
    elif not before or not after:
        own = before or after
        assert own
        whole = own[0] if len(own) == 1 else Period(min(own).start, max(own).end, None)
        before, after = before or [whole.neighbour(False)], after or [whole.neighbour(True)]
    sides = sorted(before), sorted(after)
    labels = [listed((each.label for each in side), "and") for side in sides]
    for name, side in zip(_NAMES, sides, strict=True):
        for period in side:
            if not len(calendar.inside(period)):
                first, last = (local(column, each).date() for each in calendar.moments[[0, -1]])
                raise InputError(
                    "The side ",
                    Setting(name),
                    f" has no rows in {period.label}: {column.name!r} runs from {first} to {last}.",
                )
    for one in before:
        for other in after:
            if max(one.start, other.start) < min(one.end, other.end):
                raise InputError(f"The two sides overlap: {one.label} and {other.label} share some time.")
    days = [
        sum((each.end - each.start) / timedelta(1) * calendar.covered(each) for each in side)
        for side in sides
    ]
    caveats = [note for side in sides for note in _incomplete(calendar, side)]
    records = [
        Side(label, tuple(each.text for each in side), length)
        for label, side, length in zip(labels, sides, days, strict=True)
    ]
    first_side, second_side = ([_condition(calendar, each) for each in side] for side in sides)
    periods = sorted([*before, *after])
    span = _condition(calendar, Period(periods[0].start, max(each.end for each in periods), None))
    conditions, growth = (first_side, second_side), days[1] / days[0]
    return TwoSides((records[0], records[1]), conditions, growth, notes, calendar, caveats, periods, span)


def _condition(calendar: Dates, period: Period) -> Condition:
    start, end = (to_value(calendar.column, edge) for edge in calendar.edges(period))
    return Range(calendar.column.name, start, end)


def _default_note(calendar: Dates, before: Period, after: Period) -> str:
    later = calendar.moments[-1] >= calendar.edges(after)[1]
    return Message(
        f"Compared {before.label} with {after.label}, ",
        f"the last two complete {after.unit}s of {calendar.column.name!r}.",
        f" The rows after that are left out, since their {after.unit} is incomplete." * bool(later),
        " To choose, use ", Setting("before", ...), " and ", Setting("after", ...), ".",
    )  # fmt: skip


def _incomplete(calendar: Dates, periods: Sequence[Period]) -> Iterator[str]:
    for period in periods:
        if (covered := calendar.covered(period)) < 1:
            length, unit = (period.end - period.start) / timedelta(1), "days"
            length, unit = (24 * length, "hours") if length <= 2 else (length, unit)
            if round(covered * length) < round(length):
                label = period.label[0].upper() + period.label[1:]
                part = f"{covered * length:.0f} of its {length:.0f} {unit}"
                yield f"{label} is incomplete: the data cover only {part}."


def _by_values(column: Column, present: Any, given: Sequence[list[Any] | None]) -> TwoSides:
    before, after = (
        own and _chosen(column, present, own, name) for name, own in zip(_NAMES, given, strict=True)
    )
    if not before and not after:
        before, after = ([each] for each in _in_order(column, present))
    labels = [_label(column, own, present.tolist()) if own else None for own in (before, after)]
    if shared := set(before or ()) & set(after or ()):
        raise InputError(f"The two sides overlap: both have {_label(column, sorted(shared))}.")
    counts = [len(own or ()) for own in (before, after)]
    before, after = (
        own or np.setdiff1d(present, other or []).tolist()
        for own, other in ((before, after), (after, before))
    )
    if not (before and after):
        raise InputError(
            "The side ",
            Setting(_NAMES[bool(before)]),
            f" is empty: the other has every value of {column.name!r}.",
        )
    values = [tuple(to_value(column, each) for each in own) for own in (before, after)]
    records = [
        Side(label or (_label(column, own) if len(own) == 1 else f"every other {column.name}"), chosen)
        for label, own, chosen in zip(labels, (before, after), values, strict=True)
    ]
    first, second = (list[Condition]([OneOf(column.name, own)]) for own in values)
    growth, span = counts[1] / counts[0] if all(counts) else 1.0, OneOf(column.name, values[0] + values[1])
    return TwoSides((records[0], records[1]), (first, second), growth, span=span)


def _chosen(column: Column, present: Any, given: Sequence[object], name: str) -> list[float]:
    """The stored numbers of some values. On numbers, LOW..HIGH stands for all from the one to the other."""
    numbers: list[float] = []
    for each in given:
        ends = each.split("..") if isinstance(each, str) and not column.coded else [each]
        low, high = (to_number(column, coerce(column, ends[place])) for place in (0, -1))
        if not len(own := present[(present >= low) & (present <= high)]):
            raise InputError(
                "The side ",
                Setting(name),
                f" has no rows with {column.name} = {each}. ",
                f"There are {_some(column, present)}.",
            )
        numbers += own.tolist()
    return sorted(set(numbers))


def _in_order(column: Column, present: Any) -> list[float]:
    """A column's two values, the earlier first, if it is plain which that is."""
    choose = Message("Name the two sides with ", Setting("before", ...), " and ", Setting("after", ...), ".")
    if len(present) > 2:
        raise InputError(
            f"{column.name!r} has {len(present):,} values, more than two: {_some(column, present)}. ", choose
        )
    first, second = present.tolist()
    if column.kind != "category":
        return [first, second]
    one, other = (_place(str(to_value(column, each))) for each in (first, second))
    if one[0] != other[0] or one[1] == other[1]:
        raise InputError(
            f"It is not plain which of {_some(column, present)} in {column.name!r} comes first. ", choose
        )
    return [first, second] if one[1] < other[1] else [second, first]


def _place(text: str) -> tuple[list[str], list[float]]:
    """A value's pattern, and its place among the values of that pattern: by year, and then the rest."""
    ranks = dict.fromkeys(_EARLIER.split(), 0) | dict.fromkeys(_LATER.split(), 1)
    pattern, places = [], list[float]()
    for word in re.findall(r"\d+|[^\W\d_]+", text.casefold()):
        kind, place = (
            ("0", int(word))
            if word.isdecimal()
            else ("month", MONTHS[word])
            if word in MONTHS
            else ("side", ranks[word])
            if word in ranks
            else (word, 0)
        )
        pattern.append(kind)
        places.insert(0 if len(word) == 4 and word.isdecimal() else len(places), place)
    return pattern, places


def _label(column: Column, numbers: Sequence[float], present: Sequence[float] = ()) -> str:
    values: list[Value] = [to_value(column, each) for each in numbers]
    is_run = not column.coded and sum(numbers[0] <= each <= numbers[-1] for each in present) == len(numbers)
    if is_run and len(values) > 2:
        return f"{column.name} = {value_text(values[0])} through {value_text(values[-1])}"
    texts = list(map(value_text, values[:_MOST_NAMED])) + [f"{len(values) - _MOST_NAMED:,} more"] * (
        len(values) > _MOST_NAMED
    )
    return f"{column.name} = {listed(texts, 'or')}"


def _some(column: Column, present: Any) -> str:
    texts = [repr(value_text(to_value(column, each))) for each in present[:8].tolist()]
    return listed(texts + ["more"] * (len(present) > 8), "and")
