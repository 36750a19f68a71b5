"""Tell codes that are written in digits from numbers."""

import re
from collections.abc import Callable

import numpy as np
import polars as pl

from standout.table.frames.arrays import EXACT_INTEGERS
from standout.table.names import listed

_LEADING_ZERO = "^0[0-9]+$"
# Programs write an exponent with a sign or after a point.
_LETTER_E = "^(?:[0-9]+E|[0-9]{2,}e)[0-9]+$"
_CODE_NAME = re.compile(r"(?i)code|icd|diag|dx|version|release|section|clause|question")
_DECIMAL = re.compile(r"\d+\.\d+")
_PROBED_ROWS = 500
_FEW_CODES = 50
_ROWS_A_CODE = 10


def code_reason(cells: pl.Series, numbers: pl.Series, guess: Callable[[str], None]) -> str | None:
    """Why cells that are these numbers are codes all the same. If they only may be, `guess` is told so."""
    is_short, is_integer = len(cells) <= _PROBED_ROWS, numbers.dtype.is_integer()
    top = np.zeros(0) if is_integer else (numbers if is_short else numbers.head(_PROBED_ROWS)).to_numpy()
    is_whole = is_integer or (
        not np.count_nonzero(top > np.floor(top)) and (numbers == numbers.floor()).all()
    )
    if (is_whole or numbers.null_count() > cells.null_count()) and cells.str.contains(_LEADING_ZERO).any():
        return "leading zeros suggest codes"
    if is_integer:
        return None
    if is_whole:
        if (numbers.abs() >= EXACT_INTEGERS).any() and cells.str.contains("^[0-9]+$").all():
            return "the numbers are too long to hold exactly"
        if len(odd := cells.filter(cells.str.contains(_LETTER_E))):
            return f"cells such as {odd[0]!r} suggest codes"
    # By their bits, so that -0.0 counts as a number of its own.
    bits = np.sort(top.view(f"i{top.itemsize}"))
    is_named, n_numbers = bool(_CODE_NAME.search(cells.name)), np.count_nonzero(bits[1:] != bits[:-1]) + 1
    is_enough = is_short or (not is_named and n_numbers > _FEW_CODES)
    if is_enough and (cells if is_short else cells.head(_PROBED_ROWS)).n_unique() == n_numbers:
        return None
    spellings: dict[str, dict[str, int]] = {}
    for text, rows in sorted(cells.alias("text").drop_nulls().value_counts().iter_rows()):
        if _DECIMAL.fullmatch(text):
            spellings.setdefault(text.rstrip("0"), {})[text] = rows
    if not (twins := [own for own in spellings.values() if len(own) > 1]):
        return None
    # One rare spelling is a slip. If most short numbers come in two ways, one source fills up its decimals.
    common = [own for own in twins if 20 * min(own.values()) >= max(own.values())]
    short = sum(len(number.partition(".")[2]) < 2 for number in spellings)
    recur = len(spellings) <= max(_FEW_CODES, len(cells) / _ROWS_A_CODE)
    if is_named or (common and recur and not len(twins) > max(2, short / 2)):
        return f"{listed((common or twins)[0])} would be one number"
    guess(f"In {{}}, read {listed(twins[0])} as one number. The type 'category' keeps them apart.")
    return None
