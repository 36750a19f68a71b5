"""Columns that explain nothing, as they only repeat the target or which side a row is on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.change.comparing.observations import Codes, Mask, Observations
from standout.table.column import Column

# A column is a proxy if knowing it puts right this share of the wrong guesses at a row's side. Other
# dates move along with the period even where they overlap, as a booking's does with the stay's.
_TELLS, _DATE_TELLS = 0.9, 0.5
_EXPLAINS = 0.8  # Of the target's variance.
_FEW_VALUES, _FEWEST_ROWS = 16, 50
_BINS = 64
_FEWEST_REPEATS = 7
_LIKE_WEEKDAYS = 0.03  # So that a year's 53rd Monday passes.
_ROWS_TO_JUDGE = 20_000
_ROWS_FOR_A_LEVEL = 3


def is_proxy(column: Column, is_after: Mask) -> bool:
    step = max(len(is_after) // _ROWS_TO_JUDGE, 1) | 1
    values, is_after = column.values[::step], is_after[::step]
    if column.coded:
        codes = values + 1
    else:
        # Runs of neighbouring values, so that a measurement's being all different tells nothing.
        ordered = np.sort(values)
        edges = ordered[:: max(len(ordered) // _BINS, 2 * _ROWS_FOR_A_LEVEL)]
        codes = np.unique(edges).searchsorted(values, "right") + np.isnan(values)
    counts = np.array(
        [np.bincount(codes[side], minlength=int(codes.max()) + 1) for side in (~is_after, is_after)]
    )
    # A rare level is on one side by chance, and tells nothing.
    rare = counts.sum(axis=0) < _ROWS_FOR_A_LEVEL
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    overlap = shares[:, ~rare].min(axis=0).sum() + shares[:, rare].sum() / 2
    if not column.coded and 0 < is_after.sum() < len(is_after):
        earlier, later = values[~is_after], values[is_after]
        overlap = (
            0.0
            if len(values) >= 12 and (earlier.max() < later.min() or later.max() < earlier.min())
            else overlap
        )
    return bool(1 - overlap >= (_DATE_TELLS if column.kind in ("date", "datetime") else _TELLS))


def is_one_sided(column: Column, others: Sequence[Column], is_after: Mask) -> bool:
    """Whether it is blank on one side, and on the other a field that most rows have or another's copy.

    Its values would all seem new or gone, although the rows are what they were. A flag for a new offer, which
    some rows have and no other column tells, is not one of these.
    """
    step = max(len(is_after) // _ROWS_TO_JUDGE, 1) | 1
    values, is_after = column.values[::step], is_after[::step]
    for blank, filled in ((~is_after, is_after), (is_after, ~is_after)):
        own = values[blank]
        if len(own) < _FEWEST_ROWS or not np.array_equal(own[1:], own[:-1], equal_nan=not column.coded):
            continue
        rows = np.flatnonzero(filled) * step
        if column.missing()[::step][blank][0] and column.take(rows).missing().mean() < 0.5:
            return True
        copies = (each.values for each in others if each is not column and each.coded == column.coded)
        return any(
            np.array_equal(each[rows], values[filled]) and np.ptp(each[::step][blank]) > 0 for each in copies
        )
    return False


def repeats_target(column: Column, seen: Observations) -> bool:
    """Whether a number all but is the target, as the delay on arrival is that on departure."""
    if column.kind != "number":
        return False
    step = len(seen) // _ROWS_TO_JUDGE + 1
    values, amount, volume = column.values[::step], seen.amount[::step], seen.volume[::step]
    known = np.isfinite(values) & (volume > 0)
    pair = np.array([values[known], amount[known] / volume[known]])
    if (
        known.sum() < _FEWEST_ROWS
        or not np.ptp(pair, axis=1).all()
        or np.corrcoef(pair)[0, 1] ** 2 < _EXPLAINS
    ):
        return False
    # A few values are kinds of row, such as plans that each have their price.
    return len(np.unique(pair[0])) > _FEW_VALUES


def is_calendar_part(column: Column, parts: list[int], day: Codes) -> bool:
    """Whether it varies with a part of the date alone. `parts` has each day's, and `day` each row's day."""
    # Unless the parts come round again, whatever belongs to a day would seem to follow from them.
    return (
        len(parts) - len(set(parts)) >= _FEWEST_REPEATS
        and follows_from(column.values, np.array(parts)[day], 32)
        and not follows_from(column.values, np.zeros_like(day), 1)
    )


def has_like_weekdays(weekdays: list[int], day: Codes, is_after: Mask) -> bool:
    """Whether each weekday is the same share of both sides' days, as in whole weeks."""
    days = np.bincount(2 * day + is_after, minlength=2 * len(weekdays)).reshape(-1, 2) > 0
    before, after = (np.bincount(weekdays, own, 7) / own.sum() for own in days.T)
    return bool((np.abs(after - before) <= _LIKE_WEEKDAYS * before).all())


def follows_from(values: NDArray[Any], group: Codes, count: int) -> bool:
    """Whether the rows of each group all have the same value."""
    own = np.zeros(count, values.dtype)
    # Most columns fail within their first rows.
    for part in (slice(0, 2000), slice(None)):
        own[group[part]] = values[part]
        if not np.array_equal(own[group[part]], values[part], equal_nan=values.dtype.kind == "f"):
            return False
    return True
