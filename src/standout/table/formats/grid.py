"""Find the table in a grid of text cells: below its titles, above its totals, between its blank rows."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from standout.errors import InputError
from standout.table.formats.fit import Row, filled_cells, fit
from standout.table.formats.part import Part
from standout.table.names import counted, distinct_names, listed
from standout.table.typing.numbers import read_numbers
from standout.table.typing.patterns import NUMBER_LIKE

_REMARK = re.compile(r"(?i)[#*©`]|(sources?|notes?|generated|exported|printed|end of|page)\b|\(?\d+ rows?\b")
_ROWS_TO_TRUST_A_LABEL = 10
_MOST_FOOTER_ROWS = 10
_COMPARED_ROWS = 50
_TOTAL = re.compile(
    r"(?i)((grand|sub|overall)[ -]?)?(totals?|sum|summe|gesamt|gesamtergebnis|totale|totaal|total général)"
    r"( ?\(.*\))? ?:?"
)
_SUMMARY = re.compile(r"(?i)(total|sum|average|mean|count|all)\b.*")
_SUBTOTAL = r"(?i)^\s*sub[- ]?total:?\s*$"


class Grid:
    """The cells below a header."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame
        self.height, self.width = frame.shape

    def row(self, number: int) -> Row:
        return self._frame.row(number)

    def columns(self, places: Sequence[int]) -> Iterator[pl.Series]:
        return map(self._frame.to_series, places)


@dataclass
class Sheet:
    """The rows of a grid that are data, and the places of its named columns. The rest is as in `Part`."""

    file: str
    separator: str
    grid: Grid
    keep: NDArray[np.bool_]
    places: dict[str, int] = field(default_factory=dict)
    headings: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return list(self.places)

    def columns(self, names: Sequence[str] | None = None) -> Iterator[pl.Series]:
        names = self.names if names is None else names
        keep = None if self.keep.all() else pl.Series(self.keep)
        for name, cells in zip(names, self.grid.columns([self.places[name] for name in names]), strict=True):
            yield (cells if keep is None else cells.filter(keep)).alias(name)

    def column(self, name: str) -> pl.Series:
        return next(self.columns([name]))

    def whole(self) -> Part:
        frame = pl.DataFrame(list(self.columns()))
        return Part(self.file, frame, self.notes, self.separator, headings=self.headings)

    def row(self, number: int) -> Row:
        row = self.grid.row(int(number))
        return [row[place] for place in self.places.values()]

    def leave_out(self, rows: Any, noun: str, where: str = "", examples: Iterable[str] = ()) -> None:
        self.keep[rows] = False
        if len(rows):
            shown = f": {shown}" if (shown := listed(examples)) else ""
            self.notes.append(f"Left out {counted(len(rows), noun)}{where}{shown}.")


def find_table(
    file: str, titles: Sequence[Row], header: Row | None, grid: Grid, separator: str, goes_on: bool = False
) -> Sheet:
    """If the file `goes_on` after the grid, its last rows are neither totals nor remarks."""
    sheet = Sheet(file, separator, grid, np.ones(grid.height, np.bool_))
    if lines := [" ".join(cells) for row in titles if (cells := filled_cells(row))]:
        sheet.notes.append(f"Left out {counted(len(lines), 'line')} above the header: {listed(lines)}.")
    if header is None:
        sheet.notes.append("Took the first row as data, so the columns are named 'column_1' and so on.")
    headings = [heading or "" for heading in [*(header or ()), *[""] * grid.width][: grid.width]]
    blank, repeats, subtotals = _other_rows(grid, headings)
    sheet.leave_out(blank, "empty row")
    _name_columns(sheet, headings, header is not None)
    sheet.leave_out(repeats, "repeat", " of the header")
    sheet.leave_out(subtotals, "row", " of subtotals")
    _leave_out_legend(sheet)
    if len(sheet.places) > 1 and not goes_on:
        _leave_out_footer(sheet)
    return sheet


def _other_rows(grid: Grid, headings: Sequence[str]) -> tuple[NDArray[Any], ...]:
    """Blank rows, repeats of the header, and subtotals. In a clean file, the first column rules all out."""
    # Reports and database consoles rule a line of dashes under the header.
    filler = r"^[\s=–—-]*$" if grid.width > 1 else r"^\s*$"
    blank = repeats = subtotals = np.arange(grid.height, dtype=np.uint32)
    repeats = repeats if sum(map(bool, headings)) > 1 else repeats[:0]
    first = next((place for place, heading in enumerate(headings) if heading), 0)
    for place, cells in enumerate(grid.columns(range(grid.width))):
        blank = blank[cells.str.contains(filler).fill_null(True).to_numpy()[blank]]
        repeats = repeats[(cells == headings[place]).fill_null(not headings[place]).to_numpy()[repeats]]
        if place == first:
            subtotals = cells.str.contains(_SUBTOTAL).arg_true().to_numpy()
        if place >= first and not len(blank) + len(repeats):
            break
    return blank, repeats, subtotals


