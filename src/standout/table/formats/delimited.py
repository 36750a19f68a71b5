"""Split a CSV or TSV file into text cells.

polars splits the cells. It pads short rows without a word, and takes no stray quote, so the rows are counted
first, and a file that it would get wrong is written afresh by the `csv` module.
"""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from standout.errors import InputError, Setting
from standout.table.formats.fit import Row
from standout.table.formats.grid import Grid, Sheet, find_table
from standout.table.formats.header import SAMPLE_ROWS, find_header
from standout.table.formats.separators import MARKS, guess_separator, plain_lines
from standout.table.names import counted
from standout.table.options import FileOptions, named_separator
from standout.table.typing.patterns import NUMBER_LIKE, is_value

_SAMPLE_BYTES = 1 << 18
_LONGEST_CELL = 2**31 - 1
_BLOCK_BYTES = 1 << 19
# As text, a cell takes 16 bytes or more. So a larger file is split in groups of columns, one at a time.
_LARGE_BYTES = 1 << 20
_GROUPS = 8


def read_delimited(file: str, content: bytes, options: FileOptions, goes_on: bool = False) -> Sheet:
    """`content` is UTF-8. If the file `goes_on` after it, the last rows are neither totals nor remarks."""
    csv.field_size_limit(_LONGEST_CELL)
    content, declared = plain_lines(content)
    if not re.search(rb'[^\s,;|"]', content):
        raise InputError(f"{file} is empty.")
    lines = _first_lines(content)
    separator = options.separator or declared or _find_separator(lines, options.earlier.get("separator"))
    if separator == " ":
        lines = _first_lines(content := re.sub(rb"(?<! ) +(?=\r?\n|$)", b"", content))
    reader = _reader(lines, separator)
    sample = [(row, reader.line_num) for row in reader]
    rows = [row for row, _ in sample]
    place, header = find_header(file, rows, options)
    width, data = len(rows[place]), [row for row in rows[place + 1 :] if row]
    if header and _has_row_names(data, width):
        header, width = ["", *header], width + 1
    skipped = sample[place - (header is None)][1] if place or header else 0
    start = len("".join(lines[:skipped]).encode())
    try:
        grid, widths = _split(content, start, separator, width)
    except (_Irregular, pl.exceptions.PolarsError, OSError):  # polars takes x^ for the start of zlib.
        regular, widths = _rewritten(file, content[start:], skipped, separator, width)
        grid = _split(regular, 1, ",", width)[0]
    sheet = find_table(file, rows[:place], header, grid, separator, goes_on)
    short = np.flatnonzero(sheet.keep & (widths < width))
    if len(short) == 1 and short[0] == grid.height - 1 and not content.endswith(b"\n"):
        raise InputError(f"{file} seems to be cut short: its last line lacks some cells.")
    if len(short):
        where = f"{counted(len(short), 'row')}, the first of which is row {short[0] + 1:,}"
        sheet.notes.append(f"Read the cells that are lacking at the end of {where}, as missing.")
    return sheet


def _first_lines(content: bytes) -> list[str]:
    """Enough whole lines to see past any titles, however wide the table is."""
    end = 0
    while content.startswith((b"# ", b"\n", b"\r\n"), end):
        end = content.find(b"\n", end) + 1 or len(content)
    for count in range(SAMPLE_ROWS):
        end = content.find(b"\n", end) + 1 or len(content)
        if count > 6 and end > _SAMPLE_BYTES:
            break
    return list(io.StringIO(content[:end].decode(), newline=""))


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _find_separator(lines: list[str], earlier: str | None) -> str:
    """That of an earlier file is one more mark to choose from."""
    sampled = [line for line in lines if line.strip() and not line.startswith("# ")][:100] or lines
    mark = guess_separator(sampled, more=named_separator(earlier) or "").mark
    if mark and mark not in sampled[0] and len({len(line.split(" ")) for line in sampled}) == 1:
        mark = " " if sampled[0].strip().count(" ") > 1 else mark  # The other is a decimal comma, say.
    if mark and not _is_one_column(sampled, mark):
        return mark
    sample = "".join(lines)
    return next(mark for mark in f",{MARKS}\x1f" if mark not in sample)


def _is_one_column(lines: list[str], separator: str) -> bool:
    """Whether what the separator splits are numbers such as "1,5", dates, or text that merely holds it."""
    rows = [row for row in _reader([line.rstrip(" \r\n") + "\n" for line in lines], separator) if row]
    width, count = max(
        Counter(len(row) for row in rows if len(row) > 1).items(), key=lambda pair: pair[1], default=(0, 0)
    )
    if not count or (len(rows[0]) < width and all(is_value(separator.join(row)) for row in rows[1:])):
        return True
    if separator != " ":
        return len(rows[0]) == len(rows[-1]) == 1 and 2 * count <= len(rows)
    is_text = width == 2 and (len(rows[0]) == 1 or not any(map(NUMBER_LIKE.fullmatch, rows[-1])))
    return is_text or count < max(0.9 * len(rows) - 1, 2)


def _has_row_names(rows: list[list[str]], width: int) -> bool:
    """R writes no heading for its row names, so each row has one cell more than the header."""
    is_wider = all(len(row) == width + 1 for row in rows) and any(row[-1].strip() for row in rows)
    return is_wider and len({row[0] for row in rows}) == len(rows) > 1


class _Irregular(Exception):
    """polars would not split the text as the `csv` module does."""


