"""Put rows into steps of time, by a column of dates or by their order."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.patterns.values import DAY
from standout.rows.dependence.names import names_time
from standout.stats.binning import find_bins
from standout.stats.likeness import is_serial
from standout.table.column import Column

_FEWEST_STEPS = 15
_FEWEST_NUMBERED = 40  # A number with fewer values, such as the day of the month, is a category.
_MOST_STEPS = 2048
_YEAR = 365.25 * DAY
_SORTED = 0.95
_ROWS_LOOKED_AT = 4000
_FEW_VALUES = 16
_OFTEN = 0.15
_SMOOTH = 0.2
_REACH_IN_ORDER = 4  # Over longer stretches, any file that is sorted by its categories looks smooth.


class Timeline(NamedTuple):
    """`codes` has each row's step. `patterns` is [pattern, step]: the trend and cycles that are no noise."""

    codes: Ints
    patterns: Floats


def is_time(column: Column) -> bool:
    return column.kind in ("date", "datetime") or (column.kind == "number" and names_time(column.name))


def by_time(column: Column, sample: Floats) -> Timeline | None:
    """Steps of whole dates, with two rows or more on average. Rows with no date are put last."""
    dates, height = np.unique(sample[np.isfinite(sample)]), len(column.values)
    if len(dates) < (_FEWEST_NUMBERED if column.kind == "number" else 2 * _FEWEST_STEPS):
        return None
    starts = dates[:: -(-len(dates) // min(_MOST_STEPS, max(height * 2 // 3, _FEWEST_STEPS)))]
    codes = np.empty(height, np.int32)
    find_bins(column.values, starts[1:], codes)
    if (missing := codes == len(starts)).any():
        # They are no neighbours of each other, so they share their steps as dated rows do.
        added = max(int(missing.sum() * len(starts) / (height - missing.sum())), 1)
        if added > len(starts):
            return None
        codes[missing] += np.arange(missing.sum(), dtype=np.int32) % added
        starts = np.append(starts, starts[-1:].repeat(min(added, missing.sum())))
    patterns = [starts - starts.mean()]
    if column.kind != "number" and starts[-1] - starts[0] > 1.9 * _YEAR:
        patterns += [
            wave(2 * np.pi * times * starts / _YEAR) for wave in (np.sin, np.cos) for times in (1, 2)
        ]
    if column.kind != "number" and np.median(np.diff(starts)) < 7 * DAY and starts[-1] - starts[0] > 27 * DAY:
        patterns += [starts // DAY % 7 == day for day in range(6)]
    return Timeline(codes.astype(np.int64), np.array(patterns, np.float64))


def by_order(height: int) -> Timeline | None:
    steps = min(height // 2, _MOST_STEPS)
    if steps < _FEWEST_STEPS:
        return None
    return Timeline(np.arange(height) * steps // height, np.linspace(-1, 1, steps)[None])


def order_is_time(columns: Sequence[Column], outcomes: Sequence[Column]) -> bool:
    """Whether some column is smooth in the order of the rows, and no sorting by a quantity explains that."""
    stop = min(len(outcomes[0].values), _ROWS_LOOKED_AT)
    is_counted = any(is_time(each) and _is_sorted(each.values[:stop]) for each in columns)
    if any(_is_sorted(each.values[:stop], 1) for each in outcomes):
        return False
    numbers = [each.values[:stop] for each in columns if not each.coded and not is_time(each)]
    are_sorted = list(map(_is_sorted, numbers))
    # Several quantities that all rise are a sign of time, and one that seldom changes only groups the rows.
    sort_keys = sum(own and _is_quantity(cells) for own, cells in zip(are_sorted, numbers, strict=True))
    if sort_keys == 1 and not is_counted:
        return False
    return any(not own and _is_smooth(cells) for own, cells in zip(are_sorted, numbers, strict=True))


def _is_sorted(cells: Floats, fewest_changes: int = 2 * _FEWEST_STEPS) -> bool:
    """Nearly all changes go one way, as they also do in a file that is sorted by two columns."""
    up, down = np.count_nonzero(cells[1:] > cells[:-1]), np.count_nonzero(cells[1:] < cells[:-1])
    return bool(up + down >= fewest_changes and max(up, down) >= _SORTED * (up + down))


@np.errstate(invalid="ignore")  # Two infinite cells have no difference.
def _is_quantity(cells: Floats) -> bool:
    """Whether a sorted column changes often, and does not just count the rows."""
    steps = np.diff(cells)
    changes = steps[steps != 0]
    return bool(len(changes) > _OFTEN * len(cells) and np.mean(changes == changes[0]) <= _SORTED)


def _is_smooth(cells: Floats) -> bool:
    values, places = np.unique(cells[np.isfinite(cells)], return_inverse=True)
    timeline = by_order(len(places))
    if timeline is None or len(values) <= _FEW_VALUES:
        return False
    ranks = places - places.mean()
    is_close = ranks[1:] @ ranks[:-1] > _SMOOTH * (ranks @ ranks)
    return bool(is_close) and is_serial(ranks, timeline.codes, None, timeline.patterns, _REACH_IN_ORDER)
