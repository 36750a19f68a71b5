"""Read numbers as people write them: with decimal commas, thousands separators, currency and percent signs."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from standout.table.spellings import Ambiguous, Reading

_UNIT = r"(?:US|R|A|C|NZ|HK)?\$|[€£¥₹₩₽₺₪%]|USD|EUR|GBP|CHF|JPY|CAD|AUD|zł|kr\.?"
_SPACE = "[ \xa0\u202f\u2009]"
_GAP = "[ \xa0\u202f\u2009'’]"


def _dressed(digits: str) -> str:
    """The pattern of digits with a sign or an accountant's brackets, and a unit on either side."""
    unit = f"(?:{_UNIT})"
    before = f"(?:{unit}{_SPACE}?)?"
    after = f"(?:{_SPACE}?{unit})?"
    return (
        rf"(?:(?:[-+−]{_SPACE}?{before}|{before}[-+−]?){digits}{after}|{before}{digits}-"
        rf"|{before}\({before}{digits}{after}\){after})"
    )


def _digits(mark: str, group: str) -> str:
    thousands = rf"[1-9][0-9]{{0,2}}(?:(?:{group}[0-9]{{3}})+|(?:{_GAP}[0-9]{{3}})+)"
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if group == "," else ""
    return rf"(?:(?:[0-9]+|{thousands}{lakhs})(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?"


_PATTERNS = {".": _dressed(_digits(r"\.", ",")), ",": _dressed(_digits(",", r"\."))}
_OTHER_MARK = {".": ",", ",": "."}
NUMBER_LIKE = re.compile("|".join(_PATTERNS.values()))
# Unless a file says otherwise, "1.250" is a fraction; but it could be a German thousand.
MAYBE_THOUSANDS = r"^[-+]?(?:[1-9][0-9]{0,2}\.[0-9]{3}|[0-9]{1,3})$"


def marks_in(cells: list[str]) -> set[str]:
    """The decimal marks that some cell can be read with and no other, in a column of numbers."""
    point, comma = (re.compile(pattern).fullmatch for pattern in _PATTERNS.values())
    fits = {(bool(point(cell)), bool(comma(cell))) for cell in cells}
    if (False, False) in fits:
        return set()
    return {"." if with_point else "," for with_point, with_comma in fits if with_point != with_comma}


@dataclass(frozen=True)
class NumberReader:
    """`decimal` is the user's mark. `file_mark` asks the rest of the file about a cell such as "1,250"."""

    decimal: str | None = None
    file_mark: Callable[[str], str | None] = lambda _: "."

    def read(self, cells: pl.Series) -> Reading:
        if self.decimal:
            return self._finish(cells, _with_mark(cells, self.decimal), self.decimal)
        point = _with_mark(cells, ".")
        if not cells.str.contains("[.,]").any():
            return self._finish(cells, point, ".")
        comma = _with_mark(cells, ",")
        only_point = (point.is_not_null() & comma.is_null()).any()
        only_comma = (comma.is_not_null() & point.is_null()).any()
        mark: str | None = "," if only_comma else "."
        if len(open_cells := cells.filter(point != comma)) and only_point == only_comma:
            mark = None if only_point else self.file_mark(open_cells[0])
        if mark is None:
            raise Ambiguous(
                f"In column {cells.name!r}, {open_cells[0]!r} could hold a decimal mark or a thousands "
                "separator. Say which mark the decimals have, with decimal='.' or decimal=','."
            )
        first, second = (point, comma) if mark == "." else (comma, point)
        return self._finish(cells, first.fill_null(second), mark)

    def _finish(self, cells: pl.Series, numbers: pl.Series, mark: str) -> Reading:
        read = cells.filter(numbers.is_not_null())
        guesses = []
        if mark == "," and not self.decimal and read.str.contains(",", literal=True).any():
            guesses.append("Read the comma as the decimal mark in {}.")
        if read.str.contains(rf"[0-9](?:[{_OTHER_MARK[mark]}]|{_GAP})[0-9]{{3}}").any():
            guesses.append("Read numbers with thousands separators in {}.")
        if read.str.contains(_UNIT).any():
            units = read.str.extract(f"({_UNIT})")
            signs = units.drop_nulls().unique().to_list()
            # Dollars among euros, or 0.5 among percentages, are not on one scale.
            bare = numbers.drop_nulls().filter(units.is_null()).abs()
            if len(signs) > 1 or (signs == ["%"] and bare.is_between(0, 1, closed="none").any()):
                return Reading(numbers.clear(len(numbers)), ("Kept {} as text, because the units differ.",))
            guesses.append(f"Read numbers without their {signs[0]} sign in {{}}.")
        return Reading(numbers, tuple(guesses))


def _with_mark(cells: pl.Series, mark: str) -> pl.Series:
    text = pl.first()
    digits = text.str.replace_all(rf"{_UNIT}|{_GAP}|[(){_OTHER_MARK[mark]}]|-$", "")
    size = digits.str.replace_many([",", "−"], [".", "-"]).cast(pl.Float64, strict=False)
    number = pl.when(text.str.contains(r"\(|-$")).then(-size).otherwise(size)
    infinite = pl.when(text.str.contains("^[-+]?(?i:inf|infinity)$")).then(
        text.cast(pl.Float64, strict=False)
    )
    whole = pl.when(text.str.contains(f"^{_PATTERNS[mark]}$")).then(number).otherwise(infinite)
    return cells.to_frame("cells").select(whole).to_series().alias(cells.name)