def _split(content: bytes, start: int, separator: str, width: int) -> tuple[Grid, NDArray[Any]]:
    """The rows from `start` on, and their widths. A copy of them would double the memory."""
    if separator == " " or not separator.isascii() or content[start - 1 : start] == b"\r":
        raise _Irregular
    ends, widths = _count_cells(content, start, separator)
    # Some programs end every row with a separator, which makes a last column that is not read.
    last_signs = np.frombuffer(content, np.uint8)[ends[widths > width] - 1]
    if (widths > width + 1).any() or (last_signs != ord(separator)).any() or (widths[:1] < width).any():
        raise _Irregular
    grid = _TextGrid(content, start, separator, ends, width)
    if len(content) < _LARGE_BYTES:
        return Grid(grid.read(range(width))), widths
    next(grid.columns(range(width)))  # If polars refuses the text, it does so now.
    return grid, widths


class _TextGrid(Grid):
    """Rows that are split only as they, or their columns, are asked for."""

    def __init__(self, content: bytes, start: int, separator: str, ends: NDArray[Any], width: int) -> None:
        self._content, self._start, self._separator, self._ends = content, start, separator, ends
        self.height, self.width = len(ends), width
        self._group: dict[int, pl.Series] = {}

    def read(self, places: Sequence[int]) -> pl.DataFrame:
        if not self.height:
            return pl.DataFrame(schema=dict.fromkeys(map(str, places), pl.String))
        frame = pl.read_csv(
            self._content,
            has_header=False,
            separator=self._separator,
            infer_schema=False,
            truncate_ragged_lines=True,
            skip_lines=self._content.count(b"\n", 0, self._start),
            columns=list(places),
        )
        # Blank lines may follow. To cut a wide frame takes time even if nothing is cut.
        return frame.head(self.height) if frame.height > self.height else frame

    def columns(self, places: Sequence[int]) -> Iterator[pl.Series]:
        """A group that was not gone through to the end is kept for the next call."""
        group = self._group
        for at, place in enumerate(places):
            if place not in group:
                self._group = group = {}
                own = places[at : at + math.ceil(self.width / _GROUPS)]
                self._group = group = dict(zip(own, self.read(own), strict=True))
            yield group[place]
        if places:
            self._group = {}

    def row(self, number: int) -> Row:
        start = self._content.index(b"\n", self._ends[number - 1]) + 1 if number else self._start
        lines = io.StringIO(self._content[start : self._ends[number]].decode(), newline="")
        return [*chain.from_iterable(_reader(lines, self._separator)), *[""] * self.width][: self.width]


def _count_cells(content: bytes, start: int, separator: str) -> tuple[NDArray[Any], NDArray[Any]]:
    """Where each row ends, and its number of cells. Quotes must stand only around whole cells."""
    codes, mark, (quote, feed, back) = np.frombuffer(content, np.uint8), ord(separator), b'"\n\r'
    stop = len(content) - len(tail := content[-_SAMPLE_BYTES:]) + len(tail.rstrip(b"\r\n"))
    position = np.min_scalar_type(-len(content) - 1)
    ends, widths, n_cells, n_quotes = [], [], 0, 0
    for first in range(start, stop, _BLOCK_BYTES):
        block = codes[first : min(first + _BLOCK_BYTES, stop)]
        places, quotes = np.flatnonzero((block == mark) | (block == feed)), np.flatnonzero(block == quote)
        places = places[(np.searchsorted(quotes, places) + n_quotes) % 2 == 0]
        outer = first + np.append(quotes[n_quotes % 2 :: 2] - 1, quotes[1 - n_quotes % 2 :: 2] + 1)
        if not np.isin(codes[outer[(outer >= start) & (outer < stop)]], [mark, quote, feed, back]).all():
            raise _Irregular
        lasts = np.flatnonzero(block[places] == feed)
        feeds = first + places[lasts]
        ends.append((feeds - (codes[feeds - 1] == back)).astype(position))
        widths.append(np.diff(lasts, prepend=-1 - n_cells).astype(np.int32))
        n_cells = len(places) - lasts[-1] - 1 if len(lasts) else n_cells + len(places)
        n_quotes += len(quotes)
    if n_quotes % 2:
        raise _Irregular
    last = slice(stop > start)
    return np.concatenate([*ends, np.array([stop], position)[last]]), np.concatenate(
        [*widths, np.array([n_cells + 1], np.int32)[last]]
    )


def _rewritten(
    file: str, body: bytes, skipped: int, separator: str, width: int
) -> tuple[bytes, NDArray[Any]]:
    """The rows as a strict CSV file below one blank line, and how many cells each had."""
    text, widths = io.TextIOWrapper(content := io.BytesIO(), "utf-8", newline=""), []
    writer = csv.writer(text)
    text.write("\n")
    for line, row in _rows(file, body.rstrip(b"\r\n").splitlines(keepends=True), skipped, separator):
        if any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"Line {line:,} of {file} has {len(row):,} cells, but the header has {width:,}. A cell that "
                f"holds {separator!r} needs double quotes around it. Is ",
                *(Setting("separator", separator), " right?"),
            )
        writer.writerow([*row, *[""] * (width - len(row))][:width])
        widths.append(len(row))
    text.flush()
    return content.getvalue(), np.array(widths)


def _rows(file: str, lines: list[bytes], skipped: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number. A stray quote is let pass, unless it swallows the lines after it."""
    reader = _reader(map(bytes.decode, lines), separator, strict=True)
    while (start := reader.line_num) < len(lines):
        try:
            yield skipped + start + 1, next(reader)
        except csv.Error as error:
            if reader.line_num > start + 1 or "end of data" in str(error):
                raise InputError(
                    f"A quote that opens on line {skipped + start + 1:,} of {file} is never properly closed. "
                    "The file may be cut short."
                ) from None
            yield skipped + start + 1, next(_reader([lines[start].decode()], separator))
