"""Read a model's variables as numbers."""

import math
from typing import NamedTuple

import numpy as np

from standout.errors import InputError, Message, Setting
from standout.execution.arrays import Floats
from standout.patterns.text import value_text
from standout.patterns.values import DAY, HOLDS, to_value
from standout.table.column import Column, Value
from standout.targets.outcome import numbers, read_outcome


class Variable(NamedTuple):
    """A column read as (number − centre) / unit, which lies between −1 and 1 and keeps its digits."""

    name: str
    value: Value | None  # If there is one, the number is 1 for it and 0 for any other.
    centre: float = 0.0
    unit: float = 1.0
    is_flag: bool = True  # Whether it has only 0 and 1.

    def read(self, column: Column) -> Floats:
        return _numbers(column, self.value) / self.unit - self.centre / self.unit

    def in_units(self, level: float) -> float:
        return float(level * self.unit + self.centre)


def number(column: Column, role: str, value: object = None, *, centred: bool = True) -> Variable:
    """A column of numbers or of yes and no, or one whose `value` counts as 1. Dates are read in days."""
    if (value is None or value is True) and not centred and column.kind == "boolean":
        value = True  # A rate can differ even if every row had its event.
    elif value is not None or column.coded:
        value = counted(column, role, value, "numbers, or yes and no")
    cells = _numbers(column, value)
    low, high = float(cells.min()), float(cells.max())
    if not math.isfinite(low) or not math.isfinite(high):
        raise InputError(f"The {role} {column.name!r} has infinite values.")
    if centred:
        require_varying(column, role)
    elif low < 0 or high == 0:
        raise InputError(f"The {role} {column.name!r} must be 0 or more in every row, and more in some.")
    centre = float(np.partition(cells, len(cells) // 2)[len(cells) // 2]) if centred else 0.0
    power = math.frexp(max(high / 2 - centre / 2, centre / 2 - low / 2))[1] + 1
    return Variable(
        named(column, value),
        value,
        centre,
        math.ldexp(1.0, min(power, 1023)),
        value is not None or _is_flag(column),
    )


def counted(column: Column, role: str, value: object, wanted: str = "yes and no, or 0 and 1") -> Value:
    """The value that counts as 1."""
    require_varying(column, role)
    if column.coded or value is not None or _is_flag(column):
        values = read_outcome(column, value, True)[1]
        if len(values) == 1 and values[0] is not None:
            return values[0]
    advice = (
        Message(" Or say which value counts, with ", Setting("value", ...), ".")
        if role in ("outcome", "events", "label")
        else ""
    )
    raise InputError(
        f"The {role} {column.name!r} must hold {wanted}, but holds {HOLDS[column.kind]}.", advice
    )


def require_varying(column: Column, role: str) -> None:
    if (column.values == column.values[0]).all():
        only = value_text(to_value(column, column.values[0]))
        raise InputError(
            f"The {role} {column.name!r} is constant (always {only}), so no group can stand out."
        )


def named(column: Column, value: Value | None) -> str:
    return column.name if value in (None, True) else f"{column.name} = {value_text(value)}"


def _is_flag(column: Column) -> bool:
    ones = np.count_nonzero(column.values == 1)
    return column.kind == "number" and bool(0 < ones == np.count_nonzero(column.values) < len(column.values))


def _numbers(column: Column, value: Value | None) -> Floats:
    if value is None and column.kind != "number":
        return np.asarray(column.values / DAY)
    return numbers(column, value)
