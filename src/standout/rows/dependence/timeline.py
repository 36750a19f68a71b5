"""Put rows into steps of time, by a column of dates or by their order."""

from collections.abc import Sequence
from itertools import compress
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
_SMOOTH, _VERY_SMOOTH = 0.2, 0.85  # Correlations of a value with the next.
_FOLLOWS = 0.7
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
    targets = [each.values[:stop] for each in outcomes if _is_sorted(each.values[:stop], 1)]
    if not all(map(_is_quantity, targets)):
        return False
    times = [each.values[:stop] for each in columns if is_time(each) and _is_sorted(each.values[:stop])]
    if targets and any(map(_changes_mostly, times)):  # The target grows with time.
        return True
    numbers = [each.values[:stop] for each in columns if not each.coded and not is_time(each)]
    are_sorted = [_is_sorted(cells, 1) for cells in numbers]
    keys = list(compress(numbers, are_sorted))
    smooth = (cells for cells, own in zip(numbers, are_sorted, strict=True) if not own and _is_smooth(cells))
    # Several quantities that all rise are a sign of time, and one that seldom changes only groups the rows.
    if targets or (sum(map(_is_quantity, keys)) == 1 and not times):
        return any(_wanders(cells, [*targets, *times, *keys]) for cells in smooth)
    return next(smooth, None) is not None


def _wanders(cells: Floats, keys: Sequence[Floats]) -> bool:
    """Whether a column stays very close to its last value, and does not merely follow a sorted one."""
    known = np.isfinite(cells)
    ranks = _ranks(cells[known])
    follows = any(abs(ranks @ _ranks(key[known])) > _FOLLOWS for key in keys)
    return _changes_mostly(cells) and float(ranks[1:] @ ranks[:-1]) > _VERY_SMOOTH and not follows


def _changes_mostly(cells: Floats) -> bool:
    return bool(np.mean(cells[1:] != cells[:-1]) > 0.5)


def _ranks(cells: Floats) -> Floats:
    """Each value's place among the distinct ones, scaled so that a product of two is their correlation."""
    places = np.unique(cells, return_inverse=True)[1]
    centred = places - places.mean()
    return np.asarray(centred / (np.linalg.norm(centred) or 1.0))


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
    known = cells[np.isfinite(cells)]
    timeline = by_order(len(known))
    if timeline is None or len(np.unique(known)) <= _FEW_VALUES:
        return False
    ranks = _ranks(known) * np.sqrt(len(known))
    is_close = ranks[1:] @ ranks[:-1] > _SMOOTH * len(known)
    return bool(is_close) and is_serial(ranks, timeline.codes, None, timeline.patterns, _REACH_IN_ORDER)
