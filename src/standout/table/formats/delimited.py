"""Split a CSV or TSV file into text cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import polars as pl

from standout.errors import InputError
from standout.table.formats.grid import SAMPLE_ROWS, find_header, table_part
from standout.table.formats.part import Part
from standout.table.names import counted
from standout.table.typing.numbers import NUMBER_LIKE

# In order of preference: commas are the likeliest to turn up inside cells.
_SEPARATORS = "\t;|,"
_SAMPLE_CHARACTERS = 1 << 16
_LONGEST_CELL = 2**31 - 1

# The cells, and the rows that had too few of them.
Split = tuple[pl.DataFrame, list[int]]


def read_delimited(file: str, text: str, separator: str | None, goes_on: bool = False) -> Part:
    """If the file `goes_on` after this text, the last rows are neither totals nor remarks."""
    if "\r" in text and text.count("\r") != text.count("\r\n"):
        text = re.sub("\r+\n|\r", "\n", text) if "\r\r\n" in text or "\n" not in text[:-2] else text
    # Old programs end a file with Ctrl-Z.
    text, first_line = text.removesuffix("\x1a"), 0
    if hint := re.match(r'"?sep=(.)"?[,;\t]*\r?\n', text):
        separator, text, first_line = separator or hint[1], text[hint.end() :], 1
    if "\0" in text[:_SAMPLE_CHARACTERS]:
        raise InputError(f"{file} is not a table of text. If it is, name its encoding with encoding=.")
    if not re.search(r'[^\s,;|"]', text):
        raise InputError(f"{file} is empty.")
    csv.field_size_limit(_LONGEST_CELL)
    lines = _first_lines(text)
    separator = separator or _find_separator(lines)
    reader = _reader(lines, separator)
    sample = [(row, reader.line_num) for row in reader]
    rows = [row for row, _ in sample]
    place, header = find_header(file, rows)
    start = place + (header is not None)
    skipped = sample[start - 1][1] if start else 0
    data = [row for row in rows[start:] if row]
    width = len(rows[place])
    if header and data and all(len(row) == width + 1 for row in data) and _has_row_names(data):
        header, width = ["", *header], width + 1
    body = text[sum(map(len, lines[:skipped])) :].rstrip("\r\n")
    skipped += first_line
    # Some programs end every row with a separator.
    padded = width + all(len(row) == width + 1 and not row[-1] for row in data[:1])
    split = _split_regular(body, separator, width, padded) or _split_ragged(
        file, body, separator, width, skipped
    )
    cells, short = split
    part = table_part(file, rows[:place], header, cells, separator, goes_on)
    if short and part.footer_rows:
        filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series().arg_true()
        footer = filled[-part.footer_rows]
        short = [row for row in short if row < footer]
    if short == [cells.height - 1] and not text.endswith("\n"):
        raise InputError(f"{file} seems to be cut short: its last line lacks some cells.")
    if short:
        where = f"{counted(len(short), 'row')}, the first of which is row {short[0] + 1:,}"
        part.notes.append(f"Read the cells that are lacking at the end of {where}, as missing.")
    return part


def _first_lines(text: str) -> list[str]:
    """Enough whole lines to see past any titles, however wide the table is."""
    end = 0
    while text.startswith(("# ", "\n", "\r\n"), end):
        end = text.find("\n", end) + 1 or len(text)
    for count in range(SAMPLE_ROWS):
        end = text.find("\n", end) + 1 or len(text)
        if count > 30 and end > _SAMPLE_CHARACTERS:
            break
    return list(io.StringIO(text[:end], newline=""))


def _reader(lines: list[str], separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _find_separator(lines: list[str]) -> str:
    """The separator that gives most lines the same number of cells, the header among them."""
    sampled = [line for line in lines if line.strip() and not line.startswith("# ")][:100] or lines

    def score(separator: str) -> tuple[float, int]:
        rows = [row for row in _reader(sampled, separator) if row]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0, 0
        width, count = widths.most_common(1)[0]
        # A header with no separator over rows such as "1,5" is one column with decimal commas.
        if len(rows[0]) == 1 and all(NUMBER_LIKE.fullmatch(separator.join(row)) for row in rows[1:]):
            return 0, 0
        if len(rows[0]) == 1 and 2 * count <= len(rows) and len(rows[-1]) == 1:
            return 0, 0
        decimal_commas = separator == "," and any(other in sampled[0] for other in "\t;")
        return count / len(rows), 0 if decimal_commas else width

    sample = "".join(lines)
    present = [separator for separator in _SEPARATORS if separator in sample]
    scores = {separator: score(separator) for separator in present}
    if scores and max(scores.values())[0]:
        return max(scores, key=scores.__getitem__)
    # One column: any separator will do that does not split it.
    return next(separator for separator in ",\t;|\x1f" if separator not in present)


def _has_row_names(rows: list[list[str]]) -> bool:
    """R writes no heading for its row names, so each row has one cell more than the header."""
    return any(row[-1].strip() for row in rows) and len({row[0] for row in rows}) == len(rows) > 1


def _split_regular(body: str, separator: str, width: int, padded: int) -> Split | None:
    """The quick way, for one row a line and quotes in their proper places. Otherwise None."""
    quoted = '"' in body
    if not body or separator == " " or not separator.isascii() or (quoted and f'{separator} "' in body):
        return None
    schema = dict.fromkeys(map(str, range(padded)), pl.String)
    try:
        cells = pl.read_csv(body.encode(), has_header=False, separator=separator, schema=schema).rechunk()
    except pl.exceptions.PolarsError:
        return None
    if cells.height != body.count("\n") + 1 or (padded > width and cells.to_series(width).count()):
        return None
    cells = cells.drop(cells.columns[width:])
    # polars fills out a short row without a word, so the rows that end in a missing cell are counted again.
    suspects = cells.to_series(width - 1).is_null().arg_true()
    if not len(suspects):
        return cells, []
    lines = pl.Series(body.split("\n")).gather(suspects).str.strip_chars("\r")
    separators = lines.str.replace_all('"[^"]*"', "").str.count_matches(separator, literal=True)
    return cells, suspects.filter((separators < width - 1) & (lines.str.strip_chars() != "")).to_list()


def _split_ragged(file: str, body: str, separator: str, width: int, skipped: int) -> Split:
    cells: list[str] = []
    short = []
    for line, row in _rows(file, body, separator, skipped):
        if len(row) > width and any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"Line {line:,} of {file} has {len(row):,} cells, but the header has {width:,}. A cell that "
                f"holds {separator!r} needs double quotes around it. Is separator={separator!r} right?"
            )
        if len(row) != width:
            if len(row) < width and any(cell.strip() for cell in row):
                short.append(len(cells) // width)
            row = (row + [""] * width)[:width]
        cells += row
    columns = [pl.Series(str(place), cells[place::width], pl.String) for place in range(width)]
    return pl.DataFrame(columns).select(pl.all().replace("", None)), short


def _rows(file: str, body: str, separator: str, skipped: int) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number. A stray quote is let pass, unless it swallows the lines after it."""
    lines = list(io.StringIO(body, newline=""))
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
