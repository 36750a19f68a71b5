"""Split a CSV or TSV file into text cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import polars as pl

from standout.errors import InputError, Setting
from standout.table.formats import column_groups
from standout.table.formats.grid import SAMPLE_ROWS, Row, find_header, is_all_data, table_part
from standout.table.formats.part import Part
from standout.table.formats.separators import MARKS, guess_separator, plain_lines
from standout.table.names import counted
from standout.table.options import FileOptions, named_separator
from standout.table.typing.dates import looks_temporal
from standout.table.typing.numbers import NUMBER_LIKE

_SAMPLE_BYTES = 1 << 16
_LONGEST_CELL = 2**31 - 1
_BLOCK_CELLS = 1 << 19
_TOP_CELLS = 100_000

# The cells, and the rows that had too few of them.
Split = tuple[pl.DataFrame, list[int]]


def read_delimited(file: str, content: bytes, options: FileOptions, goes_on: bool = False) -> Part:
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
    start = place + (header is not None)
    skipped = sample[start - 1][1] if start else 0
    data = [row for row in rows[start:] if row]
    width = len(rows[place])
    if header and data and all(len(row) == width + 1 for row in data) and _has_row_names(data):
        header, width = ["", *header], width + 1
    # Some programs end every row with a separator.
    padded = width + all(len(row) == width + 1 and not row[-1] for row in data[:1])
    body = _Body(content, len("".join(lines[:skipped]).encode()), skipped)
    if options.in_groups and (large := _in_groups(file, body, rows[:place], header, separator, width)):
        return large
    cells, short = _split_regular(body, separator, width, padded) or _split_ragged(
        file, body, separator, width
    )
    part = table_part(file, rows[:place], header, cells, separator, goes_on)
    if short and part.footer_rows:
        filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series().arg_true()
        footer = filled[-part.footer_rows]
        short = [row for row in short if row < footer]
    if short == [cells.height - 1] and not content.endswith(b"\n"):
        raise InputError(f"{file} seems to be cut short: its last line lacks some cells.")
    if short:
        where = f"{counted(len(short), 'row')}, the first of which is row {short[0] + 1:,}"
        part.notes.append(f"Read the cells that are lacking at the end of {where}, as missing.")
    return part


class _Body:
    """The lines below the header. They stay where they are, since a copy would double the memory."""

    def __init__(self, content: bytes, start: int, lines_above: int) -> None:
        self.content, self.start, self.lines_above = content, start, lines_above
        tail = content[-_SAMPLE_BYTES:]
        self.end = max(len(content) - len(tail) + len(tail.rstrip(b"\r\n")), start)

    def count(self, text: str) -> int:
        return self.content.count(text.encode(), self.start, self.end)

    def text(self) -> str:
        return str(memoryview(self.content)[self.start : self.end], "utf-8")


def _in_groups(
    file: str, body: _Body, titles: list[list[str]], header: Row | None, separator: str, width: int
) -> Part | None:
    """A large file whose every line below the header is a row of data, or None for any other."""
    if (
        len(body.content) < column_groups.LARGE_BYTES
        or separator == " "
        or not separator.isascii()
        or width < 2
    ):
        return None
    height = column_groups.even_height(memoryview(body.content)[body.start : body.end], separator, width)
    if not height or body.content.count(b"\n", 0, body.start) != body.lines_above:
        return None
    groups = column_groups.ColumnGroups(file, body.content, body.lines_above, separator, width, height)
    top = groups.split(range(width), min(_TOP_CELLS // width + 8, 1000))
    part = table_part(file, titles, header, top, separator, goes_on=True)
    ending = (
        body.content[max(body.end - _SAMPLE_BYTES, body.start) : body.end]
        .decode(errors="ignore")
        .splitlines()
    )
    last_rows = list(_reader(ending[-2:], separator))
    if part.frame.shape != top.shape or not is_all_data(
        groups.split(range(1)).to_series(), header, last_rows
    ):
        return None
    part.in_groups = groups.columns(part.frame.columns)
    return part


def _first_lines(content: bytes) -> list[str]:
    """Enough whole lines to see past any titles, however wide the table is."""
    end = 0
    while content.startswith((b"# ", b"\n", b"\r\n"), end):
        end = content.find(b"\n", end) + 1 or len(content)
    for count in range(SAMPLE_ROWS):
        end = content.find(b"\n", end) + 1 or len(content)
        if count > 30 and end > _SAMPLE_BYTES:
            break
    return list(io.StringIO(content[:end].decode(), newline=""))


def _reader(lines: list[str], separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _find_separator(lines: list[str], earlier: str | None) -> str:
    sampled = [line for line in lines if line.strip() and not line.startswith("# ")][:100] or lines
    guess = guess_separator(sampled).mark
    # An earlier file's separator holds if this one has it throughout, and no other that is surer.
    if (mark := named_separator(earlier)) and all(mark in line for line in sampled[len(sampled) // 2 :]):
        widths = {len(row) for row in list(_reader(sampled, mark))[len(sampled) // 2 :]}
        if len(widths) == 1 and (mark != " " or guess in (None, " ")):
            return mark
    if guess and not _is_one_column(sampled, guess):
        return guess
    sample = "".join(lines)
    return next(mark for mark in f",{MARKS}\x1f" if mark not in sample)


def _is_one_column(lines: list[str], separator: str) -> bool:
    """Whether what the separator splits are numbers such as "1,5", dates, or a few cells of text."""
    rows = [row for row in _reader([line.rstrip(" \r\n") + "\n" for line in lines], separator) if row]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return True
    width, count = widths.most_common(1)[0]
    wholes = [separator.join(row) for row in rows[1:]]
    if separator != " ":
        few = 2 * count <= len(rows) and len(rows[-1]) == 1
        return len(rows[0]) == 1 and (few or all(map(NUMBER_LIKE.fullmatch, wholes)))
    if count < max(0.9 * len(rows) - 1, 2) or all(map(looks_temporal, wholes)):
        return True
    if len(rows[0]) == 1 and (width == 2 or all(map(NUMBER_LIKE.fullmatch, wholes))):
        return True
    return width == 2 and not any(map(NUMBER_LIKE.fullmatch, rows[-1]))


def _has_row_names(rows: list[list[str]]) -> bool:
    """R writes no heading for its row names, so each row has one cell more than the header."""
    return any(row[-1].strip() for row in rows) and len({row[0] for row in rows}) == len(rows) > 1


def _split_regular(body: _Body, separator: str, width: int, padded: int) -> Split | None:
    """The quick way, for one row a line and quotes in their proper places. Otherwise None."""
    quoted, height = b'"' in body.content, body.count("\n") + 1
    if body.start == body.end or separator == " " or not separator.isascii():
        return None
    if (quoted and body.count(f'{separator} "')) or body.content.count(
        b"\n", 0, body.start
    ) != body.lines_above:
        return None
    schema = dict.fromkeys(map(str, range(padded)), pl.String)
    try:
        cells = pl.read_csv(
            body.content, has_header=False, separator=separator, schema=schema, skip_lines=body.lines_above
        )
    except pl.exceptions.PolarsError:
        return None
    if cells.height != height + body.content.count(b"\n", body.end) - body.content.endswith(b"\n"):
        return None
    if padded > width and cells.to_series(width).count():
        return None
    cells = cells.head(height).drop(cells.columns[width:])
    # polars fills out a short row without a word, so if a row ends in a missing cell, separators are counted.
    suspects = cells.to_series(width - 1).is_null().arg_true()
    if not len(suspects):
        return cells, []
    inside = sum(each.str.count_matches(separator, literal=True).sum() for each in cells) if quoted else 0
    if padded == width and body.count(separator) - inside == (width - 1) * height:
        return cells, []
    lines = pl.Series(body.text().split("\n")).gather(suspects).str.strip_chars("\r")
    separators = lines.str.replace_all('"[^"]*"', "").str.count_matches(separator, literal=True)
    return cells, suspects.filter((separators < width - 1) & (lines.str.strip_chars() != "")).to_list()


def _split_ragged(file: str, body: _Body, separator: str, width: int) -> Split:
    blocks, short = [], []
    cells: list[str] = []
    for place, (line, row) in enumerate(_rows(file, body, separator)):
        if len(row) > width and any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"Line {line:,} of {file} has {len(row):,} cells, but the header has {width:,}. A cell that "
                f"holds {separator!r} needs double quotes around it. Is ",
                Setting("separator", separator),
                " right?",
            )
        if len(row) != width:
            if len(row) < width and any(cell.strip() for cell in row):
                short.append(place)
            row = (row + [""] * width)[:width]
        cells += row
        # Python's strings are large, so few are held at once.
        if len(cells) >= _BLOCK_CELLS:
            blocks.append(pl.Series(cells, dtype=pl.String).replace("", None))
            cells = []
    blocks.append(pl.Series(cells, dtype=pl.String).replace("", None))
    frames = [
        pl.DataFrame({str(place): block[place:].gather_every(width) for place in range(width)})
        for block in (blocks.pop(0) for _ in range(len(blocks)))
    ]
    return pl.concat(frames), short


def _rows(file: str, body: _Body, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number. A stray quote is let pass, unless it swallows the lines after it."""
    lines, skipped = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", body.text()), body.lines_above
    reader = _reader(lines, separator, strict=True)
    while True:
        start = reader.line_num
        try:
            yield skipped + start + 1, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if reader.line_num > start + 1 or "end of data" in str(error):
                raise InputError(
                    f"A quote that opens on line {skipped + start + 1:,} of {file} is never properly closed. "
                    "The file may be cut short."
                ) from None
            yield skipped + start + 1, next(_reader(lines[start : start + 1], separator))
