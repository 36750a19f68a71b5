"""Read numbers written with decimal commas, thousands separators, currency and percent signs."""

import re
from collections.abc import Callable
from typing import Any

import polars as pl

from standout.errors import Setting
from standout.table.typing.patterns import GAP, NUMBER_PATTERNS, OTHER_MARK, UNIT
from standout.table.typing.spellings import Ambiguous, Parsed

# Unless a file says otherwise, "1.250" is a fraction; but it could be a German thousand.
_MAYBE_THOUSANDS = re.compile(r"^[-+]?(?:[1-9][0-9]{0,2}\.[0-9]{3}|[0-9]{1,3})$")
_PROBED_CELLS = 24


def may_be_thousands(cells: pl.Series) -> bool:
    probe = filter(None, map(cells.__getitem__, range(min(len(cells), _PROBED_CELLS))))
    return all(map(_MAYBE_THOUSANDS.match, probe)) and cells.str.contains(_MAYBE_THOUSANDS.pattern).all()


def shows_thousands(cells: pl.Series) -> bool:
    """Whether the cells mix 850 with 7.250, which no writer of fractions does."""
    bare = cells.filter(cells.str.contains("^[-+]?[1-9][0-9]*$"))
    return len(bare) > 0 and may_be_thousands(cells) and cells.str.contains(r"\...0$|^[-+]?\d{3}$").any()


def marks_in(cells: list[str]) -> set[str]:
    """The decimal marks that some cell can be read with and no other, in a column of numbers."""
    point, comma = (re.compile(pattern).fullmatch for pattern in NUMBER_PATTERNS.values())
    fits = {(bool(point(cell)), bool(comma(cell))) for cell in cells}
    if (False, False) in fits:
        return set()
    return {"." if with_point else "," for with_point, with_comma in fits if with_point != with_comma}


def read_numbers(
    cells: pl.Series, decimal: str | None = None, file_mark: Callable[[str], str | None] = lambda _: "."
) -> Parsed:
    """`decimal` is the user's mark. `file_mark` asks the rest of the file about a cell such as "1,250"."""
    point = _with_mark(cells, ".")
    if decimal == "." or not cells.str.contains("[.,]").any():
        return _finish(cells, point, ".")
    comma = _with_mark(cells, ",")
    only_point = (point.is_not_null() & comma.is_null()).sum()
    only_comma = (comma.is_not_null() & point.is_null()).sum()
    mark: str | None = decimal or ("," if only_comma > only_point else ".")
    clear = decimal or max(only_point, only_comma) > 4 * min(only_point, only_comma)
    mostly_numbers = 4 * (point.count() + only_comma) >= 3 * cells.count()
    if len(open_cells := cells.filter(point != comma)) and mostly_numbers and not clear:
        mark = None if only_point else file_mark(open_cells[0])
    if mark is None:
        raise Ambiguous(
            f"In column {cells.name!r}, {open_cells[0]!r} could hold a decimal mark or a thousands "
            "separator. Say which mark the decimals have, with ",
            *(Setting("decimal", "."), " or ", Setting("decimal", ","), "."),
        )
    first, second = (point, comma) if mark == "." else (comma, point)
    return _finish(
        cells, first.fill_null(second), mark, guessed_commas=not decimal and (mark == "," or only_comma > 0)
    )


def _finish(cells: pl.Series, numbers: pl.Series, mark: str, guessed_commas: bool = False) -> Parsed:
    read = cells.filter(numbers.is_not_null())
    guesses = []
    notation: dict[str, Any] = {"decimal": mark} if read.str.contains("[.,]").any() else {}
    if guessed_commas and read.str.contains(",", literal=True).any():
        guesses.append("Read the comma as the decimal mark in {}.")
    if read.str.contains(rf"[0-9](?:[{OTHER_MARK[mark]}]|{GAP})[0-9]{{3}}").any():
        guesses.append("Read numbers with thousands separators in {}.")
    if read.str.contains(f"[{OTHER_MARK[mark]}()−]|{GAP}").any():
        marks = read.str.extract_all(f"[{OTHER_MARK[mark]}()−]|{GAP}").explode().drop_nulls().unique()
        notation["marks"] = "".join(sorted(marks))
    if read.str.contains(UNIT).any():
        units = read.str.extract(f"({UNIT})")
        signs = units.drop_nulls().unique().to_list()
        # Dollars among euros, or 0.5 among percentages, are not on one scale.
        bare = numbers.drop_nulls().filter(units.is_null()).abs()
        if len(signs) > 1 or (signs == ["%"] and bare.is_between(0, 1, closed="none").any()):
            return Parsed.as_text(cells, "the units differ")
        guesses.append(f"Read numbers without their {signs[0]} sign in {{}}.")
        notation["unit"] = signs[0]
    return Parsed(numbers, tuple(guesses), notation)


def _with_mark(cells: pl.Series, mark: str) -> pl.Series:
    text = pl.first()
    digits = text.str.replace_all(rf"{UNIT}|{GAP}|[(){OTHER_MARK[mark]}]|-$", "")
    size = digits.str.replace_many([",", "−"], [".", "-"]).cast(pl.Float64, strict=False)
    number = pl.when(text.str.contains(r"\(|-$")).then(-size).otherwise(size)
    infinite = pl.when(text.str.contains("^[-+]?(?i:inf|infinity)$")).then(
        text.cast(pl.Float64, strict=False)
    )
    whole = pl.when(text.str.contains(f"^{NUMBER_PATTERNS[mark]}$")).then(number).otherwise(infinite)
    return cells.to_frame("cells").select(whole).to_series().alias(cells.name)
