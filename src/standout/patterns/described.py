"""A description, such as `bill >= 600`, as a column of yes and no."""

import re
from collections.abc import Callable

import numpy as np

from standout.execution.records import light_dataclass
from standout.patterns.conditions import Condition, Conditions
from standout.patterns.conditions.calendar import Calendar
from standout.patterns.conditions.comparisons import Differs, Equals, OneOf, Range
from standout.table.column import Column

_SIGN = re.compile(r"[<>=≤≥≠]|\s(is|has|in)[\s{(\[]", re.IGNORECASE)


@light_dataclass(eq=False)
class DescribedColumn(Column):
    conditions: Conditions = ()


def is_description(text: object) -> bool:
    """Whether text that names no column was meant as a description, and is no misspelt name."""
    return isinstance(text, str) and bool(_SIGN.search(text))


def described_column(name: str, conditions: Conditions, column: Callable[[str], Column]) -> DescribedColumn:
    """It is missing where a cell that it compares is: an unknown bill is not a small one."""
    meets = np.logical_and.reduce([each.mask(column(each.column)) for each in conditions]).astype(np.int32)
    for compared in compared_columns(conditions):
        meets[column(compared).missing()] = -1
    return DescribedColumn(name, "boolean", meets, (False, True), conditions=conditions)


def compared_columns(conditions: Conditions) -> list[str]:
    return list(dict.fromkeys(each.column for each in conditions if _compares(each)))


def source_names(column: Column) -> list[str]:
    """The table's own columns behind this one."""
    if isinstance(column, DescribedColumn):
        return list(dict.fromkeys(each.column for each in column.conditions))
    return [column.name]


def _compares(condition: Condition) -> bool:
    if isinstance(condition, Range):
        return bool(condition.named_values)
    return isinstance(condition, Equals | Differs | OneOf | Calendar)
