"""Read the text in a frame that is plainly dates or measurements, as it would be read in a file."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from standout.table.column import Column
from standout.table.forks import polars_is_stuck
from standout.table.names import listed
from standout.table.options import ReadOptions
from standout.table.reading import Notation
from standout.table.typing.missing import MISSING_AMONG_VALUES

_FEW_LEVELS = 12
_MANY_LEVELS = 1000
# A first look, which needs no polars: digits and signs, and no words but those of amounts, dates and times.
_WORD = (
    r"(?i:(?:mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)|"
    r"[A-Z]{1,2}\$|USD|EUR|GBP|CHF|JPY|CAD|AUD|kr|zł|UTC|GMT|days?|[TZ]|(?i:[ap]\.?m|e|st|nd|rd|th)"
)
_VALUE = re.compile(rf"(?=\D*\d)(?![TZEe]\W?\d)(?:[^\w<>=[\]]|\d|{_WORD})*+")
_DIGIT = re.compile(r"\d")
# What stands for a missing cell in a column that someone made text on purpose.
_BLANKS = {"", "nan", "NaN", "None", "<NA>", "NA", "N/A", "null", "NULL"}


def may_hold_values(cells: Iterable[Any]) -> bool:
    """Whether some cells of a column could be numbers or dates."""
    texts = set(map(str.strip, set(map(str, cells)))) - _BLANKS - MISSING_AMONG_VALUES
    joined = "".join(texts)
    if joined.isdecimal() or not _DIGIT.search(joined):
        return joined.isdecimal() or not texts
    return 2 * len(list(filter(_VALUE.fullmatch, texts))) >= len(texts)


def read_values(
    columns: Sequence[Column], options: ReadOptions, notes: list[str]
) -> tuple[dict[str, Column], dict[str, Notation]]:
    """Those of the columns of text that are something else, and how they were written."""
    columns = [column for column in columns if _is_worth_reading(column, options)]
    if not columns:
        return {}, {}
    if polars_is_stuck():
        notes.append(
            f"Kept {listed(each.name for each in columns)} as text: a forked process cannot read it."
        )
        return {}, {}
    import polars as pl

    from standout.table.frames.export import polars_series
    from standout.table.frames.polars_source import series_column
    from standout.table.typing.cells import CellReader

    # polars takes a name such as "^a$" for a pattern.
    texts = [polars_series(column) for column in columns if not column.name.startswith("^")]
    reader, typed = CellReader(pl.DataFrame(texts), ",", options), {}
    for cells in texts:
        read = reader.read_unless_ambiguous(cells)
        # Cells such as "1,2" are more likely lists of codes than fractions, if they are few or of few kinds.
        lists = reader.notation(cells.name).decimal == "," and (
            cells.n_unique() <= _FEW_LEVELS or 2 * cells.str.contains(",").sum() < cells.count()
        )
        if read is not None and read.dtype not in (pl.String, pl.Boolean) and (options.decimal or not lists):
            typed[cells.name] = series_column(cells.name, read)
        elif read is not None:
            reader.forget(cells.name)
    if typed:
        notes.append(
            f"Read the text in {listed(typed)} as numbers or dates. The type 'category' keeps it as text."
        )
    notes += reader.notes()
    return typed, {name: reader.notation(name) for name in typed}


def _is_worth_reading(column: Column, options: ReadOptions) -> bool:
    """Any CSV reader would have typed bare numbers, so as text they are codes, unless they are too varied."""
    if column.kind != "category" or not column.levels:
        return False
    levels = [str(level) for level in column.levels if level not in _BLANKS]
    if len(levels) <= _FEW_LEVELS and not options.date_format and "".join(levels).isdecimal():
        return False
    if not levels or not may_hold_values(levels[:: len(levels) // 24 + 1]):
        return False
    try:
        numbers = np.array(levels, np.float64)
    except ValueError:
        return True
    if (np.modf(numbers)[0] != 0).any():
        return len(levels) > min(max(_FEW_LEVELS, len(column.values) / 10), _MANY_LEVELS) or (
            _FEW_LEVELS < len(levels) < len(column.levels)
        )
    same_width = len(set(map(len, levels))) == 1 and len(levels[0]) > 2
    return bool(options.date_format) or (_FEW_LEVELS < len(levels) < len(column.levels) and not same_width)
