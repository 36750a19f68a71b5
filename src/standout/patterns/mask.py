"""Which rows meet a condition."""

import unicodedata
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError
from standout.patterns.conditions import Condition, Differs, Missing, Range, named_values
from standout.patterns.values import HOLDS, kind_of, to_number
from standout.table.column import TEXT_KINDS, Column, Kind, Value

if TYPE_CHECKING:
    from standout.table.table import Table

_ANSWERS = dict.fromkeys(("yes", "y", "true", "1"), "yes") | dict.fromkeys(("no", "n", "false", "0"), "no")


def mask(conditions: Iterable[Condition], table: "Table") -> NDArray[np.bool_]:
    """The rows that meet all the conditions."""
    rows = np.ones(len(table), np.bool_)
    for condition in conditions:
        rows &= condition_mask(condition, table.column(condition.column))
    return rows


def condition_mask(condition: Condition, column: Column) -> NDArray[np.bool_]:
    """The cells that meet one condition. A level that the column lacks matches no cell."""
    if isinstance(condition, Missing):
        return column.missing()
    values = named_values(condition)
    if isinstance(condition, Range) and not values:
        return ~column.missing()
    if isinstance(condition, Range) and condition.order:
        values = condition.levels()
    elif isinstance(condition, Range):
        if column.coded or not all(_fits(value, column) for value in values):
            return _wrong_kind(values[0], column)
        return _between(condition, column)
    misfit = next((value for value in values if not _fits(value, column)), None)
    if misfit is not None:
        return _wrong_kind(misfit, column)
    if column.coded:
        # The extra entry is the one that a missing cell's -1 looks up.
        rows = np.array([*_named_levels(values, condition, column), False]).take(column.values)
    else:
        rows = np.isin(column.values, [to_number(column, value) for value in values])
    return np.asarray(~(rows | column.missing()) if isinstance(condition, Differs) else rows)


def implied_kinds(conditions: Iterable[Condition]) -> dict[str, Kind]:
    """How new data must be read for the conditions to apply to it."""
    return {
        condition.column: "category" if isinstance(condition, Range) and condition.order else kind_of(value)
        for condition in conditions
        for value in named_values(condition)
    }


def _named_levels(values: Iterable[Value], condition: Condition, column: Column) -> list[bool]:
    """Whether each level is one of the values. One that the column lacks may have another spelling."""
    # Compared as text, since a level such as 3 comes back from a file as "3".
    levels, wanted = list(map(str, column.levels)), set(map(str, values))
    if not wanted.difference(levels):
        return [level in wanted for level in levels]
    spelling = loose_spelling(levels)
    absent = set(map(spelling, wanted.difference(levels)))
    others = set(map(str, condition.order)) if isinstance(condition, Range) else set()
    return [level in wanted or (level not in others and spelling(level) in absent) for level in levels]


def loose_spelling(levels: Iterable[str]) -> Callable[[str], str]:
    """What to compare a level by, if new data with these levels lacks it as it is spelled."""
    if all(_spelling(level) in _ANSWERS for level in levels):
        return lambda text: _ANSWERS.get(_spelling(text), text)
    return _spelling


def _spelling(text: str) -> str:
    """Without letter case, stray spaces, or the leading zeros that spreadsheets drop from codes."""
    text = unicodedata.normalize("NFC", text).strip().casefold()
    return text.lstrip("0") or "0" if text.isdigit() else text


def _fits(value: Value, column: Column) -> bool:
    kinds = {kind_of(value), column.kind}
    if column.kind in TEXT_KINDS:
        return "boolean" not in kinds or bool({"True", "False"} & set(map(str, column.levels)))
    return len(kinds) == 1 or kinds == {"date", "datetime"}


def _between(condition: Range, column: Column) -> NDArray[np.bool_]:
    cells = column.values
    rows = np.ones(len(cells), np.bool_)
    if condition.low is not None:
        low = to_number(column, condition.low)
        rows &= cells >= low if condition.includes_low else cells > low
    if condition.high is not None:
        high = to_number(column, condition.high)
        rows &= cells <= high if condition.includes_high else cells < high
    return rows


def _wrong_kind(value: Value, column: Column) -> NDArray[np.bool_]:
    if column.missing().all():  # An empty column has no kind to speak of.
        return np.zeros(len(column.values), np.bool_)
    needs, holds = HOLDS[kind_of(value)], HOLDS[column.kind]
    raise InputError(f"The condition on column {column.name!r} needs {needs}, but the column holds {holds}.")
