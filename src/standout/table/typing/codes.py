"""Tell codes that are written in digits from numbers."""

import re

import numpy as np
import polars as pl

from standout.table.frames.arrays import EXACT_INTEGERS
from standout.table.names import listed

_LEADING_ZERO = "^0[0-9]+$"
# Programs write an exponent with a sign or after a point.
_LETTER_E = "^(?:[0-9]+E|[0-9]{2,}e)[0-9]+$"
_CODE_NAME = re.compile(r"(?i)code|icd|diag|dx|version|release|section|clause|question")
_PROBED_ROWS = 500
_FEW_CODES = 50


def code_reason(cells: pl.Series, numbers: pl.Series) -> str | None:
    """Why cells that are these numbers are codes all the same, or None if they are not."""
    top = numbers[:_PROBED_ROWS].to_numpy()
    is_whole = numbers.dtype.is_integer() or (
        not (np.modf(top)[0] > 0).any() and (numbers == numbers.floor()).all()
    )
    if (is_whole or numbers.null_count() > cells.null_count()) and cells.str.contains(_LEADING_ZERO).any():
        return "leading zeros suggest codes"
    if numbers.dtype.is_integer():
        return None
    if is_whole:
        if (numbers.abs() >= EXACT_INTEGERS).any() and cells.str.contains("^[0-9]+$").all():
            return "the numbers are too long to hold exactly"
        if len(odd := cells.filter(cells.str.contains(_LETTER_E))):
            return f"cells such as {odd[0]!r} suggest codes"
    is_named = bool(_CODE_NAME.search(cells.name))
    if not is_named and len(np.unique(top)) > _FEW_CODES:
        return None
    twins = _twins(cells, 1 if is_named else None)
    return f"{listed(twins)} would be one number" if twins else None


def _twins(cells: pl.Series, least_rows: int | None) -> list[str] | None:
    """Two spellings of one number, such as 1.1 and 1.10, unless they are a slip or a change of format."""
    spellings: dict[str, dict[str, int]] = {}
    for text, rows in cells.alias("text").drop_nulls().value_counts().sort("text").iter_rows():
        if re.fullmatch(r"\d+\.\d+", text):
            spellings.setdefault(text.rstrip("0"), {})[text] = rows
    twins = [
        list(own)
        for own in spellings.values()
        if len(own) > 1 and min(own.values()) >= (least_rows or max(own.values()) / 20)
    ]
    # Where one source fills up its decimals and another does not, most short numbers come in both ways.
    short = sum(min(map(len, own)) < len(text.partition(".")[0]) + 3 for text, own in spellings.items())
    is_format = least_rows is None and len(twins) > 2 and 2 * len(twins) > short
    return twins[0] if twins and not is_format else None
