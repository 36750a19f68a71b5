"""What a target column asks for: the share of one value, a mean, or the share of each class."""

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError, Setting, unknown
from standout.patterns.described import DescribedColumn
from standout.patterns.subgroup import TargetInfo
from standout.patterns.text import value_text
from standout.patterns.values import HOLDS, coerce, to_number, to_value
from standout.table.column import Column, Value

MAX_CLASSES = 200
_YES_AND_NO = (("yes", "no"), ("y", "n"), ("true", "false"), ("1", "0"))


def read_outcome(column: Column, value: object, is_column: bool) -> tuple[TargetInfo, list[Value | None]]:
    """The target of a column with no missing cell, and the values to count in turn (None for a mean)."""
    name, cells = column.name, column.values
    low, high = cells.min(), cells.max()
    if value is None and not np.isfinite([low, high]).all():
        raise InputError(f"The target {name!r} has infinite values, so it has no mean.")
    described = {name: column.conditions} if isinstance(column, DescribedColumn) else {}
    if low == high and described:
        raise InputError(
            f"{'Every' if low else 'No'} row meets the target {name!r}, so no group can stand out."
        )
    if low == high:
        only = value_text(to_value(column, low))
        raise InputError(f"The target {name!r} is constant (always {only}), so no group can stand out.")

    if value is not None:
        chosen = coerce(column, value)
        if not np.count_nonzero(_hits(column, chosen)):
            raise unknown("value", value, _distinct(column)[:1000], f" in the target {name!r}")
        return TargetInfo(name, "share", chosen, is_column, described=described), [chosen]
    if column.coded:
        classes = _distinct(column)
        yes = _yes(classes)
        if yes is not None:
            return TargetInfo(name, "share", yes, is_column, described=described), [yes]
        if len(classes) > MAX_CLASSES:
            raise InputError(
                f"The target {name!r} holds text with {len(classes):,} different values, and "
                f"the limit is {MAX_CLASSES} classes. Name one value to count, or read"
                " the column as numbers with ",
                Setting("types", ...),
                ".",
            )
        return TargetInfo(name, "classes", None, is_column), list(classes)
    if column.kind in ("date", "datetime", "time"):
        raise InputError(
            f"The target {name!r} holds {HOLDS[column.kind]}. Use a number, such as the days since a start."
        )
    if column.kind == "number" and (low, high) == (0, 1) and ((cells == 0) | (cells == 1)).all():
        return TargetInfo(name, "share", 1, is_column), [1]
    return TargetInfo(name, "mean", None, is_column), [None]


def numbers(column: Column, value: Value | None) -> NDArray[np.float64]:
    """The numbers whose mean is the target."""
    if value is None:
        return column.values
    return _hits(column, value).astype(np.float64)


def _hits(column: Column, value: Value) -> NDArray[np.bool_]:
    number = to_number(column, value)
    # Against a float, NumPy would first turn every code into one.
    return np.asarray(column.values == (int(number) if column.coded else number))


def _distinct(column: Column) -> list[Value]:
    present = np.bincount(column.values).nonzero()[0] if column.coded else np.unique(column.values)[:1000]
    return [to_value(column, number) for number in present.tolist()]


def _yes(classes: list[Value]) -> Value | None:
    words = {str(each).strip().casefold(): each for each in classes}
    return next(
        (words[yes] for yes, no in _YES_AND_NO if len(classes) == 2 and words.keys() == {yes, no}), None
    )
