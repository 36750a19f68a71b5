"""Read a sheet of a workbook into text cells, to be typed like those of a CSV file."""

import fastexcel
import polars as pl

from standout.errors import InputError, unknown
from standout.table.formats.grid import SAMPLE_ROWS, find_header, table_part
from standout.table.formats.part import Part
from standout.table.names import listed

# A spreadsheet keeps times and durations as moments after this day.
_DAY_ZERO = "1899-12-31"


def read_workbook(file: str, content: bytes, sheet: str | int | None) -> Part:
    try:
        book = fastexcel.read_excel(content)
        names = book.sheet_names if sheet is None else [_sheet_name(file, book.sheet_names, sheet)]
        sheets = [book.load_sheet(name, header_row=None, dtypes="string") for name in names]
        sheets = [loaded for loaded in sheets if loaded.height and loaded.width]
        sheets = [loaded for loaded in sheets if loaded.visible == "visible"] or sheets
        if not sheets:
            raise InputError(
                f"{file} is empty." if sheet is None else f"Sheet {names[0]!r} of {file} is empty."
            )
        # A cover or a list of codes often comes first, and is much smaller than the data.
        largest = max(loaded.height * loaded.width for loaded in sheets)
        chosen = next(loaded for loaded in sheets if 2 * loaded.height * loaded.width > largest)
        grid = _with_all_digits(book, chosen.name, chosen.to_polars())
        grid = _with_plain_fractions(book, chosen.name, grid)
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{file} is cut short, locked with a password or not a workbook: {cause}.") from None
    rows = grid.head(SAMPLE_ROWS).rows()
    place, header = find_header(file, rows)
    body = pl.DataFrame([_without_day_zero(cells) for cells in grid.slice(place + (header is not None))])
    part = table_part(file, rows[:place], header, body, "")
    if others := [loaded.name for loaded in sheets if loaded is not chosen]:
        part.notes.insert(0, f"Read sheet {chosen.name!r}, not {listed(others)}. Choose another with sheet=.")
    return part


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
    clocks = cells.str.starts_with(_DAY_ZERO + " ")
    if not clocks.any() and not cells.str.contains(r"^1900-\d\d-\d\d \d").all():
        return cells
    moments = cells.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False)
    if not moments.count() or moments.dt.year().max() > 1900:  # type: ignore[operator]
        return cells
    # Spreadsheets count a 29 February 1900 that never was.
    days = moments.dt.ordinal_day() + (moments.dt.month() > 2).cast(pl.Int16)
    prefix = (days.cast(pl.String) + " days ").set(clocks.fill_null(False), "")
    return (prefix + moments.dt.to_string("%H:%M:%S%.f")).fill_null(cells).alias(cells.name)
