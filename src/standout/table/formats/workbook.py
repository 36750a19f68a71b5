"""Read a sheet of a workbook into text cells, to be typed like those of a CSV file."""

from collections import defaultdict

import fastexcel
import numpy as np
import polars as pl

from standout.errors import InputError, Message, Setting, unknown
from standout.table.formats.grid import Grid, Sheet, find_table
from standout.table.formats.header import SAMPLE_ROWS, find_header
from standout.table.formats.xlsx_extras import SheetExtras, with_old_errors
from standout.table.names import counted, listed
from standout.table.options import FileOptions


def sheet_names(content: bytes) -> list[str]:
    try:
        return fastexcel.read_excel(content).sheet_names
    except fastexcel.FastExcelError:
        return []


def read_workbook(file: str, content: bytes, options: FileOptions) -> Sheet:
    notes: list[str] = []
    grid = read_sheet(file, content, options, notes)
    rows = grid.head(SAMPLE_ROWS).rows()
    place, header = find_header(file, rows, options)
    body = pl.DataFrame([_without_day_zero(cells) for cells in grid.slice(place + (header is not None))])
    sheet = find_table(file, rows[:place], header, Grid(body), "")
    sheet.notes[:0] = notes
    return sheet


def read_sheet(file: str, content: bytes, options: FileOptions, notes: list[str]) -> pl.DataFrame:
    """All the cells of a sheet, as text."""
    try:
        return _read_sheet(file, content, options, notes)
    except fastexcel.FastExcelError as error:
        if mended := with_old_errors(content):
            return read_sheet(file, mended, options, notes)
        cause = str(error).splitlines()[0]
        raise InputError(f"{file} is cut short, locked with a password or not a workbook: {cause}.") from None


def _read_sheet(file: str, content: bytes, options: FileOptions, notes: list[str]) -> pl.DataFrame:
    book, sheet = fastexcel.read_excel(content), options.sheet
    if sheet is None and (earlier := options.earlier.get("sheet")) is not None:
        known = [*book.sheet_names, *map(str, range(len(book.sheet_names)))]
        sheet = earlier if str(earlier) in known else None
    names = book.sheet_names if sheet is None else [_sheet_name(file, book.sheet_names, sheet)]
    sheets = [book.load_sheet(name, header_row=None, dtypes="string") for name in names]
    sheets = [loaded for loaded in sheets if loaded.height and loaded.width]
    sheets = [loaded for loaded in sheets if loaded.visible == "visible"] or sheets
    if not sheets:
        raise InputError(f"{file} is empty." if sheet is None else f"Sheet {names[0]!r} of {file} is empty.")
    # A cover or a list of codes often comes first, and is much smaller than the data.
    largest = max(loaded.height * loaded.width for loaded in sheets)
    chosen = next(loaded for loaded in sheets if 2 * loaded.height * loaded.width > largest)
    if others := [loaded.name for loaded in sheets if loaded is not chosen]:
        choice = f"Read sheet {chosen.name!r}, not {listed(others)}. Choose another with "
        notes.append(Message(choice, Setting("sheet", ...), "."))
    grid = _with_all_digits(book, chosen.name, chosen.to_polars())
    grid = _with_plain_fractions(book, chosen.name, grid)
    extras = SheetExtras.read(content, chosen.name)
    if extras.hidden_rows:
        notes.append(f"Read the {counted(extras.hidden_rows, 'row')} that the sheet hides, too.")
    if extras.merged:
        last_row = book.load_sheet(chosen.name, header_row=None, skip_rows=0, dtypes="null").height
        corner = last_row - grid.height, chosen.selected_columns[0].absolute_index
        grid = _with_merged_filled(grid, extras.merged, *corner)
    return grid


def _with_merged_filled(
    grid: pl.DataFrame, merged: list[tuple[int, int, int]], top: int, left: int
) -> pl.DataFrame:
    """A cell that is merged down a column stands in each of its rows. The grid starts at `top` and `left`."""
    spans = defaultdict(list)
    for column, first, last in merged:
        if 0 <= column - left < grid.width and first >= top:
            spans[column - left].append((first - top, last - top))
    for place, own in spans.items():
        rows = np.arange(grid.height)
        for first, last in own:
            rows[first : last + 1] = first
        grid = grid.with_columns(grid.to_series(place).gather(rows))
    return grid


def _sheet_name(file: str, names: list[str], sheet: str | int) -> str:
    if sheet in names:
        return str(sheet)
    if str(sheet).isdecimal() and int(sheet) < len(names):
        return names[int(sheet)]
    raise unknown("sheet", sheet, names, f" in {file}")


def _with_all_digits(book: fastexcel.ExcelReader, sheet: str, grid: pl.DataFrame) -> pl.DataFrame:
    """As text, fastexcel rounds a number to nine decimals, so the numbers are read again as such."""
    numbers = book.load_sheet(sheet, header_row=None, dtypes="float").to_polars()
    columns = []
    for text, exact in zip(grid, numbers, strict=True):
        rounded = (text.cast(pl.Float64, strict=False) != exact).fill_null(False)
        columns.append(exact.cast(pl.String).zip_with(rounded, text) if rounded.any() else text)
    return pl.DataFrame(columns)


def _with_plain_fractions(book: fastexcel.ExcelReader, sheet: str, grid: pl.DataFrame) -> pl.DataFrame:
    """Write a true number 1.234 as 1.2340 where it might be taken for text with a thousands separator."""
    doubtful = [cells.str.contains(r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$").fill_null(False) for cells in grid]
    plain = [cells.str.contains(r"^-?[0-9]+\.[0-9]+$").sum() for cells in grid]
    commas = any(cells.str.contains("[0-9],[0-9]").any() for cells in grid)
    if not any(
        rows.any() and (commas or rows.sum() == count) for rows, count in zip(doubtful, plain, strict=True)
    ):
        return grid
    # Asked for truth values, fastexcel gives one for a number and none for text.
    truths = book.load_sheet(sheet, header_row=None, dtypes="boolean").to_polars()
    columns = zip(grid, doubtful, truths, strict=True)
    return pl.DataFrame(
        [(cells + "0").zip_with(rows & truth.is_not_null(), cells) for cells, rows, truth in columns]
    )


def _without_day_zero(cells: pl.Series) -> pl.Series:
    """A spreadsheet keeps times and durations as moments in its first year, which is 1900 or 1904."""
    clocks = cells.str.contains("^(1899-12-31|1904-01-01) ")
    if not clocks.any() and not cells.str.contains(r"^190[04]-\d\d-\d\d \d").all():
        return cells
    moments = cells.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False)
    years = set(moments.dt.year().drop_nulls().unique())
    if years and years <= {1899, 1900}:
        # Spreadsheets count a 29 February 1900 that never was.
        days = moments.dt.ordinal_day() + (moments.dt.month() > 2).cast(pl.Int16)
    elif years == {1904} and (moments != moments.dt.truncate("1d")).any():
        days = moments.dt.ordinal_day() - 1
    else:
        return cells
    prefix = (days.cast(pl.String) + " days ").set(clocks.fill_null(False), "")
    return (prefix + moments.dt.to_string("%H:%M:%S%.f")).fill_null(cells).alias(cells.name)
