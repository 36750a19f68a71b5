"""Find the table in a grid of text cells: below its titles, above its totals, between its blank rows."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import compress

import numpy as np
import polars as pl

from standout.errors import InputError
from standout.table.formats.part import Part
from standout.table.names import counted, distinct_names, listed
from standout.table.options import FileOptions
from standout.table.typing.missing import MISSING_AMONG_VALUES
from standout.table.typing.numbers import NUMBER_LIKE, NumberReader

SAMPLE_ROWS = 200
_HEADER_CANDIDATES = 40
_COMPARED_COLUMNS = 50
_ROWS_TO_TRUST_A_LABEL = 10
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))
_MOST_FOOTER_ROWS = 10
_TOTAL = re.compile(
    r"((grand|sub|overall)[ -]?)?(totals?|sum|summe|gesamt|gesamtergebnis|totale|totaal|total général)"
    r"( ?\(.*\))? ?:?",
    re.IGNORECASE,
)
_SUMMARY = re.compile(r"(total|sum|average|mean|count|all)\b.*", re.IGNORECASE)
_SUBTOTAL = r"(?i)^\s*sub[- ]?total:?\s*$"
_TYPE_NAME = re.compile(
    r"[<(]?(u?int(eger)?|float|double|dbl|real|num(ber|eric(al)?)?|decimal|continuous|discrete|nominal|ordinal"
    r"|categor(y|ical)|str(ing)?|text|(var)?char|chr|fct|factor|object|bool(ean)?|lgl|c|date(time)?|time)"
    r"[\d(), ]*>?",
    re.IGNORECASE,
)
_REMARK = re.compile(
    r"[#*©`]|(sources?|notes?|generated|exported|printed|end of|page)\b|\(?\d+ rows?\b", re.I
)

Row = Sequence[str | None]


def _filled(row: Row) -> list[str]:
    return [text for cell in row if cell and (text := cell.strip())]


def _has_numbers(row: Row) -> bool:
    return any(NUMBER_LIKE.fullmatch(cell) for cell in _filled(row))


def find_header(file: str, rows: Sequence[Row], options: FileOptions) -> tuple[int, Row | None]:
    """How many of a file's first rows are titles, and the header below them unless data comes at once."""
    if not any(map(_filled, rows)):
        raise InputError(f"{file} has no header in its first rows.")
    first_wide = next((place for place, row in enumerate(rows) if len(_filled(row)) > 1), len(rows))
    has_header = options.header
    # The rows that `apply` wrote have the names that their file lacked.
    if has_header is None and "column_1" not in rows[0]:
        has_header = options.earlier.get("header")
    if has_header is False:
        # Only a line with no separator can then be a title.
        width = max(map(len, rows))
        starts = (place for place, row in enumerate(rows) if _filled(row) and len(row) >= min(width, 2))
        return next(starts, 0), None
    place = _header_place(rows[: first_wide + _HEADER_CANDIDATES])
    return place, rows[place] if has_header or not _is_data(rows[place], rows[place + 1 :]) else None


