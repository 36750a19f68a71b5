"""The zoom table: inside a subgroup, each other column's values with their size and target."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import Any

from standout import figures
from standout.explorer.paging import matching, page_of
from standout.explorer.targets import ChosenTarget
from standout.patterns.conditions import Condition
from standout.patterns.conditions.calendar import Calendar
from standout.subgroups.breakdown import Breakdown, Slice, Slices
from standout.table.column import Value
from standout.table.table import Table
from standout.targets.wording import capitalised

_PAGE = 12
_FEW_ROWS = 10
_VALUES, _VALUES_EXPANDED = 7, 200


class Lens:
    def __init__(self, table: Table, target: ChosenTarget, options: tuple[tuple[str, Any], ...]) -> None:
        self._breakdown = Breakdown(table, *target.arguments, **dict(options))

    def zoom(
        self,
        conditions: Sequence[Condition],
        value: Value | None,
        write: Callable[[float], str],
        text: str,
        start: int,
        by_contrast: bool,
        expanded: Collection[str],
    ) -> dict[str, Any]:
        inside = self._breakdown.inside(conditions, value)
        used = {each.subject for each in conditions if not each.combines}
        names = matching([name for name in inside.columns if name not in used], text)
        if by_contrast:
            names.sort(
                key=lambda name: -max((_z(each, inside) for each in _chosen(inside, name)[0]), default=0)
            )
        shown, page = page_of(len(names), start, _PAGE)
        columns = []
        for name in names[shown]:
            slices, hidden = (
                inside.largest(name, _VALUES_EXPANDED) if name in expanded else _chosen(inside, name)
            )
            values = [_line(each, inside.size, write) for each in slices]
            columns.append({"name": name, "values": values, "hidden": hidden})
        return {
            "columns": columns,
            "page": page,
            "size": inside.size,
            "mean": inside.figure,
            "level": None if inside.figure is None else write(inside.figure),
            "measure": capitalised(self._breakdown.wording.heading),
        }


def _chosen(inside: Slices, name: str) -> tuple[list[Slice], int]:
    """The values to show at first, and how many others there are.

    Those are the largest. But hours or months are all about as large, so of them they are the most marked.
    """
    slices, hidden = inside.largest(name, _VALUES)
    if not hidden or not isinstance(slices[0].condition, Calendar):
        return slices, hidden
    slices = inside.largest(name, _VALUES_EXPANDED)[0]
    marked = sorted(slices, key=lambda each: (-_z(each, inside), -each.size))[:_VALUES]
    return [each for each in slices if each in marked], hidden


def _z(part: Slice, whole: Slices) -> float:
    """A value's z against the subgroup, but for a factor that all columns share; 0 for a few rows."""
    if part.figure is None or whole.figure is None or not _FEW_ROWS <= part.size < whole.size:
        return 0.0
    return abs(part.figure - whole.figure) * math.sqrt(part.size / (whole.size - part.size))


def _line(part: Slice, total: int, write: Callable[[float], str]) -> dict[str, Any]:
    return {
        "condition": part.condition.text,
        "label": part.condition.label,
        "size": part.size,
        "is_few": part.size < _FEW_ROWS,
        "part": figures.percent(part.size / total),
        "mean": part.figure,
        "level": "" if part.figure is None else write(part.figure),
    }
