"""Tell the columns that are not worth searching. No answer depends on the order of the rows."""

import re
from typing import NamedTuple

import numpy as np

from standout.table.column import Column


class Skip(NamedTuple):
    """Why a column is left out. A user who names the column overrules a guess."""

    reason: str
    is_guess: bool = True


NO_TERMS = Skip("it holds lists or free text, but no tag or word is frequent enough", is_guess=False)
IDENTIFIER = Skip("it looks like an identifier")
_PROBED_CELLS = 8
# In a smaller table, honest data is often all different, or runs 1, 2, 3.
_ROWS_TO_JUDGE_TEXT = 20
_ROWS_TO_JUDGE_NUMBERS = 50
_WORDS_OF_FREE_TEXT = 5
_NAME_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_DATE = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})($|[ T])")
_IDENTIFIER_WORDS = {"id", "uid", "identifier", "rowid", "rownames", "key"}
_MEASUREMENT_WORDS = {"age", "year", "month", "week", "day", "hour", "minute", "second", "time", "rank"}
_VARIABLE_NAMES = ("t", "x", "y", "z")
_FIRST_YEAR, _LAST_YEAR = 1500, 2100
MOST_LEVELS_A_ROW = 0.7
"""Text with fewer levels than this share of its rows is never taken for an identifier."""


def skip_reason(column: Column, rows: int | None = None) -> Skip | None:
    """Why a column should not be searched, or None if it should. It may be a sample of so many `rows`."""
    values, rows = column.values, rows or len(column.values)
    probe = values[:_PROBED_CELLS].tolist()
    present = {cell for cell in probe if cell == cell}
    if len(present) < 2 and not (column.coded and np.count_nonzero(values != values[:1])):
        if (missing := column.missing()).all():
            return Skip("it is empty", is_guess=False)
        if not missing[0] and (values == values[0]).all():
            return Skip("it is constant", is_guess=False)
    if column.kind == "category":
        return _text_reason(column) if len(column.levels) >= MOST_LEVELS_A_ROW * rows else None
    if column.kind == "number" and len(present) == len(probe) and all(cell % 1 == 0 for cell in present):
        return IDENTIFIER if _numbers_rows(column, rows) else None
    return None


def _text_reason(column: Column) -> Skip | None:
    """Most rows have a level of their own, and no level is common enough to make a subgroup."""
    rows = len(column.values)
    if rows < _ROWS_TO_JUDGE_TEXT:
        return None
    counts = np.bincount(column.values + 1)[1:]
    used = np.flatnonzero(counts)
    if len(used) < MOST_LEVELS_A_ROW * rows or counts.max() >= max(10, rows // 50):
        return None
    probed = [str(column.levels[code]) for code in used[:: len(used) // 32 + 1].tolist()]
    if all(map(_DATE.match, probed)):
        return Skip("it looks like dates held as text. To search it, set its type to 'date'")
    words = [len(text.split()) for text in probed]
    return Skip("it looks like free text") if sum(words) >= _WORDS_OF_FREE_TEXT * len(words) else IDENTIFIER


def _numbers_rows(column: Column, rows: int) -> bool:
    """Distinct whole numbers that either leave almost no gaps or are named as an identifier."""
    values = column.values
    words = [word.lower() for word in _NAME_WORDS.findall(column.name)]
    named = bool(words) and (words[-1] in _IDENTIFIER_WORDS or words[0] == "id")
    if not named:
        measured = any(word.removesuffix("s") in _MEASUREMENT_WORDS for word in words)
        if rows < _ROWS_TO_JUDGE_NUMBERS or measured or column.name in _VARIABLE_NAMES:
            return False
        least, most = float(values.min()), float(values.max())
        if not rows - 1 <= most - least < 1.1 * rows or (least >= _FIRST_YEAR and most <= _LAST_YEAR):
            return False
    if not (np.isfinite(values).all() and (values == np.rint(values)).all()):
        return False
    if named or rows > len(values):
        return len(np.unique(values)) == len(values)
    return bool(np.bincount((values - values.min()).astype(np.intp)).max() == 1)
