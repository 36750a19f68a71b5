"""Whole numbers that are labels, such as customer numbers and zip codes. They are searched one by one."""

from dataclasses import replace

import numpy as np

from standout.execution.arrays import Ints
from standout.rows.dependence.keys import is_whole
from standout.rows.dependence.names import names_code, names_identifier
from standout.search.axis import Axis, bare
from standout.search.choices import EQUAL, pack
from standout.search.cuts import Ecdf
from standout.table.column import Column

_MOST_CODES = 5000
_FEWEST_VALUES = 30
_ROWS_PER_CODE = 5
_FEWEST_DIGITS = 3
_YEARS = 1500, 2100
_SPARSE = 0.3


def is_identifier(column: Column) -> bool:
    """Whether a column of numbers is one by its name."""
    return names_identifier(column.name) and is_whole(column.values)


def code_axis(column: Column, weights: Ints | None, min_size: int) -> Axis | None:
    """Offers `=` on each value that has enough rows. None if no value has."""
    values, below = Ecdf.of(column.values, weights)
    counts = np.diff(below)
    least = max(min_size, np.sort(counts)[-_MOST_CODES:][0]) if len(counts) else min_size
    is_named = (counts >= least) & np.isfinite(values)
    if not is_named.any():
        return None
    # A named value has a code to itself, and the rare values between two of them share one.
    firsts = np.flatnonzero(is_named | np.append(True, is_named[:-1]))
    codes = np.flatnonzero(is_named[firsts])
    has_missing = bool(column.missing().any())
    return Axis(
        bare(column), len(firsts), has_missing, pack(0, EQUAL, codes, codes + 1), starts=values[firsts]
    )


def with_codes(axes: list[Axis], column: Column, weights: Ints | None, min_size: int) -> list[Axis]:
    """A quantity's axes; and if it may as well be a code, one more that takes half of their error rate."""
    own = axes[0]
    rows = len(column.values) if weights is None else weights.sum()
    if column.kind != "number" or not own.fine or not _FEWEST_VALUES <= own.distinct <= rows / _ROWS_PER_CODE:
        return axes
    codes = code_axis(column, weights, min_size) if _may_be_codes(own) else None
    return [replace(each, share=each.share / 2) for each in (*axes, codes)] if codes else axes


def _may_be_codes(axis: Axis) -> bool:
    """By its name; or its values are all as long, far apart, and neither years nor round amounts."""
    assert axis.fine and axis.ends is not None
    values, low, high = axis.fine[1], axis.starts[0], axis.ends[-1]
    if not (is_whole(values) and low >= 0 and np.isfinite(high)):
        return False
    if names_code(axis.name):
        return True
    digits = [len(str(int(each))) for each in (low, high)]
    is_years = _YEARS[0] <= low and high <= _YEARS[1]
    # A zip code that is read as a number loses its leading zero.
    is_as_long = digits[0] >= max(digits[1] - (digits[1] == 5), _FEWEST_DIGITS)
    is_spaced = digits[0] > _FEWEST_DIGITS or axis.distinct < _SPARSE * (high - low)
    return bool(is_as_long and is_spaced and not is_years and np.mean(values % 5 == 0) < 0.5)
