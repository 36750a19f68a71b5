"""Find the header among the first rows of a text file or sheet."""

import re
from collections.abc import Sequence

import numpy as np

from standout.errors import InputError
from standout.table.options import FileOptions
from standout.table.typing.missing import MISSING_AMONG_VALUES
from standout.table.typing.patterns import NUMBER_LIKE

SAMPLE_ROWS = 200
_HEADER_CANDIDATES = 40
_COMPARED_COLUMNS = 50
_DIGITS = re.compile(r"\d+")

Row = Sequence[str | None]


def filled_cells(row: Row) -> list[str]:
    return [text for cell in row if cell and (text := cell.strip())]


def has_numbers(row: Row) -> bool:
    return any(cell and NUMBER_LIKE.fullmatch(cell.strip()) for cell in row)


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
    filled = [filled_cells(row) for row in rows]
    width = max(map(len, filled))

    def wide(place: int) -> bool:
        unnamed_index = (
            bool(rows[place]) and not filled_cells(rows[place][:1]) and len(filled[place]) == width - 1
        )
        return bool(filled[place]) and (2 * len(filled[place]) > width or unnamed_index)

    first = next(filter(wide, range(len(filled))))
    # A line such as "Exported on, Monday" is as wide as a narrow table. A row of names further down wins.
    for place in range(first + 1, len(filled) - 1):
        cells = filled[place]
        if len(cells) == width and not has_numbers(cells) and MISSING_AMONG_VALUES.isdisjoint(cells):
            above = max(map(len, filled[:place]))
            set_apart = above < width - 1 or (above < width and bool(filled_cells(rows[first][:1])))
            if (set_apart or (not filled[place - 1] and filled[place + 1] and width > 1)) and has_numbers(
                filled[place + 1]
            ):
                return place
        if len(cells) == width and len(filled[place - 1]) == width:
            break
    # A header may leave most of its columns unnamed, but then the first wide row is plainly data.
    if first and filled[first - 1] and len(rows[first - 1]) > 1 and _is_data(rows[first], rows[first + 1 :]):
        return first - 1
    return first


def _is_data(header: Row, rows: Sequence[Row]) -> bool:
    """Whether a first row is like the others. A name is unlike the cells below it, whatever their digits."""
    cells = [(place, cell.strip()) for place, cell in enumerate(header) if cell and cell.strip()]
    numbers = [cell for _, cell in cells if NUMBER_LIKE.fullmatch(cell)]
    others, recur = [row for row in rows if row != header], list[bool]()
    for place, cell in cells:
        if len(recur) < _COMPARED_COLUMNS and not (
            NUMBER_LIKE.fullmatch(cell) or cell in MISSING_AMONG_VALUES
        ):
            below = filled_cells([row[place] for row in others if place < len(row)])
            if below and all(map(NUMBER_LIKE.fullmatch, below[:3])):
                return False
            recur.append(shape(cell) in map(shape, below))
    if recur or not (numbers and others):
        return sum(recur) >= (1 if numbers else max(2, 0.75 * len(recur)))
    if len(numbers) < 2 or not all(re.fullmatch(r"\d+(\.\d+)?", cell) for _, cell in cells):
        return True
    # Years or wavelengths, which rise or fall, are names.
    steps = np.diff([float(cell) for cell in numbers])
    even = bool(np.allclose(steps, steps[0]) and steps[0])
    return not (even or (len(steps) > 5 and ((steps > 0).all() or (steps < 0).all())))


def shape(cell: str) -> str:
    """What ids such as R7 and R12 have in common."""
    return _DIGITS.sub("0", cell)
