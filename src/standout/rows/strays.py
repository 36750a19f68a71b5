"""The one or two wild values of a column, which would swamp every slope, effect or cluster's mean."""

from dataclasses import replace

import numpy as np

from standout import figures
from standout.errors import Message, Setting
from standout.execution.arrays import dot
from standout.patterns.design import Wild
from standout.stats.calibration import WILD_GAP
from standout.table.column import Column
from standout.table.names import counted

_MOST_STRAYS = 3  # So few can be the signal of no group.
_FEWEST_ROWS = 50
_WILD_VARIANCE = 0.5
_SAMPLED = 2000


@np.errstate(over="ignore", invalid="ignore")
def stray_limits(column: Column) -> tuple[float, float] | None:
    """The ends of the ordinary values, if a few others lie far beyond them and hold most of the variance."""
    values = column.values
    if column.kind != "number" or len(values) < _FEWEST_ROWS:
        return None
    distances = np.abs(values - np.median(values[:: len(values) // _SAMPLED + 1]))
    squares = dot(distances, distances)
    if not _MOST_STRAYS * distances.max() ** 2 > _WILD_VARIANCE * squares:
        return None
    far = np.sort(np.partition(distances, -_MOST_STRAYS - 1)[-_MOST_STRAYS - 1 :])[::-1]
    (gaps,) = (
        (far[:-1] >= WILD_GAP * far[1:]) & (np.cumsum(far[:-1] ** 2) > _WILD_VARIANCE * squares)
    ).nonzero()
    if not len(gaps) or np.count_nonzero(distances) < _FEWEST_ROWS // 2:
        return None
    ordinary = values[distances < far[gaps[-1]]]
    return float(ordinary.min()), float(ordinary.max())


def as_wild(column: Column) -> Wild | None:
    """The strays of a target whose mean is taken."""
    if (limits := stray_limits(column)) is None:
        return None
    ordinary = column.values[(column.values >= limits[0]) & (column.values <= limits[1])]
    return Wild(*limits, len(column.values) - len(ordinary), float(ordinary.mean()))


def pulled_in(column: Column, limits: tuple[float, float] | None) -> Column:
    return column if limits is None else replace(column, values=column.values.clip(*limits))


def stray_note(column: Column, limits: tuple[float, float]) -> Message:
    strays = column.values[(column.values < limits[0]) | (column.values > limits[1])]
    values, span = ", ".join(map(figures.short, strays)), " to ".join(map(figures.short, limits))
    return Message(
        f"Pulled {counted(len(strays), 'wild value')} of {column.name!r} ({values}) in to the range of all "
        f"others ({span}). To keep such values, use ",
        Setting("extremes", "keep"),
        ".",
    )
