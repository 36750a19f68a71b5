"""Numbers such as -999, which stand in a target for "not known"."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from standout.execution.arrays import Floats
from standout.table.column import Column

# Surveys write 97 to 99, 88 and 77 for kinds of refusal, and instruments the limit of their whole numbers.
_MARKER = re.compile(
    r"-[1789]|-?(9+[6-9]|88+|77+)(\.9+)?|-?9\.9+|-?(32767|32768|65535|2147483647|2147483648)"
)
_MOST_AT_ONE_END = 4
# How far a marker must lie from the other values, in widths of their range.
_GAP, _SHORT_GAP = 2.0, 3.0


def markers_in(values: Floats) -> tuple[float, ...]:
    """The values at either end that are spelt like markers, and lie too far out to be real.

    >>> markers_in(np.array([48.0, 52.5, -999, 50.1]))
    (-999.0,)
    """
    if not len(values) or not any(_is_spelt_so(end.reduce(values)) for end in (np.fmin, np.fmax)):
        return ()
    distinct = np.unique(values[np.isfinite(values)])
    lows, highs = _leading(distinct), _leading(distinct[::-1])
    for low, high in sorted(np.ndindex(lows + 1, highs + 1), key=sum, reverse=True):
        real = distinct[low : len(distinct) - high]
        found = [*distinct[:low].tolist(), *distinct[len(distinct) - high :].tolist()]
        if len(real) > 1 and all(_is_apart(each, real) for each in found):
            return tuple(found)
    return ()


def without_markers(column: Column, markers: Sequence[float]) -> Column:
    if not markers or column.kind != "number":
        return column
    return replace(column, values=np.where(np.isin(column.values, markers), np.nan, column.values))


def _is_spelt_so(value: float) -> bool:
    return bool(_MARKER.fullmatch(f"{value:.12g}"))


def _leading(values: Floats) -> int:
    spelt = [*map(_is_spelt_so, values[:_MOST_AT_ONE_END].tolist()), False]
    return spelt.index(False)


def _is_apart(marker: float, real: Floats) -> bool:
    low, high = real[0], real[-1]
    if marker <= -99 and low >= 0 and len(real) > 2:
        return True  # The only negative number among amounts.
    if marker > 0 and np.mean(np.floor(real) % 10 == 9) > 0.5:
        return False  # Prices.
    gap = max(low - marker, marker - high)
    return bool(gap >= (_SHORT_GAP if abs(marker) < 100 else _GAP) * (high - low))