def _name_columns(sheet: Sheet, headings: Sequence[str], has_header: bool) -> None:
    grid, labels, unnamed = sheet.grid, {}, []
    top = grid.row(int(sheet.keep.argmax())) if sheet.keep.any() else headings
    doubtful = [
        place for place, cells in enumerate(zip(headings, top, strict=True)) if not filled_cells(cells)
    ]
    empty = {
        place
        for place, cells in zip(doubtful, grid.columns(doubtful), strict=True)
        if not cells.filter(sheet.keep).str.contains(r"\S").any()
    }
    for place, heading in enumerate(headings):
        label = unicodedata.normalize("NFC", re.sub(r"\s*[\r\n]\s*|\xa0", " ", heading.strip()))
        if label.startswith("^") and label.endswith("$"):
            # polars would take it for a pattern.
            label += "_"
            sheet.notes.append(f"Column {listed([label[:-1]])} is now {listed([label])}.")
        if place not in empty:
            labels[place] = label or f"column_{place + 1}"
            unnamed += [] if label else [labels[place]]
    if not labels:
        raise InputError(f"{sheet.file} is empty.")
    names, notes = distinct_names(list(labels.values()))
    sheet.places = dict(zip(names, labels, strict=True))
    sheet.notes += notes
    if has_header:
        sheet.headings = {name: headings[at] for name, at in sheet.places.items() if name != headings[at]}
        if unnamed := [name for name in unnamed if name != names[0] or not has_index(sheet)]:
            sheet.notes.append(f"Columns without a name are now {listed(unnamed)}.")


def has_index(part: Part | Sheet) -> bool:
    """Whether the first column is the unnamed row numbers that pandas and R write."""
    first, *others = part.names
    if not others or part.headings.get(first, first).strip() not in ("", "Unnamed: 0"):
        return False
    # The last row may be a total.
    numbers = part.column(first).head(-1).cast(pl.Int64, strict=False)
    return not numbers.has_nulls() and 2 * numbers.n_unique() >= len(numbers)


def _leave_out_legend(sheet: Sheet) -> None:
    """Up to two first rows of units, types or a survey's questions: nothing in them fits its column."""
    top = np.flatnonzero(sheet.keep)[:_COMPARED_ROWS]
    if len(top) < 4 or fit(sheet.row(top[0]), []).numbers:
        return
    rows = list(map(sheet.row, top))
    first, second = (fit(row, rows[2:]) for row in rows[:2])
    # A record may have a word or two in place of its numbers, but then it has a name too.
    if len(first.misfits) > (2 if first.names else 0) and not first.familiar:
        legend = top[:1] if second.numbers or second.familiar else top[:2]
        sheet.leave_out(legend, "row", " of units or types below the header", dict.fromkeys(first.misfits))


def _leave_out_footer(sheet: Sheet) -> None:
    """The last rows from a total or a remark on, if only summaries and lone cells of text follow it."""
    rows = np.flatnonzero(sheet.keep)
    start, labels, lone = len(rows), {}, set()
    for place in range(len(rows) - 1, max(len(rows) - _MOST_FOOTER_ROWS, 0), -1):
        row = sheet.row(rows[place])
        labels[place] = label = filled_cells(row)[0]
        if not (filled_cells(row[1:]) or NUMBER_LIKE.fullmatch(label)):
            lone.add(place)
            after_gap = rows[place] - rows[place - 1] > 1
            if after_gap or _REMARK.match(label) or fit(row, [sheet.row(rows[0])]).misfits:
                start = place
        if _is_total(sheet, place, row):
            start = place
        elif place not in lone and not _SUMMARY.fullmatch(label):
            break
    footer = set(range(start, len(rows)))
    remarks, totals = sorted(footer & lone), sorted(footer - lone)
    sheet.leave_out(rows[remarks], "line", " below the table", [labels[place] for place in remarks])
    sheet.leave_out(rows[totals], "row", " of totals at the end", [labels[place] for place in totals])


def _is_total(sheet: Sheet, height: int, row: Row) -> bool:
    """A row whose only word is "Total", or one with a telling label or no word at all that adds up."""
    cells = {
        name: text for name, cell in zip(sheet.names, row, strict=True) if cell and (text := cell.strip())
    }
    words = [name for name, cell in cells.items() if not NUMBER_LIKE.fullmatch(cell)]
    numbers = sheet.columns([name for name, cell in cells.items() if NUMBER_LIKE.fullmatch(cell)])
    sums = (_adds_up(own.head(height), cells[own.name]) for own in numbers)
    if not words:
        return sheet.names[0] not in cells and height > 2 and all(sums)
    label = cells[words[0]]
    is_named = _TOTAL.fullmatch(label)
    if not (is_named or _SUMMARY.fullmatch(label)):
        return False
    if label in sheet.column(words[0]).head(height).str.strip_chars():
        return False
    # Among a few full rows, "total" may be a level like any other.
    is_sure = len(words) == 1 and (len(cells) < len(row) or height >= _ROWS_TO_TRUST_A_LABEL)
    return bool(is_named and is_sure) or any(sums)


def _adds_up(column: pl.Series, total: str) -> bool:
    cells = pl.concat([column.str.strip_chars(), pl.Series([total])])
    for mark in ".,":
        *numbers, stated = read_numbers(cells, mark).cells.fill_null(0).to_list()
        if np.count_nonzero(numbers) > 1 and stated and np.isclose(sum(numbers), stated, rtol=1e-3, atol=0):
            return True
    return False