def _header_place(rows: Sequence[Row]) -> int:
    filled = [_filled(row) for row in rows]
    width = max(map(len, filled))

    def wide(place: int) -> bool:
        unnamed_index = bool(rows[place]) and not _filled(rows[place][:1]) and len(filled[place]) == width - 1
        return bool(filled[place]) and (2 * len(filled[place]) > width or unnamed_index)

    first = next(filter(wide, range(len(filled))))
    # A line such as "Exported on, Monday" is as wide as a narrow table. A row of names further down wins.
    for place in range(first + 1, len(filled) - 1):
        cells = filled[place]
        if len(cells) == width and not _has_numbers(cells) and MISSING_AMONG_VALUES.isdisjoint(cells):
            above = max(map(len, filled[:place]))
            set_apart = above < width - 1 or (above < width and bool(_filled(rows[first][:1])))
            if (set_apart or (not filled[place - 1] and filled[place + 1] and width > 1)) and _has_numbers(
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
    """Whether a first row is a row like the others. Years or wavelengths, which rise or fall, are names."""
    cells = [(place, cell.strip()) for place, cell in enumerate(header) if cell and cell.strip()]
    numbers = [cell for _, cell in cells if NUMBER_LIKE.fullmatch(cell)]
    if not numbers or not rows:
        # Names do not turn up in their own columns, except as repeats of the whole header.
        others, cells = [row for row in rows if row != header], cells[:_COMPARED_COLUMNS]
        recur = [any(cell in _filled(row[place : place + 1]) for row in others) for place, cell in cells]
        return len(cells) > 1 and 4 * sum(recur) >= 3 * len(cells)
    words_recur = len(numbers) == len(cells)
    for place, cell in cells:
        if NUMBER_LIKE.fullmatch(cell) or cell in MISSING_AMONG_VALUES:
            continue
        below = _filled([row[place] for row in rows if place < len(row)])
        if below and all(NUMBER_LIKE.fullmatch(other) for other in below[:3]):
            return False
        words_recur |= cell in below
    if len(numbers) == len(cells) > 1 and all(re.fullmatch(r"\d+(\.\d+)?", cell) for cell in numbers):
        steps = np.diff([float(cell) for cell in numbers])
        even = bool(np.allclose(steps, steps[0]) and steps[0])
        return not (even or (len(steps) > 5 and ((steps > 0).all() or (steps < 0).all())))
    return words_recur


def table_part(
    file: str,
    titles: Sequence[Row],
    header: Row | None,
    body: pl.DataFrame,
    separator: str,
    goes_on: bool = False,
) -> Part:
    """Name the columns of the rows below a header, and leave out the rows and columns that are not data."""
    part = Part(file, body, separator=separator)
    if lines := [" ".join(cells) for row in titles if (cells := _filled(row))]:
        part.notes.append(f"Left out {counted(len(lines), 'line')} above the header: {listed(lines)}.")
    if header is None:
        part.notes.append("Took the first row as data, so the columns are named 'column_1' and so on.")
    _drop_blank_rows_and_footer(part, goes_on)
    _name_columns(part, header)
    _drop_units(part)
    _drop_subtotals(part)
    if not goes_on:
        _drop_totals(part)
    return part


def is_all_data(first: pl.Series, header: Row | None, last_rows: Sequence[Row]) -> bool:
    """Whether the first column and the last rows show that `table_part` would leave no later row out."""
    cells = (cell for row in last_rows for cell in _filled(row))
    if any(_TOTAL.fullmatch(cell) or _SUMMARY.fullmatch(cell) for cell in cells):
        return False
    if first.has_nulls() or first.str.contains(f"{_SUBTOTAL}|^[\\s=–—-]*$").any():
        return False
    return all(len(_filled(row)) > 1 for row in last_rows) and not (header and (first == header[0]).any())


def _drop_blank_rows_and_footer(part: Part, goes_on: bool) -> None:
    body = part.frame
    blank = np.arange(body.height)
    # Reports and database consoles rule a line of dashes under the header.
    filler = _SPACES + "-=–—" if body.width > 1 else None
    for column in body.iter_columns():
        if not len(blank):
            break
        cells = column if len(blank) == body.height else column.gather(blank)
        blank = blank[(cells.str.strip_chars(filler) == "").fill_null(True).to_numpy()]
    keep = np.ones(body.height, np.bool_)
    keep[blank] = False
    rows = np.flatnonzero(keep)
    end = _footer_start(body, rows) if body.width > 1 and not goes_on else len(rows)
    if end < len(rows):
        part.footer_rows += len(rows) - end
        lines = [" ".join(_filled(body.row(row))) for row in rows[end:].tolist()]
        part.notes.append(f"Left out {counted(len(lines), 'line')} below the table: {listed(lines)}.")
    if len(blank):
        part.notes.append(f"Left out {counted(len(blank), 'empty row')}.")
    if end < body.height:
        part.frame = body[rows[:end]]


def _footer_start(body: pl.DataFrame, rows: Sequence[int] | np.ndarray) -> int:
    """Where the last rows turn into remarks: lone cells of text, set apart by a gap or by their wording."""
    start = len(rows)
    for place in range(len(rows) - 1, max(len(rows) - _MOST_FOOTER_ROWS, 0), -1):
        row = body.row(int(rows[place]))
        cells = _filled(row[:1])
        if not cells or _filled(row[1:]) or NUMBER_LIKE.fullmatch(cells[0]):
            break
        among_numbers = " " in cells[0] and _has_numbers(body.row(int(rows[0]))[:1])
        if rows[place] - rows[place - 1] > 1 or _REMARK.match(cells[0]) or among_numbers:
            start = place
    return start


def _name_columns(part: Part, header: Row | None) -> None:
    body = part.frame
    headings = [*(header or ()), *[""] * body.width][: body.width]
    labels, kept, unnamed = [], [], []
    for place, (heading, column) in enumerate(zip(headings, body.iter_columns(), strict=True)):
        label = re.sub(r"\s*[\r\n]\s*", " ", (heading or "").strip()).replace("\xa0", " ")
        label = unicodedata.normalize("NFC", label)
        if label.startswith("^") and label.endswith("$"):
            # polars would take it for a pattern.
            label += "_"
            part.notes.append(f"Column {listed([label[:-1]])} is now {listed([label])}.")
        if not label:
            if not column.str.strip_chars().str.len_bytes().sum():
                continue
            unnamed.append(label := f"column_{place + 1}")
        labels.append(label)
        kept.append((heading or "", column))
    if not labels:
        raise InputError(f"{part.file} is empty.")
    names, notes = distinct_names(labels)
    part.notes += notes
    part.frame = pl.DataFrame([column.alias(name) for name, (_, column) in zip(names, kept, strict=True)])
    if header is None:
        return
    part.headings = {name: heading for name, (heading, _) in zip(names, kept, strict=True) if name != heading}
    if unnamed := [name for name in unnamed if name != names[0] or not has_index(part)]:
        part.notes.append(f"Columns without a name are now {listed(unnamed)}.")
    if len(kept) > 1 and kept[0][0] and (kept[0][1] == kept[0][0]).any():
        repeats = np.logical_and.reduce([(cells.fill_null("") == text).to_numpy() for text, cells in kept])
        if repeats.any():
            part.frame = part.frame.filter(~repeats)
            part.notes.append(f"Left out {counted(int(repeats.sum()), 'repeat')} of the header.")


def has_index(part: Part) -> bool:
    """Whether the first column is the unnamed row numbers that pandas and R write."""
    first = part.frame.to_series(0)
    if part.frame.width < 2 or part.headings.get(first.name, first.name).strip() not in ("", "Unnamed: 0"):
        return False
    # The last row may be a total.
    numbers = first.head(-1).cast(pl.Int64, strict=False)
    return not numbers.has_nulls() and 2 * numbers.n_unique() >= len(numbers)


def _drop_units(part: Part) -> None:
    """Up to two first rows of words over columns of numbers: units, types or a survey's questions."""
    top = part.frame.head(7).rows()
    count = next((place for place, row in enumerate(top) if _has_numbers(row)), 0)
    if not 0 < count <= 2 or part.frame.height < count + 3:
        return
    numeric = [
        bool(texts := _filled(cells)) and all(map(NUMBER_LIKE.fullmatch, texts))
        for cells in zip(*top[count:], strict=True)
    ]
    units = top[0]
    words = _filled(list(compress(units, numeric)))
    if not (words := [word for word in words if word not in MISSING_AMONG_VALUES]):
        return
    bracketed = any(word[0] in "([" for word in words)
    terse = len(set(words)) > 1 and all(len(word) <= 3 or "/" in word for word in words)
    types = all(map(_TYPE_NAME.fullmatch, words))
    over_all = len(set(words)) == sum(numeric) > 2
    others = set(_filled(units)) - set(words) - MISSING_AMONG_VALUES
    recurs = any(
        cell in others and (cells == cell).sum() > 1 for cell, cells in zip(units, part.frame, strict=True)
    )
    if types or ((bracketed or terse or over_all or not others) and not recurs):
        # A second such row is data if its numbers are merely missing, and its other cells recur.
        second = zip(top[1], part.frame, strict=True)
        if count == 2 and any(cell and (cells.slice(2) == cell).any() for cell, cells in second):
            count = 1
        part.frame = part.frame.slice(count)
        rows = "the row" if count == 1 else "the two rows"
        part.notes.append(f"Left out {rows} of units or types below the header: {listed(words)}.")


def _drop_subtotals(part: Part) -> None:
    subtotals = part.frame.to_series(0).str.contains(_SUBTOTAL).fill_null(False)
    if subtotals.any():
        part.frame = part.frame.filter(~subtotals)
        part.notes.append(f"Left out {counted(int(subtotals.sum()), 'row')} of subtotals.")


def _drop_totals(part: Part) -> None:
    frame, labels = part.frame, []
    for place in range(frame.height - 1, max(frame.height - _MOST_FOOTER_ROWS, 1), -1):
        if _is_total(frame.head(place), frame.row(place)):
            labels = [_filled(frame.row(row))[0] for row in range(place, frame.height)]
            part.frame = frame.head(place)
        elif not _SUMMARY.fullmatch(_filled(frame.row(place))[0]):
            break
    if labels:
        part.footer_rows += len(labels)
        part.notes.append(f"Left out {counted(len(labels), 'row')} of totals at the end: {listed(labels)}.")


def _is_total(above: pl.DataFrame, row: Row) -> bool:
    """A row whose only word is "Total", or one with a telling label or no word at all that adds up."""
    cells = {place: text for place, cell in enumerate(row) if cell and (text := cell.strip())}
    words = {place: cell for place, cell in cells.items() if not NUMBER_LIKE.fullmatch(cell)}
    numbers = {place: cell for place, cell in cells.items() if place not in words}
    if above.width < 2:
        return False
    if words:
        place, label = next(iter(words.items()))
        named = _TOTAL.fullmatch(label)
        if not (named or _SUMMARY.fullmatch(label)) or (above.to_series(place) == row[place]).any():
            return False
        sure = len(cells) < above.width or (place == 0 and above.height >= _ROWS_TO_TRUST_A_LABEL)
        if named and len(words) == 1 and sure:
            return True
        if named and len(words) == 1 and _has_numbers(above.row(0)[place : place + 1]):
            return True
        return any(_adds_up(above.to_series(place), cell) for place, cell in numbers.items())
    if 0 in cells or above.height < 3:
        return False
    return all(_adds_up(above.to_series(place), cell) for place, cell in numbers.items())


def _adds_up(column: pl.Series, total: str) -> bool:
    cells = pl.concat([column.str.strip_chars(), pl.Series([total])])
    for mark in ".,":
        *numbers, stated = NumberReader(decimal=mark).read(cells).cells.fill_null(0).to_list()
        if np.count_nonzero(numbers) > 1 and stated and np.isclose(sum(numbers), stated, rtol=1e-3, atol=0):
            return True
    return False
