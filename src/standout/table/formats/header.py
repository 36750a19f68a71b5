"""Find the header among the first rows of a text file or sheet."""

from collections.abc import Sequence

import numpy as np

from standout.errors import InputError
from standout.table.formats.fit import Row, filled_cells, fit
from standout.table.options import FileOptions
from standout.table.typing.missing import MISSING_AMONG_VALUES

SAMPLE_ROWS = 200
_HEADER_CANDIDATES = 40


def find_header(file: str, rows: Sequence[Row], options: FileOptions) -> tuple[int, Row | None]:
    """How many of a file's first rows are titles, and the header below them unless data comes at once."""
    if not any(map(filled_cells, rows)):
        raise InputError(f"{file} has no header in its first rows.")
    first_wide = next((place for place, row in enumerate(rows) if len(filled_cells(row)) > 1), len(rows))
    has_header = options.header
    # The rows that `apply` wrote have the names that their file lacked.
    if has_header is None and "column_1" not in rows[0]:
        has_header = options.earlier.get("header")
    if has_header is False:
        # Only a line with no separator can then be a title.
        width = max(map(len, rows))
        starts = (place for place, row in enumerate(rows) if filled_cells(row) and len(row) >= min(width, 2))
        return next(starts, 0), None
    place = _header_place(rows[: first_wide + _HEADER_CANDIDATES])
    return place, rows[place] if has_header or not _is_data(rows[place], rows[place + 1 :]) else None


def _header_place(rows: Sequence[Row]) -> int:
    """The first row that fills over half of the columns, unless the row above or a later one is better."""
    counts = [len(filled_cells(row)) for row in rows]
    width = max(counts)
    # pandas and R give their row numbers no name.
    counts = [
        width if 0 < count == width - 1 and not filled_cells(row[:1]) else count
        for row, count in zip(rows, counts, strict=True)
    ]
    first = next(place for place, count in enumerate(counts) if 2 * count > width)
    # A line such as "Exported on, Monday" is as wide as a narrow table. A row of names further down wins.
    for place in range(first + 1, len(rows) - 1):
        if counts[place] == width:
            is_set_apart = max(counts[:place]) < width or not counts[place - 1]
            own = fit(rows[place], rows[place + 1 :])
            if is_set_apart and own.misfits and not (own.numbers or own.familiar):
                return place
            if counts[place - 1] == width:
                break
    # A header may leave most of its columns unnamed, but then the first wide row is plainly data.
    if first and counts[first - 1] and len(rows[first - 1]) > 1 and _is_data(rows[first], rows[first + 1 :]):
        return first - 1
    return first


def _is_data(first: Row, rows: Sequence[Row]) -> bool:
    """Whether a first row is like the others."""
    others = [row for row in rows if row != first]
    own = fit(first, others)
    if own.misfits or not others:
        return False
    # No one calls a column "?" or "n/a".
    n_familiar = len(own.familiar) + sum(cell in MISSING_AMONG_VALUES for cell in filled_cells(first))
    if not own.numbers:
        return n_familiar >= max(2, 3 * len(own.names + own.new_levels))
    if own.familiar or own.names or own.new_levels:
        return bool(own.familiar)
    return not _are_names(filled_cells(first))


def _are_names(numbers: list[str]) -> bool:
    """Years or wavelengths rise or fall, in even steps or for longer than data does by chance."""
    if len(numbers) < 2 or not all(cell.replace(".", "", 1).isdecimal() for cell in numbers):
        return False
    steps = np.diff(list(map(float, numbers)))
    is_sorted = (steps > 0).all() or (steps < 0).all()
    # Any two numbers are in even steps, so those must at least be of one length.
    are_even = np.allclose(steps, steps[0]) if len(steps) > 1 else len(numbers[0]) == len(numbers[1])
    return bool(is_sorted and (len(steps) > 5 or are_even))
