"""How well a row fits the columns of other rows. This tells data from headers, units, totals and remarks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from standout.table.typing.missing import MISSING_AMONG_VALUES
from standout.table.typing.patterns import NUMBER_LIKE

_COMPARED_WORDS = 50
_DIGITS = re.compile(r"\d+")
_TYPE_OR_UNIT = re.compile(
    r"(?i)[<(]?(u?int(eger)?|float|double|dbl|real|num(ber|eric(al)?)?|decimal|continuous|discrete|nominal"
    r"|ordinal|categor(y|ical)|str(ing)?|text|(var)?char|chr|fct|factor|object|bool(ean)?|lgl|date(time)?|time"
    r"|units?:?)[\d(), ]*>?|[(\[].*[)\]]"
)

Row = Sequence[str | None]


@dataclass
class Fit:
    """A row's cells, sorted by what the other cells of their columns are like. Missing cells say nothing."""

    numbers: list[str] = field(default_factory=list)
    # Text that recurs in its column.
    familiar: list[str] = field(default_factory=list)
    # A word among numbers, or the name of a type or unit.
    misfits: list[str] = field(default_factory=list)
    # New text in a column where most text is new, such as a person's name; and in any other column.
    names: list[str] = field(default_factory=list)
    new_levels: list[str] = field(default_factory=list)


def fit(row: Row, others: Sequence[Row]) -> Fit:
    cells = {place: text for place, cell in enumerate(row) if (text := _present(cell))}
    words = {place: text for place, text in cells.items() if not NUMBER_LIKE.fullmatch(text)}
    found = Fit(numbers=[text for place, text in cells.items() if place not in words])
    for place, word in list(words.items())[:_COMPARED_WORDS]:
        column = [text for other in others if place < len(other) and (text := _present(other[place]))]
        shapes = set(map(shape, column))
        if column and all(map(NUMBER_LIKE.fullmatch, column[:3])):
            found.misfits.append(word)
        elif shape(word) in shapes:
            found.familiar.append(word)
        elif len(row) > 1 and _TYPE_OR_UNIT.fullmatch(word):
            found.misfits.append(word)
        elif 3 * len(shapes) > len(column):
            found.names.append(word)
        else:
            found.new_levels.append(word)
    return found


def shape(cell: str) -> str:
    """What ids such as R7 and R12 have in common."""
    return _DIGITS.sub("0", cell)


def filled_cells(row: Row) -> list[str]:
    return [text for cell in row if cell and (text := cell.strip())]


def _present(cell: str | None) -> str:
    text = (cell or "").strip()
    return "" if text in MISSING_AMONG_VALUES else text
