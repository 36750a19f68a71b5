"""Tell codes that are written in digits from numbers."""

import re
from collections.abc import Callable

import numpy as np
import polars as pl

from standout.table.frames.arrays import EXACT_INTEGERS
from standout.table.names import listed

_LETTER_E = "^(?:[0-9]+E|[0-9]{2,}e)[0-9]+$"  # Programs write an exponent with a sign or after a point.
_CODE_NAME = re.compile(r"(?i)code|icd|diag|dx|version|release|section|clause|question")
_PROBED_TEXTS = 1000
_SAMPLED_ROWS = 20_000
_FEW_CODES = 50
_ROWS_A_CODE = 10


def code_reason(cells: pl.Series, numbers: pl.Series, guess: Callable[[str], None]) -> str | None:
    """Why cells that are these numbers are codes all the same. If they only may be, `guess` is told so."""
    values = numbers.to_numpy()
    is_whole = not (values > np.floor(values)).any()
    if (is_whole or numbers.null_count() > cells.null_count()) and cells.str.contains("^0[0-9]+$").any():
        return "leading zeros suggest codes"
    if numbers.dtype.is_integer():
        return None
    if is_whole and (np.abs(values) >= EXACT_INTEGERS).any() and cells.str.contains("^[0-9]+$").all():
        return "the numbers are too long to hold exactly"
    if is_whole and len(odd := cells.filter(cells.str.contains(_LETTER_E))):
        return f"cells such as {odd[0]!r} suggest codes"
    # Codes recur, so they show in a sample. Numbers are counted by their bits, since -0.0 is one of its own.
    step = 1 if _CODE_NAME.search(cells.name) else len(cells) // _SAMPLED_ROWS + 1
    n_numbers = np.count_nonzero(np.diff(np.sort(values[::step].view(np.int64)))) + 1
    n_texts = (cells if step == 1 else cells[::step]).n_unique()
    return None if n_texts == n_numbers else _twins_reason(cells, guess)


def _twins_reason(cells: pl.Series, guess: Callable[[str], None]) -> str | None:
    """1.1 beside 1.10."""
    texts = cells.unique()
    texts = texts.filter(texts.str.contains(r"^\d+\.\d+$"))
    stems = texts.str.strip_chars_end("0")
    if (n_numbers := stems.n_unique()) == len(texts):
        return None
    twins: dict[str, dict[str, int]] = {}
    doubled = cells.filter(cells.is_in(texts.filter(stems.is_duplicated()).implode()))
    for text, rows in sorted(doubled.alias("text").value_counts().iter_rows()):
        twins.setdefault(text.rstrip("0"), {})[text] = rows
    # One rare spelling is a slip. If most short numbers come in two ways, one source fills up its decimals.
    common = [own for own in twins.values() if 20 * min(own.values()) >= max(own.values())]
    is_filled_up = len(twins) > max(2, stems.unique().str.contains(r"\.\d?$").sum() / 2)
    recur = n_numbers <= max(_FEW_CODES, len(cells) / _ROWS_A_CODE)
    example = listed(next(iter(common or twins.values())))
    if _CODE_NAME.search(cells.name) or (common and recur and not is_filled_up):
        return f"{example} would be one number"
    guess(f"In {{}}, read {example} as one number. The type 'category' keeps them apart.")
    return None


def are_code_lists(texts: pl.Series, usual_mark: Callable[[], str | None]) -> bool:
    """Whether "103,101" is two codes: they turn up alone and on either side of a comma, but never twice."""
    top = texts.head(_PROBED_TEXTS)
    if not top.str.contains("^(?:0|[1-9][0-9]*)(?:,(?:0|[1-9][0-9]*))*$").all():
        return False
    lists = [text.split(",") for text in top if "," in text]
    alone = {text for text in top if "," not in text}
    heads, tails = {codes[0] for codes in lists}, {code for codes in lists for code in codes[1:]}
    if not lists or any(len(set(codes)) < len(codes) for codes in lists):
        return False
    recur = 4 * len((heads ^ tails) - alone) <= len(heads | tails)
    if set(map(len, tails)) == {3}:
        return recur
    # A few fractions such as 1,2 and 2,1 may recur by chance. One who writes points has no such fractions.
    mark = usual_mark()
    is_telling = mark != "," and len(tails) > 2 and len(lists) > 9
    return (recur and is_telling) or (mark == "." and len(lists) <= len(alone))
