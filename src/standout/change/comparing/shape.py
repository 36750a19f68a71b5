"""Tell a table of events from one of cells that are already added up.

Both are grouped into cells of rows that are alike. Among events, chance decides how many of a cell's rows
fall on each side. Added-up cells have one row on each side, or one for each day, far too evenly for chance.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from standout.change.comparing.observations import Codes, Mask, Observations
from standout.change.comparing.proxies import is_proxy
from standout.table.column import Column

_LEAST_PAIRED = 0.4  # Of the rows, in cells that are on both sides.
_MOST_UNEXPLAINED_REPEATS = 8
_MOST_KEY_VALUES = 0.6  # For each row. An identifier has more.
_NEARLY_ALL = 0.97
_PROBED_ROWS = 4096
_ROWS_IN_A_COARSE_CELL = 10


class Cells(NamedTuple):
    """`of_rows` has each row's cell, below `number`. `labels` has the cells' codes in each column."""

    of_rows: Codes
    number: int
    labels: tuple[Codes, ...] = ()

    def split(self, column: Column) -> "Cells":
        codes, limit = codes_of(column)
        of_rows, used = compact(self.of_rows * limit + codes, self.number * limit)
        parents, own = np.divmod(used, limit)
        return Cells(of_rows, len(used), (*(each[parents] for each in self.labels), own))


class Shape(NamedTuple):
    """Among events, `coarse` has larger cells of fewer columns."""

    cells: Cells
    is_added_up: bool
    coarse: Cells | None = None

    @property
    def groupings(self) -> list[Cells]:
        return [self.cells] if self.coarse is None or self.coarse is self.cells else [self.cells, self.coarse]


def codes_of(column: Column) -> tuple[Codes, int]:
    """Each row's value as a number from 0, with missing cells alike, and a limit to those numbers."""
    values = column.values
    if column.coded:
        return values + np.intp(1), len(column.levels) + 1
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if high - low < len(values) and (np.nan_to_num(values) % 1 == 0).all():
        return np.nan_to_num(values - low + 1).astype(np.intp), int(high - low) + 2
    distinct, codes = np.unique(values, return_inverse=True)
    return codes, len(distinct)


def compact(codes: Codes, limit: int) -> tuple[Codes, Codes]:
    """The same groups numbered with no gaps, and the codes that those numbers stand for."""
    if limit > 8 * len(codes) + 100_000:
        used, codes = np.unique(codes, return_inverse=True)
        return codes, used
    is_used = np.zeros(limit, np.bool_)
    is_used[codes] = True
    used = np.flatnonzero(is_used)
    numbers = np.empty(limit, np.intp)
    numbers[used] = np.arange(len(used))
    return numbers[codes], used


def find_shape(
    searched: Sequence[Column], others: Iterable[Column], clocks: Sequence[Column], seen: Observations
) -> Shape:
    """Split by one column after another, while most rows stay in cells that are on both sides.

    `others` are not searched, but may tell added-up cells apart. `clocks` tell the sides apart.
    """
    is_after = seen.is_after
    cells = coarse = Cells(np.zeros(len(seen), np.intp), 1)
    counts, is_even = _counts(cells.of_rows, 1, is_after), True

    def split_by(column: Column, least: float = _LEAST_PAIRED) -> bool:
        nonlocal cells, counts, is_even
        finer = cells.split(column)
        split = _counts(finer.of_rows, finer.number, is_after)
        if is_paired := bool(_paired(split) >= least):
            cells, counts, is_even = finer, split, _is_even(split)
        return is_paired

    labels, numbers = (
        [each for each in _possible_keys(searched) if each.coded is coded] for coded in (True, False)
    )
    unpaired = []
    for column in labels:
        if not split_by(column):
            if not is_even:
                return Shape(cells, False, coarse)
            unpaired.append(column)
        coarse = cells if _ROWS_IN_A_COARSE_CELL * cells.number <= len(seen) else coarse
    more: list[Column] = []
    if is_even:
        more = list(others)
        clocks = [*clocks, *(each for each in more if is_proxy(each, is_after))]
    steps = _steps(clocks, seen) if is_even else np.ones(2)
    for column in [*numbers, *_possible_keys([each for each in more if each not in clocks])]:
        if is_even and (counts.max(axis=1) <= steps).all():
            # A number may still label the cells, as the month does in two years of them.
            if column in numbers and counts.max() > 1:
                split_by(column, _NEARLY_ALL * _paired(counts))
        elif not split_by(column) and not is_even:
            break
    # Most of a label's values may be new or gone. It is still a label if it tells a cell's rows apart.
    for column in unpaired:
        if is_even and (counts.max(axis=1) > steps).any():
            finer = cells.split(column)
            if ((split := _counts(finer.of_rows, finer.number, is_after)).max(axis=1) <= steps).all():
                cells, counts = finer, split
    # Counted rows that repeat a cell differ only in the target. They are a list of events in short.
    most = steps if seen.copies is not None else np.maximum(steps, _MOST_UNEXPLAINED_REPEATS)
    return Shape(cells, bool(cells.number > 1 and is_even and (counts.max(axis=1) <= most).all()), coarse)


def _possible_keys(columns: Sequence[Column]) -> list[Column]:
    """Those whose values repeat, labels before numbers and few values before many."""
    keys = {}
    for column in columns:
        probe = column.values[:: 1 if column.coded else len(column.values) // _PROBED_ROWS + 1]
        distinct = min(len(column.levels), len(probe)) if column.coded else len(np.unique(probe))
        if column.coded and distinct > _MOST_KEY_VALUES * len(probe):
            distinct = len(np.unique(probe))  # The table may have other rows, with other levels.
        if distinct <= _MOST_KEY_VALUES * len(probe):
            keys[column] = not column.coded, distinct
    return sorted(keys, key=keys.__getitem__)


def _steps(clocks: Sequence[Column], seen: Observations) -> Codes:
    """How many days or other periods each side has, as far as any column tells."""
    steps = np.ones(2, np.intp)
    for column in clocks:
        counts = np.count_nonzero(_counts(*codes_of(column), seen.is_after), axis=1)
        steps = np.maximum(steps, counts) if 2 * counts.sum() <= len(seen) else steps
    return steps


def _counts(cell: Codes, count: int, is_after: Mask) -> Codes:
    return np.bincount(cell + count * is_after, minlength=2 * count).reshape(2, count)


def _paired(counts: Codes) -> float:
    return float(counts[:, counts.all(axis=0)].sum() / counts.sum())


def _is_even(counts: Codes) -> bool:
    """Whether the cells' rows are shared between the sides much more evenly than chance would share them."""
    sizes = counts.sum(axis=0)
    share = counts[1].sum() / sizes.sum()
    is_full = (counts == counts.max(axis=1, keepdims=True)).all(axis=0)
    if is_full.sum() > 1 and sizes @ is_full >= sizes.sum() / 2:
        return True
    # Pearson's χ² for each cell, which chance makes 1 on average. A cell that vanished counts for little.
    squares = np.minimum(np.square(counts[1] - share * sizes) / (sizes * share * (1 - share)), 4)
    return bool(
        squares.mean() < max(0.85 - 4 / math.sqrt(len(sizes)), 0.02)
        or np.quantile(squares, 0.6) < 0.01 < len(sizes) - 3
    )
